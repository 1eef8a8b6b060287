"""Honest runs of every kind keep their certificate. benchmarks/foreign_runs.py runs the whole census."""

from pathlib import Path

import pytest

import lmnncert
from support.hard_cases import TINY
from support.honest import Trial, sample, trials
from support.textbook import dataset

PROBLEMS = TINY | {name: dataset(name) for name in ("tie_free", "iris", "wine", "zoo")}


@pytest.mark.quick_slice(every=4)
@pytest.mark.parametrize("name", PROBLEMS)
def test_an_honest_run_in_float64_is_certified_if_it_moves(name):
    for trial in sample(trials(*PROBLEMS[name], "float64"), 6, seed=list(PROBLEMS).index(name)):
        result = lmnncert.verify(trial.run(4))
        starts_at_the_optimum = trial.start == "0" and trial.mu == 0
        assert result.certified or (starts_at_the_optimum and result.verdict == "undecided"), str(trial)


@pytest.mark.parametrize("replay", ["fast", "mpmath"])
def test_a_run_that_an_earlier_version_stored_is_certified(replay):
    path = Path(__file__).parent / "samples" / "wine-by-our-solver.npz"
    assert lmnncert.verify(path, replay=replay).certified


def test_the_remedies_work_where_float32_swamps_the_steps():
    X, y = dataset("wine")
    trial = Trial(X * ([1] * 12 + [30]), y, "differences", 0.5, "own", "float32")
    result = lmnncert.verify(trial.run(4))
    assert (result.verdict, result.first_failure) == ("undecided", None)
    assert "1%" in result.reason
    for remedy in ("float64", "standardise"):
        assert remedy in result.reason
        assert lmnncert.verify(trial.remedies()[remedy].run(4)).certified, remedy
