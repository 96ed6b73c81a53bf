"""Derivatives against finite differences in doubles, against JAX, and backwards against forwards."""

import random

import numpy as np
import pytest
import sinter
from harness import OPERATIONS, assert_same, sn
from programs import FAMILIES
from test_library import CASES, Inputs

jax = pytest.importorskip("jax")
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")
jnp = jax.numpy


def noise(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def floats_in(results):
    results = results if isinstance(results, (list, tuple)) else [results]
    results = [
        part
        for each in results
        for part in ([each.real, each.imag] if np.dtype(getattr(each, "dtype", "?")).kind == "c" else [each])
    ]
    return [each for each in results if np.dtype(getattr(each, "dtype", "?")).kind == "f"]


def read(arrays):
    sinter.eval(*arrays)
    return [np.asarray(each) for each in arrays]


def check_transposes(function, arguments, tolerance):
    """Returns the tangents that it has tried, and what they became."""
    tangents = [noise(each.shape, 50 + i).astype(each.dtype) for i, each in enumerate(arguments)]
    values, pushed = map(read, sinter.jvp(function, arguments, tangents))
    # Where a result is not finite, nor need its derivative be.
    weights = [
        np.where(np.isfinite(value) & np.isfinite(slope), noise(value.shape, 90), 0).astype(value.dtype)
        for value, slope in zip(values, pushed, strict=True)
    ]
    pulled = read(sinter.vjp(function, *arguments)[1](weights))
    forwards = [
        np.where(weight == 0, 0, np.float64(weight) * slope) for weight, slope in zip(weights, pushed, strict=True)
    ]
    backwards = [np.float64(gradient) * tangent for gradient, tangent in zip(pulled, tangents, strict=True)]
    scale = sum(abs(terms).sum() for terms in forwards + backwards)
    if all(np.isfinite(each).all() for each in values + pushed) or np.isfinite(scale):
        assert sum(map(np.sum, forwards)) == pytest.approx(sum(map(np.sum, backwards)), rel=0, abs=tolerance * scale)
    return tangents, pushed


def check(function, *arguments, step=1e-6):
    def listed(*given):
        return floats_in(function(*given))

    tangents, pushed = check_transposes(listed, list(arguments), 1e-11)
    after, before = (
        read(listed(*(sinter.asarray(a + way * step * t) for a, t in zip(arguments, tangents, strict=True))))
        for way in (1, -1)
    )
    for got, high, low in zip(pushed, after, before, strict=True):
        want = (high - low) / (2 * step)
        np.testing.assert_allclose(
            got[np.isfinite(want)], want[np.isfinite(want)], rtol=1e-5, atol=1e-6 * np.nanmax(abs(want), initial=1)
        )


def takes_floats(name):
    try:
        return getattr(sinter, name)(*[sinter.zeros(1, "f4")] * OPERATIONS[name][0]).dtype.kind == "f"
    except TypeError:
        return False


@pytest.mark.parametrize("name", list(filter(takes_floats, OPERATIONS)))
def test_each_operation_has_a_rule(name):
    arguments = [1.2 * noise(20, i) for i in range(OPERATIONS[name][0])]
    if name == "smoothstep":
        arguments[1] = arguments[0] + 2
    check(getattr(sinter, name), *arguments)


class Arguments(Inputs):
    """Hands out a function's arguments in turn. With none, it makes them."""

    def __init__(self, given=None):
        super().__init__(sn, np.dtype("f8"))
        self.given, self.made = None if given is None else iter(given), []

    def __call__(self, shape=(5, 6), seed=0, special=0, dtype=None):
        if np.dtype(dtype or "f8") != "f8":
            return super().__call__(shape, seed, 0, dtype)
        self.made.append(noise(shape, len(self.made)))
        return sn.array(self.made[-1]) if self.given is None else next(self.given)

    def gappy(self, shape=(5, 6)):
        return sn.where(noise(shape, 7) > 0.6, np.nan, self(shape))


# The edges of these bins are worked out on the host; and the case takes one number's deviation, which is at a cusp.
LEFT_OUT = ["histogram", "histogram2d", "stddev"]


@pytest.mark.parametrize("name", [name for name in CASES if name not in LEFT_OUT])
def test_each_function_of_the_library(name):
    CASES[name](sn, first := Arguments())
    check(lambda *given: CASES[name](sn, Arguments(given)), *first.made)


def definite(a):
    return a @ a.mT + a.shape[-1] * sinter.eye(a.shape[-1])


linalg, fft, ndimage = sinter.linalg, sinter.fft, sinter.ndimage
PROGRAMS = {
    "solve": (lambda a, b: [linalg.solve(a, b), linalg.solve(a[0], b[:, 0]), linalg.inv(a)], (2, 3, 3), (3, 2)),
    "large solve": (lambda a, b: [linalg.solve(a, b), linalg.det(a / 3), linalg.slogdet(a)[1]], (11, 11), (11,)),
    "triangular": (
        lambda a, b: [linalg.solve_triangular(a, b), linalg.det(a), linalg.matrix_power(a, -2)],
        (3, 3),
        (3, 2),
    ),
    "tridiagonal": (lambda a, b: linalg.solve_tridiagonal(a, 4 + b, -a, b), (6,), (2, 6)),
    "cholesky": (lambda a: [linalg.cholesky(definite(a) + a), linalg.cholesky(definite(a), upper=True)], (2, 3, 3)),
    "qr": (lambda a: [*linalg.qr(a), *linalg.qr(a.T)], (4, 3)),
    "eigh": (lambda a: [*linalg.eigh(a), linalg.eigvalsh(a[:2, :2])], (9, 9)),
    "svd": (lambda a: [*linalg.svd(a, full_matrices=False), linalg.norm(a.T, 2)], (12, 9)),
    "least squares": (lambda a, b: [*linalg.lstsq(a, b), linalg.pinv(a.T)], (12, 9), (12,)),
    "products": (
        lambda a, b: [a @ b, sinter.einsum("ij,ji,j", a, b, a[0]), linalg.norm(a), sinter.trace(a), a.std(0)],
        (3, 4),
        (4, 3),
    ),
    "fft": (lambda a, b: [fft.irfft(fft.rfft(a) * fft.rfft(b)), fft.fft2(a), sinter.convolve(a[0], b)], (3, 8), (8,)),
    "borders": (
        lambda a: [
            sinter.pad(a, width, mode) for width in [(2, 1), 7] for mode in ["edge", "reflect", "symmetric", "wrap"]
        ],
        (3, 4),
    ),
    "linear filters": (
        lambda a, w: [ndimage.gaussian_filter(a, (0.4, 5)), ndimage.uniform_filter(a, (13, 2)), ndimage.convolve(a, w)],
        (7, 8),
        (6, 6),
    ),
    "warp": (
        lambda a, y, x: [
            sinter.image.warp(a, 2 + y, 2 + x),
            ndimage.affine_transform(a, sinter.eye(2) + y / 9, order=2, mode="mirror"),
        ],
        (5, 6),
        (2, 2),
        (2,),
    ),
    "draws": (
        lambda a: [
            getattr(sinter.random.default_rng(1), name)(first, 5 + a, (2, 3))
            for name, first in [("normal", a), ("uniform", a), ("lognormal", a), ("gamma", 2)]
        ],
        (3,),
    ),
    "quantiles": (lambda a: sinter.normal_quantile(sinter.expit(a)) * sinter.normal_cdf(a), (5,)),
    "explicit loops": (
        lambda a, b: [
            sinter.fori_loop(0, 6, lambda i, x: sinter.sin(x) * b[i], a),
            sinter.scan(lambda x, y: (x * y, sinter.expit(x)), a, b)[1],
            sinter.while_loop(lambda x: x.sum() < 99, lambda x: x * x + 1, a),
        ],
        (3,),
        (6, 3),
    ),
    "second derivatives": (
        sinter.grad(
            lambda a: (
                (sinter.cumprod(a[::-1]) @ linalg.solve(sinter.outer(a, a) + sinter.eye(9), a) + sinter.lgamma(a).max())
                ** 2
            )
        ),
        (9,),
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(name):
    function, *shapes = PROGRAMS[name]
    check(function, *(noise(shape, i) for i, shape in enumerate(shapes)))


TIES = np.float64([0, 0, 1, 1, -2, 1, 0.5, -1, 0, 1])


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x: abs(x) + xp.maximum(x, 0) + xp.minimum(x, x[::-1]) + xp.clip(x, 0, 1),
        lambda xp, x: x.max() + xp.min(x[2:4]) + xp.sort(x) + xp.median(x[4:9]),
        lambda xp, x: x.prod() + x[1:8].prod() + xp.cumprod(x[::-1]),
        lambda xp, x: abs(x) ** 2.5 + 2**x + xp.logaddexp(x, 0) + x % 0.7,
        lambda xp, x: xp.tanh(x[:, None] * x).var(0) + xp.cumsum(xp.sin(x)) * xp.linalg.norm(x),
    ],
)
@pytest.mark.parametrize("count", [1, 10])
def test_kinks_and_ties_are_jaxs(function, count):
    """By one number it goes forwards, and by ten backwards."""

    def total(xp):
        return lambda moves: (function(xp, xp.asarray(TIES) + moves * noise(10, 1)) * noise(10)).sum()

    got, want = sinter.value_and_grad(total(sinter))(np.zeros(count)), jax.value_and_grad(total(jnp))(np.zeros(count))
    for each, wanted in zip(got, want, strict=True):
        np.testing.assert_allclose(each, wanted, rtol=1e-12, atol=1e-12)


class Traced:
    """A namespace whose floating arrays are a function's arguments in turn. With none, it keeps those that it makes."""

    def __init__(self, given=None):
        self.given, self.made = None if given is None else iter(given), []

    def __getattr__(self, name):
        return getattr(sn, name)

    def array(self, values):
        if np.asarray(values).dtype.kind != "f":
            return sn.array(values)
        self.made.append(np.nan_to_num(values, posinf=1, neginf=-1))
        return sn.array(self.made[-1]) if self.given is None else next(self.given)


@pytest.mark.parametrize("family", FAMILIES)
def test_random_programs_transpose(family, seed, request):
    if not request.config.getoption("every_type") and FAMILIES.index(family) % 8 != seed % 8:
        pytest.skip("each seed takes some of the families")
    family(first := Traced(), random.Random(seed))
    check_transposes(lambda *given: floats_in(family(Traced(given), random.Random(seed))), first.made, 2e-3)


@pytest.mark.parametrize("count", [2, 12])
def test_an_untaken_branch_makes_no_nan(count):
    x = np.resize([4.0, -1, 0], count)
    for function in [
        lambda x: sinter.where(x > 0, sinter.sqrt(x), 0),
        lambda x: sinter.sqrt(sinter.where(x > 0, x, 0)),
    ]:
        assert_same(sinter.grad(lambda x, f=function: f(x).sum())(x), np.resize([0.25, 0, 0], count))


def test_a_read_keeps_the_derivative_and_what_is_captured_is_constant():
    a = sinter.asarray(noise(12))

    def function(x):
        y = x * x * a
        assert float(y.sum()) == pytest.approx((noise(12) ** 3).sum())
        return (y + sinter.stop_gradient(y) * x).sum()

    np.testing.assert_allclose(sinter.grad(function)(a), 2 * noise(12) ** 2 + noise(12) ** 3)
    assert sinter.grad(lambda x: x * sinter.grad(lambda y: x * y * y)(x))(2.0) == 24


def test_nests_and_other_results():
    def loss(scale, weights):
        return (scale * weights["w"] ** 2).sum() + weights["b"], {"count": weights["w"].argmax()}

    (value, aux), (by_scale, by_weights) = sinter.value_and_grad(loss, (0, 1), has_aux=True)(
        3.0, {"w": np.float64([1, 2]), "b": 1.0}
    )
    assert (value, aux["count"], by_scale, by_weights["w"].tolist(), by_weights["b"]) == (16, 1, 5, [6, 12], 1)


def test_a_gradient_within_an_explicit_loop():
    target = sinter.asarray(noise(12))
    descent = sinter.grad(lambda x: ((sinter.expit(x) - sinter.expit(target)) ** 2).sum())
    want = sinter.zeros(12)
    for _ in range(9):
        want = want - descent(want)
    np.testing.assert_allclose(sinter.fori_loop(0, 9, lambda _, x: x - descent(x), sinter.zeros(12)), want, rtol=1e-13)


def test_a_users_function_may_be_given_its_derivative():
    declaration = "x, n", "return pown(x, n);", [sinter.float64, sinter.int32], sinter.float64
    power = sinter.elementwise(*declaration, derivatives=["return n * pown(x, n - 1);"])
    assert sinter.grad(lambda x: power(x, 3))(2.0) == 12
    with pytest.raises(sinter.Error, match="no derivative of an elementwise function by its parameter x"):
        sinter.grad(lambda x: sinter.elementwise(*declaration)(x, 3))(2.0)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda a: linalg.eigvals(a).real.sum(), "no derivative of eig"),
        (lambda a: linalg.solve(a + 1j, a).real.sum(), "no derivative of solve of complex"),
        (lambda a: sinter.random.default_rng(1).gamma(a * a).sum(), "no derivative of a gamma draw"),
        (lambda a: sinter.random.default_rng(1).multivariate_normal(a[0], definite(a)).sum(), "by its covariance"),
        (lambda a: ndimage.median_filter(a, 7).sum(), "no derivative of this filter"),
        (lambda a: a, r"shape \(3, 3\), and must give one float"),
        (lambda a: sinter.grad(sinter.sum)(a > 0), "needs real floats"),
        (lambda a: sinter.jvp(sinter.sum, [a], [a[0]])[0], r"tangent 0 has the shape \(3,\)"),
        (lambda a: a[sinter.asarray([7])].sum(), "index 7 is out of range"),
    ],
)
def test_what_has_no_derivative_says_so(function, cause):
    with pytest.raises(sinter.Error, match=cause):
        np.asarray(sinter.grad(function)(noise((3, 3))))


def test_a_derivative_that_does_not_vary_keeps_the_checks_of_its_loop():
    def total(last):
        def step(i, now):
            return now + sinter.grad(lambda x: x * 2 + sinter.ones(3)[i * i])(1.0)

        return sinter.fori_loop(0, last, step, sinter.zeros(())).item()

    assert total(2) == 4
    with pytest.raises(IndexError, match="index 4"):
        total(3)
