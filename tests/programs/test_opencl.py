"""The OpenCL examples, sinter-info, and users' programs across processes."""

import re
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples/opencl"


@pytest.mark.parametrize("source", sorted(EXAMPLES.glob("*.cpp")), ids=lambda path: path.stem)
def test_an_example_prints_what_it_promises(source, run, tmp_path):
    if "Image" in source.read_text() and "images: no" in run("sinter-info"):
        pytest.skip("a device has no images")
    shutil.copy(EXAMPLES / "fill.cl", tmp_path)
    promised = re.findall(r"// prints (.*)", source.read_text())
    assert promised
    assert run(f"opencl_{source.stem}").splitlines() == promised


def test_filling_an_array_takes_under_ten_lines():
    assert len((EXAMPLES / "fill.cpp").read_text().splitlines()) < 10


def test_a_changed_include_is_a_miss(run, tmp_path):
    (tmp_path / "fill.cl").write_text(
        '#include "offset.h"\n' + (EXAMPLES / "fill.cl").read_text().replace("= value", "= value + OFFSET")
    )
    for offset, entries in [(1, 1), (1, 1), (2, 2)]:
        (tmp_path / "offset.h").write_text(f"#define OFFSET {offset}\n")
        assert run("opencl_fill").startswith(f"[2{offset}. ")
        assert len(list((tmp_path / "cache").iterdir())) == entries


def test_info_lists_chooses_and_checks(run):
    report = run("sinter-info", "--extensions")
    assert re.search(r"\n  0: .* \((CPU|GPU)\)\n", report)
    assert re.search(r"\nsinter chooses \d+, .*: \w", report)
    assert report.count(": right\n") == 5
    assert "cl_khr_" in report


def test_info_says_what_to_install_where_there_is_no_driver(run, tmp_path):
    assert "pocl-opencl-icd" in run("sinter-info", fails=True, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES=None)


def test_info_marks_hardware_that_two_platforms_offer(run, tmp_path):
    driver = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    if not driver.exists():
        pytest.skip("Oclgrind is not installed")
    for name in "ab":  # each copy of a driver is a platform
        (tmp_path / f"{name}.icd").write_text(f"{shutil.copy(driver, tmp_path / f'{name}.so')}\n")
    report = run("sinter-info", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES=None, SINTER_DEVICE="0")
    assert report.count("the same hardware as 0") == 1
