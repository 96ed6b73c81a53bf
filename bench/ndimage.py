"""Times `ndimage` in one run with its peers: CuPy's on a GPU, and SciPy and scikit-image on a CPU. Prints a table."""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.ndimage
import sinter

from workloads import Array

Run = Callable[[], Array]
MATRIX = [[0.9, 0.3], [-0.3, 0.9]]
# Each one's input, and its call.
WORK: dict[str, tuple[str, Callable[[Any, Any, Array], Array]]] = {
    "gaussian_filter, sigma 2": ("volume", lambda nd, xp, a: nd.gaussian_filter(a, 2)),
    "median_filter, 5": ("bytes", lambda nd, xp, a: nd.median_filter(a, 5)),
    "median_filter, 15": ("bytes", lambda nd, xp, a: nd.median_filter(a, 15)),
    "binary_opening": ("mask", lambda nd, xp, a: nd.binary_opening(a)),
    "label": ("mask", lambda nd, xp, a: nd.label(a)[0]),
    "distance_transform_edt": ("mask", lambda nd, xp, a: nd.distance_transform_edt(a)),
    "affine_transform, cubic": ("floats", lambda nd, xp, a: nd.affine_transform(a, xp.asarray(MATRIX), (-90, 200))),
}
# Inputs and sizes that might be harder.
MORE: dict[str, tuple[str, Callable[[Any, Any, Array], Array]]] = {
    "median_filter, 5, of floats": ("floats", WORK["median_filter, 5"][1]),
    "median_filter, 15, of floats": ("floats", WORK["median_filter, 15"][1]),
    "uniform_filter, 15": ("floats", lambda nd, xp, a: nd.uniform_filter(a, 15)),
    "uniform_filter, 151": ("floats", lambda nd, xp, a: nd.uniform_filter(a, 151)),
    "maximum_filter, 15": ("bytes", lambda nd, xp, a: nd.maximum_filter(a, 15)),
    "maximum_filter, 151": ("bytes", lambda nd, xp, a: nd.maximum_filter(a, 151)),
    "label, of noise": ("noise", WORK["label"][1]),
    "label, of a volume": ("cells", WORK["label"][1]),
    "distance_transform_edt, to a few points": ("holes", WORK["distance_transform_edt"][1]),
    "distance_transform_edt, of a volume": ("cells", WORK["distance_transform_edt"][1]),
    "affine_transform, linear": ("floats", lambda nd, xp, a: nd.affine_transform(a, xp.asarray(MATRIX), order=1)),
    "zoom, cubic, of a volume": ("volume", lambda nd, xp, a: nd.zoom(a, 0.7)),
}


def inputs(side: int, depth: int) -> dict[str, Array]:
    random = np.random.default_rng(1)
    noise, volume = random.standard_normal((side, side), "f4"), random.standard_normal((depth,) * 3, "f4")
    blobs = scipy.ndimage.gaussian_filter(noise, 8)
    floats = blobs / blobs.std() + 0.2 * noise
    made = {"volume": volume, "floats": floats, "bytes": np.clip(128 + 40 * floats, 0, 255).astype("u1")}
    cells = scipy.ndimage.gaussian_filter(volume, 3) > 0.01
    return made | {"mask": blobs > 0, "noise": noise > 0, "holes": noise < 4.5, "cells": cells}


def with_skimage(name: str, a: Array) -> Run | None:
    """Where it has code of its own."""
    from skimage import filters, measure, transform

    if name.startswith("median") and a.dtype == np.uint8:
        return lambda: filters.rank.median(a, np.ones((int(name.split(", ")[1]),) * 2))
    if name.startswith("affine"):
        turn = np.array([[*MATRIX[1][::-1], 200], [*MATRIX[0][::-1], -90], [0, 0, 1]])
        return lambda: transform.warp(a, turn, order=3 if "cubic" in name else 1, clip=False)
    return (lambda: measure.label(a, connectivity=1)) if name.startswith("label") else None


def measure(run: Run, wait: Callable[[Array], Any]) -> tuple[float, Array]:
    """A median of warm calls, in ms. One call stands for all if it takes seconds."""
    seconds: list[float] = []
    while len(seconds) < 2 or (sum(seconds[1:]) < 0.5 and len(seconds) < 200):
        start = time.perf_counter()
        wait(result := run())
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds[1:]), result


def wait_for_ours(result: Array) -> None:
    sinter.eval(result)
    sinter.sync()


def row(name: str, a: Array, call: Callable[[Any, Any, Array], Array], on_gpu: bool) -> float:
    xp = importlib.import_module("cupy" if on_gpu else "numpy")
    nd = importlib.import_module("cupyx.scipy.ndimage" if on_gpu else "scipy.ndimage")
    own, theirs = sinter.asarray(a), xp.asarray(a)
    sinter.reset_stats()
    wait_for_ours(call(sinter.ndimage, sinter, own))
    stats = sinter.stats()
    ours, got = measure(lambda: call(sinter.ndimage, sinter, own), wait_for_ours)
    best, want = measure(lambda: call(nd, xp, theirs), lambda _: on_gpu and xp.cuda.Device().synchronize())
    peer = "CuPy" if on_gpu else "SciPy"
    if not on_gpu and (other := with_skimage(name, a)):
        best, peer = min((best, peer), (measure(other, lambda _: None)[0], "scikit-image"))
    # At the very edge of a transform, rounding decides whether a place is inside.
    if np.mean(~np.isclose(np.asarray(got), want.get() if on_gpu else want, rtol=1e-5, atol=5e-3)) > 1e-4:
        sys.exit(f"{name} differs from the peer's")
    peak = stats.peak_bytes / (4 * (a.size + got.size))
    print(
        f"| `{name}` | {ours:.3g} | {best:.4g} | {peer} | {best / ours:.3g} | {stats.launches} | {peak:.2f} |",
        flush=True,
    )
    return best / ours


def main() -> None:
    device = sinter.current_device()
    side, depth = (4096, 256) if device.is_gpu else (2048, 160)
    arrays = inputs(side, depth)
    print(f"## On {device.name}\n\nPictures are {side}^2, and volumes {depth}^3.\n")
    print("| Filter | sinter | Peer | Which | Lead | Launches | Peak |\n|---|--:|--:|---|--:|--:|--:|")
    for work in [WORK, MORE]:
        chosen = [name for name in work if all(word in name for word in sys.argv[1:])]
        leads = [row(name, arrays[work[name][0]], work[name][1], device.is_gpu) for name in chosen]
        if leads:
            print(f"| **Geometric mean** | | | | **{statistics.geometric_mean(leads):.3g}** | | |")


if __name__ == "__main__":
    main()
