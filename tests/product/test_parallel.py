"""Ranges may be checked anywhere. The verdict is the same, and an unchecked range is never certified."""

import json
import multiprocessing
import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
import pytest

from lmnn_solver.witnesses import Finder
from lmnn_verify.kernel.status import SEAL
from lmnn_verify.replays import require_replay
from lmnncert import InputError, save, solve, summary, verify
from lmnncert.cli import main
from lmnncert.execution import cluster
from support import cases, textbook
from support.checker import check_run


@pytest.fixture(scope="module")
def good():
    return solve(cases.blobs(np.random.default_rng(0), 12), steps=300)


@pytest.fixture(scope="module")
def bad(good):
    return cases.changed(good, eta=good.eta * np.where(np.arange(300) == 290, 1.01, 1))


def replay(run, mapper):
    search = partial(Finder, run.problem)
    return check_run(run, require_replay("fast"), search, cuts=range(0, run.T, 60), mapper=mapper)


def assert_unchecked(result):
    assert result.verdict == "undecided"
    assert result.steps_checked < result.run.T
    assert set(result.checks.values()) == {"undecided"}
    assert set(result.values) == {"B_data"}
    assert f"steps from {result.steps_checked} on" in result.reason
    assert " ".join(summary(result).split()).startswith(f"undecided: {result.reason}")
    assert "proved" not in summary(result).partition("\n\n")[2].lower()


@pytest.mark.parametrize(
    "mangle",
    [
        lambda answers: [],
        lambda answers: answers[:-1],
        lambda answers: answers[1:],
        lambda answers: answers[:2] + answers[3:],
        lambda answers: answers[:-1] + answers[-2:-1],
        lambda answers: answers[::-1],
        lambda answers: [
            *answers[:-1],
            replace(answers[-1], summary=replace(answers[-1].summary, seal=SEAL, token="other")),
        ],
        lambda answers: [*answers[:-1], replace(answers[-1], summary=answers[0].summary)],
    ],
)
def test_a_missing_repeated_or_foreign_answer_is_never_certified(good, mangle):
    assert_unchecked(replay(good, mapper=lambda check, tasks: mangle(list(map(check, tasks)))))


def test_workers_reach_the_same_verdict(good, bad):
    kinked = textbook.Loop.on("balance_scale", weight=lambda h: h >= 0).run(2)
    for run, method in [(bad, "mpmath"), (good, "fast"), (kinked, "fast")]:
        alone, shared = verify(run, replay=method), verify(run, replay=method, workers=2)
        assert cases.outcome(shared) == cases.outcome(alone)
        assert (shared.values["F_best"], shared.kinks) == (alone.values["F_best"], alone.kinks)
    assert shared.kinks > 0


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_local_worker_that_dies_leaves_the_run_undecided(good):
    before = psutil.Process().children()

    def progress(done, _):
        for worker in set(psutil.Process().children()).difference(before):
            worker.kill()

    with pytest.warns(RuntimeWarning, match="killed by signal 9"):
        result = verify(good, replay="mpmath", workers=2, progress=progress)
    assert_unchecked(result)
    assert re.search("killed by signal 9.*use fewer workers", result.reason)


def test_an_interrupt_ends_the_workers(good):
    def progress(done, _):
        raise KeyboardInterrupt

    before = psutil.Process().children()
    with pytest.raises(KeyboardInterrupt):
        verify(good, replay="mpmath", workers=2, progress=progress)
    assert psutil.Process().children() == before


def test_two_threads_have_their_own_workers(good):
    short = solve(good, steps=2)
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(lambda run: verify(run, workers=2), [short, good])
    assert [result.verdict for result in results] == ["certified", "certified"]


def test_a_daemon_process_gets_a_verdict(good):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(verify, [good], {"workers": 2}).certified


def killing(pids):
    """A progress callback that kills these processes once the first range is in."""

    def progress(done, total):
        while pids:
            assert done < total
            os.kill(pids.pop(), signal.SIGKILL)

    return progress


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_cluster_that_loses_one_worker_and_then_the_other(
    scheduler, good, bad, tmp_path, capsys, monkeypatch
):
    address, first, second = scheduler.address, scheduler.add_worker(), scheduler.add_worker()
    save(good, tmp_path / "run.npz")
    assert main(["verify", str(tmp_path / "run.npz"), "--scheduler", address, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best_index"] == verify(good).best_index

    victims = [first]
    result = verify(bad, replay="mpmath", scheduler=address, progress=killing(victims))
    assert not victims
    assert cases.outcome(result) == cases.outcome(verify(bad))

    monkeypatch.setattr(cluster, "IDLE_SECONDS", 1)
    with pytest.warns(RuntimeWarning, match="no worker for 1 s. Start some"):
        result = verify(good, replay="mpmath", scheduler=address, progress=killing([second]))
    assert_unchecked(result)
    assert "no worker for 1 s. Start some" in result.reason


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer_is_bad_input(good, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:  # bound, so that the port is nobody else's, but not listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            verify(good, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
