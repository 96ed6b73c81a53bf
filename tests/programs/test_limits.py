"""Input past a limit is refused before memory is taken for it."""

import io
import resource
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

CAP = 1 << 30
FEW_THREADS = {"SINTER_DEVICE": "cpu", "POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}


def header(shape):
    text = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


def sparse(path, start, size):
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(size)


def picture(path, kind, side):
    Image.new("L", (8, 8)).save(data := io.BytesIO(), kind)
    good = data.getvalue()
    if kind == "png":
        fields = b"IHDR" + struct.pack(">II", side, side) + good[24:29]
        path.write_bytes(good[:12] + fields + struct.pack(">I", zlib.crc32(fields)) + good[33:])
    else:
        sides = good.index(b"\xff\xc0") + 5
        path.write_bytes(good[:sides] + struct.pack(">HH", side, side) + good[sides + 4 :])


def bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", header((3_000_000_000,)) + bytes(1000))
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 3_100_000_000)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("rank.npy", lambda path: path.write_bytes(header((1,) * 17) + b"\0"), "more than 16 axes"),
        ("elements.npy", lambda path: path.write_bytes(header((2**30, 2**30))), "more than 2^56 elements"),
        ("header.npy", lambda path: sparse(path, b"\x93NUMPY\2\0\xff\xff\xff\xff", 2**33), "longer than the limit"),
        ("short.npy", lambda path: path.write_bytes(header((2**32,))), "cut short"),
        ("device.npy", lambda path: sparse(path, header((2**40,)), 2**40 + 200), "bytes is larger than the"),
        ("host.txt", lambda path: sparse(path, b"1 2\n", 2**32), "the host has no room"),
        ("unpacked.npz", bomb, "claims 3100000000 bytes"),
        ("pixels.png", lambda path: picture(path, "png", 60000), "more than the limit"),
        ("pixels.jpg", lambda path: picture(path, "jpeg", 60000), "more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(run, tmp_path, name, make, cause):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))

    make(tmp_path / name)
    assert cause in run("probe", name, fails=True, before=cap, **FEW_THREADS)
    (tmp_path / name).unlink()


def test_input_within_the_limits_is_read_under_that_cap(run, tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((1,) * 15 + (1000,), "u1"))
    output = run(
        "probe", "a.npy", before=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)), SINTER_DEVICE="cpu"
    )
    assert output == "1000 elements\n"


def on_cpu(run, way):
    return run("strain", way, SINTER_DEVICE="cpu").splitlines()


def test_the_cache_gives_way_where_memory_is_short(run):
    if "PoCL 7" in run("sinter-info"):
        pytest.skip("its compiler needs more room than the cache does, whatever the kernel")
    assert on_cpu(run, "build") == ["[2 3]", "[1 4]", "done", "done"]


def test_the_pool_gives_way_to_the_host(run):
    assert on_cpu(run, "pool") == ["done"]


def test_a_full_host_is_an_error_of_sinters(run):
    assert [line.startswith("the host has no room for") for line in on_cpu(run, "read")] == [True] * 4


@pytest.mark.parametrize("row", [b"," * 30_000_000, b"1" + b"," * 30_000_000], ids=["empty", "padded"])
def test_a_wide_row_takes_no_memory_for_its_cells(run, tmp_path, row):
    (tmp_path / "a.txt").write_bytes(row)
    cap = 400 << 20
    output = run("probe", "a.txt", before=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)), **FEW_THREADS)
    assert output == f"{row.count(b'1')} elements\n"
