"""What Python has beyond the standard: errors, loops, files, pictures, and the ways to other libraries."""

import array
import collections
import copy
import inspect
import pickle
import pydoc
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import sinter as sn
from scipy import ndimage
from sinter import _core

ROOT = Path(__file__).parents[2]


def same(got, want):
    np.testing.assert_array_equal(np.asarray(got), want, strict=True)


def test_each_operation_of_the_table_is_a_function():
    rows = re.findall(
        r"^SINTER_(?:OP|BUILTIN|ALIAS)\((\w+)", (ROOT / "include/sinter/detail/operations.def").read_text(), re.M
    )
    assert len(rows) > 100 and set(rows) <= set(dir(sn))


@pytest.mark.parametrize(
    ("work", "error", "cause"),
    [
        (lambda a: a + sn.ones(2), ValueError, r"\(2, 3\) and \(2,\) do not broadcast"),
        (lambda a: a.sum(2), np.exceptions.AxisError, "axis 2 is out of range"),
        (lambda a: a[2], IndexError, "index 2 is out of range"),
        (lambda a: a[1.0], IndexError, "indices must be integers"),
        (lambda a: a["x"], IndexError, "a string is no subscript"),
        (lambda a: np.asarray(a[[5]]), IndexError, "5"),
        (lambda a: a & a, TypeError, "bitwise_and: .* float64"),
        (lambda a: a.astype(int).__iadd__(0.5), TypeError, "use astype"),
        (lambda a: a.astype("u1") + 300, OverflowError, "300 does not fit uint8"),
        (lambda a: a.astype(int) + 10**30, OverflowError, "does not fit int64"),
        (lambda a: a.astype(str), TypeError, "no element type"),
        (lambda a: sn.asarray([[1], [2, 3]]), ValueError, "differ in length"),
        (lambda a: sn.asarray([1, [2]]), ValueError, "differ in length"),
        (lambda a: sn.asarray([[1], 2]), ValueError, "differ in length"),
        (lambda a: sn.asarray(["x"]), TypeError, "cannot be made of a string"),
        (lambda a: sn.asarray({}), TypeError, "cannot be made of dict"),
        (lambda a: sn.asarray((ring := [], ring.append(ring))[0]), ValueError, "nested"),
        (lambda a: sn.sum(a, "x"), TypeError, "sum: axis must be an integer, not a string"),
        (lambda a: sn.sum(a, order=1), TypeError, "no parameter named 'order'"),
        (lambda a: sn.sum(a, 0, axis=0), TypeError, "axis is given twice"),
        (lambda a: sn.sum(), TypeError, "x is missing"),
        (lambda a: sn.exp(a, a), TypeError, "at most 1"),
        (lambda a: sn.exp(a, out=np.ones((2, 3))), TypeError, "only to a sinter array"),
        (lambda a: sn.pad(a, 1, "mean"), ValueError, "one of: constant edge"),
        (lambda a: sn.max(a * 1j), TypeError, "complex128"),
        (lambda a: np.asarray(sn.linalg.inv(a[:, :2])), np.linalg.LinAlgError, "singular"),
        (lambda a: sn.eval(sn.ones(2**50) + 1), MemoryError, "bytes"),
        (lambda a: sn.load("missing.npy"), FileNotFoundError, "missing.npy"),
        (lambda a: sn.eval(sn.elementwise("x", "return y;", [float], float)(a)), sn.BuildError, "undeclared"),
        (lambda a: sn.Array() + 1, TypeError, None),
        (lambda a: sn.Array.__new__(sn.Array).shape, TypeError, "no value"),
    ],
)
def test_errors_are_numpys_and_name_their_cause(work, error, cause):
    with pytest.raises(error, match=cause) as caught:
        work(sn.ones((2, 3)))
    assert isinstance(caught.value, sn.Error) or cause is None
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_the_package_has_the_librarys_version():
    assert f'\nversion = "{sn.__version__}"\n' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="a count of references no longer tells")
def test_a_write_that_would_be_lost_is_refused():
    a = sn.zeros((2, 2))
    for write in "a[0][1] = 1", "a[0][1] += 1", "a.T[0] = 1", "a.flat[1] = 1", "a.reshape(-1)[1] = 1":
        with pytest.raises(TypeError, match=r"write a\[i, j\] = x"):
            exec(write, {"a": a})
    row = a[0]
    row[1] = 1
    assert (row.tolist(), a.tolist()) == ([0, 1], [[0, 0], [0, 0]])


def test_other_operands():
    a = sn.arange(3)
    assert type(np.ones(3) + a) is type(np.float32(2) * a) is type([1, 2, 3] - a) is sn.Array
    assert (a == None, a != "x") == (False, True)  # noqa: E711
    with pytest.raises(TypeError, match="unsupported operand"):
        a + object()
    with pytest.raises(ValueError, match="ambiguous"):
        bool(a)


