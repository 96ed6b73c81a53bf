import zipfile

import numpy as np
import pytest
from harness import ALL_DTYPES, assert_same, sn
from sinter import FileError
from sinter._table import row
from values import sample


def load(path, name, dtype):
    return sn.load(path, dtype=dtype)[name]


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_numpy_and_sinter_read_each_others_archives(dtype, compressed, tmp_path):
    a, step, path = sample((30, 40), dtype, special=0.1), np.array(7), tmp_path / "a.npz"
    (sn.savez_compressed if compressed else sn.savez)(path, größe=a, step=step)
    assert sn.load(path).files == ["größe", "step"]
    assert {member.compress_type for member in zipfile.ZipFile(path).infolist()} == {
        zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    }
    with np.load(path) as archive:
        assert archive.files == ["größe", "step"]
        assert_same(archive["größe"], a)
        assert_same(archive["step"], step)

    (np.savez_compressed if compressed else np.savez)(path, a, empty=a[:0])
    assert_same(load(path, "arr_0", dtype), a)
    assert_same(load(path, "empty", dtype), a[:0])
    assert [each.name for each in tmp_path.iterdir()] == ["a.npz"]


def test_a_bad_archive_is_an_error_that_names_the_cause(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, x=np.arange(1000.0), y=np.ones(2))
    good = path.read_bytes()
    with pytest.raises(FileError, match=r"no array named 'z', but has \[x, y\]"):
        row("load")(path, "z")
    with pytest.raises(KeyError, match="no array named 'z'"):
        load(path, "z", "f8")
    with pytest.raises(FileError, match="'x' in .*a.npz: it holds float64"):
        load(path, "x", "f4")
    size_in_directory = good.index(b"PK\1\2") + 24
    for contents, cause in [
        (good[:5000], "not a .npz archive, or is cut short"),
        (b"1,2,3\n" * 9, "not a .npz archive"),
        (good[:4000] + b"\xff" + good[4001:], "'x' is damaged: CRC"),
        (good[:size_in_directory] + b"\xf0" * 4 + good[size_in_directory + 4 :], "claims 4042322160 bytes"),
    ]:
        path.write_bytes(contents)
        with pytest.raises(FileError, match=cause):
            load(path, "x", "f8")


def test_a_failed_save_leaves_the_old_archive(tmp_path):
    path, a = tmp_path / "a.npz", sn.array(np.arange(3))
    path.write_bytes(b"old")
    with pytest.raises(FileError, match="two arrays are named 'arr_0'"):
        sn.savez(path, a, arr_0=a)
    with pytest.raises(IndexError):
        sn.savez(path, x=a, y=a[sn.array([3])])
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    with pytest.raises(FileError, match="cannot write .*missing"):
        sn.savez(tmp_path / "missing" / "a.npz", x=a, y=a)
