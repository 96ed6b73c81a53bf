"""A classifier with two hidden layers, trained by stochastic gradient descent with its gradients written by hand."""

import math
from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, batch, hidden = b.xp, 8192 if gpu else 1024, 1024 if gpu else 256
    inputs, classes, steps, rate = hidden // 2, 10, 10, 0.01

    def weights(rows: Any, columns: Any, seed: Any) -> Any:
        return (b.noise((rows, columns), seed) - 0.5) * math.sqrt(24 / rows)

    def train(data: Any, labels: Any, start1: Any, start2: Any, start3: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            w1, w2, w3, b1, b2, b3, loss = state
            x, target = data[i], (labels[i][:, None] == xp.arange(classes)).astype("float32")
            h1 = xp.maximum(x @ w1 + b1, 0)
            h2 = xp.maximum(h1 @ w2 + b2, 0)
            z = h2 @ w3 + b3
            z = z - z.max(1, keepdims=True)
            z = z - xp.log(xp.exp(z).sum(1, keepdims=True))
            d3 = (xp.exp(z) - target) / batch
            d2 = (d3 @ w3.T) * (h2 > 0)
            d1 = (d2 @ w2.T) * (h1 > 0)
            gradients = x.T @ d1, h1.T @ d2, h2.T @ d3, d1.sum(0), d2.sum(0), d3.sum(0)
            updated = [old - rate * gradient for old, gradient in zip(state, gradients, strict=False)]
            return *updated, loss - (target * z).sum() / batch

        zeros = [xp.zeros(shape, "float32") for shape in (hidden, hidden, classes, ())]
        w1, w2, w3, b1, b2, b3, loss = b.loop(0, steps, step, (start1, start2, start3, *zeros))
        moved = xp.abs(w2 - start2).sum() + xp.abs(w3 - start3).sum()
        return [loss / steps, xp.abs(w1 - start1).sum(), moved, xp.abs(b1).sum() + xp.abs(b2).sum() + xp.abs(b3).sum()]

    data = 2 * b.noise((steps, batch, inputs), 1) - 1
    starts = weights(inputs, hidden, 2), weights(hidden, hidden, 3), weights(hidden, classes, 4)
    return b.work(train, data, data[..., :classes].argmax(2), *starts)
