"""TIFF files against tifffile and Pillow, and the stored values of the other formats."""

import struct

import numpy as np
import pytest
import sinter
import tifffile
from harness import ALL_DTYPES, assert_same
from PIL import Image
from skimage import data

ours = sinter.image
PHOTO = data.astronaut()[60:113, 150:217]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Проба.tif"


def noise(shape, dtype):
    values = np.random.default_rng(1).integers(-(2**62), 2**62, shape)
    return {"b": values > 0, "f": values / 2**60}.get(np.dtype(dtype).kind, values).astype(dtype)


@pytest.mark.parametrize("dtype", ALL_DTYPES[:12], ids=str)
def test_stacks_go_both_ways(dtype, path):
    stack = noise((5, 37, 45), dtype)
    for options in [
        {},
        {"tile": (16, 32), "compression": "zlib"},
        {"byteorder": ">", "bigtiff": True, "rowsperstrip": 7},
    ]:
        tifffile.imwrite(path, stack, **({} if dtype.kind == "b" and "tile" in options else options))
        assert_same(ours.read_as(path), stack)
    assert ours.inspect(path)[:4] == ("TIFF", stack.shape, dtype.name, 5)
    assert_same(ours.read_as(path, page=3), stack[3])
    ours.write(path, stack)
    assert_same(tifffile.imread(path), stack)


def test_channels_come_last_however_they_are_stored(path):
    stack = noise((2, 37, 45, 3), "u2")
    for options in [{"rowsperstrip": 5, "compression": "zlib", "predictor": True}, {"tile": (16, 16)}]:
        tifffile.imwrite(path, np.moveaxis(stack, 3, 1), photometric="rgb", planarconfig="separate", **options)
        assert_same(ours.read16(path), stack)
    ours.write(path, stack)
    assert_same(tifffile.imread(path), stack)
    ours.write_stack(path, stack[0])
    assert_same(tifffile.imread(path, key=slice(None)), stack[0])


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits", "tiff_adobe_deflate", "jpeg", "group4"])
def test_pillows_files(compression, path):
    modes = {"jpeg": "L RGB YCbCr", "group4": "1"}.get(compression, "1 L LA P RGB RGBA CMYK I F YCbCr")
    for mode in modes.split():
        Image.fromarray(PHOTO).convert(mode).save(path, compression=compression)
        if mode == "YCbCr":
            np.testing.assert_allclose(np.asarray(ours.read(path)).astype(int).mean((0, 1)), PHOTO.mean((0, 1)), atol=2)
            continue
        saved = Image.open(path)
        assert_same(ours.read_as(path), np.array(saved), mode)
        if mode in ("1", "P", "CMYK"):
            np.testing.assert_allclose(ours.read(path), np.int16(saved.convert("L" if mode == "1" else "RGB")), atol=1)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((9, 11), dtype) for dtype in "? u1 u2 i4 f4".split()] + [((9, 11, n), "u1") for n in (2, 3, 4)],
)
def test_pillow_reads_ours(shape, dtype, path):
    ours.write(path, noise(shape, dtype))
    assert Image.open(path).format == "TIFF"
    np.testing.assert_array_equal(Image.open(path), noise(shape, dtype))


