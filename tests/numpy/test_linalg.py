"""`linalg`, judged by residuals as LAPACK's own tests are: in units of the rounding error, times the order."""

import numpy as np
import pytest
import scipy.linalg
from harness import ALL_DTYPES, assert_same, sn, use_device
from sinter import Error, LinAlgError
from values import sample

la = sn.linalg
THRESHOLD = 30  # LAPACK's


def adjoint(a):
    return np.conj(a.mT)


def wide(a):
    values = np.asarray(a)
    return values.astype(np.result_type(values, "f8"))


def size(a):
    return np.abs(a).sum(-2).max(-1, initial=0)


def assert_small(residual, scale, dtype):
    bound = THRESHOLD * max(residual.shape[-2:]) * float(np.finfo(dtype).eps) * scale
    assert (size(residual) <= bound).all(), np.max(size(residual) / bound) * THRESHOLD


def assert_orthonormal(q, dtype):
    assert_small(adjoint(q) @ q - np.eye(q.shape[-1]), 1, dtype)


def noise(shape, dtype, seed=0):
    random = np.random.default_rng(seed)
    return (random.normal(size=shape) + (1j * random.normal(size=shape) if dtype[0] == "c" else 0)).astype(dtype)


def conditioned(shape, dtype, is_definite=False):
    """The singular values fall evenly, in their logarithms, to a hundred rounding errors."""
    u, _, vh = np.linalg.svd(wide(noise(shape, dtype)), full_matrices=False)
    values = np.geomspace(1, 100 * float(np.finfo(dtype).eps), min(shape[-2:]))
    return ((u * values) @ (adjoint(u) if is_definite else vh)).astype(dtype)


# Written out; one panel; and several, with a ragged last one.
SQUARES = [((300, 4, 4), "f4"), ((2, 7, 7), "f8"), ((3, 3, 3), "c16"), ((2, 70, 70), "f4"), ((37, 37), "c8")]
squares = pytest.mark.parametrize(("shape", "dtype"), SQUARES)


@squares
def test_solve_and_det(shape, dtype, schedule):
    a, b = conditioned(shape, dtype), noise((shape[-1], 2), dtype, 1)
    a[..., 0, 0] = 0  # needs a pivot
    x = wide(la.solve(sn.array(a), sn.array(b)))
    assert_small(a @ x - b, size(a) * size(x), dtype)

    a = noise(shape, dtype) / shape[-1] ** 0.5
    error = 30 * np.finfo(dtype).eps * np.linalg.cond(wide(a))
    sign, logarithm = la.slogdet(sn.array(a))
    for got in wide(la.det(sn.array(a))), wide(sign) * np.exp(wide(logarithm)):
        assert (np.abs(got / np.linalg.det(wide(a)) - 1) < error).all()


def test_a_panel_too_tall_for_its_groups_registers():
    use_device(gpu=1, group=32)
    a, b = noise((2, 75, 75), "c16"), noise((75, 1), "c16", 1)
    x = wide(la.solve(sn.array(a), sn.array(b)))
    assert_small(a @ x - b, size(a) * size(x), "c16")


@pytest.mark.parametrize(
    ("shape", "dtype"), [((2, 300, 4, 4), "f4"), ((5, 1, 1), "f8"), ((3, 8, 8), "f2"), ((45, 45), "f8")]
)
def test_inv(shape, dtype):
    a = conditioned(shape, dtype)
    x = wide(la.inv(sn.array(a)))
    assert_small(a @ x - np.eye(shape[-1]), size(a) * size(x), dtype)


@pytest.mark.parametrize(("shape", "dtype"), [*SQUARES[:4], ((75, 75), "c16")])
def test_cholesky_reads_one_triangle(shape, dtype, schedule):
    a, upper = conditioned(shape, dtype, is_definite=True), shape[0] in (2, 75)
    own = np.tri(shape[-1], dtype=bool).T if upper else np.tri(shape[-1], dtype=bool)
    factor = wide(la.cholesky(sn.array(np.where(own, a, np.nan)), upper=upper))
    assert not factor[..., ~own].any()
    assert_small((adjoint(factor) @ factor if upper else factor @ adjoint(factor)) - a, size(a), dtype)


