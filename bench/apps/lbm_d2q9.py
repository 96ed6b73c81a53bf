"""Lattice Boltzmann flow past a cylinder in a channel: nine velocities, a body force, and bounce-back walls."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, ny, steps = b.xp, 512 if gpu else 80, 100
    nx = 4 * ny
    east, north = [0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]
    cx, cy = xp.asarray(east, "float32").reshape(9, 1, 1), xp.asarray(north, "float32").reshape(9, 1, 1)
    w = xp.asarray([16, 4, 4, 4, 4, 1, 1, 1, 1], "float32").reshape(9, 1, 1) / 36
    opposite = xp.asarray([0, 3, 4, 1, 2, 7, 8, 5, 6], "int32")
    y, x = xp.arange(ny, dtype="float32")[:, None], xp.arange(nx, dtype="float32")
    cylinder = xp.square(x - ny) + xp.square(y - ny // 2) < (ny // 8) ** 2

    def equilibrium(rho: Any, ux: Any, uy: Any) -> Any:
        cu = 3 * (cx * ux + cy * uy)
        return w * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy))

    def flow(solid: Any) -> Any:
        def step(i: Any, state: Any) -> Any:
            f, rho, ux, uy = state
            collided = f + 1.6 * (equilibrium(rho, ux, uy) - f) + 3e-5 * w * cx
            collided = xp.where(solid, f[opposite], collided)
            f = xp.stack([xp.roll(collided[k], (north[k], east[k]), (0, 1)) for k in range(9)])
            rho = f.sum(0)
            return f, rho, (f * cx).sum(0) / rho, (f * cy).sum(0) / rho

        rho = xp.ones((ny, nx), "float32")
        ux, uy = 0.08 * rho, 0 * rho
        _, rho, ux, uy = b.loop(0, steps, step, (equilibrium(rho, ux, uy), rho, ux, uy))
        return [ux.mean(), uy.std(), rho.std()]

    return b.work(flow, cylinder | (y == 0) | (y == ny - 1))
