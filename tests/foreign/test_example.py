"""The example in examples/own_solver, run as its reader would run it."""

import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_solver"


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "-q", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)


def test_the_example_passes(tmp_path):
    done = run_pytest(shutil.copytree(EXAMPLE, tmp_path / "copy"))
    assert done.returncode == 0, done.stdout
    assert "5 passed" in done.stdout


def test_a_bug_in_the_example_is_named_in_the_failure(tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "copy") / "solver.py"
    source.write_text(source.read_text().replace("np.maximum(values, 0)", "np.abs(values)"))
    done = run_pytest(source.parent, "-x")
    assert done.returncode == 1
    for words in ("refuted at step", "A guess, not proved", "absolute eigenvalues", "Still proved"):
        assert words in done.stdout
    assert "testing.py" not in done.stdout
