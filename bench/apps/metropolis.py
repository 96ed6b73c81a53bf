"""Independent random-walk Metropolis chains on eight coupled anharmonic springs, with running moments."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 0.02  # other random numbers


def setup(b: Backend, gpu: bool) -> Work:
    xp, chains, dimensions, steps = b.xp, 250_000 if gpu else 8_000, 8, 200

    def log_density(x: Any) -> Any:
        square = xp.square(x - 1)
        return -(0.5 * square + 0.1 * square * square).sum(1) - 0.5 * xp.square(xp.diff(x)).sum(1)

    def step(i: Any, state: Any) -> Any:
        x, current, accepted, total, squares = state
        proposal = x + 0.4 * b.normal(2 * i, (chains, dimensions))
        proposed = log_density(proposal)
        accept = b.uniform(2 * i + 1, (chains,)) < xp.exp(proposed - current)
        x = xp.where(accept[:, None], proposal, x)
        return x, xp.where(accept, proposed, current), accepted + accept, total + x, squares + x * x

    def sample() -> Any:
        x = xp.ones((chains, dimensions), "float32")
        start = x, log_density(x), xp.zeros(chains, "float32"), xp.zeros_like(x), xp.zeros_like(x)
        _, _, accepted, total, squares = b.loop(0, steps, step, start)
        mean = total / steps
        return [accepted.mean() / steps, mean.mean(), (squares / steps - mean * mean).mean()]

    return b.work(sample)
