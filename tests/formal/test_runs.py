"""The tie's runs must reach the cases that they are there for. This needs no Coq."""

from fractions import Fraction

import pytest

from formal.runs import RUNS
from formal.tie import exact, fractions, replayed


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
    result, _ = replayed(RUNS[name])
    assert result.certified


@pytest.mark.parametrize("name", ["our solver", "exact kinks", "exact kinks, mu = 1"])
def test_some_hinges_are_exactly_at_the_kink(name):
    h = hinges(RUNS[name], 0)
    assert min(h) < 0 < max(h)
    assert Fraction(0) in h
    assert replayed(RUNS[name])[0].kinks == 0


def test_every_term_of_W_is_used():
    result, entries = replayed(RUNS["kink weights"])
    assert entries[0].kinks.kappa.fraction() > 0
    assert any(0 < g < 1 for g in entries[0].kinks.weights)
    assert any(exact(entry.proved["eps"])[0] > 0 for entry in entries)
    assert replayed(RUNS["gamma = 1 at exact kinks"])[0].gamma_one_at_kinks
    assert result.checks["guarantee"] == "proved"


def test_one_run_is_over_the_limit_by_rounding():
    assert replayed(RUNS["over the limit"])[0].checks["guarantee"] == "within_tolerance"