def test_host_memory_comes_in_as_it_lies():
    strided, swapped = np.arange(24).reshape(2, 3, 4).T[::-1], np.arange(3, dtype=">f4")
    same(sn.asarray(strided), strided)
    same(sn.asarray(swapped), swapped.astype("f4"))
    same(sn.asarray(array.array("h", [1, -2])), np.int16([1, -2]))
    same(sn.asarray(b"\1\xff"), np.uint8([1, 255]))
    same(sn.asarray(memoryview(bytes(8)).cast("f", (2, 1))), np.zeros((2, 1), "f4"))
    same(sn.asarray(np.uint8([0, 2]).view(bool)).astype(int), [0, 1])
    source = np.ones(3)
    taken = sn.asarray(source)
    source[0] = 5
    same(taken, np.ones(3))


@pytest.mark.parametrize("dtype", ["?", "i2", "u8", "f2", "f4", "c16"])
def test_dlpack_and_pickles(dtype):
    want = np.arange(6).reshape(2, 3).astype(dtype)
    a = sn.from_dlpack(want)
    for other in np.from_dlpack(a, device="cpu"), pickle.loads(pickle.dumps(a)), copy.deepcopy(a), sn.from_dlpack(a):
        same(other, want)
    assert a.__dlpack_device__() == (4, a.device.number)
    for each in a, a[:0], a[0, 0]:
        assert '"dltensor_versioned"' in repr(each.__dlpack__(max_version=(1, 0), copy=each is a))
    with pytest.raises(BufferError):
        a.__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises(BufferError):
        a.__dlpack__(dl_device=(2, 0))


def test_functions_and_their_results_pickle_and_have_help():
    for function in sn.sum, sn.amax, sn.linalg.qr, sn.fft.fft:
        assert pickle.loads(pickle.dumps(function)) is function
    assert pickle.loads(pickle.dumps(sn.top_k([1, 3], 1))).indices.tolist() == [1]
    assert "solve(x1, x2)" in pydoc.render_doc(sn.linalg.solve, renderer=pydoc.plaintext)
    assert list(inspect.signature(sn.ones(1).sum).parameters) == ["axis", "dtype", "keepdims"]


def test_masks_need_no_wait():
    a = sn.arange(8.0)
    sn.reset_stats()
    chosen = a > 2
    a[chosen] += sn.sqrt(a[chosen])
    mean = a[chosen].mean()
    assert sn.stats().launches == 0
    assert float(mean) == pytest.approx(np.mean(np.arange(3, 8) + np.sqrt(np.arange(3, 8))))


def test_generators():
    rng = sn.random.default_rng(7)
    rng.random()
    restored = pickle.loads(pickle.dumps(rng))
    assert restored.state == (7, 1) and rng.stream(1).state != rng.stream(2).state
    same(rng.normal([0, 100], 1), np.asarray(restored.normal([0, 100], 1, size=2)))
    assert sorted(rng.choice(6, (2, 3), replace=False).ravel().tolist()) == list(range(6))
    assert set(rng.integers(2, size=64, endpoint=True).tolist()) == {0, 1, 2}
    a, items = sn.arange(9), list("abcdefghi")
    rng.shuffle(a)
    rng.shuffle(items)
    assert sorted(a.tolist()) == list(range(9)) != a.tolist() and sorted(items) == list("abcdefghi") != items
    assert len({each.state for each in [rng, *rng.spawn(2), *rng.spawn(2)]}) == 5
    sn.random.seed(7)
    same(sn.random.rand(2, 2), np.asarray(sn.random.default_rng(7).random((2, 2))))
    with pytest.raises(ValueError, match="seed -1"):
        sn.random.default_rng(-1)


def test_loops_take_any_state():
    Point = collections.namedtuple("Point", "x total")
    x = sn.arange(4, dtype=sn.float32)

    def body(i, state):
        return {"p": Point(state["p"].x * 2, state["p"].total + x[i]), "n": None}

    last = sn.fori_loop(1, 4, body, {"p": Point(x, 0), "n": None})
    same(last["p"].x, np.float32([0, 8, 16, 24]))
    same(last["p"].total, np.float32(6))
    assert [int(each) for each in sn.while_loop(lambda s: s[0] < 100, lambda s: [s[0] * 3, s[1] + 1], [1, 0])] == [
        243,
        5,
    ]
    total, (sums, _) = sn.scan(lambda carry, row: (carry + row, (carry + row, None)), 0.0, x, reverse=True)
    same(sums, np.float32([6, 6, 5, 3]))
    same(sn.scan(lambda carry, _: (carry * 2, carry), 1, length=3)[1], [1, 2, 4])

    rng, plain = sn.random.default_rng(1), sn.random.default_rng(1)
    same(sn.fori_loop(0, 3, lambda i, s: s + rng.random(), 0), np.asarray(sum(plain.random() for _ in range(3))))
    assert rng.state == plain.state and sn.fori_loop(0, 2, lambda i, s: s.copy() + 1, 0.5) == 2.5

    def write(i, a):
        a[i] = a[i - 1] + 1
        return a

    same(sn.fori_loop(1, 4, write, x * 0), np.float32([0, 1, 2, 3]))


