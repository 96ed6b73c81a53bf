"""Times picture.cpp's chain in sinter and its peers in one run: SciPy and OpenCV on a CPU, and CuPy on a GPU."""

import functools
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import compare
import peers
from workloads import Array

WEIGHTS = [0.2125, 0.7154, 0.0721]


def with_ndimage(xp: Any, ndimage: Any, photo: Array) -> Array:
    gray = xp.rint(photo @ xp.asarray(WEIGHTS, "f4"))
    smooth = xp.rint(ndimage.gaussian_filter(gray, 1.5))
    return (xp.hypot(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1)) > 20.5).astype("u1") * 255


def with_opencv(photo: Array) -> Array:
    import cv2
    import numpy as np

    smooth = cv2.GaussianBlur(
        cv2.transform(photo, np.array([WEIGHTS], "f4")), (13, 13), 1.5, borderType=cv2.BORDER_REFLECT
    )
    slopes = [cv2.Sobel(smooth, cv2.CV_32F, *order, borderType=cv2.BORDER_REFLECT) for order in [(1, 0), (0, 1)]]
    return cv2.compare(cv2.magnitude(*slopes), 20.5, cv2.CMP_GT)


def main() -> None:
    context, results = compare.time_sinter(Path(sys.argv[1]), ["picture"])
    ours, on_gpu = results["picture"], context["device_kind"] == "gpu"
    peer = peers.NumPyLike("cupy" if on_gpu else "numpy", on_gpu)
    photo = peer.astype(peer.noise([4000, 6000, 3], 1, 0, 256), peer.module.uint8)
    chain = functools.partial(
        with_ndimage, peer.module, importlib.import_module("cupyx.scipy.ndimage" if on_gpu else "scipy.ndimage")
    )
    on_host = photo.get() if on_gpu else photo
    runs: dict[str, Callable[[], Array]] = (
        {"CuPy": lambda: chain(photo), "CuPy, with copies": lambda: chain(peer.module.asarray(on_host)).get()}
        if on_gpu
        else {"SciPy": lambda: chain(photo), "OpenCV": lambda: with_opencv(photo)}
    )
    print(f"On {context['device']}, in ms. sinter launches {ours['resident']['launches']:.0f}.")
    print(f"sinter: {ours['resident']['ms']:.3g}\nsinter, with copies: {ours['copied']['ms']:.3g}")
    for name, run in runs.items():
        seconds = []
        for _ in range(6):
            start = time.perf_counter()
            peer.wait(result := run())
            seconds.append(time.perf_counter() - start)
        print(f"{name}: {1000 * statistics.median(seconds[1:]):.4g}")
        if abs(float((result > 0).mean()) - ours["resident"]["answer"]) > 5e-3:
            sys.exit(f"{name} finds other edges than sinter")


if __name__ == "__main__":
    main()
