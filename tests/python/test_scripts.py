"""NumPy's code, run with only its import changed. Each line's value must be NumPy's."""

import numpy
import pytest
import sinter

SETUP = "a = np.arange(12.).reshape(3, 4); v = np.array([3, 1, 4, 1, 5]); f = np.linspace(-1, 1, 5, dtype='f4')"
# Statements, and then an expression.
LINES = """
np.array([[1, 2], [3, 4.5]]), np.array([v, v * 2]), np.array(range(3), dtype=float), np.array([np.float32(1), 2])
np.array([a[0, 0], 7]), np.array(5, ndmin=2), np.asarray([2**63]), np.array([]), np.zeros(2, bool), np.ones(2, 'u1')
np.full((2, 2), [1, 2]), np.full_like(v, 2.7), np.identity(2), np.tri(2, 3), np.eye(2, M=3), np.copy(v)
np.arange(1, 2, 0.25), np.arange(np.int32(3)), np.linspace(0, 1, 3, retstep=True), np.logspace(0, 2, 3), np.geomspace(1, 8, 4)
np.sqrt(2), np.exp(-1.5) * f, np.float32(2) * f, np.float64(2) * f, np.int8(3) + v.astype('i1'), 2 ** v, f * 10**30
np.pi * f, np.maximum(f, 0), np.where(v > 2, v, 0.5), np.where(v > 2), np.clip(v, a_min=2, a_max=None), v.clip(max=3)
np.round(f * 1.234, 2), np.around(v * 17, -1), np.rint(f), np.fabs(v), np.heaviside(f, 0.25), divmod(v, 2), np.fmod(v, 2.)
a.T, a.transpose(1, 0), a.reshape(2, -1), a.reshape((6, 2)), a.ravel(), a.flatten(), a.flat[5], a.swapaxes(0, 1), a.real
a.sum(0), a.mean(axis=(0, 1)), a.std(ddof=1), a.var(1), a.min(), a.argmax(1), a.cumsum(), a.prod(dtype='f4'), a.trace()
a.shape, a.ndim, a.size, a.itemsize, a.nbytes, len(a), np.shape([[1, 2]]), np.ndim(3), np.size(a, 1), a.dtype.name
a.tolist(), a.item(5), a.item(1, 2), v[2].item(), [int(x) for x in v], [r.tolist() for r in reversed(a)], 4 in v, 9 in v
a[1], a[-1, ::2], a[:, None, 1:3], a[..., -1], a[[0, 2]], a[[0, 2], [1, 3]], a[a > 6], a[:, v[:2]], a[[]], a[True]
a[np.int64(1)], a[v[1]], a[: v[1]], a[np.ix_([0, 2], [True, False, True, False])], a[np.s_[1:, 2]], a[v[:3] > 2, 1:]
a[1:-1] += 1; a[0] = 5; a[:, -1] = [7, 8, 9]; a[a > 7] *= -1; a[[0, 0], [1, 2]] = 0, 1; v[::2] = 2.9; a, v
b = a; b += 1; c = a.copy(); c[0] = 0; a, b, c
best = cost = a.sum(); cost += 1; total = v[0]; total += 0.5; best, cost, total
z = np.zeros(()); alias = z; alias += 2; z
a[0], a[2] = a[2].copy(), a[0].copy(); a.fill(a[0, 1]); v.sort(); np.fill_diagonal(a, 0); a, v
np.add(a, 1, out=a); np.multiply(f, 2, out=f, where=f > 0); np.cumsum(v, out=v); np.copyto(a, 0, where=a > 9); a, f, v
np.add.at(v, [0, 0, 1], 1); np.add.at(a, ([0, 0], [1, 1]), 2); np.maximum.at(f, [0], 9); a, v, f
np.add.reduce(a), np.maximum.accumulate(v), np.subtract.outer(v, v), np.logical_or.reduce(a > 9, axis=1)
np.concatenate([v, f]), np.stack([v, v], 1), np.vstack([v, [0] * 5]), np.hstack((1, v)), np.dstack([a, a]), np.append(v, 2)
np.split(a, 2, axis=1), np.hsplit(a, [1]), np.vsplit(a, 3), np.array_split(v, 2), np.concatenate(a), np.atleast_3d(v)
np.fliplr(a), np.flipud(a), np.rot90(a), np.rot90(a, -1), np.roll(a, (1, 2), (0, 1)), np.tile(v, reps=2), v.repeat(v)
np.pad(a, 1), np.pad(v, (1, 2), 'edge'), np.pad(a, ((0, 1), (2, 0)), constant_values=7), np.diag(v), np.diag(a, 1)
np.delete(a, [0, 2], 1), np.delete(v, slice(2)), np.insert(v, 1, [8, 9]), np.insert(a, -1, 0, axis=0), np.insert(a, 1, v[:3], 1)
np.select([v > 3, v > 1], [v, -v], 9), np.take(a, [1, 5]), np.argwhere(a > 9), np.flatnonzero(v > 2), np.triu_indices(3, 1)
np.unravel_index(a.argmax(), a.shape), np.ravel_multi_index(([0, 2], [1, 3]), a.shape), np.indices((2, 2))
np.put_along_axis(a, a.argmax(1, keepdims=True), -1, 1); a
np.mgrid[0:2, 0:1:3j], np.ogrid[:2, :3], np.r_[0:3, 7, v], np.c_[v, v], np.fromfunction(lambda i, j: i - j, (2, 3))
np.unique(v, return_counts=True), np.unique(v, True, True), np.isin(v, [1, 5], invert=True), np.lexsort([f, v])
np.union1d(v, [9]), np.intersect1d(v, [1, 9]), np.setdiff1d(v, [1]), np.argsort(v, kind='stable'), np.searchsorted([1, 3], v)
np.median(v), np.percentile(a, [25, 75], axis=0), np.quantile(f, 0.3), np.average(v, weights=v), np.cov(v, v * v, bias=True)
np.histogram(v, bins=2, density=True), np.histogram(v, [0, 2, 9]), np.bincount(v), np.digitize(f, [-0.5, 0.5]), np.ptp(v)
np.diff(v, prepend=0), np.gradient(a), np.gradient(a, 0.5, [0, 1, 3, 4]), np.trapezoid(v), np.interp(1.5, [1, 2], [3, 5])
np.polyval([1, 0, 2], v), np.polyfit(v, v * v, 1), np.convolve(v, [1, -1], 'same'), np.vander(v[:3], increasing=True)
a @ a.T, a.dot(a.T), np.vdot(v, v), np.outer(v, v), np.einsum('ij,kj', a, a), np.cross([1, 0, 0], v[:3]), np.kron(v, [1, 2])
m = a @ a.T + np.eye(3); np.linalg.solve(m, v[:3]), np.linalg.norm(a, axis=1), np.linalg.cond(m), np.linalg.svd(m, compute_uv=False)
np.fft.fft(v), np.abs(np.fft.rfft2(a)), np.fft.fftfreq(4, 0.5), np.angle(1j), np.iscomplexobj(np.fft.fft(v))
np.allclose(a, a + 1e-9), np.array_equal(v, [3, 1, 4, 1, 5]), np.isclose(1, 1.1), np.count_nonzero(a), bool(v[0] > 2)
f'{a.mean():.2f} {v[0]:03d} {v} {f[1]}', '%.1f %d' % (a.max(), v[0]), round(f[1] * 3), str(a), repr(f), list(range(v[0]))
{x: 1 for x in v}[4], len(set(v)), max(v), sum(v), sorted(v)[0], np.zeros(v[0]), np.zeros(v[:2]), [0, 1][v[1]]
np.float_power(v, -1), np.modf(f * 3), np.fix(f * 3), np.isposinf([np.inf, 1]), np.isneginf(v), np.diag_indices(2), np.unwrap(v * 2.)
np.hanning(5), np.hamming(4), np.blackman(6), np.hanning(1), np.block([[a, a], [np.ones(8)]]), np.block([1, v]), np.zeros(2, order='F')
a.reshape(2, 6, order='F'), a.ravel('F'), np.meshgrid(v, f, [1], sparse=True), np.lib.stride_tricks.sliding_window_view(v, 2)
np.apply_along_axis(np.sum, 0, a), np.apply_along_axis(np.diag, 0, a), list(np.ndenumerate(v))[1], np.testing.assert_equal(v, v)
np.frombuffer(b'ab', np.uint8), np.fromiter(range(3), float), np.finfo('f4').resolution
np.issubdtype(v.dtype, np.integer), isinstance(a, np.ndarray), np.finfo(float).eps, np.result_type(v, f).name, a.dtype == np.float64
""".strip().splitlines()

