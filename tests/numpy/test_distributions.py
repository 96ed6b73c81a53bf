"""Distributions against SciPy."""

import numpy as np
import pytest
from harness import sn
from scipy import special, stats
from sinter import Error

COUNT = 400_000
TAILS = np.array([2e-5, 1e-4, 1e-3, 1e-2])
CUTS = np.concatenate([TAILS, np.linspace(0.05, 0.95, 19), 1 - TAILS[::-1]])
FAMILIES = {
    "exponential": (lambda scale: stats.expon(scale=scale), [(1,), (1e-3,)]),
    "lognormal": (lambda mean, sigma: stats.lognorm(sigma, scale=np.exp(mean)), [(0, 1), (-3, 0.1)]),
    "bernoulli": (stats.bernoulli, [(0.3,), (1e-4,)]),
    "gamma": (lambda form, scale: stats.gamma(form, scale=scale), [(0.2, 1), (1, 2), (7.5, 0.5), (1e5, 1)]),
    "beta": (stats.beta, [(0.3, 2), (1, 1), (2, 5), (400, 9000)]),
    "chisquare": (stats.chi2, [(0.5,), (7,)]),
    "noncentral_chisquare": (stats.ncx2, [(0.7, 2), (4, 90)]),
    "standard_t": (stats.t, [(1,), (5.5,)]),
    "poisson": (stats.poisson, [(0.01,), (3,), (9.9,), (10,), (57.3,), (1e6,)]),
    "binomial": (stats.binom, [(1, 0.5), (30, 0.2), (20, 0.5), (100, 0.93), (1000, 0.7), (1e7, 0.01)]),
}
floats = pytest.mark.parametrize("dtype", ["float32", "float64"])


def draw(rng, dtype, shape, name, *parameters):
    return np.asarray(getattr(rng, name)(*parameters, size=shape, dtype=dtype))


def assert_fits(values, distribution, context):
    """Pearson's test, with bins of their own for the far tails."""
    cuts = np.unique(distribution.ppf(CUTS))
    cuts = cuts[distribution.sf(cuts) > 0]
    expected = np.diff([0, *distribution.cdf(cuts), 1]) * values.size
    found = np.bincount(np.searchsorted(cuts, values), minlength=expected.size)
    assert np.isfinite(values).all(), context
    assert stats.chisquare(found, expected).pvalue > 1e-4, context


@floats
@pytest.mark.parametrize("name", FAMILIES)
def test_draws_fit_their_distribution(name, dtype):
    reference, cases = FAMILIES[name]
    rng = sn.random.default_rng(1)
    for parameters in cases:
        values = draw(rng, dtype, [COUNT], name, *parameters)
        assert_fits(values, reference(*parameters), parameters)
        assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 5 / COUNT**0.5, parameters


def test_the_fit_would_notice_a_missing_tail():
    with pytest.raises(AssertionError):
        assert_fits(np.minimum(np.random.default_rng(1).exponential(size=COUNT), 9), stats.expon(), "")


def test_parameters_may_be_arrays_and_lie_at_their_limits():
    rng = sn.random.default_rng(2)
    values = draw(rng, "float32", [COUNT, 2], "gamma", sn.array(np.float32([0.5, 4])))
    assert_fits(values[:, 0], stats.gamma(0.5), 0.5)
    assert_fits(values[:, 1], stats.gamma(4), 4)
    for want, *case in [(0, "poisson", 0), (0, "binomial", 9, 0), (9, "binomial", 9, 1), (0, "gamma", 0, 1)]:
        assert (draw(rng, "float32", [COUNT], *case) == want).all(), case


def test_shares_and_categories():
    rng = sn.random.default_rng(4)
    shares = np.asarray(rng.dirichlet(np.float32([0.4, 2, 7]), COUNT))
    np.testing.assert_allclose(shares.sum(1), 1, atol=1e-6)
    assert_fits(shares[:, 0], stats.beta(0.4, 9), "dirichlet")
    np.testing.assert_allclose(np.asarray(rng.dirichlet(np.float32([1e-4] * 3), COUNT)).mean(0), 1 / 3, atol=0.01)
    weights = np.float32([[1, 0, 3], [0, 5, 5]])
    places = np.asarray(rng.categorical(weights, (COUNT, 2)))
    for row, own in zip(weights, places.T, strict=True):
        np.testing.assert_allclose(np.bincount(own) / COUNT, row / row.sum(), rtol=0.01)


def test_choice_and_permutation():
    rng = sn.random.default_rng(3)
    items, weights = np.float32([0, 1, 2, 3, 4]), np.float32([0, 5, 1e-3, 2, 0])
    weighted = np.asarray(rng.choice(items, COUNT, p=weights))
    assert set(weighted) == {1, 2, 3}
    assert_fits(weighted, stats.rv_discrete(values=(items, weights / weights.sum(dtype="f8"))), "weighted")
    assert_fits(np.asarray(rng.choice(items, COUNT)), stats.randint(0, 5), "even")
    order = np.asarray(rng.permutation(np.arange(10000, dtype="f4")))
    np.testing.assert_array_equal(np.sort(order), np.arange(10000))
    assert stats.chisquare(np.histogram2d(order, np.arange(10000), 8)[0].ravel(), ddof=14).pvalue > 1e-4


def test_multivariate_normals_have_their_covariance():
    rng = sn.random.default_rng(4)
    mean, covariance = np.array([1.0, -2, 0]), np.array([[2, 0.6, 2], [0.6, 1, 0.6], [2, 0.6, 2]])
    values = np.asarray(rng.multivariate_normal(mean, covariance, COUNT))
    for direction in np.random.default_rng(1).normal(size=(5, 3)):
        spread = np.sqrt(direction @ covariance @ direction)
        assert_fits(values @ direction, stats.norm(direction @ mean, spread), direction)


@floats
def test_the_normal_cdf_and_its_inverse(dtype):
    eps, tiny = np.finfo(dtype).eps, np.finfo(dtype).tiny
    p = np.concatenate([np.geomspace(tiny * 1e3, 0.5, 500), np.linspace(0, 1, 1001), [-1, 2, np.nan]]).astype(dtype)
    x = special.ndtri(p.astype("f8"))
    np.testing.assert_allclose(sn.normal_quantile(p), x, rtol=16 * eps)
    x = x.astype(dtype)
    # The slope magnifies the rounding of x by x squared.
    np.testing.assert_allclose(sn.normal_cdf(x), special.ndtr(x.astype("f8")), rtol=-4 * np.log(tiny) * eps)


def test_bad_parameters_are_errors():
    rng = sn.random.default_rng(5)
    pair, skew = sn.array(np.float32([1, -1])), sn.array(np.float32([[1, 2], [2, 1]]))
    for cause, *case in [
        ("scale must", "exponential", -1),
        ("sigma must", "lognormal", 0, -1),
        ("p must", "bernoulli", 1.5),
        ("a must", "beta", 0, 1),
        ("mean must", "poisson", np.nan),
        ("n must be whole", "binomial", 2.5, 0.5),
        ("form must", "gamma", pair),
    ]:
        with pytest.raises(Error, match=cause):
            draw(rng, "float32", [2], *case)
    with pytest.raises(Error, match="weights must"):
        np.asarray(rng.choice(pair, 2, p=pair))
    with pytest.raises(Error, match="semidefinite"):
        rng.multivariate_normal(pair, skew, 2)
