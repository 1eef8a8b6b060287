"""The enclosures of large data at their edges: extreme scales, short blocks, and claims off by a digit."""

from fractions import Fraction

import numpy as np
import pytest

import lmnncert
from lmnn_solver.witnesses import Finder
from lmnn_verify.escalation import ranges
from lmnn_verify.filter import gradient, hinges, objective
from lmnn_verify.input.problem import Problem
from lmnn_verify.kernel.dual import Dual
from lmnn_verify.replays import fast
from support import cases, literal, oracle
from support.cases import outcome, parts
from support.checker import bracket
from support.soundness import inside
from support.tiny_runs import LINE, checked, offering


@pytest.fixture(autouse=True)
def _everything_is_large(monkeypatch):
    monkeypatch.setattr(objective, "SMALL", 0)


def whole_numbers(scale=1.0):
    base = cases.blobs(np.random.default_rng(2), 6, 2, 2, 2, 0.25)
    return Problem(np.round(base.X) * scale, base.y, base.targets, base.mu)


@pytest.mark.parametrize("scale", [(1, 1), (2.0**-100, 2.0**95)])
@pytest.mark.parametrize("stops", [[7], [3, 4]])
def test_sums_from_step_to_step_hold_for_unrelated_matrices(scale, stops, monkeypatch):
    monkeypatch.setattr(gradient, "BLOCK", 1)
    monkeypatch.setattr(hinges, "BLOCK", 8)
    problem, eye, rng = whole_numbers(np.array(scale)), np.eye(2), np.random.default_rng(0)
    stack = [eye, eye * 0, eye * 1e6, rng.normal(size=(2, 2)), eye / 2, cases.psd_matrix(rng, 2, 1), eye * 0]
    M = np.array(stack) / np.outer(scale, scale)
    enclosing = fast(problem, offering(windows=lambda *_: [(stop, eye) for stop in stops])())
    points, _ = enclosing.enclose(M)
    assert points.at_kink.any()
    for t, stored in enumerate(M):
        exact, point = literal.symmetric(stored), points[t]
        for name in ("F", "G", "terms"):
            assert inside(getattr(point, name), getattr(literal, name)(*parts(problem), exact))
        h = [1 + a @ exact @ a - b @ exact @ b for a, b in literal.hinges(*parts(problem)[:3])]
        assert (point.active, point.at_kink) == (sum(x > 0 for x in h), h.count(0))
        assert enclosing.at_iterate(stored).F.fraction() == literal.F(*parts(problem), exact)


@pytest.mark.parametrize("wrong", [None, 1, 2, 4])
def test_stacks_of_two_steps_agree_with_mpmath(wrong, monkeypatch):
    monkeypatch.setattr(ranges, "STACK", 8)
    run = cases.honest(whole_numbers(), np.eye(2), [2.0**-4, 0.25, 2.0**-6, 0.125, 2.0**-5])
    if wrong is not None:
        M = np.array(run.M)
        M[wrong + 1] += np.eye(2) / 1000
        run = cases.changed(run, M=M)
    result, exact = checked(run), checked(run, "mpmath")
    assert (outcome(result), result.coverage) == (outcome(exact), exact.coverage)
    assert (result.first_failure and result.first_failure.step) == wrong
    oracle.judge_run(result, oracle.Truth(run))


@pytest.mark.parametrize("exponent", [-1070, -530, -240, 133, 530])
@pytest.mark.parametrize(("weight", "feasible"), [(3 / 32, True), (3 / 32 + 2.0**-56, False)])
def test_a_dual_that_fails_only_in_a_column_of_extreme_scale(exponent, weight, feasible):
    """In the second column the dual matrix is a multiple of 3/4 − 8a. In the first it is 3/4."""
    X = np.c_[[0, 0, 0, 5, 6], np.ldexp([0, 1, 3, -0.0, 0], exponent)]
    problem = Problem(X, [0, 0, 1, 2, 2], [(0, 1), (3, 4)], 0.25)
    L = [[0, -0.0], [0.5, 1], [0, 0]]
    proved = bracket(problem, fast, Finder, L, [Dual([(0, 1, 2)], [weight])], 1e-6)
    assert (proved.first_failure is None) == feasible
    oracle.judge_bracket(proved, problem)


@pytest.mark.parametrize("name", ["F_star", "F_model"])
def test_a_stored_claim_is_judged_to_its_last_digit(name, tmp_path):
    path = tmp_path / "audit.npz"
    lmnncert.save(lmnncert.audit(LINE, components=[[0.3]], gap=1e-3), path)
    exact = lmnncert.check_proof(path, replay="mpmath")
    with np.load(path) as file:
        arrays = dict(file)
    low = exact.values[name].decimals(25)[0]
    under, over = (exact.bracket.upper if name == "F_star" else exact.values[name]).decimals(25)
    assert Fraction(under) < Fraction(over)
    for high, verdict in ((over, "certified"), (under, "refuted")):
        np.savez(path, **arrays | {name: (low, high)})
        assert lmnncert.check_proof(path).verdict == verdict
