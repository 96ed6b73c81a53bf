"""NumPy programs that need masks, sorting and scans. ports.cpp has each of them, line for line."""

import numpy as np


def expected_shortfall(returns):
    paths = 100 * np.exp(np.cumsum(returns, axis=1))
    stopped = np.any(paths < 80, axis=1)
    losses = 100 - paths[:, -1]
    losses[stopped] = 20
    at_risk = np.quantile(losses, 0.9)
    return at_risk, np.mean(losses[losses >= at_risk]), np.sort(losses)[-10:]


def equalize(picture):
    counts = np.bincount(picture.ravel(), minlength=256)
    total = np.cumsum(counts)
    darkest = np.min(total[counts > 0])
    table = np.round(np.maximum(total - darkest, 0) * 255 / (picture.size - darkest))
    return table.astype(np.uint8)[picture]


def particles_in_cells(x, v):
    for _ in range(3):
        x = x + 0.5 * v
        inside = (x >= 0) & (x < 64)
        x, v = x[inside], v[inside]
        cell = np.floor(x).astype(np.int64)
        density = np.zeros(65)
        np.add.at(density, cell, cell + 1 - x)
        np.add.at(density, cell + 1, x - cell)
        v = v - 0.01 * np.diff(density)[cell]
    order = np.argsort(x)
    return x[order], v[order], np.searchsorted(x[order], np.arange(64))


def area_under_roc(scores, labels):
    order = np.argsort(-scores)
    ends = np.concatenate([np.diff(scores[order]) != 0, np.array([True])])
    hits = np.cumsum(labels[order])[ends]
    misses = np.flatnonzero(ends) + 1 - hits
    height = np.pad(hits / hits[-1], (1, 0))
    width = np.diff(np.pad(misses / misses[-1], (1, 0)))
    return np.sum(width * (height[1:] + height[:-1]) / 2)