@pytest.mark.parametrize(
    ("shape", "dtype", "upper", "unit"),
    [
        ((9, 3, 3), "f4", False, False),
        ((5, 5), "f8", True, True),
        ((2, 40, 40), "f4", True, False),
        ((33, 33), "c16", False, True),
    ],
)
def test_solve_triangular(shape, dtype, upper, unit):
    a, b = noise(shape, dtype), noise((shape[-1], 35), dtype, 1)
    x = wide(la.solve_triangular(sn.array(a), sn.array(b), lower=not upper, unit_diagonal=unit))
    a = np.where(np.eye(shape[-1]) * unit, 1, np.triu(a) if upper else np.tril(a))
    assert_small(a @ x - b, size(a) * size(x), dtype)


@pytest.mark.parametrize(("shape", "dtype"), [((70, 50), "f4"), ((200,), "c16"), ((3, 1), "f8"), ((2, 2, 2), "f8")])
def test_solve_tridiagonal(shape, dtype, schedule):
    lower, diagonal, upper, b = (noise(shape[-1:] if seed == 2 else shape, dtype, seed) for seed in range(4))
    diagonal[..., :-1:3] = 0
    n = shape[-1]
    a = lower[..., None] * np.eye(n, k=-1) + diagonal[..., None] * np.eye(n) + upper[..., None] * np.eye(n, k=1)
    lower[..., 0] = upper[-1] = np.nan
    x = wide(la.solve_tridiagonal(*map(sn.array, (lower, diagonal, upper, b))))[..., None]
    assert_small(a @ x - b[..., None], size(a) * size(x), dtype)


@pytest.mark.parametrize(
    ("shape", "dtype", "mode", "scale"),
    [((9, 5, 3), "f4", "complete", 1e30), ((80, 36), "f8", "reduced", 1), ((2, 34, 40), "c8", "reduced", 1e-30)],
)
def test_qr(shape, dtype, mode, scale, schedule):
    a = conditioned(shape, dtype) * scale
    a[..., 1] = 0
    q, r = map(wide, la.qr(sn.array(a), mode))
    assert (q.shape, r.shape) == tuple(each.shape for each in np.linalg.qr(a, mode))
    assert not np.tril(r, -1).any()
    assert_orthonormal(q, dtype)
    assert_small(q @ r - a, size(a), dtype)


def with_hard_cases(a):
    if a.ndim > 2:
        a[0], a[1], a[2] = 0, 1, np.eye(*a.shape[1:])
        a[3:6] *= np.array([1e-30, 1e30, -1], a.dtype)[:, None, None]
    return a


@pytest.mark.parametrize(
    ("shape", "dtype"), [((300, 4, 4), "f4"), ((300, 3, 3), "f8"), ((6, 9, 9), "c8"), ((40, 40), "f8")]
)
def test_eigh(shape, dtype):
    a = noise(shape, dtype)
    a = a + adjoint(a)
    if a.ndim > 2:
        a[::2] = conditioned(shape, dtype, is_definite=True)[::2]
    a = with_hard_cases(a)
    values, vectors = map(wide, la.eigh(sn.array(np.tril(a))))
    assert_orthonormal(vectors, dtype)
    assert_small(a @ vectors - vectors * values[..., None, :], size(a), dtype)
    for got in values, wide(la.eigvalsh(sn.array(np.triu(a)), "U")):
        assert_small((got - np.linalg.eigvalsh(wide(a)))[..., None], size(a), dtype)


@pytest.mark.parametrize(
    ("shape", "dtype", "full"),
    [((300, 3, 3), "f4", True), ((300, 2, 4), "f8", False), ((6, 9, 5), "c16", True), ((20, 30), "f4", False)],
)
def test_svd(shape, dtype, full):
    a = with_hard_cases(conditioned(shape, dtype))
    u, s, vh = map(wide, la.svd(sn.array(a), full))
    want = np.linalg.svd(wide(a), full)
    assert (u.shape, s.shape, vh.shape) == tuple(each.shape for each in want)
    assert_orthonormal(u, dtype)
    assert_orthonormal(adjoint(vh), dtype)
    assert_small(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :] - a, size(a), dtype)
    assert_small((wide(la.svdvals(sn.array(a))) - want.S)[..., None], size(a), dtype)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_eig(dtype):
    a = noise((2, 6, 6), dtype)
    values, vectors = map(wide, la.eig(sn.array(a)))
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, 1e-5)
    assert_small(a @ vectors - vectors * values[:, None], size(a), dtype)
    np.testing.assert_allclose(wide(la.eigvals(sn.array(a))).prod(-1), np.linalg.det(a), 1e-4)


