"""A driver that fails: see tests/faults."""

import os
import re
from pathlib import Path

import pytest

LAYER = next(Path(os.environ["SINTER_TEST_PROGRAMS"]).glob("**/libfault_layer.so"), None)
pytestmark = pytest.mark.skipif(LAYER is None, reason="the OpenCL headers are too old to have layers")


def test_each_call_fails_in_turn(run):
    failed = set()
    for pose in [None, "1"]:
        report = run("sinter_tests", "[faults]", OPENCL_LAYERS=str(LAYER), POSE_AS_GPU=pose)
        print(report)
        if "\n0 faults" in report:
            pytest.skip("this OpenCL loader takes no layers")
        failed |= set(re.search(r"\d+ faults in (.*)", report)[1].split())
    listed = re.findall(r"FAIL\(([A-Z]\w+)\)", (Path(__file__).parents[1] / "faults/layer.cpp").read_text())
    # The first is asked only after another failure, only a CPU's buffers have callbacks, and loaders answer the last.
    optional = {"clGetProgramBuildInfo", "clSetMemObjectDestructorCallback", "clGetPlatformIDs"}
    assert {"cl" + name for name in listed} - failed <= optional


def test_a_refused_group(run):
    assert "All tests passed" in run("sinter_tests", "[refusals]", OPENCL_LAYERS=str(LAYER))
