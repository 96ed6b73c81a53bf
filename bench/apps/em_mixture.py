"""A mixture of four normal distributions, fitted by expectation and maximisation."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 2e-2


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, steps = b.xp, 4_000_000 if gpu else 200_000, 30

    def fit(x: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            mean, variance, weight = state
            density = weight * xp.exp(-0.5 * xp.square(x - mean) / variance) / xp.sqrt(variance)
            share = density / density.sum(1, keepdims=True)
            total = share.sum(0)
            mean = (share * x).sum(0) / total
            return mean, (share * xp.square(x - mean)).sum(0) / total, total / n

        start = 2 * xp.arange(4, dtype="float32") + 1, xp.ones(4, "float32"), xp.full(4, 0.25, "float32")
        mean, variance, weight = b.loop(0, steps, step, start)
        return [mean.sum(), variance.sum(), weight.max()]

    return b.work(fit, xp.square(3 * b.noise((n, 1), 1)))
