"""A filter of the second order, run along many channels sample by sample."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, channels, samples = b.xp, 65536 if gpu else 4096, 1000

    def run(x: Any) -> Any:
        def step(t: Any, state: Any) -> Any:
            y, last, before = state
            new = 0.1 * (x[t] + 2 * x[t - 1] + x[t - 2]) + 0.9 * last - 0.3 * before
            return b.set(y, t, new), new, last

        zero = xp.zeros(channels, "float32")
        y = b.loop(2, samples, step, (xp.zeros_like(x), zero, zero))[0]
        return [y.mean(), y.std()]

    return b.work(run, b.noise((samples, channels), 1))
