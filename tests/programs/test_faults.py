"""A driver that fails: see tests/faults."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

LAYER = next(Path(os.environ["SINTER_TEST_PROGRAMS"]).glob("**/libfault_layer.so"), None)
# The loader puts the last one on top, so the calls that another makes never fail.
LAYERS = ":".join(filter(None, [os.environ.get("OPENCL_LAYERS"), str(LAYER)]))
UNDER_LAYER = {"OPENCL_LAYERS": LAYERS, "FAULT_LAYER": str(LAYER)}
PROBE = """import ctypes
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
print(open("/proc/self/maps").read())"""


def loader_takes_layers():
    environment = os.environ | {"OPENCL_LAYERS": str(LAYER)}
    return str(LAYER.resolve()) in subprocess.check_output([sys.executable, "-c", PROBE], env=environment, text=True)


pytestmark = pytest.mark.skipif(LAYER is None or not loader_takes_layers(), reason="this OpenCL has no layers")


def test_each_call_fails_in_turn(run):
    failed = set()
    for pose in [None, "1"]:
        report = run("sinter_tests", "[faults]", **UNDER_LAYER, POSE_AS_GPU=pose)
        print(report)
        failed |= set(re.search(r"\d+ faults in (.*)", report)[1].split())
    listed = re.findall(r"FAIL\(([A-Z]\w+)\)", (Path(__file__).parents[1] / "faults/layer.cpp").read_text())
    # The first is asked only after another failure, only a CPU's buffers have callbacks, and loaders answer the last.
    optional = {"clGetProgramBuildInfo", "clSetMemObjectDestructorCallback", "clGetPlatformIDs"}
    assert {"cl" + name for name in listed} - failed <= optional


@pytest.mark.parametrize("work", ["library", "loops", "objects", "derivatives"])
def test_each_call_fails_in_turn_under_python(work, tmp_path):
    pytest.importorskip("sinter._core")
    script = Path(__file__).parents[1] / "faults/under_python.py"
    environment = os.environ | UNDER_LAYER | {"SINTER_CACHE_DIR": str(tmp_path)}
    assert int(subprocess.check_output([sys.executable, "-B", script, work], env=environment)) > 40


def test_each_call_fails_in_turn_under_c(run):
    assert int(run("c_faults", **UNDER_LAYER)) > 20


@pytest.mark.parametrize("tag", ["refusals", "endings", "foreign", "builds"])
def test_odd_drivers(run, tag):
    assert "All tests passed" in run("sinter_tests", f"[{tag}]", **UNDER_LAYER)


def test_a_device_before_opencl_1_2_is_passed_over(run):
    error = run("sinter-info", fails=True, **UNDER_LAYER, POSE_AS_VERSION="OpenCL 1.1 Mesa 22.3.6")
    assert "is passed over: it has OpenCL 1.1 Mesa 22.3.6, and sinter needs 1.2" in error
