"""Scans, sorts, compaction and scatters at sizes that meet each of their kernels, under both schedules."""

import numpy as np
import pytest
from harness import assert_same, reference, sn
from values import sample


def keys(shape, dtype):
    """Every bit pattern is as likely, and a third of the keys are repeats."""
    random = np.random.default_rng(5)
    values = random.integers(0, 256, (*shape, np.dtype(dtype).itemsize), "u1").view(dtype)[..., 0]
    return np.where(random.random(shape) < 0.3, sample(shape, dtype, special=0.3), values)


@pytest.mark.parametrize(
    ("shape", "axis", "dtype"),
    [
        ((100003,), 0, "f4"),
        ((3, 9001), 1, "i8"),
        ((2100, 36), 1, "f4"),
        ((9000, 3), 1, "u1"),
        ((20001, 3), 0, "f8"),
        ((700, 37), 0, "f4"),
        ((9, 5, 300), 1, "i4"),
    ],
)
def test_scans(shape, axis, dtype, schedule):
    schedule(units=2)
    a = sample(shape, dtype)
    assert_same(sn.cumsum(sn.array(a) * 2, axis) + 0, np.cumsum(a * 2, axis) + 0)


def test_column_sums_of_arrays_that_outgrow_the_cache(schedule):
    schedule(cache=0)
    a, b = sample((403, 131), "i4"), sample((403, 130), "i4")
    assert_same(sn.sum(sn.array(a)[::-1, 1:] * sn.array(b), axis=0), np.sum(a[::-1, 1:] * b, axis=0))


def test_a_long_scan_stays_accurate():
    a = np.random.default_rng(1).random(1 << 22, "f4")
    np.testing.assert_allclose(np.asarray(sn.cumsum(sn.array(a))), np.cumsum(a, dtype="f8"), rtol=4e-6)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((40001,), "f4"), ((3, 2500), "i8"), ((9000,), "i1"), ((301, 9), "f2"), ((21, 1000), "u4"), ((11, 2048), "f8")],
)
def test_sorts(shape, dtype, schedule):
    a = keys(shape, dtype)
    x = sn.array(a)
    assert_same(sn.argsort(x), reference.argsort(a))
    got = np.asarray(sn.sort(x))
    np.testing.assert_array_equal(got, np.sort(a.astype("f4") if dtype == "f2" else a))
    bits = f"u{a.itemsize}"
    assert_same(np.sort(got.view(bits)), np.sort(a.view(bits)), "a sort changes no bit, of a NaN either")


@pytest.mark.parametrize("share", [0.001, 0.5, 1])
def test_compaction(share, schedule):
    a = np.random.default_rng(2).random(90001, "f4")
    x = sn.array(a)
    assert_same((x * 2)[x < share], (a * 2)[a < share])


@pytest.mark.parametrize(
    ("bins", "dtype", "limits"),
    [(5, "i4", {}), (700, "i8", {}), (9000, "f8", {}), (50000, "u1", {}), (300, "f4", {}), (9, "i4", {"group": 12})],
)
def test_accumulating_scatters(bins, dtype, limits, schedule):
    schedule(**limits)
    places = np.random.default_rng(3).integers(-bins, bins, 50001)
    a, values = sample(bins, dtype), sample(places.shape, dtype, 1)
    assert_same(
        sn.accumulated(sn.array(a), sn.array(places), sn.array(values)) + 0,
        reference.accumulated(a, places, values) + 0,
    )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_scattered_sums_are_accurate_at_every_scale(dtype, schedule):
    random, limits = np.random.default_rng(8), np.finfo(dtype)
    scales = np.array([limits.smallest_normal, 1e-20, 1, 1e20, limits.max / 1e4, 1, 1, 1, 1], dtype)
    places = np.concatenate([random.integers(0, 8, 900), [5, 6, 6, 7]])
    values = np.concatenate(
        [random.random(900).astype(dtype) * scales[places[:900]], [-np.inf, np.inf, -np.inf, np.nan]], dtype=dtype
    )
    got = np.asarray(sn.accumulated(sn.full((9,), -0.0, dtype), sn.array(places), sn.array(values)))
    want = reference.accumulated(np.full(9, -0.0, np.longdouble), places, values).astype(dtype)
    np.testing.assert_allclose(got, want, rtol=8 * limits.eps)
    assert np.signbit(got[8])


def test_the_last_of_repeated_indices_is_written(schedule):
    places, values = np.random.default_rng(4).integers(0, 100, 50001), np.arange(50001.0)
    assert_same(
        sn.assigned(sn.full((120,), 7, "f8"), sn.array(places), sn.array(values)),
        reference.assigned(np.full(120, 7.0), places, values),
    )


@pytest.mark.parametrize(
    ("dtype", "bins", "ends"), [("u1", 256, (0, 256)), ("i1", 7, None), ("f4", 1000, (-0.3, 0.7)), ("f8", 33, None)]
)
def test_histograms_put_each_edge_on_numpys_side(dtype, bins, ends, schedule):
    a = keys((60001,), dtype) if dtype[1] == "1" else np.random.default_rng(6).normal(0, 1, 60001).astype(dtype)
    if dtype[0] == "f":
        edges = np.histogram(a, bins, ends)[1][1:-1]
        a = np.concatenate([a, edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)])
    for got, want in zip(sn.histogram(sn.array(a), bins, ends), np.histogram(a, bins, ends), strict=True):
        assert_same(got, want)


@pytest.mark.parametrize(
    ("shape", "k", "dtype"), [((70001,), 9, "f4"), ((37, 3001), 5, "i8"), ((3, 900), 600, "f2"), ((5, 2100), 1, "u1")]
)
def test_the_largest_come_first_and_ties_by_position(shape, k, dtype, schedule):
    a = keys(shape, dtype)
    for got, want in zip(sn.top_k(sn.array(a), k), reference.top_k(a, k), strict=True):
        assert_same(got, want)


@pytest.mark.parametrize(("name", "dtype"), [("maximum_at", "f4"), ("minimum_at", "f8"), ("maximum_at", "i8")])
def test_scattered_extremes(name, dtype, schedule):
    places, a, values = (
        np.random.default_rng(3).integers(-9000, 9000, 20001),
        keys((9000,), dtype),
        keys((20001,), dtype),
    )
    got = getattr(sn, name)(sn.array(a), sn.array(places), sn.array(values))
    np.testing.assert_array_equal(np.asarray(got), getattr(reference, name)(a, places, values))


@pytest.mark.parametrize(("shape", "axis"), [((100003,), 0), ((700, 37), 0)])
def test_running_extremes(shape, axis, schedule):
    schedule(units=2)
    a = np.random.default_rng(7).normal(size=shape).astype("f4").cumsum(axis)
    a.flat[-900] = np.nan
    assert_same(sn.cumulative_max(sn.array(a), axis), reference.cumulative_max(a, axis))
