"""Fourier transforms, against NumPy's in doubles."""

import numpy as np
import pytest
from harness import ALL_DTYPES, assert_same, sn
from sinter import Error
from values import sample


def assert_near(got, want, terms):
    """In the mean square, an FFT's error grows with the logarithm of its length."""
    assert got.shape == want.shape
    bound = 3 * np.finfo(got.dtype).eps * np.log2(2 * terms)
    assert np.linalg.norm(np.asarray(got) - want) <= bound * np.linalg.norm(want)


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "arguments"),
    [
        ("fft", (3, 64), "c8", ()),
        ("fft", (7000,), "c16", ()),
        ("fft", (2**20,), "c8", ()),
        ("ifft", (10007,), "c8", ()),
        ("ifft", (9, 3), "i2", (12, 0, "ortho")),
        ("fft", (4, 1), "f4", ()),
        ("fft", (5, 30), "f8", (17, -1, "forward")),
        ("rfft", (3, 128), "f4", ()),
        ("rfft", (35, 2), "f8", (None, 0)),
        ("rfft", (2,), "f4", (None, 0, "ortho")),
        ("irfft", (3, 65), "c8", ()),
        ("irfft", (2, 9), "c16", (21, 1, "forward")),
        ("irfft", (9,), "f4", (1,)),
        ("hfft", (3, 65), "c8", ()),
        ("ihfft", (3, 128), "f4", (None, -1, "ortho")),
        ("fft2", (2, 12, 19), "c8", ()),
        ("ifft2", (8, 3, 6), "c16", ((4, 8), (2, 0))),
        ("fftn", (2, 3, 4, 5), "c8", ()),
        ("rfft2", (20, 16), "f4", ()),
        ("irfft2", (20, 9), "c8", ()),
        ("rfftn", (4, 6, 5), "f8", ((6, 4), (1, 0), "ortho")),
        ("irfftn", (4, 6, 5), "c16", ((-1, 3, 7), (0, 1, 2))),
    ],
)
def test_transforms(name, shape, dtype, arguments):
    a = sample(shape, dtype)
    x = sn.array(a)
    assert_near(
        getattr(sn.fft, name)(x, *arguments),
        getattr(np.fft, name)(a.astype(np.result_type(a, "f8")), *arguments),
        a.size,
    )
    assert_same(x, a, "the input is as it was")


def test_random_lengths_come_back(seed):
    random = np.random.default_rng(seed)
    shape = tuple(int(np.exp(random.uniform(0, 11 / rank))) for rank in [random.integers(1, 4)] for _ in range(rank))
    a = random.normal(size=shape).astype(random.choice(["f4", "f8"]))
    spectrum = sn.fft.rfftn(sn.array(a) * 2)
    assert_near(spectrum, np.fft.rfftn(2 * a.astype("f8")), a.size)
    assert_near(sn.fft.irfftn(spectrum, shape), 2 * a, a.size)


@pytest.mark.parametrize("name", "fft ifft rfft irfft hfft ihfft fftn ifftn rfftn irfftn".split())
def test_types_and_empty_batches(name):
    for dtype in ALL_DTYPES:
        a, arguments = np.ones((0, 4), dtype), [(4,), (1,)] if name[-1] == "n" else []
        if dtype.kind == "c" and name in ("rfft", "ihfft", "rfftn"):
            with pytest.raises(TypeError):
                getattr(sn.fft, name)(sn.array(a))
        else:
            # Halves are transformed as floats, and stay so.
            want = getattr(np.fft, name)(a.astype("f4") if dtype == "f2" else a, *arguments)
            assert_same(getattr(sn.fft, name)(sn.array(a), *arguments), want)


def test_frequencies_and_shifts():
    for n in 1, 6, 7:
        assert_same(sn.fft.fftfreq(n, 0.1), np.fft.fftfreq(n, 0.1))
        assert_same(sn.fft.rfftfreq(n), np.fft.rfftfreq(n))
    a = sample((5, 4), "i4")
    assert_same(sn.fft.fftshift(sn.array(a)), np.fft.fftshift(a))
    assert_same(sn.fft.ifftshift(sn.array(a), 0), np.fft.ifftshift(a, 0))


@pytest.mark.parametrize(("overlap", "dtype"), [("full", "f4"), ("same", "c16"), ("valid", "f4")])
def test_long_convolutions(overlap, dtype):
    a, b = sample(1500, dtype), sample(6001, dtype, 1)
    result = sn.convolve(sn.array(a), sn.array(b), overlap)
    assert "Fourier" in sn.explain(result)
    assert_near(result, np.convolve(a, b, overlap), b.size)
    b[2000] = np.nan
    assert_same(sn.isnan(sn.convolve(sn.array(a), sn.array(b), overlap)), np.isnan(np.convolve(a, b, overlap)))


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda a: sn.fft.fft(a, 0), r"fft: the length is 0"),
        (lambda a: sn.fft.rfft(a[:, :0]), r"rfft: the length is 0"),
        (lambda a: sn.fft.fft(a, 2**40), r"\[1, 2\^29\]"),
        (lambda a: sn.fft.fft(a, 2**29), r"more than the 2\^29"),
        (lambda a: sn.fft.fft(a, None, 2), "axis 2"),
        (lambda a: sn.fft.fftn(a, (2, 2), (0,)), "do not match the axes"),
        (lambda a: sn.fft.fftfreq(0), "must be positive"),
    ],
)
def test_bad_arguments_name_their_cause(work, cause):
    with pytest.raises(Error, match=cause):
        work(sn.array(np.ones((2, 3), "f4")))
