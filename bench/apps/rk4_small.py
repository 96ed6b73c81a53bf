"""An ensemble of Lorenz systems, each a row of three numbers, carried through one unit of time by Runge-Kutta steps."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, steps, dt = b.xp, 1_000_000 if gpu else 20_000, 200, 0.005

    def lorenz(state: Any) -> Any:
        x, y, z = state[:, 0], state[:, 1], state[:, 2]
        return xp.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z], 1)

    def step(i: Any, state: Any) -> Any:
        k1 = lorenz(state)
        k2 = lorenz(state + dt / 2 * k1)
        k3 = lorenz(state + dt / 2 * k2)
        k4 = lorenz(state + dt * k3)
        return state + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)

    def integrate(start: Any) -> Any:
        state = b.loop(0, steps, step, start)
        return [state[:, 0].std(), xp.abs(state[:, 1]).mean(), state[:, 2].mean()]

    return b.work(integrate, 20 * b.noise((n, 3), 1) - 5)
