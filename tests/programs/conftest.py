import os
import re
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def run(tmp_path):
    """Runs one of the built programs in an empty folder, with a kernel cache there unless it is told otherwise."""

    def run_program(name, *arguments, fails=False, before=None, **variables):
        environment = os.environ | {"SINTER_CACHE_DIR": str(tmp_path / "cache")} | variables
        program = next(Path(os.environ["SINTER_TEST_PROGRAMS"]).glob(f"**/{name}"))
        environment = {key: value for key, value in environment.items() if value is not None}
        result = subprocess.run(
            [program, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True, preexec_fn=before
        )
        assert result.returncode == int(fails), result.stdout + result.stderr
        assert fails or not re.sub(r"\d+ warnings? generated.\n", "", result.stderr)  # Oclgrind's compiler prints these
        return result.stderr if fails else result.stdout

    return run_program


def pytest_addoption(parser):
    parser.addoption("--every-border", action="store_true", help="try each filter with all five borders, not one")
