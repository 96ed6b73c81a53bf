"""Picture files against Pillow, and the demo against NumPy."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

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


def test_sixteen_bits_go_both_ways_whole(run, tmp_path):
    picture = np.arange(65536, dtype="u2").reshape(256, 256)
    Image.fromarray(picture).save(tmp_path / "a.png")
    run("picture", "--depth=16", "a.png", "b.png")
    np.testing.assert_array_equal(Image.open(tmp_path / "b.png"), picture)


@pytest.mark.parametrize(
    ("mode", "options"), [("RGB", {}), ("L", {}), ("CMYK", {}), ("RGB", {"progressive": True, "subsampling": 0})]
)
def test_jpeg_files_under_any_name(run, tmp_path, mode, options):
    Image.fromarray(data.astronaut()[:75, 200:301]).convert(mode).save(tmp_path / "Фото.PNG", "JPEG", **options)
    run("probe", "Фото.PNG", "a.npy")
    want = np.asarray(Image.open(tmp_path / "Фото.PNG").convert("L" if mode == "L" else "RGB"), int)
    np.testing.assert_allclose(np.load(tmp_path / "a.npy"), want, atol=1)
    run("probe", "a.npy", "b.JPG")
    assert Image.open(tmp_path / "b.JPG").format == "JPEG"
    assert abs(np.asarray(Image.open(tmp_path / "b.JPG")) - want).mean() < 3


@pytest.mark.parametrize(("name", "orientation"), [*(("a.jpg", i) for i in range(1, 9)), ("a.png", 6)])
def test_pictures_are_turned_upright(run, tmp_path, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(noise((9, 14))).save(tmp_path / name, exif=exif)
    run("probe", name, "a.npy")
    want = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / name)), int)
    np.testing.assert_allclose(np.load(tmp_path / "a.npy"), want, atol=1)


def test_padding_in_a_jpeg_file_changes_no_pixel(run, tmp_path):
    Image.fromarray(noise((40, 40))).save(tmp_path / "good.jpg")
    good = (tmp_path / "good.jpg").read_bytes()
    run("probe", "good.jpg", "good.npy")
    for marker, padding in [(b"\xff\xdb", bytes(32)), (b"\xff\xda", b"stray" * 99), (b"\xff\xd9", bytes(500))]:
        (tmp_path / "a.jpg").write_bytes(good.replace(marker, padding + marker, 1))
        run("probe", "a.jpg", "a.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), np.load(tmp_path / "good.npy"))


@pytest.mark.parametrize(("gap", "first_part"), [(0, 12), (0, 60000), (70000, 60000)])
def test_exif_may_be_split_over_segments(run, tmp_path, gap, first_part):
    directory = struct.pack("<HHHII", 1, 0x0112, 3, 1, 6) + bytes(4)
    exif = (
        b"II*\0" + struct.pack("<I", 8 + gap) + bytes(gap) + directory + bytes(0 if gap else 70000 * (first_part > 12))
    )
    parts = [b"Exif\0\0" + part for part in (exif[:first_part], exif[first_part:])]
    Image.fromarray(noise((9, 14))).save(tmp_path / "a.jpg")
    plain = (tmp_path / "a.jpg").read_bytes()
    segments = b"".join(b"\xff\xe1" + struct.pack(">H", len(part) + 2) + part for part in parts)
    (tmp_path / "a.jpg").write_bytes(plain[:2] + segments + plain[2:])
    run("probe", "a.jpg", "a.npy")
    assert np.load(tmp_path / "a.npy").shape == (14, 9)


def test_bad_jpeg_files_are_errors(run, tmp_path):
    Image.fromarray(noise((80, 80))).save(tmp_path / "good.jpg")
    good = (tmp_path / "good.jpg").read_bytes()
    sides = good.index(b"\xff\xc0") + 5
    for contents, cause in [
        (good[:-500], "bad.jpg"),
        (good[:-900] + b"\xff\xd9", "bad.jpg"),
        (good[:40], "bad.jpg"),
        (good[:-2] + good[-900:-800].replace(b"\xff", b"") + good[-2:], "extraneous bytes"),
        (good[:sides] + struct.pack(">HH", 60000, 60000) + good[sides + 4 :], "limit"),
    ]:
        (tmp_path / "bad.jpg").write_bytes(contents)
        assert cause in run("probe", "bad.jpg", "a.npy", fails=True)
    np.save(tmp_path / "a.npy", noise((2, 2, 4)))
    assert "no alpha" in run("probe", "a.npy", "a.jpg", fails=True)


def test_bad_pictures_are_errors(run, tmp_path):
    Image.fromarray(noise((40, 40))).save(tmp_path / "good.png")
    good = (tmp_path / "good.png").read_bytes()

    def resized(side):
        header = b"IHDR" + struct.pack(">II", side, side) + good[24:29]
        return good[:12] + header + struct.pack(">I", zlib.crc32(header)) + good[33:]

    for contents, cause in [
        (good[:-200], "cut short"),
        (good[:17] + b"\1" + good[18:], "CRC error"),
        (b"GIF89a", "not a PNG file"),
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
