"""Diffusion by alternating implicit directions: Thomas's tridiagonal solver, column by column and then row by row."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, steps = b.xp, 512 if gpu else 384, 3

    def diffuse(start: Any, k: Any) -> Any:
        diagonal = 1 + 2 * k

        def solve(d: Any, line: Any) -> Any:  # the loops carry the last line, so that JAX need not read it back
            def eliminate(j: Any, state: Any) -> Any:
                c, d, last_c, last_d = state
                k_j = k[line(j)]
                pivot = diagonal[line(j)] - k_j * last_c
                last_c, last_d = k_j / pivot, (d[line(j)] + k_j * last_d) / pivot
                return b.set(c, line(j), last_c), b.set(d, line(j), last_d), last_c, last_d

            def substitute(back: Any, state: Any) -> Any:
                x, last = state
                at = line(n - 1 - back)
                last = d[at] + c[at] * last
                return b.set(x, at, last), last

            zero = xp.zeros(n, "float32")
            c, d, _, _ = b.loop(0, n, eliminate, (xp.empty_like(d), d, zero, zero))
            return b.loop(0, n, substitute, (xp.empty_like(d), zero))[0]

        def step(i: Any, u: Any) -> Any:
            u = solve(u + k * xp.diff(xp.pad(u, ((1, 1), (0, 0))), 2, 0), lambda j: (slice(None), j))
            return solve(u + k * xp.diff(xp.pad(u, ((0, 0), (1, 1))), 2, 1), lambda j: j)

        u = b.loop(0, steps, step, start)
        return [u.mean(), u.std(), xp.abs(xp.diff(u)).mean()]

    return b.work(diffuse, b.noise((n, n), 1), 0.5 + b.noise((n, n), 2))
