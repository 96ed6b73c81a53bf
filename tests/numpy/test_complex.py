"""Element-wise functions of complex numbers against NumPy, with the special values of C's Annex G."""

import numpy as np
import pytest
from harness import OPERATIONS, assert_same, sn
from values import as_complex

ARITY = {name: arity for name, (arity, _, takes_complex) in OPERATIONS.items() if takes_complex}
TYPES = [np.dtype("c8"), np.dtype("c16")]
# The standard leaves these to the arithmetic where a part is not finite, and NumPy's own answers vary with the CPU.
FINITE_ONLY = {"pow", "expm1", "log1p"}


def grid(dtype):
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_normal, 1e-20, 1e-4, 0.5, 1, 2, 30, 89, 1e10, limits.max / 2, np.inf]
    parts = np.array([np.nan, *sizes, *(-float(size) for size in sizes)], limits.dtype)
    spread = np.random.default_rng(3).normal(0, 2, (2, 4000)).astype(limits.dtype)
    return np.concatenate([as_complex(*np.meshgrid(parts, parts)).ravel(), as_complex(*spread)])


def exact(name, operands):
    """In a wider type, where NumPy's formulas neither overflow nor cancel."""
    wide = [z.astype(np.clongdouble) for z in operands]
    if name == "log1p":
        x, y = wide[0].real, wide[0].imag
        near = np.log1p(x * (2 + x) + y * y) / 2 + 1j * np.arctan2(y, 1 + x)
        return np.where(abs(wide[0]) < 0.5, near, np.log1p(wide[0]))
    return getattr(np, name)(*wide)


def assert_close_parts(got, want, z, name):
    limits = np.finfo(want.dtype)
    finite = np.isfinite(want.real) & np.isfinite(want.imag)
    size = np.maximum(np.maximum(abs(want.real), abs(want.imag)), limits.smallest_normal)
    for mine, right in [(got.real, want.real), (got.imag, want.imag)]:
        scale = np.where(finite, size, np.where(np.isfinite(right), abs(right), 0))
        close = (mine == right) | (np.isnan(mine) & np.isnan(right)) | (abs(mine - right) <= 16 * limits.eps * scale)
        # Beside a NaN or an infinite angle, the standard leaves a sign open.
        sign_is_open = ~np.isfinite(z)
        close |= sign_is_open & np.isnan(want) & (abs(mine) == abs(right))
        if name not in FINITE_ONLY:
            close &= sign_is_open | (right != 0) | (mine != 0) | (np.signbit(mine) == np.signbit(right))
        assert close.all(), (name, z[~close][:4], got[~close][:4], want[~close][:4])


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_functions_of_one_number(dtype):
    z = grid(dtype)
    on_device = sn.array(z)
    results = {name: getattr(sn, name)(on_device) for name, arity in ARITY.items() if arity == 1}
    sn.eval(*results.values())
    for name, result in results.items():
        got, plain = np.asarray(result), getattr(np, name)(z)
        assert got.dtype == plain.dtype, name
        if name == "abs":
            np.testing.assert_allclose(got, plain, rtol=4 * np.finfo(dtype).eps)
        elif plain.dtype.kind == "b" or name in ("negative", "positive", "round"):
            assert_same(got, plain, name)
        elif name == "square":
            assert_same(got, np.asarray(sn.multiply(on_device, on_device)))
        else:
            chosen = abs(z) < (100 if name == "expm1" else np.inf) if name in FINITE_ONLY else slice(None)
            assert_close_parts(got[chosen], exact(name, [z]).astype(dtype)[chosen], z[chosen], name)


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_functions_of_two_numbers(dtype):
    parts = np.array([0, -0.0, 1, -2, 0.5, np.inf, np.nan], np.finfo(dtype).dtype)
    values = as_complex(*np.meshgrid(parts, parts)).ravel()
    a, b = (each.ravel() for each in np.meshgrid(values, values))
    x, y = sn.array(a), sn.array(b)
    results = {name: getattr(sn, name)(x, y) for name, arity in ARITY.items() if arity == 2}
    sn.eval(*results.values())
    for name, result in results.items():
        got, want = np.asarray(result), getattr(np, name)(a, b)
        if name in ("divide", "pow"):
            chosen = np.isfinite(a) & np.isfinite(b) if name == "pow" else slice(None)
            assert_close_parts(got[chosen], want[chosen], a[chosen], name)
        else:
            assert_same(got, want, name)


def test_scalars_are_weak():
    for dtype in ("?", "i1", "f2", "f4", "f8", "c8", "c16"):
        a = np.array([1, 0], dtype)
        assert_same(sn.array(a) * (2 + 3j), a * (2 + 3j))
    z = np.array([1 + 2j, -3j], "c8")
    for exponent in (2, 3, -1, 0.5, 1.5, 1j):
        np.testing.assert_allclose(np.asarray(sn.array(z) ** exponent), z**exponent, rtol=1e-6, strict=True)
