"""The small runs must reach the cases that they are there for. This needs no Coq."""

from functools import cache

import pytest

from formal.runs import RUNS
from lmnncert import verify
from support.literal import fractions


@cache
def checked(name):
    return verify(RUNS[name], replay="mpmath")


def hinges(run, t):
    X, M = fractions(run.X), fractions(run.M[t])
    return [
        1 + (X[i] - X[j]) @ M @ (X[i] - X[j]) - (X[i] - X[l]) @ M @ (X[i] - X[l])
        for i, j in run.targets
        for l in range(len(X))
        if run.y[l] != run.y[i]
    ]


@pytest.mark.parametrize("name", RUNS)
def test_each_run_is_certified(name):
    assert checked(name).certified


@pytest.mark.parametrize("name", ["our solver", "exact kinks", "exact kinks, mu = 1"])
def test_some_hinges_are_exactly_at_the_kink(name):
    h = hinges(RUNS[name], 0)
    assert min(h) < 0 < max(h)
    assert 0 in h
    assert checked(name).kinks == 0


def test_some_runs_need_kink_weights():
    assert checked("kink weights").kinks > 0
    assert checked("kink weights").checks["guarantee"] == "proved"
    assert checked("gamma = 1 at exact kinks").gamma_one_at_kinks


def test_one_run_is_over_the_limit_by_rounding():
    assert checked("over the limit").checks["guarantee"] == "within_tolerance"
