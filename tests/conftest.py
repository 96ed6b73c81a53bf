"""Passes over the tests that a device cannot run, and those that meet a fault of its driver."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

# Each is a kernel of tests/drivers. Its tests are passed over only where that kernel goes wrong.
DRIVER_FAULTS = {
    "subnormals": r"functions_of_one_number\[complex64|scattered_sums_are_accurate.*f4",
    "rounded_zero": r"functions_of_one_number\[complex128",
    "fused_doubles": r"keep_their_digits_at_both_ends\[expit-f8",
    "choices_of_bytes": r"test_exact_functions.*-int8",
}


@functools.cache
def output_of(program, *arguments):
    path = next(Path(os.environ["SINTER_TEST_PROGRAMS"]).glob(f"**/{program}"))
    return subprocess.run([path, *arguments], capture_output=True, text=True).stdout


def pytest_runtest_setup(item):
    for fault, tests in DRIVER_FAULTS.items():
        kernel = Path(__file__).parent / f"drivers/{fault}.cl"
        if re.search(tests, item.name) and output_of("shows_fault", kernel) != "right\n":
            pytest.skip(f"see tests/drivers/{kernel.name}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """On a device with no doubles, a test counts as far as their refusal."""
    try:
        return (yield)
    except Exception as error:
        if "has no double precision" in str(error) and "double: no" in output_of("sinter-info"):
            pytest.skip("this device has no doubles")
        raise
