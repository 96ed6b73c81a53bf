"""Flow in a cavity with a moving lid, by projection: a pressure solve within each time step."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, steps, sweeps = b.xp, 512 if gpu else 128, 20, 30
    every, inner = slice(None), (slice(1, -1), slice(1, -1))

    def along(f: Any) -> Any:
        return 0.5 * (f[1:-1, 2:] - f[1:-1, :-2])

    def across(f: Any) -> Any:
        return 0.5 * (f[2:, 1:-1] - f[:-2, 1:-1])

    def around(f: Any) -> Any:
        return f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1]

    def step(i: Any, state: Any) -> Any:
        u, v, p = state
        u = b.set(u, -1, 0.5)
        du, dv = (0.2 * (around(f) - 4 * f[inner]) - u[inner] * along(f) - v[inner] * across(f) for f in (u, v))
        u, v = b.set(u, inner, u[inner] + du), b.set(v, inner, v[inner] + dv)
        divergence = along(u) + across(v)

        def sweep(j: Any, p: Any) -> Any:
            p = b.set(p, inner, 0.25 * (around(p) - divergence))
            p = b.set(p, (every, 0), p[:, 1])
            p = b.set(p, (every, -1), p[:, -2])
            return b.set(b.set(p, 0, p[1]), -1, 0)

        p = b.loop(0, sweeps, sweep, p)
        return b.set(u, inner, u[inner] - along(p)), b.set(v, inner, v[inner] - across(p)), p

    def flow() -> Any:
        return [f.std() for f in b.loop(0, steps, step, tuple(xp.zeros((n, n), "float32") for _ in range(3)))]

    return b.work(flow)
