"""What no single step shows: misses that add up, and a negative eigenvalue that buys a low F."""

import numpy as np
import pytest

from lmnncert import Run, optimum, summary, verify, write_report
from support.cases import clip
from support.tiny_runs import checked, named, replays, roomy

CERTIFIED = ("certified",)


def drifting(miss):
    """A move of 1, then ten of 2**-10 that each miss by `miss`: under 1% of the first, at a right angle."""
    moves = [1] + [2.0**-10] * 10
    first, second = 2.0**12 - np.cumsum([0, *moves]), 1 + np.cumsum([0, 0] + [miss] * 10)
    return roomy([np.diag(pair) for pair in zip(first, second, strict=True)], moves)


ALLOWED = (1 + 10 * 2.0**-10) / 20 / 10


@replays
@pytest.mark.parametrize("cuts", [(), (1,), range(11)], ids=["whole", "two ranges", "single steps"])
@pytest.mark.parametrize(("factor", "expected"), [(0.999, CERTIFIED), (1.001, ("undecided", "DRIFTED", 10))])
def test_the_misses_may_add_up_to_a_twentieth_of_the_moves(replay, cuts, factor, expected):
    assert named(checked(drifting(ALLOWED * factor), replay, precision="float32", cuts=cuts)) == expected


@replays
def test_a_sum_too_close_for_enclosures_is_decided_exactly(replay):
    assert checked(drifting(ALLOWED * (1 - 2e-9)), replay, precision="float32").certified


def test_one_true_step_does_not_excuse_a_thousand_uphill(tmp_path):
    """F(m) = m/2, so the run ends above its start."""
    M = np.float32([1, *(0.997 + 9e-6 * np.arange(1000))])[:, None, None]
    result = verify(Run([[0], [1], [30]], [0, 0, 1], [(0, 1)], 0.5, [0.006] + [18e-6] * 999, M))
    assert (result.verdict, result.checks["update"], result.first_failure) == ("undecided", "undecided", None)
    assert "add up to 1.8e-2" in result.reason and "run the solver in float64" in result.reason
    write_report(result, tmp_path / "report.html")
    assert "Misses of over 5% of the path" in (tmp_path / "report.html").read_text("utf-8")


@replays
def test_steps_at_rest_are_left_out_of_the_sum(replay):
    """With no targets G is 0, and the solver only rounds M again."""
    M = [np.diag([1 + t * 2.0**-40, 1]) for t in range(4)]
    assert checked(Run([[0, 0], [1, 1]], [0, 1], [], 0.5, [1] * 3, M), replay).certified


def dipping(F):
    """One true step from an M_0 that is PSD within the tolerance, and has this F. Its inf F is 0."""
    a = np.array([1, 1e7])
    M0 = np.diag([1, (F - 1) / 1e14])
    return Run([[0, 0], a], [0, 0], [(0, 1)], 0, [1e-15], [M0, clip(M0 - 1e-15 * np.outer(a, a))])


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
    """Four rivals sit on the first row, so F(M) = (1 − μ) q + 4μ (1 + q) with q = aᵀMa, and inf F = 2."""
    a = np.array([1, 1e7])
    X, y = [[0, 0], a, *[[0, 0]] * 4], [0, 0, 1, 1, 1, 1]
    M0 = np.diag([1, (-0.002 * factor / 2.5 - 1) / 1e14])
    run = Run(X, y, [(0, 1)], 0.5, [1e-15], [M0, clip(M0 - 2.5e-15 * np.outer(a, a))])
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
