"""The checks that are lemmas can only fail when our own F, G or B is wrong. Then they must."""

from dataclasses import replace

import numpy as np
import pytest
from lmnn_verify.checks import Steps
from lmnn_verify.conclusion import Conclusion
from lmnn_verify.engine import Engine
from lmnn_verify.filter.engine import FastEngine

from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.objective import Objective
from lmnn_verify.numbers.interval import Interval
from lmnncert import Run, solve, summary, verify
from support.cases import blobs, changed

pytestmark = pytest.mark.parametrize("replay", ["mpmath", "fast"])


@pytest.fixture(scope="module")
def run():
    return solve(blobs(np.random.default_rng(1)), steps=6)


def spoil(monkeypatch, change):
    """Passes every value of the objective at an iterate through `change`."""
    at, enclose = Engine.at, FastEngine.enclose

    def spoiled(*arguments):
        point, _ = enclose(*arguments)
        return change(point), np.arange(len(point.F.mid))

    monkeypatch.setattr(Engine, "at", lambda *arguments: change(at(*arguments)))
    monkeypatch.setattr(FastEngine, "enclose", spoiled)


def assert_distrusted(result, *checks):
    assert result.verdict == "undecided"
    assert {result.checks[check] for check in checks} == {"refuted"}
    assert "the fault lies in the checker" in result.first_failure.message
    assert "Proved" not in summary(result)


def test_a_wrong_B_fails_gradient_bound(replay, run, monkeypatch):
    B = Objective(run.problem).B
    monkeypatch.setattr(Objective, "B", B * 2.0**-10)
    result = verify(run, replay=replay)
    assert_distrusted(result, "gradient_bound")
    assert (result.first_failure.step, result.first_failure.check) == (0, "gradient_bound")


def test_a_B_that_is_short_by_a_hair_fails_where_the_bound_is_tight(replay, monkeypatch):
    run = solve(Problem([[0.1], [1.3]], [0, 0], [(0, 1)], 0.0), steps=2)
    assert verify(run, replay=replay).certified
    B = Objective(run.problem).B
    monkeypatch.setattr(Objective, "B", B - B * 2.0**-200)
    assert_distrusted(verify(run, replay=replay), "gradient_bound")


def test_a_wrong_G_fails_convexity_and_descent(replay, run, monkeypatch):
    spoil(monkeypatch, lambda point: replace(point, G=point.G * 2.0**-10))
    # With longer steps the run follows the wrong G, so nothing but the lemmas can object.
    result = verify(changed(run, eta=run.eta * 2.0**10), replay=replay, comparator=run.M[6])
    assert result.checks["update"] == "within_tolerance"
    assert_distrusted(result, "convexity", "descent")


def test_a_wrong_F_fails_convexity_and_descent_at_the_comparator(replay, run, monkeypatch):
    spoil(monkeypatch, lambda point: replace(point, F=point.F + 1000.0))
    assert_distrusted(verify(run, replay=replay, comparator=run.M[6]), "convexity", "descent", "guarantee")


def test_a_wrong_F_at_the_last_iterate_fails_convexity(replay, monkeypatch):
    run = Run([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0.25, [0.125], [[[0]], [[0.15625]]])
    assert verify(run, replay=replay).certified
    spoil(monkeypatch, lambda point: replace(point, F=point.F * 3))
    monkeypatch.setattr(
        Conclusion, "claims", lambda _: dict.fromkeys(["jensen", "ledger", "limit", "bound"], 1)
    )
    assert_distrusted(verify(run, replay=replay), "convexity")


def test_a_wrong_F_at_the_average_fails_jensen(replay, run, monkeypatch):
    for source in (Engine, FastEngine):
        monkeypatch.setattr(source, "average", lambda _, low, high, A, exact: Interval.of(A) * 1000.0)
    assert_distrusted(verify(run, replay=replay), "convexity")


def test_a_wrong_share_of_W_fails_descent(replay, run, monkeypatch):
    monkeypatch.setattr(Steps, "G_squared", property(lambda steps: steps.G.inner(steps.G) * 0.5))
    assert_distrusted(verify(run, replay=replay), "descent")


def test_a_wrong_W_fails_guarantee(replay, run, monkeypatch):
    monkeypatch.setattr(Conclusion, "W", Interval.of(-1000))
    assert_distrusted(verify(run, replay=replay), "guarantee")
