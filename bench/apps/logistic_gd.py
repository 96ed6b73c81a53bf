"""Logistic regression on 64 features, by gradient descent with a ridge penalty."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, features, steps = b.xp, 1_000_000 if gpu else 100_000, 64, 50

    def fit(x: Any, y: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            w, bias = state
            error = 1 / (1 + xp.exp(-(x @ w + bias))) - y
            return w - 4 * (error @ x / n + 1e-4 * w), bias - 4 * error.mean()

        w, bias = b.loop(0, steps, step, (xp.zeros(features, "float32"), xp.zeros((), "float32")))
        z = x @ w + bias
        return [(xp.log1p(xp.exp(z)) - y * z).mean(), (w * w).sum(), bias]

    x = b.noise((n, features), 1) - 0.5
    return b.work(fit, x, (x @ (b.noise((features,), 2) - 0.5) + b.noise((n,), 3) > 0.3).astype("float32"))