def handmade(samples, height, width, bits, sample_format=1, order="<"):
    tags = {256: width, 257: height, 258: bits, 262: 1, 273: 8, 279: len(samples), 339: sample_format}
    entries = b"".join(struct.pack(order + "HHII", tag, 4, 1, value) for tag, value in tags.items())
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(samples))
    return header + samples + struct.pack(order + "H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize("bits", [2, 4, 7, 12, 14, 24, 31])
def test_samples_of_any_depth(bits, path):
    values = noise((3, 5), "i8") % 2**bits
    rows = np.packbits((values[..., None] >> np.arange(bits)[::-1] & 1).reshape(3, -1), axis=1).tobytes()
    path.write_bytes(handmade(rows, 3, 5, bits, order=">"))
    np.testing.assert_array_equal(ours.read_as(path), values)
    np.testing.assert_allclose(ours.read(path), values / (2**bits - 1) * 255, atol=0.501)
    path.write_bytes(handmade(rows, 3, 5, bits, 2, ">"))
    np.testing.assert_array_equal(ours.read_as(path), values - (values >> (bits - 1) << bits))


def test_light_obeys_the_tags_that_stored_values_ignore(path):
    tifffile.imwrite(path, PHOTO[..., 0], photometric="miniswhite", extratags=[(274, "H", 1, 6)])
    assert_same(ours.read_as(path), PHOTO[..., 0])
    assert_same(ours.read(path), np.rot90(255 - PHOTO[..., 0], -1))


def test_pages_that_differ(path):
    with tifffile.TiffWriter(path) as file:
        file.write(PHOTO)
        file.write(PHOTO[::4, ::4], subfiletype=1)
    assert_same(ours.read(path), PHOTO)
    tifffile.imwrite(path, PHOTO[1:], append=True)
    with pytest.raises(OSError, match="page 1 differs"):
        ours.read(path)
    assert_same(ours.read(path, 1), PHOTO[1:])
    with pytest.raises(OSError, match="2 pages, and so no page 2"):
        ours.read(path, 2)


def test_nothing_is_lost_in_silence(path):
    tifffile.imwrite(path, np.uint16([[3, 300]]))
    assert_same(ours.read_as(path, "f4"), np.float32([[3, 300]]))
    with pytest.raises(OSError, match="holds uint16, with values that uint8"):
        ours.read_as(path, "u1")
    tifffile.imwrite(path, noise((5, 6, 7), "u1"), imagej=True, truncate=True)
    with pytest.raises(OSError, match="promises 5 pages"):
        ours.read(path)


def test_the_limit_counts_every_page(path):
    tifffile.imwrite(path, noise((5, 6, 7), "u1"))
    limit = ours.pixel_limit()
    ours.set_pixel_limit(5 * 6 * 7 - 1)
    try:
        assert ours.inspect(path).shape == (5, 6, 7)
        with pytest.raises(OSError, match="5 times over, are more than the limit"):
            ours.read(path)
    finally:
        ours.set_pixel_limit(limit)
    for side, cause in [(2**31, "limit|corrupt"), (20000, "cut short|cannot be decoded")]:
        path.write_bytes(handmade(bytes(16), side, side, 8))
        with pytest.raises(OSError, match=cause):
            ours.read(path)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_cut_or_corrupt_file_is_an_error(compression, path, seed):
    stack = noise((5, 16, 20), "u2") // 9000
    tifffile.imwrite(path, stack, compression=compression, rowsperstrip=6)
    good = path.read_bytes()
    random = np.random.default_rng(seed)
    refused = 0
    for place in random.integers(0, len(good), 60):
        path.write_bytes(good[:place])
        try:
            assert_same(ours.read_as(path), stack)  # only tags that do not matter were cut
        except OSError:
            refused += 1
        path.write_bytes(good[:place] + random.bytes(2) + good[place + 2 :])
        try:
            assert ours.read_as(path).shape == ours.inspect(path).shape
        except OSError as error:
            assert path.name in str(error)
    assert refused > 50


def test_stored_values_of_png_and_jpeg(tmp_path):
    for mode in ["1", "P", "RGB"]:
        Image.fromarray(PHOTO).convert(mode).save(tmp_path / "a.png")
        want = np.array(Image.open(tmp_path / "a.png")).astype("u1")
        assert_same(ours.read_as(tmp_path / "a.png", "u1"), want)
        assert ours.inspect(tmp_path / "a.png")[:2] == ("PNG", want.shape)
    Image.fromarray(PHOTO).save(tmp_path / "a.jpg")
    assert ours.inspect(tmp_path / "a.jpg") == ("JPEG", PHOTO.shape, "uint8", 1, 3, 8)


def test_masks_and_labels_as_png(tmp_path):
    ours.write(tmp_path / "a.png", PHOTO[..., 0] > 99)
    np.testing.assert_array_equal(Image.open(tmp_path / "a.png"), 255 * (PHOTO[..., 0] > 99))
    ours.write(tmp_path / "a.png", np.int32([[0, 65535]]))
    for bad in [np.int32([[0, 65536]]), np.int32([[0, -1]]), np.float32([[0, 1]])]:
        with pytest.raises(OSError, match="write TIFF"):
            ours.write(tmp_path / "a.png", bad)
    np.testing.assert_array_equal(Image.open(tmp_path / "a.png"), [[0, 65535]])