PROGRAMS = {
    "heat": """
u = np.zeros((12, 12))
u[0, :] = 100
for step in range(40):
    u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    u[:, -1] = u[:, -2]
result = u""",
    "elimination": """
m = np.array([[2.0, 1, -1, 8], [-3, -1, 2, -11], [-2, 1, 2, -3]])
for k in range(3):
    pivot = k + np.argmax(np.abs(m[k:, k]))
    m[[k, pivot]] = m[[pivot, k]]
    m[k] /= m[k, k]
    for i in range(3):
        if i != k:
            m[i] -= m[i, k] * m[k]
result = m[:, -1]""",
    "mandelbrot": """
y, x = np.ogrid[-1:1:7j, -2:0.5:9j]
c = x + 1j * y
z, count = np.zeros_like(c), np.zeros(c.shape, dtype=int)
for _ in range(6):
    inside = np.abs(z) < 2
    z[inside] = z[inside] ** 2 + c[inside]
    count[inside] += 1
result = count""",
    "newton": """
x, steps = np.linspace(1, 9, 5), 0
while np.max(np.abs(x * x - 2)) > 1e-9:
    x -= (x * x - 2) / (2 * x)
    steps += 1
result = x, steps""",
}


def assert_alike(got, want):
    if isinstance(want, (tuple, list)):
        assert isinstance(got, (tuple, list))
        for ours, theirs in zip(got, want, strict=True):
            assert_alike(ours, theirs)
    elif isinstance(got, sinter.Array):
        bound = 1e-5 if got.dtype.kind in "fc" else 0
        numpy.testing.assert_allclose(numpy.asarray(got), want, rtol=bound, atol=bound, strict=True)
    else:
        assert not isinstance(want, numpy.ndarray) and got == want


@pytest.mark.parametrize("code", [*LINES, *PROGRAMS.values()], ids=[*(line[:40] for line in LINES), *PROGRAMS])
def test_the_same_code_gives_the_same_values(code):
    if "\n" not in code:
        *statements, expression = code.split("; ")
        code = "\n".join([SETUP, *statements, f"result = {expression}"])
    scopes = [{"np": sinter}, {"np": numpy}]
    for scope in scopes:
        exec(code, scope)
    assert_alike(scopes[0]["result"], scopes[1]["result"])
