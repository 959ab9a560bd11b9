import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None, **environment):
    result = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        timeout=300,
        cwd=cwd,
        env=os.environ | environment,
    )
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="session")
def r_library(made_once):
    """The R package, built into a tarball and installed outside the checkout."""
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs R on the PATH: see tools/find_r.sh")
    return made_once("r", lambda folder: run(ROOT / "tools/build_r.sh", folder)) / "library"


@pytest.fixture(scope="session")
def r_variables(r_library):
    return {"R_LIBS": str(r_library), "RETICULATE_PYTHON": sys.executable, "RPY2_CFFI_MODE": "ABI"}


@pytest.fixture(scope="session")
def run_r(r_variables, tmp_path_factory):
    """Runs Rscript in an empty folder and returns what it printed."""

    def run_script(*arguments, **environment):
        return run("Rscript", *arguments, cwd=tmp_path_factory.mktemp("run"), **r_variables | environment)

    return run_script
