"""Poisson's equation on a grid by matrix-free conjugate gradients, which reads the residual to decide when to stop."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, most = b.xp, 2048 if gpu else 512, 100

    def apply(v: Any) -> Any:
        wide = xp.pad(v, 1)
        return 4 * v - wide[:-2, 1:-1] - wide[2:, 1:-1] - wide[1:-1, :-2] - wide[1:-1, 2:]

    def step(state: Any) -> Any:
        count, rr, x, r, p = state
        ap = apply(p)
        alpha = rr / (p * ap).sum()
        x = x + alpha * p
        r = r - alpha * ap
        following = (r * r).sum()
        return count + 1, following, x, r, r + following / rr * p

    def solve(source: Any) -> Any:
        r = source - 0.5
        start = 0, (r * r).sum(), xp.zeros_like(source), r, r
        count, rr, x, _, _ = b.loop_while(lambda state: (state[1] > 1e-6) & (state[0] < most), step, start)
        return [x.std(), xp.sqrt(rr), count]

    return b.work(solve, b.noise((n, n), 1))
