"""Tested and untested steps, the sums of the untested misses, and matrices that are only nearly PSD."""

from functools import cache

import numpy as np
import pytest

from lmnncert import Run, audit, optimum, summary, verify
from support.cases import clip, parts
from support.textbook import Loop
from support.tiny_runs import LINE, checked, offering, replayed, replays, roomy
from support.whole_runs import (
    PASTES,
    WITHIN_MARGIN,
    WITHIN_MOVES,
    dipping,
    drifting,
    missing,
    resting,
    uphill,
)

pytestmark = pytest.mark.usefixtures("probed_elsewhere")
sides = pytest.mark.parametrize("factor", [0.999, 1.001], ids=["inside", "outside"])
cutting = pytest.mark.parametrize("cuts", [(), (1,), range(11)], ids=["whole", "two ranges", "single steps"])


def loosely(run, replay="fast", **options):
    return checked(run, replay, tolerance=1e-6, **options)


def cause(result):
    return result.finding and result.finding.cause.name


# One step


@replays
@sides
@pytest.mark.parametrize("place", range(3))
def test_a_step_is_held_to_its_own_move_whatever_the_others(replay, factor, place):
    moves, misses = np.roll([1, 2.0**10, 2.0**10], place), np.roll([0.01 * factor, 0, 0], place)
    result = loosely(missing(moves, misses), replay)
    assert (result.verdict, result.steps_untested) == ("certified", int(factor > 1))
    assert factor > 1 or float(result.miss_share) == pytest.approx(0.01 * factor, rel=1e-4)


@pytest.mark.parametrize(("beyond", "untested"), [(0, 0), (2.0**-30, 1)])
def test_a_miss_of_exactly_a_hundredth_is_tested(beyond, untested):
    assert loosely(missing([100 / 128], [1 / 128 + beyond]), "mpmath").steps_untested == untested


@replays
@sides
def test_the_move_is_measured_after_clipping(replay, factor):
    run = roomy([np.diag([2.0**-10, 1]), np.diag([0, 1 + 2.0**-10 / 100 * factor])], [1])
    assert checked(run, replay, tolerance=1e-3).steps_untested == (factor > 1)


@replays
@pytest.mark.parametrize(("miss", "untested"), [(0.99 / 100, 0), (1.01 / 100, 1)])
def test_a_negative_eigenvalue_does_not_lengthen_the_move(replay, miss, untested):
    """The move is 5, and in four dimensions a shift of 2 may account for 4 of it."""
    M = [np.diag([9, -2, 2.0**20, 1]), np.diag([9 - 21**0.5, 0, 2.0**20, 1 + miss])]
    run = Run(np.eye(2, 4, -1), [0, 0], [(0, 1)], 0, [21**0.5], M)
    assert checked(run, replay, tolerance=1e-3).steps_untested == untested


# All the misses together


@replays
@sides
@cutting
@pytest.mark.parametrize("steps", [1, 10])
def test_misses_may_change_a_distance_by_half_the_margin_beyond_what_is_free(replay, factor, cuts, steps):
    """The squared distance is 4 M, and neither long moves nor a constant column excuse a miss."""
    miss = (factor / 2 / steps + 2.0**-10) / 4
    M = [np.diag([2.0**20 + t * (miss - 1024), 1e6]) for t in range(steps + 1)]
    result = loosely(
        Run([[0, 7], [2, 7]], [0, 0], [(0, 1)], 0, [256] * steps, M), replay, cuts=cuts if steps > 1 else ()
    )
    assert (cause(result) == "OVER_EFFECT", result.steps_untested) == (factor > 1, 0)
    assert result.checks["update"] == ("within_tolerance" if factor < 1 else "undecided")


# The untested steps together


@replays
@sides
@cutting
@pytest.mark.parametrize(
    ("most", "span", "rule"), [(WITHIN_MOVES, 0, "OVER_MOVES"), (WITHIN_MARGIN, 4, "OVER_MARGIN")]
)
def test_untested_misses_may_add_up_to_a_hundredth_of_the_moves_and_of_the_margin(
    replay, factor, cuts, most, span, rule
):
    result = loosely(drifting(most * factor, span), replay, cuts=cuts)
    assert (cause(result), result.steps_untested) == (None if factor < 1 else rule, 10)
    assert result.checks["update"] == ("within_tolerance" if factor < 1 else "undecided")
    assert result.first_failure is None


@replays
def test_sums_too_close_for_enclosures_are_decided_exactly(replay):
    moves, M = [2.0**-50] * 3, [np.diag([1 - t * 2.0**-50, 1]) for t in (0, 1, 2, 2)]
    assert checked(roomy(M[:3], moves[:2]), replay).certified
    assert cause(checked(roomy(M, moves), replay)) == "OVER_MOVES"


def test_one_true_step_does_not_excuse_a_thousand_uphill():
    result = verify(uphill())
    assert (result.verdict, result.steps_untested) == ("undecided", 999)
    assert "run the solver in float64" in result.reason


@replays
def test_a_run_that_drifts_uphill_within_the_tolerance_is_not_certified(replay):
    run = Run(*parts(LINE), [1e-20] * 3, [[[0.125 * (1 + 5e-11 * t)]] for t in range(4)])
    result = replayed(run, replay=replay, comparator=[[0.125]])
    values = result.values
    assert (values["F_average"] - values["F_comparator"]).low > values["theorem_bound"].high
    assert (cause(result), result.checks["guarantee"]) == ("OVER_MOVES", "undecided")


