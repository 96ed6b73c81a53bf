"""Times three derivatives in one run with JAX and torch.compile, each in its best form, and checks that they agree."""

import functools
import importlib.util
import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from workloads import Array

Runs = dict[str, Callable[[], Any]]
MARKET = 100.0, 0.2
WAVE_STEPS, WAVE_SEGMENT = 1000, 40


def asian(xp: Any, normal: Callable[[int], Array], spot: Array, sigma: Array) -> Array:
    price, total, dt = spot, 0.0, 1 / 32
    for step in range(32):
        price = price * xp.exp((0.05 - sigma * sigma / 2) * dt + sigma * math.sqrt(dt) * normal(step))
        total = total + price
    return xp.mean(xp.clip(total / 32 - 100, 0, None)) * math.exp(-0.05)


def hidden_layers(xp: Any, weights: list[Array], x: Array) -> tuple[Array, Array, Array]:
    w1, w2, w3, b1, b2, b3 = weights
    h1 = xp.maximum(x @ w1 + b1, 0)
    h2 = xp.maximum(h1 @ w2 + b2, 0)
    z = h2 @ w3 + b3
    z = z - z.max(1, keepdims=True)
    return h1, h2, z - xp.log(xp.exp(z).sum(1, keepdims=True))


def mlp_loss(xp: Any, weights: list[Array], x: Array, target: Array) -> Array:
    return -(target * hidden_layers(xp, weights, x)[2]).sum() / len(x)


def mlp_by_hand(xp: Any, weights: list[Array], x: Array, target: Array) -> list[Array]:
    h1, h2, z = hidden_layers(xp, weights, x)
    d3 = (xp.exp(z) - target) / len(x)
    d2 = (d3 @ weights[2].T) * (h2 > 0)
    d1 = (d2 @ weights[1].T) * (h1 > 0)
    return [x.T @ d1, h1.T @ d2, h2.T @ d3, d1.sum(0), d2.sum(0), d3.sum(0)]


def wave_step(xp: Any, factor: Array, before: Array, u: Array) -> tuple[Array, Array]:
    bend = xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u
    return u, 2 * u - before + factor * bend


