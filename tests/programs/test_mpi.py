"""Runs programs on one to four ranks of this machine, which share one kernel cache."""

import os
import re
import shutil
from pathlib import Path

import commands
import numpy as np
import pytest

PROGRAMS = Path(os.environ["SINTER_TEST_PROGRAMS"])
pytestmark = pytest.mark.skipif(not any(PROGRAMS.glob("**/mpi_heat")), reason="sinter was built without MPI")


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def mpirun(tmp_path, cache):
    def launch(ranks, name, *arguments, **variables):
        launcher = shutil.which(os.environ.get("MPIEXEC", "mpiexec"))
        command = [launcher, "-n", str(ranks), next(PROGRAMS.glob(f"**/{name}")), *arguments]
        variables = commands.ANY_RANKS | {"SINTER_CACHE_DIR": str(cache)} | variables
        return commands.run(*command, cwd=tmp_path, timeout=900, **variables)

    return launch


def heat(plate, steps):
    for _ in range(steps):
        u = np.pad(plate, 1, "edge")
        around = (u[:-2, 1:-1] + u[2:, 1:-1]) + (u[1:-1, :-2] + u[1:-1, 2:])
        plate = plate + np.float32(0.2) * (around - 4 * plate)
    return plate


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_the_world(mpirun, ranks):
    assert mpirun(ranks, "sinter_tests", "[mpi]").count("All tests passed") == ranks


@pytest.mark.skipif(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 22e9, reason="it needs 22 GB of memory")
def test_messages_over_2_gib(mpirun):
    assert mpirun(2, "sinter_tests", "[mpi-large]").count("All tests passed") == 2


@pytest.mark.parametrize(("size", "depth"), [(3, 2), (203, 4)])
def test_the_heat_grid_has_numpys_bits_and_resumes_on_other_ranks(mpirun, tmp_path, size, depth):
    plate = np.zeros((size, size), np.float32)
    plate[size // 4 : size // 2, size // 4 : 3 * size // 4] = 100
    for run, ranks in enumerate([4, 1, 3, 2]):
        output = mpirun(ranks, "mpi_heat", f"--size={size}", "--steps=40", f"--depth={depth}", f"--resume={run}")
        plate = heat(plate, 40)
        assert np.load(tmp_path / "heat.npy").tobytes() == plate.tobytes()
        assert float(re.search(r"heat: (\S+),", output)[1]) == pytest.approx(plate.sum(dtype=float), rel=1e-5)


def test_a_block_is_read_from_any_layout(mpirun, tmp_path):
    plate = np.random.default_rng(0).random((7, 5), np.float32)
    np.save(tmp_path / "heat.npy", np.asfortranarray(plate.astype(">f4")))
    mpirun(3, "mpi_heat", "--steps=0", "--resume=1")
    assert np.load(tmp_path / "heat.npy").tobytes() == plate.tobytes()


def test_the_option_has_one_price_on_any_count_of_ranks(mpirun):
    outputs = [mpirun(ranks, "mpi_option", "--paths=400001", "--steps=12") for ranks in (1, 2, 3, 4)]
    prices = [float(output.split()[1]) for output in outputs]
    assert prices == pytest.approx([prices[0]] * 4, rel=1e-6)
    growth = np.random.default_rng(0).normal(0.03 / 12, 0.2 / 12**0.5, (400_000, 12)).cumsum(1)
    assert prices[0] == pytest.approx(
        np.exp(-0.05) * np.maximum(100 * np.exp(growth).mean(1) - 100, 0).mean(), abs=0.08
    )


@pytest.mark.parametrize("way", ["throws", "returns", "exits"])
def test_a_rank_that_ends_early_leaves_none_waiting(mpirun, way):
    assert mpirun(3, "mpi_endings", way).count("gather: rank 1 has left the world") == 2


def test_the_program_may_start_and_end_mpi_itself(mpirun):
    assert mpirun(2, "mpi_endings", "owns-mpi").startswith("devices [")


def test_mpi_ends_on_the_thread_that_started_it(mpirun):
    assert mpirun(2, "mpi_endings", "on-a-thread").startswith("devices [")


def test_a_thread_that_may_not_call_mpi_is_told_so(mpirun):
    assert mpirun(2, "mpi_endings", "funneled").count("MPI_THREAD_SERIALIZED") == 2


def test_ranks_take_the_devices_in_turn(mpirun, run):
    two = {"POCL_DEVICES": "pthread pthread", "SINTER_DEVICE": "cpu"}
    if "Portable Computing Language" not in run("sinter-info"):
        pytest.skip("only PoCL offers one CPU twice")
    first, second, third, fourth = re.findall(r"\d+", mpirun(4, "mpi_endings", "plainly", **two))
    assert first == third != second == fourth
