"""Inputs on which a careless order of work, or a careless type, gives another answer than NumPy's."""

import numpy as np
import pytest
from harness import assert_same, reference, sn
from sinter import Array, Error
from values import sample

floats = pytest.mark.parametrize("dtype", ["f4", "f8"])


@pytest.mark.parametrize(
    "make",
    [
        lambda xp: xp.pad(xp.array([1, 2, 2]), [(100, 100)], "constant"),
        lambda xp: xp.pad(xp.array([1, 2, 2]), [(100, 100)], "edge"),
        lambda xp: xp.full((16,), 0, "i8"),
        lambda xp: xp.broadcast_to(xp.array([2]), (70000,)),
    ],
)
def test_places_that_do_not_vary_are_all_counted(make, schedule):
    for count in [
        lambda xp, places: xp.bincount(places),
        lambda xp, places: xp.histogram(places, 3, (0, 3))[0],
        lambda xp, places: xp.accumulated(xp.full((3,), 0, "f4"), places, 1),
        lambda xp, places: xp.accumulated(xp.full((3,), 0, "i8"), places, 1),
    ]:
        assert_same(count(sn, make(sn)), count(reference, make(reference)))


@pytest.mark.parametrize("fp64", [0, 1])
def test_float_weights_do_not_drift(fp64, schedule):
    schedule(fp64=fp64)
    places, weights = sn.array(np.zeros(10**6, "i8")), sn.array(np.full(10**6, 0.1, "f4"))
    assert np.asarray(sn.bincount(places, weights)) == pytest.approx([100000], rel=1e-7)
    if fp64:
        counts, _ = sn.histogram(places.astype("f8"), 1, (0, 1), weights=weights)
        assert_same(counts, np.array([100000], "f4"))


