"""Passes over the tests that a device cannot run, and those that meet a fault of its driver."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

# Each is a kernel of tests/drivers. Its tests are passed over only where that kernel goes wrong.
DRIVER_FAULTS = {
    "choices_of_bytes": r"exact_functions.*-int8",
    "fused_doubles": r"keep_their_digits_at_both_ends\[expit-f8",
    "large_exponential": r"functions_of_one_number\[complex128",
    "largest_half": r"every_half_converts",
    "largest_power": r"rounded_functions_keep.*float64",
    "lgamma_of_infinity": r"rounded_functions_keep.*float16",
    "no_doubles": r"linear_filters\[correlate-|between_the_elements\[grid-wrap-1|test_measurements|test_equalizing"
    r"|each_edge_on_numpys_side.*i1|test_function\[bincount",
    "remainder_of_doubles": r"exact_functions.*64|remainders_are_exact.*f8",
    "rounded_zero": r"functions_of_one_number\[complex128",
    "subnormals": r"(exact_functions|rounded_functions_keep).*float32|(remainders_are_exact|scattered_sums_are).*f4"
    r"|functions_of_one_number\[complex64",
    "sum_of_zeros": r"small_powers",
}


@functools.cache
def outcome_of(program, *arguments):
    build = os.environ.get("SINTER_TEST_PROGRAMS", Path(__file__).parents[1] / "build/dev")
    path = next(Path(build).glob(f"**/{program}"))
    return subprocess.run([path, *arguments], capture_output=True, text=True)


def shows_fault(kernel):
    outcome = outcome_of("shows_fault", kernel)
    return outcome.stdout == "wrong\n" or outcome.returncode < 0


def pytest_runtest_setup(item):
    for fault, tests in DRIVER_FAULTS.items():
        kernel = Path(__file__).parent / f"drivers/{fault}.cl"
        if re.search(tests, item.name) and shows_fault(kernel):
            pytest.skip(f"see tests/drivers/{kernel.name}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that needs doubles or a CPU counts as far as their refusal."""
    try:
        return (yield)
    except Exception as error:
        if "has no double precision" in str(error) and "double: no" in outcome_of("sinter-info").stdout:
            pytest.skip("this device has no doubles")
        if "SINTER_DEVICE=cpu matches none" in str(error) and "(CPU)" not in outcome_of("sinter-info").stdout:
            pytest.skip("there is no CPU device")
        raise
