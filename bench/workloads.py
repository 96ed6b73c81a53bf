"""The programs of the C++ files beside this one, for any NumPy-like namespace, and their inputs."""

from collections.abc import Callable
from typing import Any

Array = Any  # each peer has its own
ALL, LOW, MID, HIGH = slice(None), slice(None, -2), slice(1, -1), slice(2, None)


def hypot2(xp: Any, a: Array, b: Array) -> Array:
    return a * a + b * b


def black_scholes(xp: Any, s: Array, k: Array, t: Array) -> Array:
    r, v = 0.02, 0.3
    spread = v * xp.sqrt(t)
    d1 = (xp.log(s / k) + (r + 0.5 * v * v) * t) / spread
    n1, n2 = (0.5 * (1 + xp.erf(d * 0.5**0.5)) for d in (d1, d1 - spread))
    discounted = k * xp.exp(-r * t)
    return s * n1 - discounted * n2, discounted * (1 - n2) - s * (1 - n1)


def sq_distance(xp: Any, a: Array, b: Array) -> Array:
    return xp.sum((a - b) ** 2)


def softmax(xp: Any, x: Array) -> Array:
    e = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
    return e / xp.sum(e, axis=1, keepdims=True)


def standardize(xp: Any, x: Array) -> Array:
    return (x - xp.mean(x, axis=0)) / xp.std(x, axis=0)


def nearest(xp: Any, points: Array, centres: Array) -> Array:
    return xp.argmin(xp.sum((points[:, None, :] - centres[None, :, :]) ** 2, axis=2), axis=1)


def add_transposed(xp: Any, a: Array, b: Array) -> Array:
    return a + b.T


def heat(xp: Any, u: Array) -> Array:
    for _ in range(8):
        c = u[MID, MID]
        u = c + 0.2 * (u[LOW, MID] + u[HIGH, MID] + u[MID, HIGH] + u[MID, LOW] - 4 * c)
    return u


def edges(xp: Any, rgb: Array) -> Array:
    f = xp.astype(rgb, xp.float32)
    g = 0.299 * f[..., 0] + 0.587 * f[..., 1] + 0.114 * f[..., 2]
    h = (g[:, :-4] + 4 * g[:, 1:-3] + 6 * g[:, 2:-2] + 4 * g[:, 3:-1] + g[:, 4:]) / 16
    s = (h[:-4] + 4 * h[1:-3] + 6 * h[2:-2] + 4 * h[3:-1] + h[4:]) / 16
    gx = (s[LOW, HIGH] + 2 * s[MID, HIGH] + s[HIGH, HIGH]) - (s[LOW, LOW] + 2 * s[MID, LOW] + s[HIGH, LOW])
    gy = (s[HIGH, LOW] + 2 * s[HIGH, MID] + s[HIGH, HIGH]) - (s[LOW, LOW] + 2 * s[LOW, MID] + s[LOW, HIGH])
    return xp.astype(xp.clip(xp.sqrt(gx * gx + gy * gy), 0, 255), xp.uint8)


def mandelbrot(xp: Any, re: Array, im: Array) -> Array:
    cx, cy = re[None, :], im[:, None]
    x = y = xp.zeros_like(cx + cy)
    count = xp.zeros_like(x, dtype=xp.int32)
    for _ in range(32):
        xx, yy = x * x, y * y
        inside = xx + yy <= 4
        x, y = xp.where(inside, xx - yy + cx, x), xp.where(inside, 2 * x * y + cy, y)
        count = count + inside
    return count


def mc_pi(xp: Any, key: Any) -> Array:
    n = xp.size(2**30, 2**24)
    x, y = xp.uniform(key, 0, n), xp.uniform(key, 1, n)
    return 4 * (xp.sum(x * x + y * y <= 1) / n)


def mc_asian(xp: Any, key: Any) -> Array:
    s, total = 100.0, 0.0
    for step in range(32):
        s = s * xp.exp(0.001 + 0.035 * xp.normal(key, step, xp.size(2**24, 2**18)))
        total = total + s
    return xp.mean(xp.clip(total / 32 - 100, 0, None))


