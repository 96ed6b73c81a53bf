"""A call under Heston's model, by full-truncation Euler steps: a year of trading days."""

import math
from typing import Any

from backends import Backend, Work

TOLERANCE = 0.04  # other random numbers


def setup(b: Backend, gpu: bool) -> Work:
    xp, paths, steps = b.xp, 400_000 if gpu else 50_000, 252
    dt, rho = 1 / steps, -0.7

    def step(i: Any, state: Any) -> Any:
        log_price, variance = state
        z1 = b.normal(2 * i, (paths,))
        z2 = rho * z1 + math.sqrt(1 - rho * rho) * b.normal(2 * i + 1, (paths,))
        positive = xp.maximum(variance, 0)
        scale = xp.sqrt(positive * dt)
        return log_price + (0.03 - 0.5 * positive) * dt + scale * z1, variance + 1.5 * (
            0.04 - positive
        ) * dt + 0.3 * scale * z2

    def price() -> Any:
        start = xp.full(paths, math.log(100), "float32"), xp.full(paths, 0.04, "float32")
        log_price, _ = b.loop(0, steps, step, start)
        payoff = math.exp(-0.03) * xp.maximum(xp.exp(log_price) - 100, 0)
        return [payoff.mean(), payoff.std()]

    return b.work(price)
