"""A full TMPDIR is named, and costs no step that was made. What a Run holds there cannot change."""

import errno
import gzip
import io
import multiprocessing
import os
import re
import tempfile
from contextlib import contextmanager

import numpy as np
import pytest
from scipy.io import savemat

from lmnn_verify.input import iterates
from lmnn_verify.input.archive import Header
from lmnncert import InputError, Recorder, Run, load, read_data, save, solve, verify
from lmnncert.cli import main

X, y, TARGETS = [[0, 0], [1, 0], [3, 1], [4, 2]], [0, 0, 1, 1], [(0, 1), (2, 3)]
MEMORY = 320  # bytes that are held before a file is used: ten iterates


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(iterates, "BLOCK_BYTES", MEMORY)
    return tmp_path / "tmp"


@pytest.fixture
def disk(folder, monkeypatch):
    """Temporary files that take `disk.room` bytes each, and then act as a full disk does."""

    class Disk(io.FileIO):
        room = 0

        def write(self, data):
            if self.tell() >= self.room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(bytes(data)[: self.room - self.tell()])

    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda: io.BufferedRandom(Disk(tempfile.mkstemp()[0], "r+"))
    )
    return Disk


@contextmanager
def blames(folder):
    with pytest.raises(InputError, match=f"in {re.escape(str(folder))}: .*Set TMPDIR") as caught:
        yield caught
    assert not re.search("damaged|cannot read|cannot write", str(caught.value))


@pytest.mark.parametrize(("room", "steps"), [(0, 9), (100, 9), (330, 9), (640, 19), (650, 19)])
def test_a_solve_saves_its_steps_and_names_the_folder(disk, folder, tmp_path, room, steps):
    disk.room = room
    with blames(folder) as caught:
        solve(X, y, eta=[0.01] * 50, path=tmp_path / "run.npz")
    (note,) = caught.value.__notes__
    assert f" {steps} steps" in note and str(tmp_path / "run.npz") in note
    disk.room = 10**6
    assert np.array_equal(load(tmp_path / "run.npz").M, solve(X, y, eta=[0.01] * steps).M)


def test_if_both_disks_are_full_both_are_named(disk, folder, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with blames(folder) as caught:
        solve(X, y, steps=50, path=tmp_path / "run.npz")
    assert f"could not be saved: cannot write {tmp_path / 'run.npz'}" in caught.value.__notes__[0]


def test_the_command_reports_it(folder, tmp_path, capsys):
    save(solve(X, y, steps=1), tmp_path / "data.npz")
    folder.rmdir()
    assert main(["solve", str(tmp_path / "data.npz"), "-o", str(tmp_path / "run.npz")]) == 2
    assert re.search(r"Set TMPDIR.*\nThe first 9 steps are saved", capsys.readouterr().err)


@pytest.mark.parametrize("room", [100, 650])
def test_a_recorder_keeps_its_steps_and_can_go_on(disk, folder, tmp_path, room):
    disk.room, M = room, np.arange(120.0).reshape(30, 2, 2)
    recorder = Recorder(X, y, TARGETS, 0.5, M[0])
    with blames(folder):
        for matrix in M[1:]:
            recorder.step(1, matrix)
    recorder.save(tmp_path / "run.npz")
    kept = recorder.run.T + 1
    with np.load(tmp_path / "run.npz") as saved:
        assert np.array_equal(saved["M"], M[:kept])
    disk.room = 10**6
    for matrix in M[kept:]:
        recorder.step(1, matrix)
    assert np.array_equal(recorder.run.M, M)


@contextmanager
def files_of_at_most(size):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("fault", ["full", "gone"])
@pytest.mark.parametrize("steps", [20, 2000], ids=["within a buffer", "long"])
@pytest.mark.parametrize("source", ["arrays", "npz", "fortran", "mat", "gzip", "pipe"])
def test_no_reader_blames_its_input(folder, tmp_path, source, steps, fault):
    M = np.zeros((steps + 1, 2, 2))
    arrays = {"X": X, "y": y, "targets": TARGETS, "mu": 0.5, "eta": np.ones(steps), "M": M}
    np.savez(tmp_path / "c.npz", **arrays)
    np.savez(tmp_path / "f.npz", **arrays | {"M": np.asfortranarray(M)})
    savemat(tmp_path / "run.mat", arrays | {"targets": np.add(TARGETS, 1), "M": M.T})
    (tmp_path / "data.npz.gz").write_bytes(gzip.compress((tmp_path / "c.npz").read_bytes()))

    def from_a_pipe():
        reading, writing = os.pipe()
        with open(reading, "rb"):
            with open(writing, "wb") as pipe:
                pipe.write(b"1,2,0\n3,4,1\n" * steps)
            return read_data(f"/dev/fd/{reading}")

    if source == "pipe" and os.name != "posix":
        pytest.skip("needs /dev/fd")
    read = {
        "arrays": lambda: Run(**arrays),
        "npz": lambda: load(tmp_path / "c.npz"),
        "fortran": lambda: load(tmp_path / "f.npz"),
        "mat": lambda: load(tmp_path / "run.mat"),
        "gzip": lambda: read_data(tmp_path / "data.npz.gz"),
        "pipe": from_a_pipe,
    }[source]
    read()
    if fault == "full":
        with blames(folder), files_of_at_most(150):
            read()
        assert os.listdir(folder) == []
    else:
        folder.rmdir()
        with blames(folder):
            read()


@pytest.mark.parametrize("steps", [3, 30], ids=["in memory", "on disk"])
def test_the_iterates_of_a_run_cannot_be_changed_or_grown(tmp_path, steps):
    solved = solve(X, y, steps=steps, path=tmp_path / "run.npz")
    M = np.array(solved.M)
    recorder = Recorder(X, y, solved.targets, 0.5, M[0])
    for eta, matrix in zip(solved.eta, M[1:], strict=True):
        recorder.step(eta, matrix)
    runs = [solved, load(tmp_path / "run.npz"), recorder.run, Run(X, y, solved.targets, 0.5, solved.eta, M)]
    recorder.step(1, M[0])
    attempts = [
        lambda held: held.extend(M),
        lambda held: held.extend_from(io.BytesIO(M.tobytes()), Header(M.shape, False, M.dtype)),
        lambda held: held.__setitem__(0, 1),
        lambda held: held[0].fill(1),
        lambda held: held[:].setflags(write=True),
        lambda held: setattr(held, "d", 1),
        lambda held: setattr(held, "block", 1),
    ]
    for run in runs:
        for attempt in attempts:
            with pytest.raises((AttributeError, TypeError, ValueError)):
                attempt(run.M)
        assert np.array_equal(run.M, M)
        assert verify(run).steps_checked == steps


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_read_one_run_side_by_side():
    M = np.arange(4e4).reshape(-1, 2, 2)
    run = Run(X, y, TARGETS, 0.5, np.ones(len(M) - 1), M)

    def read():
        os._exit(0 if all(run.M[t][0, 0] == 4 * t for t in range(0, len(M), 3)) else 1)

    readers = [multiprocessing.get_context("fork").Process(target=read) for _ in range(2)]
    for reader in readers:
        reader.start()
    for reader in readers:
        reader.join()
    assert [reader.exitcode for reader in readers] == [0, 0]
