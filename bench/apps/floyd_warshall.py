"""The shortest paths between all pairs of a dense graph."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, n = b.xp, 2048 if gpu else 384

    def shorten(lengths: Any) -> Any:
        path = b.loop(0, n, lambda k, path: xp.minimum(path, path[:, k, None] + path[k]), lengths)
        return [path.mean(), path.max()]

    return b.work(shorten, b.noise((n, n), 1) + 0.01)
