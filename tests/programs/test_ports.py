"""Ten programs that were ported from NumPy give its results, in little more than its lines."""

import functools
import inspect
import re
import sys
from pathlib import Path

import numpy as np
import ports
import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "bench"))
import peers  # noqa: E402
import workloads  # noqa: E402


def inputs(name):
    random = np.random.default_rng(7)

    def grids(*shapes):
        return [random.random(shape, "f4") for shape in shapes]

    labels = random.random(3000) < 0.4
    return {
        "expected_shortfall": [random.normal(0, 0.02, (2000, 50))],
        "equalize": [random.binomial(200, 0.4, (90, 70)).astype("u1")],
        "particles_in_cells": [random.uniform(0, 64, 5000), random.normal(0, 2, 5000)],
        "area_under_roc": [np.round(random.normal(labels, 1), 1), labels],
        "shallow_water": [1 + grids((30, 40))[0], *grids((30, 40), (30, 40))],
        "fdtd": grids((110, 120), (110, 119), (109, 120)),
        "cavity": grids(*[(60, 70)] * 3),
        "nbody": grids((100, 3), (100, 3), 100),
        "kmeans": grids((500, 8), (6, 8)),
        "diffusion3d": grids((12, 20, 30)),
    }[name]


def lines_of_code(text):
    """Without blank lines, and without those that only close a block, which Python has no need of."""
    return sum(1 for line in text.splitlines() if line.strip(" };"))


OWN = dict(inspect.getmembers(ports, inspect.isfunction))
PROGRAMS = OWN | {function.__name__: function for function in workloads.SCHEMES}


@pytest.mark.parametrize("name", PROGRAMS)
def test_port(name, run, tmp_path):
    program = PROGRAMS[name] if name in OWN else functools.partial(PROGRAMS[name], peers.NumPyLike("numpy", False))
    np.savez_compressed(tmp_path / "in.npz", *inputs(name))
    run("ports", name)
    expected = program(*inputs(name))
    with np.load(tmp_path / "out.npz") as results:
        for got, want in zip(results.values(), expected if isinstance(expected, tuple) else [expected], strict=True):
            tolerance = 1e-5 if got.dtype == np.float32 else 1e-11
            np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance, strict=True)

    source = (ROOT / ("tests/programs/ports.cpp" if name in OWN else "bench/schemes.cpp")).read_text()
    ported = re.search(rf"^\w+ {name}\(.*?^}}", source, re.DOTALL | re.MULTILINE)[0]
    assert "eval" not in ported
    assert lines_of_code(ported) <= 1.3 * lines_of_code(inspect.getsource(PROGRAMS[name]))
