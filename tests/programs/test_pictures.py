"""PNG files against Pillow, and the demo against NumPy."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PNGSUITE = Path(os.environ.get("SINTER_TEST_PNGSUITE", Path(__file__).parents[3] / "shared/samples/pngsuite"))


def numpy_edges(picture):
    f = picture.astype("f4")
    g = f if f.ndim == 2 else f[..., 0] if f.shape[2] < 3 else 0.299 * f[..., 0] + 0.587 * f[..., 1] + 0.114 * f[..., 2]
    g = np.pad(g, 2, "edge")
    h = (g[:, :-2] + 2 * g[:, 1:-1] + g[:, 2:]) / 4
    s = (h[:-2] + 2 * h[1:-1] + h[2:]) / 4
    gx = (s[:-2, 2:] + 2 * s[1:-1, 2:] + s[2:, 2:]) - (s[:-2, :-2] + 2 * s[1:-1, :-2] + s[2:, :-2])
    gy = (s[2:, :-2] + 2 * s[2:, 1:-1] + s[2:, 2:]) - (s[:-2, :-2] + 2 * s[:-2, 1:-1] + s[:-2, 2:])
    return np.clip(np.sqrt(gx * gx + gy * gy), 0, 255).astype("u1")


def noise(shape):
    return np.random.default_rng(1).integers(0, 256, shape, "u1")


@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4)], ids=str)
def test_pictures_go_both_ways(run, tmp_path, shape):
    np.save(tmp_path / "a.npy", noise(shape))
    run("probe", "a.npy", "ä.png")
    np.testing.assert_array_equal(Image.open(tmp_path / "ä.png"), noise(shape), strict=True)
    Image.fromarray(noise(shape)).save(tmp_path / "b.png")
    run("probe", "b.png", "b.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), noise(shape), strict=True)


@pytest.mark.skipif(not PNGSUITE.is_dir(), reason="SINTER_TEST_PNGSUITE does not name a copy of PngSuite")
def test_pngsuite(run, tmp_path):
    paths = sorted(PNGSUITE.glob("*.png"))
    assert len(paths) > 100
    for path in paths:
        run("probe", path, "a.npy")
        got, picture = np.atleast_3d(np.load(tmp_path / "a.npy")), Image.open(path)
        deep = path.stem.endswith("16")
        if picture.mode.startswith("I"):
            want = np.round(np.asarray(picture) / 257)[..., None]
        else:
            want = np.asarray(picture.convert("RGBA" if got.shape[2] > 2 else "LA"))
        # Pillow cuts off the low byte, and misreads a transparent colour at other depths than 8.
        compared = got.shape[2] - ("transparency" in picture.info and picture.mode != "P")
        np.testing.assert_allclose(
            got[..., :compared], want[..., :compared].astype(int), atol=int(deep), err_msg=path.name
        )


def test_bad_pictures_are_errors(run, tmp_path):
    Image.fromarray(noise((40, 40))).save(tmp_path / "good.png")
    good = (tmp_path / "good.png").read_bytes()

    def resized(side):
        header = b"IHDR" + struct.pack(">II", side, side) + good[24:29]
        return good[:12] + header + struct.pack(">I", zlib.crc32(header)) + good[33:]

    for contents, cause in [
        (good[:-200], "cut short"),
        (good[:17] + b"\1" + good[18:], "CRC error"),
        (b"\xff\xd8\xff\xe0 a JPEG file", "not a PNG file"),
        (resized(20000), "promises more pixels"),
        (resized(900000), "limit"),
    ]:
        (tmp_path / "bad.png").write_bytes(contents)
        assert cause in run("probe", "bad.png", "a.npy", fails=True)
    np.save(tmp_path / "a.npy", noise((2, 2, 5)))
    assert "(2, 2, 5)" in run("probe", "a.npy", "a.png", fails=True)


@pytest.mark.parametrize("shape", [(1, 1), (211, 307, 3)], ids=str)
def test_the_demo_finds_numpys_edges(run, tmp_path, shape):
    Image.fromarray(noise(shape) // 4).save(tmp_path / "in.png")
    output = run("demo", "in.png")
    assert "3.14" in output
    assert str(tmp_path / "edges.png") in output
    np.testing.assert_array_equal(Image.open(tmp_path / "edges.png"), numpy_edges(noise(shape) // 4))