@pytest.mark.parametrize(("rows", "columns", "dtype"), [(4500, 5, "f4"), (40, 6, "c16"), (4, 9, "f8")])
def test_least_squares_of_dependent_columns(rows, columns, dtype):
    a, b = noise((rows, columns), dtype), noise((rows, 2), dtype, 1)
    a[:, 2] = 2 * a[:, 1]
    x, residuals, rank, values = (np.asarray(each) for each in la.lstsq(sn.array(a), sn.array(b)))
    want = np.linalg.lstsq(a, b)
    near = {"rtol": 300 * np.finfo(dtype).eps, "atol": 300 * np.finfo(dtype).eps}
    assert rank == want[2] == np.asarray(la.matrix_rank(sn.array(a)))
    np.testing.assert_allclose(x, want[0], **near, strict=True)
    np.testing.assert_allclose(values, want[3], **near)
    np.testing.assert_allclose(residuals, np.linalg.norm(a @ wide(x) - b, axis=0) ** 2, **near)
    np.testing.assert_allclose(np.asarray(la.pinv(sn.array(a))), scipy.linalg.pinv(a), **near)


def test_tolerances_decide_the_rank():
    a = np.diag([1, 1e-3, 1e-6])
    assert_same(la.matrix_rank(sn.array([a, a]), rtol=sn.array([1e-2, 1e-4])), [1, 2])
    np.testing.assert_allclose(np.asarray(la.pinv(sn.array(a), 1e-4)), np.diag([1, 1e3, 0]))
    np.testing.assert_allclose(np.asarray(la.lstsq(sn.array(a), sn.array(np.ones(3)), 1e-2)[0]), [1, 0, 0])


def small_calls(xp, a):
    """Whose results are exact, or nearly."""
    own = xp.linalg
    orders = [0, 1, 2, 3, -1.5, np.inf, -np.inf]
    return [
        *(own.matrix_power(a, power) for power in (0, 1, 3)),
        own.cross(a, a[0, ::-1]),
        own.cross(a, a[::-1], axis=-2),
        own.diagonal(a, offset=1),
        own.trace(a, offset=-1),
        *(own.vector_norm(a, axis=(0, 2), ord=order) for order in orders),
        *(own.matrix_norm(a, ord=order, keepdims=order == 1) for order in ["fro", "nuc", 1, -1, 2, -2, np.inf]),
        *(own.norm(a, *rest) for rest in [(), (1, 1), (np.inf, (2, 0), True), (None, (0, 1))]),
    ]


@pytest.mark.parametrize("dtype", ["i4", "f4", "c16"])
def test_norms_and_small_functions(dtype):
    a = sample((2, 3, 3), dtype)
    results = small_calls(sn, sn.array(a))
    sn.eval(*results)
    for got, want in zip(results, small_calls(np, a), strict=True):
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-5, strict=True)
    if dtype != "i4":
        np.testing.assert_allclose(np.asarray(la.matrix_power(sn.array(a), -2)), np.linalg.matrix_power(a, -2), 1e-3)


CALLS = {
    "solve": lambda own, a: [own.solve(a, a), own.solve(a, a[(0,) * (a.ndim - 1)] if a.size else a)],
    "lstsq": lambda own, a: own.lstsq(a, a)[::3] if a.ndim == 2 else [],
    **{
        name: lambda own, a, name=name: [getattr(own, name)(a)]
        for name in "inv det cholesky eigvalsh svdvals pinv".split()
    },
    **{name: lambda own, a, name=name: getattr(own, name)(a) for name in "slogdet qr eigh svd".split()},
}


