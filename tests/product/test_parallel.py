"""Ranges may be checked anywhere. The verdict is the same, and an unchecked range is never certified."""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from lmnn_verify.replay import replay
from lmnncert import InputError, save, solve, summary, verify
from lmnncert.cli import main
from lmnncert.execution import parallel
from support import cases, textbook


@pytest.fixture(scope="module")
def good():
    return solve(cases.blobs(np.random.default_rng(0), 12), steps=300)


@pytest.fixture(scope="module")
def bad(good):
    return cases.changed(good, eta=good.eta * np.where(np.arange(300) == 290, 1.01, 1))


def assert_unchecked(result):
    assert result.verdict == "undecided"
    assert result.steps_checked < result.run.T
    assert set(result.checks.values()) == {"undecided"}
    assert set(result.values) == {"B_data"}
    assert summary(result).startswith(f"undecided: only the first {result.steps_checked} of 300 steps")


@pytest.mark.parametrize(
    "mangle",
    [
        lambda answers: [],
        lambda answers: answers[:-1],
        lambda answers: answers[1:],
        lambda answers: answers[:2] + answers[3:],
        lambda answers: answers[:-1] + answers[-2:-1],
        lambda answers: answers[::-1],
        lambda answers: [*answers[:-1], replace(answers[-1], token="another run")],
        lambda answers: [*answers[:-1], replace(answers[-1], entries=[])],
    ],
)
def test_a_missing_repeated_or_foreign_answer_is_never_certified(good, mangle):
    assert_unchecked(replay(good, mapper=lambda check, tasks: mangle(list(map(check, tasks)))))


def test_answers_about_an_honest_run_do_not_cover_a_faulty_one(good, bad):
    kept = []
    assert replay(good, mapper=lambda check, tasks: kept.extend(map(check, tasks)) or kept).certified
    assert_unchecked(replay(bad, mapper=lambda check, tasks: kept))


def test_a_refutation_stands_though_later_ranges_are_lost(good):
    early = cases.changed(good, eta=good.eta * np.where(np.arange(300) == 5, 1.01, 1))
    result = replay(early, mapper=lambda check, tasks: [check(next(iter(tasks)))])
    assert (result.verdict, result.first_failure.step) == ("refuted", 5)


@pytest.fixture(params=[1, 2], ids=["forked", "fresh"])
def either_pool(request, monkeypatch):
    """Workers are forked only from a process with one thread."""
    monkeypatch.setattr(parallel.threading, "active_count", lambda: request.param)


@pytest.mark.usefixtures("either_pool")
def test_workers_reach_the_same_verdict(good, bad):
    kinked = textbook.Loop.on("balance_scale", weight=lambda h: h >= 0).run(2)
    for run, method in [(bad, "mpmath"), (good, "fast"), (kinked, "fast")]:
        alone, shared = verify(run, replay=method), verify(run, replay=method, workers=2)
        assert cases.outcome(shared) == cases.outcome(alone)
        assert (shared.values["F_best"], shared.kinks) == (alone.values["F_best"], alone.kinks)
    assert shared.kinks > 0
    assert multiprocessing.active_children() == []


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.usefixtures("either_pool")
def test_a_local_worker_that_dies_leaves_the_run_undecided(good):
    def progress(done, _):
        for worker in multiprocessing.active_children():
            os.kill(worker.pid, signal.SIGKILL)

    with pytest.warns(RuntimeWarning, match="no worker checked the steps"):
        assert_unchecked(verify(good, replay="mpmath", workers=2, progress=progress))


@pytest.mark.usefixtures("either_pool")
def test_an_interrupt_ends_the_workers(good):
    def progress(done, _):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        verify(good, replay="mpmath", workers=2, progress=progress)
    assert multiprocessing.active_children() == []


def test_a_worker_with_other_code_is_not_believed(good, monkeypatch):
    monkeypatch.setattr(parallel.threading, "active_count", lambda: 2)
    monkeypatch.setattr(parallel, "fingerprint", lambda: "something else")
    with pytest.warns(RuntimeWarning, match="another version"):
        assert_unchecked(verify(good, workers=2))


def killing(pids):
    """A progress callback that kills these processes once the first range is in."""

    def progress(done, total):
        while pids:
            assert done < total
            os.kill(pids.pop(), signal.SIGKILL)

    return progress


@pytest.fixture
def cluster():
    """A real Dask cluster on loopback, and the process ids of its two workers, which are not restarted."""
    distributed = pytest.importorskip("distributed")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=0, **local) as scheduler, distributed.Client(scheduler) as client:
        address = scheduler.scheduler_address
        line = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        line += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(line, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=300)
            yield address, [worker.pid for worker in workers]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_cluster_that_loses_one_worker_and_then_the_other(
    cluster, good, bad, tmp_path, capsys, monkeypatch
):
    address, (first, second) = cluster
    save(good, tmp_path / "run.npz")
    assert main(["verify", str(tmp_path / "run.npz"), "--scheduler", address, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best_index"] == verify(good).best_index

    victims = [first]
    result = verify(bad, replay="mpmath", scheduler=address, progress=killing(victims))
    assert not victims
    assert cases.outcome(result) == cases.outcome(verify(bad))

    monkeypatch.setattr(parallel, "IDLE_SECONDS", 1)
    with pytest.warns(RuntimeWarning, match="no worker checked the steps"):
        assert_unchecked(verify(good, replay="mpmath", scheduler=address, progress=killing([second])))


def test_a_scheduler_that_does_not_answer_is_bad_input(good, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:  # bound, so that the port is nobody else's, but not listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            verify(good, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
