"""PageRank by power iteration over an unsorted list of edges, in which a few pages draw many of the links."""

from typing import Any

from backends import Backend, Work

TOLERANCE = 1e-3


def setup(b: Backend, gpu: bool) -> Work:
    xp, pages, steps = b.xp, 1 << 21 if gpu else 1 << 17, 20
    edges = 8 * pages

    def pagerank(source: Any, target: Any) -> Any:
        degree = b.add_at(xp.zeros(pages, "float32"), source, xp.float32(1))

        def step(i: Any, rank: Any) -> Any:
            share = 0.85 * rank / xp.maximum(degree, 1)
            inflow = b.add_at(xp.zeros(pages, "float32"), target, share[source])
            return inflow + (1 - inflow.mean())

        rank = b.loop(0, steps, step, xp.ones(pages, "float32"))
        return [rank.max(), rank.std(), xp.sqrt(rank).mean()]

    source = (b.noise((edges,), 1) * pages).astype("int32")
    return b.work(pagerank, source, (xp.square(b.noise((edges,), 2)) * pages).astype("int32"))
