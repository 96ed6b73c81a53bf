import os
import subprocess
import sys
import textwrap

import pytest

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it when it is imported


@pytest.fixture
def script(tmp_path):
    """Makes the command that runs some code as a program of its own."""

    def command_for(code):
        (tmp_path / "script.py").write_text("import sinter as sn\n" + textwrap.dedent(code))
        return [sys.executable, "-B", tmp_path / "script.py"]

    return command_for


@pytest.fixture
def run(script, tmp_path):
    def run_code(code, **options):
        result = subprocess.run(script(code), cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run_code


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, default=80, help="the random arguments to try on each standard function")
