"""Stars that attract each other, with the diagonal masked out and the energy logged at each step."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n, steps, dt = b.xp, 4096 if gpu else 512, 20, 0.01

    def orbit(start: Any, mass: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            position, velocity, energy = state
            dx, dy, dz = (position[:, k] - position[:, k, None] for k in range(3))
            square = dx * dx + dy * dy + dz * dz
            pull = xp.where(square > 0, 1 / ((square + 0.01) * xp.sqrt(square + 0.01)), square)
            velocity = velocity + dt * xp.stack([(d * pull) @ mass for d in (dx, dy, dz)], 1)
            return position + dt * velocity, velocity, b.set(energy, i, 0.5 * (mass[:, None] * velocity**2).sum())

        position, _, energy = b.loop(0, steps, step, (start, xp.zeros_like(start), xp.zeros(steps, "float32")))
        return [energy.sum(), position.std()]

    return b.work(orbit, b.noise((n, 3), 1), b.noise((n,), 2) / n)
