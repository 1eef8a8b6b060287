"""The example in examples/own_solver, run as its reader would run it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_solver"


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "-q", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)


def test_the_example_passes(tmp_path):
    done = run_pytest(shutil.copytree(EXAMPLE, tmp_path / "copy"))
    assert done.returncode == 0, done.stdout
    assert "3 passed" in done.stdout


def test_every_test_of_the_example_fails_with_the_projection_deleted(tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "copy") / "solver.py"
    source.write_text(source.read_text().replace("M = project(M", "M = (M"))
    done = run_pytest(source.parent)
    assert done.returncode == 1
    assert "3 failed" in done.stdout
    for words in ("one negative eigenvalue", "expected M_1", "X = np.array(", "A guess", "Still proved"):
        assert words in done.stdout
    assert "lmnncert/testing" not in done.stdout
