"""Brackets among metrics of bounded trace, from witnesses that are written out by hand."""

from fractions import Fraction

import numpy as np
import pytest

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Problem
from lmnn_verify.kernel.bounded import Shifted
from lmnn_verify.kernel.dual import Dual
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.numbers.interval import Interval
from lmnn_verify.replays import fast
from support import checker
from support.oracle import judge_bracket
from support.redundant import OFF, audited, nearly_in_line

LINE = Problem([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0.25)


def test_the_lower_end_pays_for_the_shift():
    found = nearly_in_line()
    assert found.values["F_star_bounded"].fractions() == (Fraction(1, 2) - Fraction(1, 2**40), Fraction(1, 2))
    assert found.values["F_star"].fractions() == (0, Fraction(1, 2))
    assert found.values["trace_limit"].fractions() == (2**20, 2**20)
    assert (found.verdict, found.rests_on_bound, found.to_json()["rests_on_bound"]) == (
        "certified",
        True,
        True,
    )
    assert "among metrics of trace at most 1.04e+6" in repr(found)
    judge_bracket(found, found.problem)


@pytest.mark.parametrize("shift", [0, 0.28 * OFF**2])
def test_too_small_a_shift_is_refuted(shift):
    found = nearly_in_line(shift=shift)
    assert (found.verdict, found.bounded) == ("refuted", None)
    assert found.first_failure.check == ("bounded_duality" if shift else "weak_duality")
    assert found.first_failure.message.endswith(f"A_k + {shift} I is not PSD" if shift else "A_k is not PSD")
    assert nearly_in_line(shift=0.29 * OFF**2).verdict == "certified"


def test_a_limit_that_admits_the_rounding_proves_little():
    found = nearly_in_line(limit=2.0**70)
    assert (found.verdict, found.rests_on_bound) == ("undecided", False)
    assert found.values["F_star_bounded"].fractions() == (0, Fraction(1, 2))


def test_the_upper_end_must_itself_be_within_the_limit():
    assert nearly_in_line(limit=25, L=[[3, -4]]).first_failure is None
    outside = nearly_in_line(limit=np.nextafter(25, 0), L=[[3, -4]])
    assert (outside.verdict, outside.first_failure.check) == ("refuted", "bounded_duality")


def test_a_tight_limit_cannot_certify_a_poor_model():
    """M = 0 has F = 1/4, against an optimum of 3/32. But it is the best of trace 0."""
    plain = checker.bracket(LINE, fast, Finder, [[0]], [], 1e-6)
    found = checker.bounded(plain, fast, Finder, [Shifted(0, [(0, 1, 2)], [0.25], 2)])
    assert found.values["width_bounded"].fractions() == (0, 0)
    assert (found.verdict, found.rests_on_bound) == ("undecided", False)


@pytest.mark.parametrize(("L", "least"), [([[0, 0]], 10_000), ([[2, -2]], 80_000)])
def test_the_limit_needs_room_for_the_metric_and_for_each_column(L, least):
    assert nearly_in_line(limit=least, L=L).rests_on_bound
    assert not nearly_in_line(limit=np.nextafter(least, 0), L=L).rests_on_bound


@pytest.mark.parametrize("origin", [0, 100, -100])
def test_a_column_in_tiny_units_cannot_be_left_out_by_the_limit(origin):
    """The second column parts the classes, and the third is constant."""
    X = origin + np.array([[0, 0, 7], [1, 0, 7], [0.5, 2.0**-30, 7]])
    problem = Problem(X, [0, 0, 1], [(0, 1)], 0.5)
    plain = checker.bracket(problem, fast, Finder, [[0, 0, 0]], [], 0.01)
    found = checker.bounded(plain, fast, Finder, [Shifted(2.0**40, [(0, 1, 2)], [0.5], 2.0**-60)])
    assert found.values["width_bounded"].high < 1e-5
    assert found.verdict == "undecided"
    assert checker.bounded(plain, fast, Finder, [Shifted(2.0**74)]).bounded.roomy


@pytest.mark.parametrize("origin", [0, 100, -100])
@pytest.mark.parametrize(("targets", "least"), [(3, 10_000 / 4), (4, 10_000 / 16)])
def test_an_outlier_buys_no_room(targets, least, origin):
    """The targets are 0, 1, 2, 2³⁰ and 4 apart. Half of those that differ must be reached."""
    pairs = [(0, 1), (0, 2), (0, 3), (0, 4), (0, 5)][: targets + 1]
    X = origin + np.array([[0], [0], [1], [2], [2**30], [4], [3]])
    problem = Problem(X, [0, 0, 0, 0, 0, 0, 1], pairs, 0.5)
    plain = checker.bracket(problem, fast, Finder, [[0]], [], 0.01)
    for limit, roomy in ((least, True), (np.nextafter(least, 0), False)):
        assert checker.bounded(plain, fast, Finder, [Shifted(limit)]).bounded.roomy == roomy


def test_a_narrow_bracket_does_not_rest_on_its_limit():
    plain = checker.bracket(LINE, fast, Finder, [[0.25], [0.25]], [Dual([(0, 1, 2)], [3 / 32])], 0)
    found = checker.bounded(plain, fast, Finder, [Shifted(0.1), Shifted(1e9)])
    assert (found.verdict, found.rests_on_bound, found.bounded.limit) == ("certified", False, 1e9)
    assert found.values["F_star_bounded"] == found.values["F_star"]


@pytest.mark.parametrize("bad", [{"limit": -1}, {"limit": np.inf}, {"shift": -1e-9}, {"shift": np.nan}])
def test_the_limit_and_the_shift_are_numbers_from_0(bad):
    with pytest.raises(InputError, match=r"trace_limit|shift"):
        nearly_in_line(**bad)


def test_a_weight_above_mu_is_refuted():
    found = checker.bounded(
        checker.bracket(LINE, fast, Finder, [[0]], [], 1), fast, Finder, [Shifted(1, [(0, 1, 2)], [0.3], 9)]
    )
    assert found.verdict == "refuted" and "weights[0] is 0.3" in found.first_failure.message


def test_the_bounded_bracket_holds_both_enclosures_whole():
    found = nearly_in_line()
    blurred = found.bounded._replace(lower=Interval.between(Exact.of(0.25), Exact.of(0.375)))
    wide = checker.forged(found, bounded=blurred, upper=Interval.between(Exact.of(0.5), Exact.of(0.75)))
    assert wide.values["F_star_bounded"].fractions() == (0.25, 0.75)


@pytest.mark.parametrize("weight", [2.0**31, -(2.0**31)])
def test_a_model_beyond_the_limit_may_lie_below_the_bracket(weight):
    found = audited(nearly_in_line(), "components", [[weight, -weight]])
    assert found.values["gap_bounded"].high < 0
    assert found.values["gap"].fractions() == (0, 0)
    inside = audited(nearly_in_line(), "components", [[1, 0]])
    low, high = inside.values["relative_gap_bounded"].fractions()
    assert low <= Fraction(7, 4) <= high < low + 1e-9
    assert repr(inside).startswith("<Audit far: among metrics of trace at most 1.04e+6, gap in [0.87")


@pytest.mark.parametrize(("M", "competes"), [([0, 25], True), ([0, 26], False), ([-1e-30, 1], False)])
def test_only_a_psd_model_within_the_limit_has_a_bounded_gap_of_at_least_zero(M, competes):
    """The bracket's own metric is worse than each of these."""
    problem = Problem([[0, 0], [1, 0], [3, 1]], [0, 0, 1], [(0, 1)], 0.25)
    plain = checker.bracket(problem, fast, Finder, [[5, 0]], [], 0)
    found = audited(checker.bounded(plain, fast, Finder, [Shifted(25)]), "metric", np.diag(M))
    assert (found.values["gap_bounded"].low >= 0) == competes


def test_a_nearly_psd_model_beyond_the_limit_is_not_refuted_for_its_low_F():
    problem = Problem([[0, 0, 0], [1, 1, 0], [0.5, 0.5 + OFF, 0]], [0, 0, 1], [(0, 1)], 0.5)
    plain = checker.bracket(problem, fast, Finder, [[0, 0, 0]], [], 0.01)
    proved = checker.bounded(plain, fast, Finder, [Shifted(2.0**20, [(0, 1, 2)], [0.5], OFF**2)])
    M = 2.0**59 * np.array([[1, -1, 0], [-1, 1, 0], [0, 0, -1e-30]])
    found = audited(proved, "metric", M)
    assert (found.values["F_model"].high, found.psd) == (0.25, "within_tolerance")


def test_an_indefinite_model_within_the_limit_cannot_undercut_it():
    found = audited(nearly_in_line(), "metric", 1e3 * np.array([[1, -1 - 1e-4], [-1 - 1e-4, 1]]), 1e-3)
    assert 0 < found.values["F_model"].low < 0.45
    assert (found.verdict, found.psd) == ("refuted", "refuted")