def small_chain(xp: Any, a: Array, b: Array) -> Array:
    return xp.tanh(a * b + 1) * (a - b) / (1 + a * a) + b


def shallow_water(xp: Any, h: Array, hu: Array, hv: Array) -> Array:
    def advance(q: Array, fx: Array, fy: Array) -> Array:
        mean = 0.25 * (xp.roll(q, 1, 0) + xp.roll(q, -1, 0) + xp.roll(q, 1, 1) + xp.roll(q, -1, 1))
        return mean - 0.02 * (xp.roll(fx, -1, 1) - xp.roll(fx, 1, 1) + xp.roll(fy, -1, 0) - xp.roll(fy, 1, 0))

    for _ in range(4):
        u, v, pressure = hu / h, hv / h, 4.905 * h * h
        shear = hu * v
        h, hu, hv = advance(h, hu, hv), advance(hu, hu * u + pressure, shear), advance(hv, shear, hv * v + pressure)
    return h, hu, hv


def fdtd(xp: Any, e: Array, hx: Array, hy: Array) -> Array:
    e = xp.copy(e)
    for step in range(8):
        hx = hx - 0.5 * (e[:, 1:] - e[:, :-1])
        hy = hy + 0.5 * (e[1:] - e[:-1])
        e = xp.write(e, (MID, MID), e[MID, MID] + 0.5 * (hy[1:, MID] - hy[:-1, MID] - hx[MID, 1:] + hx[MID, :-1]))
        e = xp.write(e, (100, 100), e[100, 100] + 0.1 * step)
    return e, hx, hy


def cavity(xp: Any, u: Array, v: Array, p: Array) -> Array:
    def dx(f: Array) -> Array:
        return 0.5 * (f[MID, HIGH] - f[MID, LOW])

    def dy(f: Array) -> Array:
        return 0.5 * (f[HIGH, MID] - f[LOW, MID])

    def around(f: Array) -> Array:
        return f[MID, HIGH] + f[MID, LOW] + f[HIGH, MID] + f[LOW, MID]

    def advance(f: Array, gradient: Array) -> Array:
        c = f[MID, MID]
        carried = u[MID, MID] * (c - f[MID, LOW]) + v[MID, MID] * (c - f[LOW, MID])
        return xp.write(xp.copy(f), (MID, MID), c + 0.1 * (0.1 * (around(f) - 4 * c) - carried - gradient))

    source = 10 * (dx(u) + dy(v)) - dx(u) ** 2 - 2 * dy(u) * dx(v) - dy(v) ** 2
    p = xp.copy(p)
    for _ in range(12):
        p = xp.write(p, (MID, MID), 0.25 * (around(p) - source))
        p = xp.write(p, (ALL, -1), p[:, -2])
        p = xp.write(p, 0, p[1])
        p = xp.write(p, (ALL, 0), p[:, 1])
        p = xp.write(p, -1, 0)
    return xp.write(advance(u, dx(p)), -1, 1), advance(v, dy(p)), p


def nbody(xp: Any, position: Array, velocity: Array, mass: Array) -> Array:
    gap = position[None] - position[:, None]
    pull = mass * (xp.sum(gap * gap, axis=2) + 0.01) ** -1.5
    faster = velocity + 1e-4 * xp.sum(gap * pull[..., None], axis=1)
    return position + 1e-4 * faster, faster


def kmeans(xp: Any, points: Array, centres: Array) -> Array:
    for _ in range(2):
        member = xp.astype(nearest(xp, points, centres)[:, None] == xp.arange(len(centres)), xp.float32)
        centres = xp.sum(member[..., None] * points[:, None], axis=0) / xp.sum(member, axis=0)[:, None]
    return centres


