"""A wave from a point source, by leapfrog steps, recorded along a row of receivers."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, steps = b.xp, 2048 if gpu else 384, 300
    inner, source = (slice(1, -1), slice(1, -1)), (n // 2, n // 2)

    def shake(speed: Any, pulse: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            now, before, loudest = state
            later = 2 * now - before
            around = now[1:-1, 2:] + now[1:-1, :-2] + now[2:, 1:-1] + now[:-2, 1:-1]
            later = b.set(later, inner, later[inner] + speed * (around - 4 * now[inner]))
            later = b.set(later, source, later[source] + pulse[i])
            return later, now, xp.maximum(loudest, xp.abs(later[n // 2 - 40]))

        still = xp.zeros((n, n), "float32")
        now, _, loudest = b.loop(0, steps, step, (still, still, xp.zeros(n, "float32")))
        return [now.std(), loudest.sum()]

    return b.work(shake, 0.1 + 0.1 * b.noise((n - 2, n - 2), 1), xp.sin(0.2 * xp.arange(steps, dtype="float32")))