def test_a_bad_body_is_an_error_and_leaves_all_usable():
    x = sn.ones(2, dtype=sn.float32)
    for body, error, cause in [
        (lambda i, a: a.astype(int), TypeError, "float32 into one of int64"),
        (lambda i, a: (a, a), TypeError, "a state like"),
        (lambda i, a: a[:1], ValueError, "shape"),
        (lambda i, a: a + float(i), ValueError, "recorded once"),
        (lambda i, a: 1 / 0, ZeroDivisionError, "zero"),
    ]:
        with pytest.raises(error, match=cause):
            sn.fori_loop(0, 3, body, x)
    assert float(sn.fori_loop(0, 3, lambda i, a: a * 2, x).sum()) == 16


def test_opencl_functions_and_modes():
    x = sn.arange(4, dtype=sn.float32)
    cubes = sn.elementwise("x, n", "return pown(x, n);", [sn.float32, sn.int32], sn.float32)(x + 1, 3)
    assert sn.explain(cubes).startswith("1 kernel")
    same(cubes.round(), np.float32([1, 8, 27, 64]))
    assert int(sn.reduction("a, b", "return a ^ b;", sn.int32, 0)(sn.asarray([1, 2, 7]))) == 4
    with sn.unfused():
        assert not sn.explain(x * 2 + 1).startswith("1 kernel")
    with sn.fast_math():
        assert float(sn.exp(x)[1]) == pytest.approx(np.e, rel=1e-4)
    other = _core._described(x.device, {})
    with sn.default_device(other):
        assert sn.ones(1).device == other != (x + [1, 2, 3, 4]).device
    same(x.to_device(other) + np.float32([1]), np.float32([1, 2, 3, 4]))
    with pytest.raises(sn.DeviceError, match="to_device"):
        x + sn.ones(4, device=other)


def test_files_have_numpys_endings(tmp_path):
    a = np.arange(4, dtype="i2")
    sn.save(tmp_path / "größe", a)
    sn.savez(tmp_path / "both", a, last=1.5)
    same(sn.load(tmp_path / "größe.npy"), a)
    sn.savetxt(tmp_path / "table", [[1, 2.5]], "%.2f", ";")
    assert (tmp_path / "table").read_text() == "1.00;2.50\n"
    same(sn.loadtxt(tmp_path / "table", unpack=True, ndmin=2), [[1], [2.5]])
    with sn.load((tmp_path / "both.npz").rename(tmp_path / "both.data")) as archive:
        assert {name: each.tolist() for name, each in archive.items()} == {"arr_0": [0, 1, 2, 3], "last": 1.5}


def test_pictures(tmp_path):
    picture = np.random.default_rng(0).integers(256, size=(9, 11, 3), dtype="u1")
    sn.image.write(tmp_path / "a.png", picture)
    same(sn.image.read(tmp_path / "a.png"), picture)
    gray = picture[..., 0]
    same(sn.image.median(gray, 3), ndimage.median_filter(gray, 3))
    same(sn.image.erode(gray > 40, border="edge"), ndimage.minimum_filter(gray > 40, 3, mode="nearest"))
    same(sn.image.threshold(gray, 99), np.uint8(255) * (gray > 99))
    reals = sn.image.convert(gray, sn.float64)
    np.testing.assert_allclose(sn.image.gaussian(reals, 1), ndimage.gaussian_filter(gray / 255, 1))
    np.testing.assert_allclose(sn.image.convolve(reals, [[1, 2, 3]]), ndimage.convolve(gray / 255, [[1, 2, 3]]))
    with pytest.raises(TypeError, match="complex128"):
        sn.image.box(sn.ones((3, 3), dtype=complex), 3)


def test_threads_lose_no_write_to_a_shared_array():
    shared, counts = sn.zeros(4, dtype=int), sn.zeros(1, dtype=int)

    def work(place):
        for step in range(50):
            shared[place] = step + 1
            counts.__iadd__(1)

    threads = [threading.Thread(target=work, args=(place,)) for place in range(4)]
    for step in threading.Thread.start, threading.Thread.join:
        for thread in threads:
            step(thread)
    assert (shared.tolist(), counts.tolist()) == ([50] * 4, [200])


def test_the_stubs_check_a_users_program(tmp_path):
    (tmp_path / "user.py").write_text(
        "import sinter as sn\n"
        "a = sn.exp(sn.zeros((2, 2), dtype=sn.float32)) + sn.linalg.inv(sn.eye(2))[0].T\n"
        "count: int = sn.sum(a, axis=0, keepdims=True).size\n"
        "text: str = sn.fft.fft(a)\n"
        "sn.sum(a, axis='x')\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"^(\S+): error", report, re.M) == ["user.py:4", "user.py:5"], report
