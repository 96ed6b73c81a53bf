import io

import numpy as np
import pytest
from harness import ALL_DTYPES, assert_same, sn
from sinter import FileError


def load(path, dtype):
    return sn.load(path, dtype=dtype)


def as_bytes(a, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, a, version)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_numpy_reads_what_is_saved(dtype, tmp_path):
    for shape in [(), (0, 3), (5,), (2, 3, 4)]:
        a = np.asarray(np.random.default_rng(1).integers(0, 100, shape)).astype(dtype)
        sn.save(tmp_path / "a.npy", sn.array(a))
        assert_same(np.load(tmp_path / "a.npy"), a)
        assert_same(load(tmp_path / "a.npy", dtype), a)
    assert [path.name for path in tmp_path.iterdir()] == ["a.npy"]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f8", ">f8", ">i2", ">f2", ">c8"])
@pytest.mark.parametrize("order", "CF")
def test_every_layout_loads(version, dtype, order, tmp_path):
    a = np.asarray(np.arange(-4, 20).reshape(2, 3, 4), dtype, order)
    (tmp_path / "a.npy").write_bytes(as_bytes(a, version))
    assert_same(load(tmp_path / "a.npy", "c16"), a.astype("c16", order="C"))


def test_every_half_widens_exactly(tmp_path):
    a = np.arange(2**16, dtype="u2").view("f2")
    np.save(tmp_path / "a.npy", a)
    assert_same(load(tmp_path / "a.npy", "f4"), a.astype("f4"))


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [("f8", "f4"), ("i8", "f8"), ("i4", "f4"), ("i1", "u8"), ("u1", "?"), ("i2", "f2"), ("c8", "f8"), ("i4", "c8")],
)
def test_a_conversion_that_could_change_a_value_is_refused(stored, wanted, tmp_path):
    np.save(tmp_path / "a.npy", np.ones(3, stored))
    with pytest.raises(FileError, match=f"holds {np.dtype(stored)}"):
        load(tmp_path / "a.npy", wanted)


GOOD = as_bytes(np.arange(6, dtype="f4"))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"1,2,3\n4,5,6\n", "not a .npy file"),
        (b"PK\3\4 and so on", "zip archive"),
        (GOOD.replace(b"\1\0", b"\4\0", 1), "version 4"),
        (
            GOOD.replace(b"(6,), }" + b" " * 14, b"(900000000000000,), }"),
            "takes 3600000000000000 bytes, and 24 are left",
        ),
        (GOOD.replace(b"(6,), }" + b" " * 20, b"(99999999999,9999999999), }"), "more than 2\\^56"),
        (GOOD.replace(b"(6,), } ", b"(-6,), }"), "not a count"),
        (GOOD.replace(b"'shape'", b"'shade'"), "unknown key"),
        (GOOD.replace(b"False", b"Maybe"), "malformed"),
        (as_bytes(np.ones(2, "U2")), "'<U2' is not supported"),
        (as_bytes(np.array([None])), "'|O' is not supported"),
        (as_bytes(np.ones(2, "i4,f4")), "records"),
        (as_bytes(np.ones([1] * 17, "f4")), "more than 16 axes"),
        *((GOOD[:length], "cut short") for length in [0, 3, 7, 9, 40, 128, len(GOOD) - 1]),
    ],
    ids=range(19),
)
def test_a_bad_file_is_an_error_that_names_the_cause(contents, cause, tmp_path):
    (tmp_path / "a.npy").write_bytes(contents)
    with pytest.raises(FileError, match=f"a.npy: .*{cause}"):
        load(tmp_path / "a.npy", "f4")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "a.npy"
    path.write_bytes(GOOD)
    large, limits = sn.array(np.ones(100000)), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50000, limits[1]))
    try:
        with pytest.raises(FileError, match="too large"):
            sn.save(path, large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [GOOD]
    with pytest.raises(FileError, match="No such file"):
        sn.save(tmp_path / "missing" / "a.npy", large)
    with pytest.raises(FileError, match="No such file"):
        load(tmp_path / "missing.npy", "f4")
