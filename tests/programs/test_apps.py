"""Ten times the steps of each whole program take no more builds and no more memory."""

import json

import pytest

# A long loop is cut where it has grown too long to stay pending. The kernels at such a seam are these many more, and a
# state that is not written in place is then held twice.
SEAMS = {"lbm_d2q9": 0, "heston": 0, "metropolis": 0, "rk4_small": 0, "tv_denoise": 1, "logistic_gd": 5, "spmv": 3}
SEAMS |= {"thomas": 14, "mlp": 3}
STATE_MB = {("rk4_small", "gpu"): 12, ("rk4_small", "cpu"): 0.24, ("thomas", "gpu"): 1.05, ("thomas", "cpu"): 0.6}
STATE_MB |= {("mlp", "cpu"): 3.1}


def counts(run, name, device, factor, **variables):
    figures = json.loads(run("sinter_apps", name, device, str(factor), "once", **variables))
    return figures["compiles"], figures["peak_mb"] - figures["input_mb"], figures["launches"]


@pytest.mark.parametrize("device", ["gpu", "cpu"])
@pytest.mark.parametrize("name", SEAMS)
def test_plain_loops(run, name, device):
    (builds, peak, _), (more_builds, more_peak, _) = (
        counts(run, name, device, factor, SINTER_DRY_RUN=device) for factor in (1, 10)
    )
    assert more_builds <= builds + SEAMS[name]
    assert more_peak <= 1.15 * peak + STATE_MB.get((name, device), 0)


# A dry run makes up the values that these read, and they would stop at once.
@pytest.mark.parametrize("name", ["cg_poisson", "jacobi_residual"])
def test_loops_that_read_a_residual(run, name):
    (builds, peak, launches), (more_builds, more_peak, more_launches) = (
        counts(run, name, "cpu", factor, SINTER_CACHE_DIR="") for factor in (1, 10)
    )
    assert more_launches > 2 * launches
    assert more_builds <= builds
    assert more_peak <= 1.15 * peak
