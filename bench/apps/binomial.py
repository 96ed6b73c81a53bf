"""American puts on a binomial tree, which loses a node at each step back."""

import math
from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, options, steps = b.xp, 4096 if gpu else 256, 500
    up, chance, discount = 1.009, 0.503, 0.9999

    def puts(strike: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            price, value = state
            if isinstance(i, int):
                price, above, below = price[:-1], value[:, 1:], value[:, :-1]
            else:  # JAX's shapes cannot change from step to step
                above, below = xp.roll(value, -1, 1), value
            price = up * price
            return price, xp.maximum(discount * (chance * above + (1 - chance) * below), strike - price)

        price = 100 * xp.exp(math.log(up) * (2 * xp.arange(steps + 1, dtype="float32") - steps))
        value = b.loop(0, steps, step, (price, xp.maximum(strike - price, 0)))[1][:, 0]
        return [value.mean(), value.std()]

    return b.work(puts, 80 + 40 * b.noise((options, 1), 1))
