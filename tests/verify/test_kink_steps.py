"""Steps that take a near-zero hinge the other way, with weights that are given here."""

from fractions import Fraction

import numpy as np
import pytest
from lmnn_verify.replay import replay
from lmnn_verify.stretch import Stretch

from lmnn_verify.kernel.hypotheses import Problem, Run
from support.cases import changed, parts
from support.tiny_runs import LINE, methods, replayed

pytestmark = pytest.mark.usefixtures("probed_elsewhere")


# Under M = m, the hinge is 1 − 3m. It is just below zero at KINK, and these runs take it for active.
KINKED, KINK = Problem([[0], [1], [2]], [0, 0, 1], [(0, 1)], 0.25), np.nextafter(1 / 3, 1)


def through_the_kink(miss=0.0):
    """G is 3/4 with the hinge off, and 0 with it on."""
    return Run(
        *parts(KINKED),
        [0.125, 0.5, 0.25],
        np.reshape([KINK + 3 / 32, KINK, KINK + miss, KINK - 3 / 16], (4, 1, 1)),
    )


def proposing(*weights):
    return lambda *step: [([(0, 1, 2)], [g]) for g in weights]


@methods
@pytest.mark.parametrize("tolerance", [1e-10, 0.9])
def test_kink_weights_are_paid_for(method, tolerance):
    paid = {1: (Fraction(-3, 4), (3 * Fraction(KINK) - 1) / 4)}
    result = replayed(
        through_the_kink(), paid, method=method, tolerance=tolerance, search=proposing(2, 0.5, 1)
    )
    assert (result.verdict, result.kinks, result.gamma_one_at_kinks) == ("certified", 1, False)
    assert result.trace["kappa"].tolist() == [0, float(paid[1][1]), 0]


@methods
@pytest.mark.parametrize("search", [None, proposing(), proposing(0.5)], ids=["none", "nothing", "wrong"])
def test_a_kink_that_no_weight_explains_is_refuted(method, search):
    result = replay(through_the_kink(), method=method, search=search)
    assert (result.verdict, result.first_failure.step, result.steps_checked) == ("refuted", 1, 3)


@pytest.mark.parametrize(("miss", "verdict"), [(0.99, "certified"), (1.01, "refuted")])
def test_the_tolerance_holds_under_kink_weights_too(miss, verdict):
    # With the hinge on, s = m + η (3/4 + 5/4), and N is the miss.
    run = through_the_kink(-miss * 1e-6 * (KINK + 1))
    run = changed(run, eta=run.eta[:2], M=run.M[:3])
    assert replay(run, method="mpmath", tolerance=1e-6, search=proposing(1)).verdict == verdict


def test_gamma_one_at_an_exact_kink_is_not_the_theorems_step():
    run = Run(*parts(LINE), [0.125], [[[0.125]], [[0.125 + 5 / 32]]])
    result = replayed(run, {0: (-2, 0)}, method="mpmath", search=proposing(1))
    assert (result.checks["update"], result.gamma_one_at_kinks) == ("within_tolerance", True)


def test_convexity_is_taken_for_an_equality_only_on_one_piece_without_kinks(monkeypatch):
    check, excused = Stretch.check, []

    def spy(stretch, name, claim, tight=False):
        excused.extend(stretch.entry.start + np.flatnonzero(tight))
        check(stretch, name, claim, tight)

    monkeypatch.setattr(Stretch, "check", spy)
    assert replay(through_the_kink(), search=proposing(1))
    assert excused == [0]
