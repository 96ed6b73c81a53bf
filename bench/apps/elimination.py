"""An LU factorisation without pivoting, in which the block that is left shrinks."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n = b.xp, 1024 if gpu else 256

    def step(k: Any, a: Any) -> Any:
        if isinstance(k, int):
            a[k + 1 :, k] /= a[k, k]
            a[k + 1 :, k + 1 :] -= a[k + 1 :, k, None] * a[k, k + 1 :]
            return a
        rest = xp.arange(n) > k  # JAX's shapes cannot change from step to step
        column = xp.where(rest, a[:, k] / a[k, k], 0)
        a = a - column[:, None] * xp.where(rest, a[k], 0)
        return b.set(a, (slice(None), k), xp.where(rest, column, a[:, k]))

    def factor(start: Any) -> Any:
        a = b.loop(0, n - 1, step, start.copy())
        return [a.mean(), a.std()]

    return b.work(factor, b.noise((n, n), 1) + n * xp.eye(n, dtype="float32"))