def diffusion3d(xp: Any, u: Array) -> Array:
    u, inner = xp.copy(u), (MID, MID, MID)
    for _ in range(8):
        around = u[LOW, MID, MID] + u[HIGH, MID, MID] + u[MID, LOW, MID] + u[MID, HIGH, MID]
        around = around + u[MID, MID, LOW] + u[MID, MID, HIGH]
        u = xp.write(u, inner, u[inner] + 0.1 * (around - 6 * u[inner]))
    return u


def cumsum(xp: Any, x: Array) -> Array:
    return x.cumsum(0)


def cumsum_columns(xp: Any, x: Array) -> Array:
    return x.cumsum(0)


def sort(xp: Any, x: Array) -> Array:
    return xp.sort(x)


def sort_rows(xp: Any, x: Array) -> Array:
    return xp.sort(x)


def argsort(xp: Any, x: Array) -> Array:
    return xp.argsort(x)


def histogram(xp: Any, x: Array) -> Array:
    return xp.count_bytes(x)


def read_bytes(xp: Any, x: Array) -> Array:
    return x.max()


def compact(xp: Any, x: Array) -> Array:
    return x[x < 0.5]


def gather(xp: Any, table: Array, places: Array) -> Array:
    return 2 * table[places] + 1


def add_at(xp: Any, places: Array, weights: Array) -> Array:
    return xp.add_at(xp.zeros_like(weights[: 2**16]), places, weights)


def top_k(xp: Any, x: Array) -> Array:
    return xp.top_k(x, 16)


def top_k_rows(xp: Any, x: Array) -> Array:
    return xp.top_k(x, 16)


def matmul(xp: Any, a: Array, b: Array) -> Array:
    return xp.matmul(a, b)


def matmul_doubles(xp: Any, a: Array, b: Array) -> Array:
    return xp.matmul(a, b)


def dense_layer(xp: Any, x: Array, w: Array, b: Array) -> Array:
    return xp.clip(xp.matmul(x, w) + b, 0, None)


def small_inv(xp: Any, a: Array) -> Array:
    return xp.linalg.inv(a)


def small_solve(xp: Any, a: Array, b: Array) -> Array:
    return xp.linalg.solve(a, b)


def cholesky(xp: Any, a: Array) -> Array:
    return xp.linalg.cholesky(a)


def solve(xp: Any, a: Array, b: Array) -> Array:
    return xp.linalg.solve(a, b)


def fft(xp: Any, z: Array) -> Array:
    return xp.fft.fft(z)


def fft2(xp: Any, z: Array) -> Array:
    return xp.fft.fft2(z)


def fft3(xp: Any, z: Array) -> Array:
    return xp.fft.fftn(z)


CORE: list[Callable[..., Array]] = [hypot2, black_scholes, sq_distance, softmax, standardize, nearest, add_transposed,
                                    heat, edges, mandelbrot, mc_pi, mc_asian]  # fmt: skip
SCHEMES: list[Callable[..., Array]] = [shallow_water, fdtd, cavity, nbody, kmeans, diffusion3d]
PRIMITIVES: list[Callable[..., Array]] = [cumsum, cumsum_columns, sort, sort_rows, argsort, histogram, read_bytes,
                                          compact, gather, add_at]  # fmt: skip
ALGEBRA: list[Callable[..., Array]] = [matmul, matmul_doubles, dense_layer, small_inv, small_solve, cholesky, solve,
                                       fft, fft2, fft3, top_k, top_k_rows]  # fmt: skip
SINGLE_CALLS = [function.__name__ for function in PRIMITIVES + ALGEBRA]
WORKLOADS = {function.__name__: function for function in [*CORE, small_chain, *SCHEMES, *PRIMITIVES, *ALGEBRA]}


