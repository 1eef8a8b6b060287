"""Steps that take a near-zero hinge the other way, with weights that are given here."""

from fractions import Fraction

import numpy as np
import pytest

from lmnn_verify.input.problem import Problem, Run
from support.cases import changed, parts
from support.tiny_runs import LINE, checked, named, offering, replayed, replays

pytestmark = pytest.mark.usefixtures("probed_elsewhere")


# Under M = m, the hinge is 1 − 3m. It is just below zero at KINK, and these runs take it for active.
KINKED, KINK = Problem([[0], [1], [2]], [0, 0, 1], [(0, 1)], 0.25), np.nextafter(1 / 3, 1)


def through_the_kink(miss=0.0):
    """G is 3/4 with the hinge off, and 0 with it on."""
    M = [KINK + 3 / 32, KINK, KINK + miss, KINK - 3 / 16]
    return Run(*parts(KINKED), [0.125, 0.5, 0.25], np.reshape(M, (4, 1, 1)))


def weighing(weight, steps=(0, 1, 2)):
    """Offers this weight for the one hinge, whether or not it is near zero."""
    return offering(kinks=lambda sketch: {t: ([(0, 1, 2)], [weight]) for t in steps})


@replays
@pytest.mark.parametrize("tolerance", [1e-10, 0.9])
@pytest.mark.parametrize("cuts", [(), (1,), (2,)], ids=str)
def test_kink_weights_are_paid_for(replay, tolerance, cuts):
    paid = {1: (Fraction(-3, 4), (3 * Fraction(KINK) - 1) / 4)}
    search = weighing(1, steps=(0, 1))
    result = replayed(through_the_kink(), paid, replay=replay, tolerance=tolerance, search=search, cuts=cuts)
    assert (result.verdict, result.kinks, result.gamma_one_at_kinks) == ("certified", 1, False)
    assert result.trace["kappa"].tolist() == [0, float(paid[1][1]), 0]


@replays
def test_weights_under_which_a_step_misses_are_dropped(replay):
    result = checked(through_the_kink(), replay, weighing(1))  # step 2 is at the kink too, and follows γ
    assert (result.verdict, list(result.kink_weights)) == ("certified", [1])


@replays
@pytest.mark.parametrize(
    "search", [weighing(1, steps=()), weighing(0.5), weighing(2)], ids=["none", "wrong", "too large"]
)
def test_a_kink_that_no_weight_explains_is_refuted(replay, search):
    result = checked(through_the_kink(), replay, search)
    assert (named(result), result.steps_checked, result.kinks) == (("refuted", "MISSED", 1), 3, 0)


@replays
@pytest.mark.parametrize(("miss", "verdict"), [(0.99, "certified"), (1.01, "refuted")])
def test_the_tolerance_holds_under_kink_weights_too(replay, miss, verdict):
    run = through_the_kink(-miss * 1e-6 * (KINK + 1))  # with the hinge on, s = m + η (3/4 + 5/4)
    run = changed(run, eta=run.eta[:2], M=run.M[:3])
    assert checked(run, replay, weighing(1), tolerance=1e-6).verdict == verdict


@replays
@pytest.mark.parametrize("factor", [0.99, 1.01])
def test_the_move_is_the_one_under_the_kink_weights(replay, factor):
    # With a weight of 3/4, G is 3/16: a quarter of the theorem's.
    run = Run(*parts(KINKED), [0.25], [[[KINK]], [[KINK - 3 / 64 * (1 + factor / 100)]]])
    result = checked(run, replay, weighing(0.75), tolerance=0.5)
    assert named(result) == (("certified",) if factor < 1 else ("undecided", "OVER_MOVES", 0))


@replays
def test_a_step_too_short_for_enclosures_keeps_its_kink_weights(replay):
    run = Run(*parts(LINE), [2.0**-50], [[[0.125]], [[0.125 + 1.25 * 2.0**-50]]])
    assert checked(run, replay, weighing(1)).certified
    assert checked(run, replay, weighing(1), tolerance=0).certified


@replays
def test_gamma_one_at_an_exact_kink_is_not_the_theorems_step(replay):
    run = Run(*parts(LINE), [0.125], [[[0.125]], [[0.125 + 5 / 32]]])
    result = replayed(run, {0: (-2, 0)}, replay=replay, search=weighing(1))
    assert (result.checks["update"], result.gamma_one_at_kinks) == ("within_tolerance", True)


def across(h, precision="float32"):
    """One step that takes a hinge of h the other way, where float32 could not tell."""
    M, G = np.diag([2.0**16, 2.0**16 + 1 - h]), np.diag([1, -0.5] if h <= 0 else [0.5, 0])
    return Run([[0, 0], [1, 0], [0, 1]], [0, 0, 1], [(0, 1)], 0.5, [64], [M, M - 64 * G], precision)


@replays
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("beyond", [0, 2.0**-30])
def test_no_weight_further_than_the_reach_from_its_kink_is_certified(replay, sign, beyond):
    h = sign * (2.0**-12 + beyond)
    paid = {0: (np.diag([-sign, sign]) * Fraction(1, 2), abs(Fraction(h)) / 2)}
    result = replayed(across(h), paid, replay=replay, search=weighing(float(h < 0)))
    assert named(result) == (("undecided", "FAR_KINKS", 0) if beyond else ("certified",))
    assert result.first_failure is None
    if beyond:
        assert result.checks["update"] == "undecided"
        assert "float64" in result.reason and "standardise" in result.reason


@replays
def test_what_float32_excuses_float64_does_not(replay):
    assert checked(across(-1 / 32, "float64"), replay, weighing(1), tolerance=2e-5).verdict == "refuted"
