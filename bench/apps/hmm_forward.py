"""The likelihood of one long sequence under a hidden Markov model, by the scaled forward recursion."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, states, steps, period = b.xp, 64, 4000 if gpu else 2000, 100

    def forward(moves: Any, emits: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            belief = (state[0] @ moves) * emits[i % period]
            total = belief.sum()
            return belief / total, state[1] + xp.log(total)

        belief, likelihood = b.loop(0, steps, step, (xp.full(states, 1 / states, "float32"), xp.zeros((), "float32")))
        return [likelihood, belief.max()]

    return b.work(forward, b.noise((states, states), 1) / 32, b.noise((period, states), 2))