def inputs(xp: Any, name: str) -> list[Array]:
    """The same values as main.cpp makes."""
    noise, size = xp.noise, xp.size
    vector, square, grid = [size(2**28, 2**24)], [size(16384, 4096)] * 2, size(8192, 2048)
    options, bodies, points = [size(2**27, 2**22)], size(16384, 4096), size(2**22, 2**18)
    lookups, factor, batch, order = [size(2**26, 2**24)], [size(4096, 2048)] * 2, size(2**20, 2**18), size(4096, 1024)

    def eye(n: int) -> Array:
        return xp.astype(xp.arange(n)[:, None] == xp.arange(n), xp.float32)

    def definite() -> Array:
        return (a := noise([order, order], 1, -1, 1)) + a.T + 256 * eye(order)

    def signal(shape: list[int]) -> list[Array]:
        return [noise(shape, 1, -1, 1) + 1j * noise(shape, 2, -1, 1)]

    makers: dict[str, Callable[[], list[Array]]] = {
        "hypot2 sq_distance": lambda: [noise(vector, 1), noise(vector, 2)],
        "black_scholes": lambda: [noise(options, 1, 5, 30), noise(options, 2, 1, 100), noise(options, 3, 0.25, 10)],
        "softmax": lambda: [noise([size(65536, 4096), 4096], 1, -5, 5)],
        "standardize": lambda: [noise([size(2**20, 65536), 256], 1, 10, 11)],
        "nearest": lambda: [noise([points, 16], 1), noise([32, 16], 2)],
        "add_transposed": lambda: [a := noise(square, 1), noise(square, 2) if xp.on_gpu else a],
        "heat": lambda: [noise(square, 1)],
        "edges": lambda: [xp.astype(noise([*square, 3], 1, 0, 256), xp.uint8)],
        "mandelbrot": lambda: [xp.linspace(-2, 1, grid), xp.linspace(-1.5, 1.5, grid)],
        "mc_pi mc_asian": lambda: [xp.key],
        "small_chain": lambda: [noise([1024], 1), noise([1024], 2)],
        "shallow_water cavity": lambda: [noise([grid, grid], 1, 1, 2), noise([grid, grid], 2), noise([grid, grid], 3)],
        "fdtd": lambda: [noise([grid, grid], 1), noise([grid, grid - 1], 2), noise([grid - 1, grid], 3)],
        "nbody": lambda: [noise([bodies, 3], 1), noise([bodies, 3], 2), noise([bodies], 3)],
        "kmeans": lambda: [noise([points, 8], 1), noise([16, 8], 2)],
        "diffusion3d": lambda: [noise([size(512, 200)] * 3, 1)],
        "cumsum compact": lambda: [noise(vector, 1)],
        "cumsum_columns": lambda: [noise(square, 1)],
        "sort top_k": lambda: [noise(lookups, 1)],
        "sort_rows": lambda: [noise([size(2**19, 2**15), 128], 1)],
        "argsort": lambda: [noise([size(2**26, 2**22)], 1)],
        "histogram read_bytes": lambda: [xp.astype(noise([size(2**30, 2**26)], 1, 0, 256), xp.uint8)],
        "gather": lambda: [noise([2**16], 1), xp.astype(noise(lookups, 2, 0, 2**16), xp.int32)],
        "add_at": lambda: [xp.astype(noise(lookups, 2, 0, 2**16), xp.int32), noise(lookups, 1)],
        "top_k_rows": lambda: [noise([size(16384, 4096), 4096], 1)],
        "matmul": lambda: [noise(factor, salt) for salt in (1, 2)],
        "matmul_doubles": lambda: [xp.astype(noise(factor, salt), xp.float64) for salt in (1, 2)],
        "dense_layer": lambda: [noise([size(2**20, 2**17), 64], 1, -1, 1), noise([64, 64], 2, -1, 1), noise([64], 3)],
        "small_inv": lambda: [noise([batch, 4, 4], 1) + 4 * eye(4)],
        "small_solve": lambda: [noise([batch, 4, 4], 1) + 4 * eye(4), noise([batch, 4, 1], 2)],
        "cholesky": lambda: [definite()],
        "solve": lambda: [definite(), noise([order], 2)],
        "fft": lambda: signal([size(2**24, 2**21)]),
        "fft2": lambda: signal([size(4096, 1024)] * 2),
        "fft3": lambda: signal([size(256, 128)] * 3),
    }
    return next(make for names, make in makers.items() if name in names.split())()
