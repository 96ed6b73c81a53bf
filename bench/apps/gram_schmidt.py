"""An orthonormal basis by modified Gram-Schmidt, in which the columns that are left grow fewer."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, (rows, columns) = b.xp, (16384, 256) if gpu else (4096, 96)

    def step(k: Any, state: Any) -> Any:
        q, r = state
        norm = xp.sqrt(xp.square(q[:, k]).sum())
        unit = q[:, k] / norm
        q, r = b.set(q, (slice(None), k), unit), b.set(r, (k, k), norm)
        if isinstance(k, int):
            r[k, k + 1 :] = unit @ q[:, k + 1 :]
            q[:, k + 1 :] -= unit[:, None] * r[k, k + 1 :]
            return q, r
        dots = xp.where(xp.arange(columns) > k, unit @ q, 0)  # JAX's shapes cannot change from step to step
        return q - unit[:, None] * dots, b.set(r, k, r[k] + dots)

    def factor(start: Any) -> Any:
        q, r = b.loop(0, columns, step, (start.copy(), xp.zeros((columns, columns), "float32")))
        return [xp.abs(q).sum(), xp.abs(r).sum()]

    return b.work(factor, b.noise((rows, columns), 1) - 0.5)
