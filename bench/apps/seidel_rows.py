"""Gauss-Seidel sweeps by rows: each row reads its neighbours in the new row above it."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    n, sweeps = 1024 if gpu else 256, 4

    def row(i: Any, u: Any) -> Any:
        return b.set(u, (i, slice(1, -1)), 0.2 * (u[i - 1, :-2] + u[i - 1, 2:] + u[i, :-2] + u[i, 2:] + u[i + 1, 1:-1]))

    def relax(start: Any) -> Any:
        u = b.loop(0, sweeps, lambda _, u: b.loop(1, n - 1, row, u), start.copy())
        return [u.mean(), u.std()]

    return b.work(relax, b.noise((n, n), 1))
