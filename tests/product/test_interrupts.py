"""An interrupted solve leaves a valid shorter run, and a failed write loses nothing."""

import os
import signal
import subprocess
import sys
import time

import pytest

from lmnncert import InputError, load, save, solve, verify
from lmnncert.data import bundled


def test_an_interrupt_saves_the_steps_made(tmp_path):
    def progress(done, _):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        solve(bundled("iris"), steps=50, path=tmp_path / "run.npz", progress=progress)
    assert "The first 7 steps are saved" in stop.value.__notes__[0]
    assert load(tmp_path / "run.npz").T == 7
    assert verify(tmp_path / "run.npz").certified


@pytest.mark.quick_slice(name=["SIGINT"])
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_signal_leaves_a_run_that_certifies(tmp_path, name, status):
    path = tmp_path / "run.npz"
    code = (
        "import lmnncert.cli; "
        "lmnncert.api.solving.CHECKPOINT_SECONDS = 0.1; raise SystemExit(lmnncert.cli.main())"
    )
    arguments = ["solve", bundled("iris"), "--steps", "5000000", "-o", path]
    with subprocess.Popen(
        [sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, text=True
    ) as solver:
        while not path.exists() and solver.poll() is None:
            time.sleep(0.01)
        solver.send_signal(getattr(signal, name))
        assert "Traceback" not in solver.communicate()[1]
    assert solver.returncode == status
    assert verify(path).certified


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "run.npz"
    solve(bundled("iris"), steps=2, path=path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save(solve(bundled("iris"), steps=3), path)
    assert load(path).T == 2
    assert os.listdir(tmp_path) == ["run.npz"]