def swinging(shape, dtype, axis):
    """Powers of two whose running product stays in range, though that of every other one, or of a run, does not."""
    reach = np.finfo(dtype).maxexp - 8
    levels = np.random.default_rng(1).choice([-reach, -reach // 2, 0, reach // 2, reach], shape)
    steps = np.clip(np.diff(levels, axis=axis, prepend=0), -reach, reach)
    while abs(np.cumsum(steps, axis)).max() > reach:
        steps = np.diff(np.clip(np.cumsum(steps, axis), -reach, reach), axis=axis, prepend=0)
    return np.ldexp(np.ones(shape, np.finfo(dtype).dtype), steps).astype(dtype)


@pytest.mark.parametrize(
    ("shape", "axis", "dtype"),
    [((64,), 0, "f4"), ((70001,), 0, "f4"), ((3, 9001), 1, "f8"), ((700, 67), 0, "f4"), ((9, 3), 1, "c8")],
)
def test_a_product_overflows_only_where_numpys_does(shape, axis, dtype, schedule):
    schedule(units=2)
    for a in [swinging(shape, dtype, axis), np.indices(shape)[axis].astype(dtype)]:
        assert_same(sn.prod(sn.array(a), axis) + 0, np.prod(a, axis) + 0)
        assert_same(sn.cumprod(sn.array(a), axis) + 0, np.cumprod(a, axis) + 0)


@floats
def test_products_at_the_ends_of_the_range(dtype):
    limits = np.finfo(dtype)
    sizes = np.array([0, limits.smallest_subnormal, limits.tiny, 0.3, 1, -3, limits.max, np.inf, np.nan], dtype)
    pairs = np.stack(np.meshgrid(sizes, sizes), -1)
    assert_same(sn.prod(sn.array(pairs), 2), np.prod(pairs, 2))
    assert np.asarray(sn.prod(sn.arange(0, 64, 1, dtype))) == 0


@floats
def test_a_variance_beside_nan_or_infinity_is_nan(dtype, schedule):
    for rows in [[[np.nan], [1], [np.inf]], [[1, np.inf], [-np.inf, 2], [3, 3]]]:
        a = np.array(rows, dtype)
        assert_same(sn.var(sn.array(a), 1), np.var(a, 1))


@pytest.mark.parametrize(("shape", "axis"), [((7,), 0), ((70007,), 0), ((301, 140), 0), ((301, 140), 1)])
def test_a_variance_does_not_depend_on_the_mean(shape, axis, schedule):
    a = np.resize(np.array([0, 1, 3, 2, 7, 0, 1], "f4"), shape[::-1]).T + np.float32(1e6)
    np.testing.assert_allclose(
        np.asarray(sn.var(sn.array(a), axis)), np.var(a.astype("f8"), axis), rtol=2e-6, atol=1e-9
    )


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_whole_powers_of_complex_numbers_are_exact(dtype):
    z = np.array([1 + 2j, -2 + 1j, 1 + 1j, 3], dtype)
    for exponent in [2, 5, 7, 12, 5.0]:
        assert_same(sn.pow(sn.array(z), exponent) + 0, z**exponent + 0)
    exponents = np.array([[0], [1], [2], [5], [12]], dtype)
    assert_same(sn.pow(sn.array(z), sn.array(exponents)) + 0, z**exponents + 0)
    for exponent in [-6, sn.array(np.array([-6], dtype)), 99]:
        want = z[2:3] ** (np.asarray(exponent) if isinstance(exponent, Array) else exponent)
        assert_same(sn.pow(sn.array(z[2:3]), exponent) + 0, want + 0)


@floats
def test_whole_powers_of_whole_reals_are_exact(dtype):
    bases, exponents = np.meshgrid(np.arange(-12, 13), np.arange(54))
    exact = abs(bases.astype(object) ** exponents.astype(object)) < 2 ** (np.finfo(dtype).nmant + 1)
    bases, exponents = bases[exact], exponents[exact]
    got = sn.pow(sn.array(bases.astype(dtype)), sn.array(exponents.astype(dtype)))
    assert_same(got, (bases**exponents).astype(dtype))


@floats
@pytest.mark.parametrize("exponent", [-1.5, -2, -3])
def test_negative_powers_reach_both_ends_of_the_range(dtype, exponent):
    limits = np.finfo(dtype)
    results = np.array([limits.tiny / 4096, limits.tiny / 100, limits.tiny, limits.max / 1.1], np.longdouble)
    bases = (results ** (1 / np.longdouble(exponent))).astype(dtype)
    want = (bases.astype(np.longdouble) ** exponent).astype(dtype)
    got = np.asarray(sn.pow(sn.array(bases), exponent))
    np.testing.assert_allclose(got, want, rtol=2 * limits.eps, atol=limits.smallest_subnormal)


def correlated(covariance, count=20000):
    mean = sn.array(np.zeros(len(covariance), covariance.dtype))
    return np.asarray(sn.random.default_rng(1).multivariate_normal(mean, covariance, count))


def by_index(size, function):
    return np.fromfunction(function, (size, size))


@pytest.mark.parametrize(
    ("covariance", "other"),
    [
        ((40000 + 0.5 * np.eye(100)).astype("f4"), 1),
        (4e13 + 0.5 * np.eye(100), 99),
        (by_index(20, lambda i, j: (1 + i * j / 400) ** 3), 9),
        (by_index(50, lambda i, j: np.exp(-((i - j) ** 2) / 200)), 10),
        (by_index(200, lambda i, j: np.exp(-((i - j) ** 2) / 2000)).astype("f4"), 30),
        (by_index(30, lambda i, j: np.cos((i - j) / 5) * 10.0 ** (-(i + j) / 2)), 1),
    ],
)
def test_nearly_singular_covariances_are_kept(covariance, other):
    values = correlated(covariance).astype("f8")
    exact = covariance.astype("f8")
    assert np.var(values[:, 0] - values[:, other]) == pytest.approx(
        exact[0, 0] + exact[other, other] - 2 * exact[0, other], rel=0.04
    )
    np.testing.assert_allclose(np.var(values, 0), np.diag(exact), rtol=0.05)


@pytest.mark.parametrize("rank", [2, 5])
def test_correlated_draws_are_choleskys_factor_times_the_normals(rank):
    factor = np.tril(np.random.default_rng(2).integers(1, 5, (5, 5)))[:, :rank].astype("f8")
    normals = np.asarray(sn.random.default_rng(1).standard_normal((9, 5)))
    np.testing.assert_allclose(correlated(factor @ factor.T, 9), normals[:, :rank] @ factor.T, atol=1e-12)


def test_a_covariance_with_a_negative_direction_is_refused():
    covariance = by_index(20, lambda i, j: np.exp(-((i - j) ** 2) / 200)) - 1e-4 * np.eye(20)
    with pytest.raises(Error, match="not positive semidefinite"):
        correlated(covariance)


def test_doubles_become_floats_without_fp64(schedule):
    schedule(fp64=0)
    random = np.random.default_rng(3)
    near = random.integers(0, 2**32, 4000, "u4").view("f4").astype("f8")
    ties = (near + np.nextafter(near.astype("f4"), np.inf)) / 2
    tiny = np.ldexp(random.integers(0, 64, 500), -153)
    any_bits = random.integers(0, 2**64, 999, "u8").view("f8")
    a = np.concatenate([near, ties, np.nextafter(ties, 0), tiny, any_bits, [np.inf, -0.0, 3.4028235677973366e38]])
    assert_same(sn.array(a)[::-1].astype("f4"), a[::-1].astype("f4"))
    assert_same(sn.array(a), a)


@pytest.mark.parametrize(
    "work",
    [
        lambda xp, a: xp.repeat(a, 3, 15),
        lambda xp, a: xp.repeat(a, 2, 0),
        lambda xp, a: xp.matmul(a, xp.matrix_transpose(a)),
        lambda xp, a: xp.matmul(a[:1], xp.matrix_transpose(a[0, 0])),
        lambda xp, a: xp.matmul(a, a[(0,) * 15]),
        lambda xp, a: xp.vecdot(a, a),
        lambda xp, a: xp.isin(a, xp.array([1, 3])),
        lambda xp, a: xp.median(a, 3, keepdims=True),
        lambda xp, a: xp.quantile(a, 0.5, 15, keepdims=True),
        lambda xp, a: xp.take_along_axis(a, xp.argsort(a, 0), 0),
        lambda xp, a: xp.cumsum(a, 14),
        lambda xp, a: xp.tile(a, (1, 2)),
        lambda xp, a: xp.searchsorted(xp.array([1, 3]), a),
        lambda xp, a: xp.accumulated(a, xp.array([1, 1]), 1),
    ],
)
def test_sixteen_axes(work):
    a = sample((2, 1, 1, 3, *(1,) * 10, 2, 3), "i8")
    assert_same(work(sn, sn.array(a)), work(reference, a))
