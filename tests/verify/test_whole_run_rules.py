"""What no single step shows: misses that add up, and a negative eigenvalue that buys a low F."""

import numpy as np
import pytest

from lmnncert import Run, optimum, summary, verify, write_report
from support.cases import clip
from support.tiny_runs import checked, named, replays
from support.whole_runs import ALLOWED, dipping, drifting, resting, undercutting, uphill

CERTIFIED = ("certified",)


@replays
@pytest.mark.parametrize("cuts", [(), (1,), range(11)], ids=["whole", "two ranges", "single steps"])
@pytest.mark.parametrize(("factor", "expected"), [(0.999, CERTIFIED), (1.001, ("undecided", "DRIFTED", 10))])
def test_the_misses_may_add_up_to_a_twentieth_of_the_moves(replay, cuts, factor, expected):
    assert named(checked(drifting(ALLOWED * factor), replay, precision="float32", cuts=cuts)) == expected


@replays
def test_a_sum_too_close_for_enclosures_is_decided_exactly(replay):
    assert checked(drifting(ALLOWED * (1 - 2e-9)), replay, precision="float32").certified


def test_one_true_step_does_not_excuse_a_thousand_uphill(tmp_path):
    result = verify(uphill())
    assert (result.verdict, result.checks["update"], result.first_failure) == ("undecided", "undecided", None)
    assert "add up to 1.8e-2" in result.reason and "run the solver in float64" in result.reason
    write_report(result, tmp_path / "report.html")
    assert "Misses of over 5% of the path" in (tmp_path / "report.html").read_text("utf-8")


@replays
def test_steps_at_rest_are_left_out_of_the_sum(replay):
    assert checked(resting(), replay).certified


@pytest.mark.parametrize("replay", ["fast", "mpmath"])
@pytest.mark.parametrize("comparator", ["best", "optimum"])
def test_a_negative_eigenvalue_that_buys_a_negative_F_is_not_rounding(replay, comparator):
    assert verify(dipping(-0.000999), replay=replay, comparator=comparator).certified
    result = verify(dipping(-0.001001), replay=replay, comparator=comparator)
    assert named(result) == ("undecided", "BELOW_OPTIMUM", 0)
    assert (result.checks["psd"], result.not_psd) == ("undecided", ("best", "average"))
    assert "every PSD matrix has at least 0." in result.reason
    assert "No gap can be given" in summary(result)


@pytest.mark.parametrize(("factor", "verdict"), [(0.999, "certified"), (1.001, "undecided")])
def test_nor_is_one_that_buys_an_F_below_the_proved_optimum(factor, verdict):
    run = undercutting(0.002 * factor)
    assert verify(run).certified
    result = verify(run, comparator=optimum(run))
    assert (result.verdict, result.not_psd) == (verdict, ("best", "average"))


def test_a_run_from_the_optimum_is_told_to_start_elsewhere():
    """The exact step stays at 0, so the solver's rounding is all that moves."""
    X, y, targets = [[0, 0], [0.1, 0.3]], [0, 0], [(0, 1)]
    stays = verify(Run(X, y, targets, 0, [1], [np.zeros((2, 2)), np.diag([1e-18, 0])]))
    assert stays.verdict == "undecided" and stays.reason.endswith("start elsewhere.")
    a = np.array(X[1])
    assert verify(Run(X, y, targets, 0, [1], [np.eye(2), clip(np.eye(2) - np.outer(a, a))])).certified
