import functools
import os
import subprocess
from pathlib import Path

import pytest


@functools.cache
def has_doubles():
    info = next(Path(os.environ["SINTER_TEST_PROGRAMS"]).glob("**/sinter-info"))
    return "double: no" not in subprocess.run([info], capture_output=True, text=True).stdout


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """On a device with no doubles, a test counts as far as their refusal."""
    try:
        return (yield)
    except Exception as error:
        if "has no double precision" in str(error) and not has_doubles():
            pytest.skip("this device has no doubles")
        raise
