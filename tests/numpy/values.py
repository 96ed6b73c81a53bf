"""Inputs that find faults."""

import numpy as np


def awkward(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, limits.smallest_subnormal, 1e-4, 0.1, 0.5, 1, 1.5, 2.5, 3, 88, 104, 2**23, 1e30, limits.max, np.inf]
        return np.array([np.nan, *sizes, *(-float(size) for size in sizes)], dtype)
    limits = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, 8, 31, 32, 64, limits.max, limits.max - 1, limits.min, -1, -2, -7]
    return np.array([value for value in values if value >= limits.min], dtype)


def all_pairs(a, b):
    # An odd length, so that both the vector loop and its tail are met.
    return [np.resize(grid.ravel(), grid.size * 9 + 1 | 1) for grid in np.meshgrid(a, b)]


def as_complex(real, imag):
    """Arithmetic would spoil infinities and signed zeros."""
    return np.stack([real, imag], -1).view(np.result_type(real, "c8"))[..., 0]


def sample(shape, dtype, seed=0, special=0.0):
    """Small values with many repeats. A share of them are NaN, infinities and signed zeros, or the type's limits."""
    dtype, random = np.dtype(dtype), np.random.default_rng(seed)
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return as_complex(sample(shape, part, seed, special), sample(shape, part, seed + 100, special / 2))
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind == "f":
        values, rare = random.integers(-8, 9, shape) / 4, [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]
    else:
        values, rare = (
            random.integers(-4 if dtype.kind == "i" else 0, 9, shape),
            [np.iinfo(dtype).min, np.iinfo(dtype).max],
        )
    return np.where(
        random.random(shape) < special, random.choice(np.array(rare, dtype), shape), np.asarray(values, dtype)
    )
