"""Variables, caches and exits."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

RESULT = "[ 2  5 10]\n"


def test_a_second_run_loads_its_kernels_from_disk(run, tmp_path):
    assert run("probe").endswith("1 launches, 1 compiles, 0 disk hits\n")
    assert run("probe").endswith("1 launches, 0 compiles, 1 disk hits\n")
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    output = run("probe")
    assert output.startswith(RESULT)
    assert output.endswith("1 compiles, 0 disk hits\n")


@pytest.mark.parametrize("example", ["pi", "demo"])
def test_a_second_run_of_an_example_compiles_nothing(run, tmp_path, example):
    def builds():
        run(example, SINTER_TRACE="trace.json")
        return [event["name"] for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]]

    assert "build from source" in builds()
    assert "build from source" not in builds()


def test_processes_share_an_empty_cache(run):
    with ThreadPoolExecutor(16) as pool:
        assert all(output.startswith(RESULT) for output in pool.map(lambda _: run("probe"), range(16)))


def test_the_cache_is_optional(run, tmp_path):
    (tmp_path / "file").touch()
    assert run("probe", SINTER_CACHE_DIR="").startswith(RESULT)
    assert run("probe", SINTER_CACHE_DIR="file/below").startswith(RESULT)
    homeless = {"SINTER_CACHE_DIR": None, "HOME": None, "POCL_CACHE_DIR": str(tmp_path / "pocl")}
    assert run("probe", **homeless, XDG_CACHE_HOME=None).startswith(RESULT)
    assert not list(tmp_path.rglob("*.kernel"))
    run("probe", **homeless, XDG_CACHE_HOME=str(tmp_path))
    assert len(list((tmp_path / "sinter").glob("*.kernel"))) == 1


def test_the_cache_has_a_cap(run, tmp_path):
    assert run("probe", SINTER_CACHE_MB="0").startswith(RESULT)
    assert not list((tmp_path / "cache").iterdir())
    assert "SINTER_CACHE_MB=1G is not" in run("probe", SINTER_CACHE_MB="1G", fails=True)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_cache_is_still_read(run, tmp_path):
    run("probe")
    (tmp_path / "cache").chmod(0o500)
    assert run("probe").endswith("1 disk hits\n")
    assert run("probe", SINTER_FUSE="0").startswith(RESULT)


def test_the_device_is_chosen_by_index_or_name(run):
    name = run("probe", SINTER_DEVICE="0").splitlines()[1]
    assert run("probe", SINTER_DEVICE=name[1:-1].upper()).splitlines()[1] == name
    for wish in ["abacus", "99"]:
        assert f"{wish} matches none of the devices:\n  0: {name}" in run("probe", SINTER_DEVICE=wish, fails=True)


def test_without_a_driver_the_error_says_what_to_install(run, tmp_path):
    assert "pocl-opencl-icd" in run("probe", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES=None, fails=True)


def test_fusion_can_be_turned_off(run):
    output = run("probe", SINTER_FUSE="0")
    assert output.startswith(RESULT)
    assert "2 launches" in output


def test_the_trace_has_builds_copies_and_kernels(run, tmp_path):
    run("probe", SINTER_TRACE="trace.json")
    events = [event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    assert {event["cat"] for event in events} == {"build", "copy", "kernel"}
    assert all(event["dur"] >= 0 for event in events)
    run("probe", SINTER_TRACE="rank-%p.json")
    assert next(tmp_path.glob("rank-*.json")).stem[5:].isdigit()
    assert "SINTER_TRACE" in run("probe", SINTER_TRACE="missing/trace.json", fails=True)


def test_exit_with_work_in_the_queue(run, tmp_path):
    library = next(Path(os.environ["SINTER_TEST_PROGRAMS"]).glob("**/libexit_with_work.so"))
    script = f"import ctypes, _ctypes; it = ctypes.CDLL('{library}'); it.start_work(); _ctypes.dlclose(it._handle)"
    for _ in range(5):
        assert run("exit_with_work") == ""
        subprocess.run([sys.executable, "-c", script], env=os.environ | {"SINTER_CACHE_DIR": str(tmp_path)}, check=True)


def test_a_forked_child_is_told_why_it_cannot_work(run):
    before, *child, after = run("strain", "fork").splitlines()
    assert ["made by fork()" in line for line in child] == [True] * 3
    assert (before, after) == ("[2 3]", "[3 4] after a child that ended with 0")
