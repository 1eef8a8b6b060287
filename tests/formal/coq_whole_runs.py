"""The rules on a whole run: the extracted checker, Python and Fractions on both sides of each threshold."""

import numpy as np
import pytest

import lmnncert
from support import whole_runs as runs
from support.certificates import call, claimed, read
from support.claims import false_claims

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
#: The rejecting check, some words of its message, and Python's cause.
DRIFTED = ("update", "5% of the exact moves", "DRIFTED")
BEST_BELOW = ("psd", "F at the best iterate", "BELOW_OPTIMUM")
AVERAGE_BELOW = ("psd", "F at the average", "BELOW_OPTIMUM")


def assert_judged(run, rejection, **options):
    """The program is called directly, on a certificate that claims `certified`, and then as a replay."""
    result, text = claimed(run, **options)
    answer, false = call(text), false_claims(read(text))
    replayed = lmnncert.verify(run, replay="coq", **options)
    if rejection is None:
        assert (answer.accepted, false, result.verdict) == ("run", [], "certified")
        assert (replayed.verdict, replayed.coq) == ("certified", "accepted")
    else:
        check, words, cause = rejection
        assert (answer.check, answer.step, false) == (check, None, [check]) and words in answer.message
        assert (result.finding.cause.name, replayed.finding.cause.name) == (cause, cause)
        assert (replayed.verdict, replayed.coq) == ("undecided", "not_run")


@pytest.mark.parametrize(("factor", "rejection"), [(0.999, None), (1 - 2e-9, None), (1 + 2e-9, DRIFTED)])
def test_the_misses_may_add_up_to_a_twentieth_of_the_moves(factor, rejection):
    assert_judged(runs.drifting(runs.ALLOWED * factor), rejection, precision="float32")


def test_one_true_step_does_not_excuse_a_thousand_uphill():
    assert_judged(runs.uphill(), DRIFTED)


def test_steps_at_rest_are_left_out_of_the_sum():
    assert_judged(runs.resting(), None)


@pytest.mark.parametrize("bracket", [False, True])
@pytest.mark.parametrize(
    ("dipping", "rejection"),
    [(runs.dipping_at_best, BEST_BELOW), (runs.dipping_on_average, AVERAGE_BELOW)],
)
def test_F_may_be_a_thousandth_below_zero_and_not_one_float_more(dipping, rejection, bracket):
    comparator = lmnncert.optimum(dipping(0)) if bracket else None
    assert_judged(dipping(-1e-3), None, comparator=comparator)
    assert_judged(dipping(np.nextafter(-1e-3, -1)), rejection, comparator=comparator)


@pytest.mark.parametrize(("F", "rejection"), [(-0.000999, None), (-0.001001, BEST_BELOW)])
def test_a_negative_F_before_a_step_that_rounds(F, rejection):
    assert_judged(runs.dipping(F), rejection)
    assert_judged(runs.dipping(F), rejection, comparator=lmnncert.optimum(runs.dipping(F)))


@pytest.mark.parametrize(("factor", "rejection"), [(0.999, None), (1.001, BEST_BELOW)])
def test_with_a_bracket_F_is_held_to_the_dual_bound(factor, rejection):
    run = runs.undercutting(0.002 * factor)
    assert_judged(run, None)
    assert_judged(run, rejection, comparator=lmnncert.optimum(run))