def inputs(xp: Any, on_gpu: bool) -> tuple[int, tuple[Any, ...], tuple[Array, Array]]:
    """The count of paths; the network's weights, batch and targets; and the wave's speeds and first shape."""
    random = np.random.default_rng(1)
    batch, hidden, side = (8192, 1024, 1024) if on_gpu else (1024, 256, 256)
    shapes = [(hidden // 2, hidden), (hidden, hidden), (hidden, 10), (hidden,), (hidden,), (10,)]
    weights = [xp.asarray(random.standard_normal(shape, "f4") / math.sqrt(shape[0])) for shape in shapes]
    x, target = (
        random.standard_normal((batch, hidden // 2), "f4"),
        np.eye(10, dtype="f4")[random.integers(10, size=batch)],
    )
    bump = np.exp(-(np.hypot(*np.indices((side, side)) - side / 2) ** 2) / 200).astype("f4")
    speeds = 1 + 0.1 * random.random((side, side), "f4")
    return (
        2**24 if on_gpu else 2**18,
        (weights, xp.asarray(x), xp.asarray(target)),
        (xp.asarray(speeds), xp.asarray(bump)),
    )


def for_sinter(on_gpu: bool) -> Runs:
    import sinter as sn

    paths, network, (speeds, bump) = inputs(sn, on_gpu)
    rng = sn.random.default_rng(1)
    price = functools.partial(asian, sn, lambda _: rng.standard_normal(paths, sn.float32))
    market = [sn.asarray(each, sn.float32) for each in MARKET]

    def energy(speeds: Array) -> Array:
        factor, state = (0.4 * speeds) ** 2, (bump, bump)
        for _ in range(WAVE_STEPS):
            state = wave_step(sn, factor, *state)
        return (state[1] ** 2).sum()

    return {
        "asian": lambda: sn.value_and_grad(price, (0, 1))(*market),
        "mlp": lambda: sn.grad(functools.partial(mlp_loss, sn))(*network),
        "mlp, by hand": lambda: mlp_by_hand(sn, *network),
        "wave": lambda: sn.grad(energy)(speeds),
    }


def for_jax(on_gpu: bool) -> Runs:
    import jax

    jax.config.update("jax_default_matmul_precision", "highest")
    xp, key = jax.numpy, jax.random.key(1)
    paths, network, (speeds, bump) = inputs(xp, on_gpu)

    def price(market: Array, key: Any) -> tuple[Array, Array]:
        value = asian(xp, lambda step: jax.random.normal(jax.random.fold_in(key, step), (paths,)), *market)
        return value, value

    def energy(speeds: Array, bump: Array) -> Array:
        factor = (0.4 * speeds) ** 2

        def segment(state: Any, _: None) -> Any:
            return jax.lax.scan(lambda now, _: (wave_step(xp, factor, *now), None), state, None, WAVE_SEGMENT)

        return (jax.lax.scan(jax.checkpoint(segment), (bump, bump), None, WAVE_STEPS // WAVE_SEGMENT)[0][1] ** 2).sum()

    forwards, backwards = (jax.jit(mode(price, has_aux=True)) for mode in (jax.jacfwd, jax.grad))
    by_weights, by_speeds = jax.jit(jax.grad(functools.partial(mlp_loss, xp))), jax.jit(jax.grad(energy))
    market = xp.asarray(MARKET)
    return {
        "asian, forwards": lambda: forwards(market, key)[::-1],
        "asian, backwards": lambda: backwards(market, key)[::-1],
        "mlp": lambda: by_weights(*network),
        "wave": lambda: by_speeds(speeds, bump),
    }


def for_torch(on_gpu: bool) -> Runs:
    import torch

    device, paths = "cuda" if on_gpu else "cpu", inputs(np, on_gpu)[0]
    market = torch.tensor(MARKET, device=device)

    def price(market: Array) -> Array:
        return asian(torch, lambda _: torch.randn(paths, device=device), market[0], market[1])

    def twice(market: Array) -> tuple[Array, Array]:
        return (value := price(market)), value

    forwards = torch.compile(torch.func.jacfwd(twice, has_aux=True, randomness="same"))
    backwards = torch.compile(torch.func.grad_and_value(price))
    return {"asian, forwards": lambda: forwards(market)[::-1], "asian, backwards": lambda: backwards(market)[::-1]}


def flat(result: Any) -> list[Array]:
    return [leaf for part in result for leaf in flat(part)] if isinstance(result, (tuple, list)) else [result]


def measure(library: str, on_gpu: bool, names: list[str]) -> None:
    """Prints a line for each run."""
    module = importlib.import_module(library)
    for name, run in {"sinter": for_sinter, "jax": for_jax, "torch": for_torch}[library](on_gpu).items():
        if names and name.split(",")[0] not in names:
            continue
        seconds, row = [], {}
        for _ in range(8):
            arrays = []
            if library == "sinter":
                module.reset_stats()
                held = module.stats().bytes_in_use
            start = time.perf_counter()
            arrays = flat(run())
            if library == "sinter":
                module.eval(*arrays)
                module.sync()
                row = {"launches": module.stats().launches, "mb": (module.stats().peak_bytes - held) / 1e6}
            elif library == "jax":
                module.block_until_ready(arrays)
            elif on_gpu:
                module.cuda.synchronize()
            seconds.append(time.perf_counter() - start)
        values = np.concatenate([np.ravel(each.cpu() if library == "torch" else np.asarray(each)) for each in arrays])
        answer = values.tolist() if values.size == 3 else [float(abs(values).sum(dtype="f8"))]
        row |= {"ms": 1000 * statistics.median(seconds[1:]), "first_s": seconds[0]}
        print(json.dumps({**row, "name": name, "answer": answer}), flush=True)


def main(device: str, *names: str) -> None:
    print("| Derivative | Library | ms | First call, s | Launches | Peak, MB |\n|---|---|--:|--:|--:|--:|")
    answers: dict[str, list[float]] = {}
    for library in filter(importlib.util.find_spec, ["sinter", "jax", "torch"]):
        # A process each, since every peer keeps the device memory that it has used.
        lines = subprocess.run(
            [sys.executable, __file__, "--only", library, device, *names], stdout=subprocess.PIPE, text=True, check=True
        ).stdout
        for row in map(json.loads, lines.splitlines()):
            own = f"{row['launches']} | {row['mb']:.3g}" if library == "sinter" else " |"
            print(f"| {row['name']} | {library} | {row['ms']:.3g} | {row['first_s']:.1f} | {own} |", flush=True)
            # Each library has its own random numbers.
            if not np.allclose(row["answer"], answers.setdefault(row["name"].split(",")[0], row["answer"]), rtol=0.02):
                sys.exit(f"{library} gives {row['answer']}, and sinter {answers}")


if __name__ == "__main__":
    if sys.argv[1] == "--only":
        measure(sys.argv[2], sys.argv[3] == "gpu", sys.argv[4:])
    else:
        main(*sys.argv[1:])
