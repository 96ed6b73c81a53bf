import numpy as np
import pytest
from harness import ALL_DTYPES, sn
from values import as_complex

SHAPES = [(), (1,), (5,), (40,), (3, 4), (2, 30), (2, 2, 3), (1001,), (40, 40), (7, 2, 90), (0, 3)]


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_arrays_print_as_numpy_prints_them(dtype):
    random = np.random.default_rng(3)

    def reals(shape):
        scale = 10.0 ** random.integers(*((-6, 5) if dtype.itemsize == 2 else (-12, 18)))
        a = np.round(random.uniform(random.choice([-1, 0.1]), 1, shape) * scale, random.choice([0, 2, 30]))
        return np.where(random.random(shape) < random.choice([0, 0.2]), random.choice([np.nan, np.inf, -np.inf, 0]), a)

    for shape in SHAPES * 12:
        if dtype.kind in "fc":
            a = reals(shape) if dtype.kind == "f" else as_complex(reals(shape), reals(shape))
        else:
            a = random.integers(-(2**62), 2**62, shape) >> random.integers(0, 62)
        a = np.asarray(a % 2 if dtype.kind == "b" else a).astype(dtype)
        assert sn.array_str(a) == str(sn.array(a)) == str(a)
        assert repr(sn.array(a)) == repr(a)


def test_printing_a_huge_array_computes_only_its_corners():
    row, shape = np.arange(2**20), (2**20, 2**20)
    got, want = sn.broadcast_to(row, shape), np.broadcast_to(row, shape)
    assert sn.array_str(got) == str(got) == str(want)
    assert repr(got) == repr(want)