@pytest.mark.parametrize("name", CALLS)
def test_types_and_empty_matrices(name):
    for dtype in ALL_DTYPES:
        for shape in (2, 2), (0, 3, 3), (2, 0, 0):
            a = np.broadcast_to(np.eye(shape[-1], dtype=dtype), shape)
            # NumPy has no linear algebra of halves, and its `pinv` of nothing forgets to promote.
            wanted = CALLS[name](np.linalg, a.astype("f4") if dtype == "f2" else a)
            for got, want in zip(CALLS[name](la, sn.array(a)), wanted, strict=True):
                assert got.shape == want.shape
                assert got.dtype == (dtype if dtype == "f2" else want.dtype) or (name == "pinv" and a.size == 0)
                if dtype == "i4":
                    np.testing.assert_array_equal(np.asarray(got), want)


@pytest.mark.parametrize(("order", "dtype"), [(4, "f4"), (37, "c8")])
def test_a_bad_matrix_is_named_when_it_is_read(order, dtype):
    a = np.broadcast_to(np.eye(order, dtype=dtype), (2, 3, order, order)).copy()
    a[1, 2, -1, -1] = 0
    x = sn.array(a)
    diagonal = la.diagonal(x)
    for result in (
        la.inv(x),
        la.solve_triangular(x, x),
        la.solve_tridiagonal(diagonal * 0, diagonal, diagonal * 0, diagonal),
    ):
        with pytest.raises(LinAlgError, match=r"matrix at \(1, 2\) is singular"):
            np.asarray(sn.sum(result))
    with pytest.raises(LinAlgError, match=r"cholesky: the matrix at \(1, 2\) is not positive definite"):
        np.asarray(la.cholesky(x))
    assert_same(sn.abs(la.det(x)), np.abs(np.linalg.det(a)))


@pytest.mark.parametrize(("shape", "dtype"), [((300, 4, 4), "f4"), ((2, 70, 70), "f4")])
def test_a_nan_spoils_only_its_own_matrix(shape, dtype):
    a = conditioned(shape, dtype, is_definite=True)
    a[0, 2, 1], a[0, 1, 2] = np.nan, np.inf
    x = sn.array(a)
    for result in la.solve(x, x[1, :, :2]), la.slogdet(x)[1], la.qr(x)[1], la.eigh(x)[0], la.svdvals(x):
        values = np.asarray(result)
        assert np.isnan(values[0]).any() and np.isfinite(values[1:]).all()


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda a: la.inv(a), r"inv: the matrices of the shape \(2, 3\) are not square"),
        (lambda a: la.det(a[0]), r"det: the shape \(3,\) has no matrices"),
        (lambda a: la.solve(a[:, :2], a[0]), r"do not suit a right side of the shape \(3,\)"),
        (lambda a: la.lstsq(a, a[0]), r"do not suit a right side"),
        (lambda a: la.solve_tridiagonal(a, a, a, a[:, :2]), r"solve_tridiagonal: .*\(2, 2\)"),
        (lambda a: la.matrix_power(a[:, :2].astype("i4"), -1), "use astype"),
        (lambda a: la.cross(a, a, axis=0), "does not have 3 elements"),
        (lambda a: la.matrix_norm(a, ord=3), "the order 3"),
        (lambda a: la.vector_norm(a, ord="fro"), "must be a number"),
        (lambda a: la.norm(a[None], 1), "name one or two axes"),
        (lambda a: la.svd(sn.broadcast_to(a[:1, :1], (2**15, 2**15))), r"at most 2\^28"),
    ],
)
def test_bad_arguments_name_their_cause(work, cause):
    with pytest.raises(Error, match=cause):
        work(sn.array(np.ones((2, 3), "f4")))


@pytest.mark.parametrize("name", ["inv", "cholesky", "qr", "solve_triangular"])
def test_a_matrix_too_large_for_the_device_is_refused_at_once(name):
    a = sn.full((2**24, 2**24), 1, "f4")
    with pytest.raises(Error, match="is larger than"):
        getattr(la, name)(*[a] * (2 if name == "solve_triangular" else 1))


def test_a_small_spectrum_in_an_explicit_loop():
    a = np.float32([[2, 1], [1, 2]])
    total = sn.fori_loop(0, 2, lambda _, now: now + sn.linalg.eigvalsh(a + now[0]), sn.zeros(2, "f4"))
    np.testing.assert_allclose(total, [2, 8], rtol=1e-5)
