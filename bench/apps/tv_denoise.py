"""Total-variation denoising of a chequered picture, by Chambolle's projection."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, steps = b.xp, 4096 if gpu else 512, 50
    weight, tau = 0.2, 0.125
    band = xp.arange(n, dtype="int32") // 64

    def divergence(px: Any, py: Any) -> Any:
        return xp.diff(xp.pad(px, ((0, 0), (1, 0))), 1, 1) + xp.diff(xp.pad(py, ((1, 0), (0, 0))), 1, 0)

    def denoise(noisy: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            px, py = state
            v = divergence(px, py) - noisy / weight
            gx, gy = xp.pad(xp.diff(v, 1, 1), ((0, 0), (0, 1))), xp.pad(xp.diff(v, 1, 0), ((0, 1), (0, 0)))
            scale = 1 + tau * xp.sqrt(gx * gx + gy * gy)
            return (px + tau * gx) / scale, (py + tau * gy) / scale

        px, py = b.loop(0, steps, step, (xp.zeros_like(noisy), xp.zeros_like(noisy)))
        clean = noisy - weight * divergence(px, py)
        return [(clean - noisy).std(), xp.abs(xp.diff(clean)).mean()]

    return b.work(denoise, ((band + band[:, None]) % 2).astype("float32") + 0.5 * b.noise((n, n), 1))