@replays
@sides
def test_steps_at_rest_count_only_toward_the_margin(replay, factor):
    result = checked(resting((2.0**40 / 300 * factor) ** 0.5), replay)
    assert (cause(result), result.steps_untested) == (None if factor < 1 else "OVER_MARGIN", 3)


@replays
def test_a_G_that_is_nearly_zero_is_not_at_rest(replay):
    run = Run(*parts(LINE)[:3], 1 - 2.0**-53, [1], [[[4]], [[4 + 2.0**-50]]])
    assert cause(checked(run, replay)) == "OVER_MOVES"


def test_a_run_from_the_optimum_is_told_to_start_elsewhere():
    """The exact step stays at 0, so the solver's rounding is all that moves."""
    X, y, targets = [[0, 0], [0.1, 0.3]], [0, 0], [(0, 1)]
    stays = verify(Run(X, y, targets, 0, [1], [np.zeros((2, 2)), np.diag([1e-18, 0])]))
    assert stays.verdict == "undecided" and stays.reason.endswith("start elsewhere.")
    a = np.array(X[1])
    assert verify(Run(X, y, targets, 0, [1], [np.eye(2), clip(np.eye(2) - np.outer(a, a))])).certified


@cache
def best_on_iris():
    return optimum(Loop.on("iris").run(1)).M + 1e-9 * np.eye(4)


@pytest.mark.parametrize("paste", PASTES)
def test_a_pasted_optimum_is_never_certified(paste):
    result = verify(paste(Loop.on("iris"), best_on_iris()))
    assert result.verdict == "undecided" and cause(result) in ("OVER_MARGIN", "OVER_EFFECT")


def test_weight_that_changes_no_distance_does_not_excuse_a_paste():
    iris = Loop.on("iris")
    loop, E, v = (
        Loop(np.c_[iris.X, iris.X[:, 3]], iris.y, iris.targets),
        np.eye(4, 5),
        np.array([0, 0, 0, 1, -1]),
    )
    E[3, 3:] = 0.5
    M = [E.T @ (scale * best_on_iris()) @ E + 1e5 * np.outer(v, v) for scale in (1e12, 1)]
    assert cause(verify(Run(loop.X, loop.y, loop.targets, 0.5, [1e12], M))) == "OVER_EFFECT"


# Nearly PSD

NO_FACTORS = offering(factors=lambda A: (None, None))  # a diagonal matrix then has its least shift


@replays
@sides
@pytest.mark.parametrize("F", [0, 199])
@pytest.mark.parametrize("comparator", ["best", "given", "optimum"])
def test_the_shift_may_add_a_thousandth_to_F_whatever_the_comparator(replay, factor, F, comparator):
    run = dipping(F, (F + 1) / 1000 * factor)
    chosen = {"best": None, "given": np.eye(2), "optimum": comparator == "optimum" and optimum(run)}[
        comparator
    ]
    result = checked(run, replay, NO_FACTORS, comparator=chosen)
    assert result.checks["psd"] == ("within_tolerance" if factor < 1 else "undecided")
    assert result.not_psd == (() if factor < 1 else ("best", "average"))
    if factor > 1:
        assert not result.certified and "gap_best" not in result.values
        assert "No gap can be given" in summary(result)


@replays
@sides
def test_the_average_has_the_average_of_the_shifts(replay, factor):
    """M_1 is the best, and PSD. M_0 has a quarter of the weight, and an F of 4."""
    rise = 4 * 2 / 1000 * factor
    M = [np.diag([4 + rise, -rise * 2.0**-60]), np.zeros((2, 2)), np.zeros((2, 2))]
    result = checked(Run([[0, 0], [1, 2.0**30]], [0, 0], [(0, 1)], 0, [1, 3], M), replay, NO_FACTORS)
    assert (result.best_index, result.not_psd) == (1, () if factor < 1 else ("average",))


@replays
def test_a_shift_that_floats_overstate_does_no_harm(replay):
    """Beside entries of 1, floats can only show an eigenvalue above −1e-15, and this column is 1e9 wide."""
    M, a = np.array([[1, 0.5, 0], [0.5, 1, 0], [0, 0, -1e-30]]), np.array([1, 0, 1e9])
    result = checked(
        Run([[0, 0, 0], a], [0, 0], [(0, 1)], 0, [1e-19], [M, clip(M - 1e-19 * np.outer(a, a))]), replay
    )
    assert (result.checks["psd"], result.not_psd) == ("within_tolerance", ())
    assert audit([[0, 0, 0], a], [0, 0], metric=M, targets=[(0, 1)], mu=0).psd == "within_tolerance"


def test_an_eigenvalue_on_a_wide_column_buys_no_F_below_the_optimum():
    X = np.c_[Loop.on("iris").X, 1e6 * np.random.default_rng(0).choice([-1.0, 1], 150)]
    loop, M0 = Loop(X, Loop.on("iris").y, Loop.on("iris").targets), np.zeros((5, 5))
    M0[:4, :4], M0[4, 4] = best_on_iris() + 1e-6 * np.eye(4), -8e-14
    result = verify(loop.run(1, M0=M0, adjust=lambda *_: 1e-14))
    assert result.values["F_best"].high < 0.9 * optimum(result.run).values["F_star"].low
    assert (result.verdict, result.checks["psd"]) == ("undecided", "undecided")
