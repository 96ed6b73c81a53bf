"""Jacobi sweeps over a heated plate, written into slices, with its edges set apart; every 20th reads the residual."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, most = b.xp, 2048 if gpu else 512, 200
    inner, every = slice(1, -1), slice(None)

    def solve(heat: Any) -> Any:
        def relaxed(u: Any) -> Any:
            return 0.25 * (u[:-2, inner] + u[2:, inner] + u[inner, :-2] + u[inner, 2:] + heat)

        def sweep(i: Any, u: Any) -> Any:
            u = b.set(u, (inner, inner), relaxed(u))
            u = b.set(u, 0, 1)
            u = b.set(u, -1, 0.9 * u[-2])
            u = b.set(u, (every, 0), u[:, 1])
            return b.set(u, (every, -1), u[:, -2])

        def twenty(state: Any) -> Any:
            u = b.loop(0, 20, sweep, state[2])
            return state[0] + 20, xp.sqrt(xp.square(relaxed(u) - u[inner, inner]).mean()), u

        start = 0, xp.ones((), "float32"), xp.zeros((n, n), "float32")
        count, residual, u = b.loop_while(lambda state: (state[1] > 1e-6) & (state[0] < most), twenty, start)
        return [u.mean(), u.std(), residual, count]

    return b.work(solve, 0.01 * b.noise((n - 2, n - 2), 1))
