"""Workers answer in order, say why they could not, and never outlive or disturb the caller."""

import itertools
import operator
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import lmnn_verify
from lmnncert import InputError
from lmnncert.execution.parallel import mapper

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def outcome(*expressions, workers=2, scheduler=None):
    """What the workers make of some Python expressions, and the failure that stopped them."""
    with mapper(workers, scheduler) as run:
        return list(run(eval, expressions)), str(run.failure or "")


def script(folder, code):
    (folder / "script.py").write_text(code)
    line = [sys.executable, folder / "script.py"]
    return subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


@pytest.mark.parametrize("workers", [1, 2])
def test_answers_come_in_order_and_tasks_are_drawn_only_as_needed(workers):
    tasks = itertools.count()
    with mapper(workers, None) as run:
        assert list(itertools.islice(run(operator.neg, tasks), 20)) == [-n for n in range(20)]
        assert next(tasks) < 30
        assert list(run(str, range(9))) == list("012345678")  # no answer is left over from the first call
        assert (run.width, run.failure) == (workers, None)


def test_large_tasks_and_answers_get_through():
    with mapper(2, None) as run:
        assert list(run(bytes.upper, [b"a" * 3_000_000] * 8)) == [b"A" * 3_000_000] * 8


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("__import__('os')._exit(7)", ["ended with status 7", "use fewer workers"]),
        ("exec('raise MemoryError')", ["out of memory", "fewer workers"]),
        (r"exec('raise OSError(\'one\\ntwo\')')", ["OSError: one\ntwo", "without `workers`"]),
        ("lambda: 'an answer that cannot be pickled'", ["pickle", "without `workers`"]),
    ],
)
def test_a_failure_stops_the_answers_and_gives_its_cause_and_remedy(task, words):
    answers, failure = outcome("1", "2", task, "4")
    assert answers == [1, 2]
    assert [part for part in words if part not in failure] == []


def test_a_worker_that_dies_halfway_through_an_answer_causes_no_hang(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("""
import os, pickle
def half(reply, file):
    file.write(pickle.dumps(reply)[:500_000])
    file.flush()
    os._exit(3)
pickle.dump = half
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    answers, failure = outcome("bytes(1_000_000)")
    assert answers == []
    assert "ended with status 3" in failure


def test_stray_output_does_not_garble_the_answers(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('welcome\\nto this site', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert outcome("print('noise', flush=True)", "__import__('sys').stdin.read()") == ([None, ""], "")


def test_a_worker_with_other_code_is_not_believed(tmp_path, monkeypatch):
    other = shutil.copytree(Path(lmnn_verify.__file__).parent, tmp_path / "lmnn_verify")
    with open(other / "__init__.py", "a") as file:
        file.write("# changed\n")
    monkeypatch.syspath_prepend(tmp_path)
    answers, failure = outcome("1")
    assert answers == []
    assert "another version" in failure


def test_a_worker_that_cannot_import_lmnncert_says_so(tmp_path, monkeypatch):
    (tmp_path / "lmnncert.py").write_text("raise SystemExit(5)")
    monkeypatch.syspath_prepend(tmp_path)
    _, failure = outcome("1")
    assert "status 5" in failure and sys.executable in failure


def test_workers_import_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit(5)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    assert outcome("1") == ([1], "")


def test_workers_that_cannot_be_started_are_bad_input(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="cannot start 2 workers"):
        outcome("1")


def test_a_frozen_program_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert outcome("__import__('os').getpid()") == ([os.getpid()], "")


def test_a_worker_uses_one_thread_for_linear_algebra():
    [libraries], _ = outcome("__import__('scipy.linalg') and __import__('threadpoolctl').threadpool_info()")
    assert {library["num_threads"] for library in libraries} <= {1}


@posix
def test_the_users_script_is_neither_forked_nor_run_again(tmp_path):
    code = """
import os, lmnncert
print("started", flush=True)
os.register_at_fork(before=lambda: print("forked", flush=True))
open(__file__ + ".log", "a").write("ran")
print(lmnncert.certify([[0], [1], [3], [5]], list("AABB"), steps=20, workers=2).verdict)
"""
    assert script(tmp_path, code).communicate() == ("started\ncertified\n", "")
    assert (tmp_path / "script.py.log").read_text() == "ran"


BUSY = """
import time
from lmnncert.execution.parallel import mapper
try:
    with mapper(2, None) as run:
        for _ in run(time.sleep, [0, 0, 3600, 3600, 3600]):
            print("busy", flush=True)
except KeyboardInterrupt:
    pass
"""


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("how", [pytest.param("Ctrl-C", marks=posix), "killed outright"])
def test_busy_workers_end_quietly_with_their_parent(tmp_path, how):
    with script(tmp_path, BUSY) as parent:
        assert [parent.stdout.readline(), parent.stdout.readline()] == ["busy\n"] * 2
        workers = psutil.Process(parent.pid).children(recursive=True)
        assert len(workers) >= 2
        if how == "Ctrl-C":
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.kill()
        assert parent.communicate(timeout=60)[1] == ""
    deadline = time.monotonic() + 60
    while any(map(alive, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_cluster_whose_worker_lacks_lmnncert_says_so(scheduler):
    scheduler.add_worker(installed=False)
    answers, failure = outcome("1", workers=1, scheduler=scheduler.address)
    assert answers == []
    assert "version of lmnncert" in failure and "Install" in failure


def test_a_scheduler_that_dies_is_named(scheduler):
    scheduler.add_worker()
    with mapper(1, scheduler.address) as run:
        assert list(run(operator.neg, [1, 2])) == [-1, -2]
        scheduler.processes[0].kill()
        assert list(run(operator.neg, [1, 2])) == []
    assert "The cluster failed" in str(run.failure)
    assert "the scheduler's log" in str(run.failure)
