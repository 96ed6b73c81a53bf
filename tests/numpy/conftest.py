import numpy as np
import pytest
from harness import has_cpu_schedule, use_device


def pytest_addoption(parser):
    parser.addoption("--seeds", default="0:2", help="the random programs to run of each family, as first:end")
    parser.addoption("--every-type", action="store_true", help="compare values for each element type, and not for some")


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(*map(int, metafunc.config.getoption("seeds").split(":"))))


@pytest.fixture(autouse=True)
def own_device():
    use_device()
    with np.errstate(all="ignore"):
        yield


@pytest.fixture(params=["gpu", "cpu"])
def schedule(request):
    """Runs a test under both schedules. Calling the fixture narrows the device's description further."""
    if request.param == "cpu" and not has_cpu_schedule():
        pytest.skip("the CPU schedule needs a CPU")

    def narrow(**limits):
        use_device(gpu=int(request.param == "gpu"), **limits)

    narrow()
    return narrow
