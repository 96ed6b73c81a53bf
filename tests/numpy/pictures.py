"""Photographs, volumes, and the masks that are hardest for what spreads."""

import numpy as np
from scipy import ndimage
from skimage import data

COINS = data.coins()[20:147, 30:183]
CAMERA = data.camera()[100:171, 200:291]


def field(shape, sigma=1.5, seed=0):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma)
    return (smooth / smooth.std()).astype("f4")


def spiral(side):
    mask = np.zeros((side, side), bool)
    y, x, down, across = 0, 0, 0, 1
    for length in [side - 1, *np.repeat(range(side - 1, 0, -2), 2)]:
        for _ in range(length):
            mask[y, x] = True
            y, x = y + down, x + across
        down, across = across, -down
    return mask


def one_pixel(shape):
    return np.arange(np.prod(shape)).reshape(shape) == np.prod(shape) // 3


MASKS = {
    "coins": COINS > 120,
    "noise": field((67, 130), 0) > -0.2,
    "spiral": spiral(75),
    "checkerboard": np.indices((34, 41)).sum(0) % 2 == 1,
    "empty": np.zeros((34, 41), bool),
    "full": np.ones((34, 141), bool),
    "dot": one_pixel((34, 41)),
    "hole": ~one_pixel((90, 70)),
    "pixel": np.ones((1, 1), bool),
    "line": field((300,)) > -1,
    "volume": field((11, 19, 37)) > 0.2,
}
