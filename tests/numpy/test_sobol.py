"""Sobol's points against SciPy's."""

import numpy as np
import pytest
import sinter
from harness import assert_same
from scipy.stats import qmc


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_plain_points_are_scipys(dtype):
    sobol, want = sinter.Sobol(3667), qmc.Sobol(3667, scramble=False).random(512).astype(dtype)
    assert_same(np.concatenate([sobol.uniform(100, dtype), sobol.uniform(412, dtype)]), want)
    sobol = sinter.Sobol(9)
    sobol.position = 2**24 - 8 if dtype == "f8" else 70000
    assert_same(
        sobol.uniform(16, dtype),
        qmc.Sobol(9, scramble=False).fast_forward(sobol.position - 16).random(16).astype(dtype),
    )


def test_scrambled_points_keep_one_in_each_cell():
    first, second = (np.asarray(sinter.Sobol(40, seed).uniform(1024, "f4")) for seed in (1, 2))
    np.testing.assert_array_equal(np.sort(np.floor(first * 1024), 0).T, np.tile(np.arange(1024), (40, 1)))
    assert (np.histogram2d(first[:, 0], first[:, 1], 32, [(0, 1)] * 2)[0] == 1).all()
    assert first.min() > 0
    assert abs(first[0] - second[0]).mean() == pytest.approx(1 / 3, abs=0.12)
    assert np.isfinite(sinter.Sobol(40).normal(1024, "f4")).all()


@pytest.mark.parametrize("steps", [1, 11, 16])
def test_a_bridge_has_the_covariance_of_brownian_motion(steps):
    paths, times = np.asarray(sinter.brownian_bridge(np.eye(steps), 3)), np.arange(1, steps + 1) * 3 / steps
    np.testing.assert_allclose(paths.T @ paths, np.minimum.outer(times, times))
    np.testing.assert_allclose(paths[:, -1], np.sqrt(3) * np.eye(steps)[0])


def test_the_limits():
    for call, cause in [
        (lambda: sinter.Sobol(3668), "dimensions"),
        (lambda: sinter.Sobol(2).uniform(2**32 + 1), "2\\^32"),
    ]:
        with pytest.raises(sinter.Error, match=cause):
            call()
