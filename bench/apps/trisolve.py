"""A lower triangular system by forward substitution, in which the slices grow."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n = b.xp, 2048 if gpu else 512

    def solve(lower: Any, right: Any) -> Any:
        def step(i: Any, x: Any) -> Any:
            known = slice(i) if isinstance(i, int) else slice(None)  # for JAX, the rest of x is still 0
            return b.set(x, i, (right[i] - lower[i, known] @ x[known]) / lower[i, i])

        x = b.loop(0, n, step, xp.zeros(n, "float32"))
        return [x.mean(), x.std()]

    return b.work(solve, b.noise((n, n), 1) / n + xp.eye(n, dtype="float32"), b.noise((n,), 2))
