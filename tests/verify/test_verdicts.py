"""Runs small enough to follow by hand, each on the edge of one check."""

import re
from fractions import Fraction

import numpy as np
import pytest

from lmnn_verify.kernel.hypotheses import Problem
from lmnncert import InputError, Run, certify, optimum, solve, summary, verify
from lmnncert.data import bundled
from support.cases import blobs, changed, holds, honest
from support.tiny_runs import plane

pytestmark = pytest.mark.parametrize("replay", ["mpmath", "fast"])
LINE = Problem([[0], [1], [3]], ["A", "A", "B"], [(0, 1)], 0.25)


@pytest.mark.parametrize("mu", [0, 0.5, 1])
@pytest.mark.parametrize("name", ["iris", "wine", "zoo", "balance_scale"])
def test_the_bundled_sets_certify(replay, name, mu):
    result = certify(
        bundled(name), mu=mu, steps=50 if replay == "fast" else 3, replay=replay, comparator="best"
    )
    assert (result.verdict, result.replay) == ("certified", replay)
    assert {status for check, status in result.checks.items() if check != "update"} == {"proved"}
    assert result.minimiser == ("exists" if mu < 1 else "unknown")


def test_an_exact_run_is_proved_with_no_tolerance(replay):
    result = verify(
        honest(LINE, [[0]], [0.125] * 119 + [2.0]), replay=replay, tolerance=0, comparator=[[0.125]]
    )
    assert set(result.checks.values()) == {"proved"}
    assert result.run.M[120][0, 0] == 83 / 32
    assert holds(result.values["F_best"], Fraction(3, 32))
    assert 1.834 < float(result.values["theorem_bound"]) < 1.8343


def test_one_inexact_step_anywhere_makes_update_within_tolerance(replay):
    run = plane(np.diag([3, 1]), np.diag([2, 1]), np.diag([1, 1]), np.diag([0, 1]))
    for t in (1, 2, 3):
        M = np.array(run.M)
        M[t:, 1, 1] += 2.0**-52
        assert verify(changed(run, M=M), replay=replay).checks["update"] == "within_tolerance"
        assert verify(changed(run, M=M), replay=replay, tolerance=0).first_failure.step == t - 1


@pytest.mark.parametrize(
    ("miss", "limit", "words"),
    [
        (lambda x: [[0, 0], [0, -x]], 2, "not PSD"),  # P alone; s = ‖M‖ + ηG = 2
        (lambda x: [[0, x], [-x, 0]], 2 / 8**0.5, "not symmetric"),
    ],
)
def test_the_tolerance_is_applied_to_the_letter(replay, miss, limit, words):
    inside, outside = (
        verify(plane(np.diag([1, 0]), miss(limit * 1e-10 * f)), replay=replay) for f in (1 - 1e-9, 1 + 1e-9)
    )
    # With P = N = miss, ‖PN‖ is far inside its tolerance.
    assert (inside.verdict, outside.verdict) == ("certified", "refuted")
    assert words in outside.first_failure.message
    assert "Residual 1.0e-10, tolerance 1e-10" in outside.first_failure.message


def test_the_tolerance_on_N_and_on_PN(replay):
    def verdicts(make, limit):
        return [verify(make(limit * 1e-10 * f), replay=replay).verdict for f in (1 - 1e-4, 1 + 1e-4)]

    # P = diag(1 + x, 0) and N = diag(x, 0): both PSD, and ‖PN‖ = x (1 + x) against 3 (1 + 2x).
    assert verdicts(lambda x: plane(np.diag([2, 0]), np.diag([1 + x, 0])), 3) == ["certified", "refuted"]
    # P = 0 and N = diag(0, −x): PN = 0, and only N fails to be PSD.
    assert verdicts(lambda x: plane(np.diag([1, x]), np.zeros((2, 2))), 2) == ["certified", "refuted"]


@pytest.mark.parametrize("t", [0, 1, 2])
def test_an_iterate_that_is_not_quite_psd_is_reported_with_its_shift(replay, t):
    M = np.array([np.diag([2.0, 0]), np.diag([1.0, 0]), np.diag([0.0, 0])])
    M[t, 1, 1] = -1e-30
    result = verify(plane(*M), replay=replay)
    assert (result.verdict, result.checks["psd"]) == ("certified", "within_tolerance")
    assert 1e-30 <= result.values["psd_shift"].low < 1e-13
    assert re.search(r"PSD after adding \S+ \* I", summary(result))


def test_rounding_that_tips_W_over_its_limit_is_said(replay):
    run = Run([[0], [1]], [0, 0], [(0, 1)], 0.0, [1.0], [[[3]], [[2 + 2.0**-40]]])
    result = verify(run, replay=replay)
    assert (result.verdict, result.checks["guarantee"]) == ("certified", "within_tolerance")
    assert result.values["W"].low > result.values["W_limit"].high
    assert "theorem's bound" not in summary(result)
    assert verify(run, replay=replay, tolerance=1e-20).checks["guarantee"] == "refuted"


def test_the_tolerance_never_enters_a_bound(replay):
    run = solve(blobs(np.random.default_rng(0)), steps=5)
    results = [verify(run, replay=replay, tolerance=tolerance) for tolerance in (1e-11, 1e-3, 1e-30)]
    assert [result.verdict for result in results] == ["certified", "certified", "refuted"]
    assert results[0].values == results[1].values == results[2].values
    assert "looser than the default" in summary(results[1])


def test_the_best_index_is_the_least_of_exact_ties_and_never_T(replay):
    M = [np.diag([m, 1.0]) for m in (2, 1, 0, 0, 0)]
    assert verify(plane(*M), replay=replay).best_index == 2
    assert verify(plane(*M[:3]), replay=replay).best_index == 1
    M[2] = np.diag([5e-324, 1.0])
    assert verify(plane(*M), replay=replay).best_index == 3


def test_the_first_of_several_bad_steps_is_named_across_ranges(replay):
    run = honest(LINE, [[0]], [0.125] * 140)
    for t in (0, 9, 10, 46, 47, 139):
        M = np.array(run.M)
        M[[t + 1, 140]] += 1
        result = verify(changed(run, M=M), replay=replay)
        assert (result.verdict, result.first_failure.step, result.first_failure.check) == (
            "refuted",
            t,
            "update",
        )
        assert not result


@pytest.mark.parametrize("name", ["M_0", "the comparator"])
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [([[1, 0], [0, -2e-10]], "has the eigenvalue -2.0e-10"), ([[1, 1e-10], [0, 0]], "is not symmetric")],
)
def test_a_start_or_comparator_outside_the_cone_breaks_a_hypothesis(replay, name, matrix, cause):
    start, comparator = (matrix, "best") if name == "M_0" else (np.diag([1, 0]), matrix)
    with pytest.raises(InputError, match=f"{name} {cause}"):
        verify(plane(start, np.zeros((2, 2))), replay=replay, comparator=comparator)


def test_a_comparator_that_is_psd_up_to_rounding_is_moved_into_the_cone(replay):
    run = plane(np.diag([1, 1]), np.diag([0, 1]))
    assert verify(run, replay=replay, comparator=np.diag([-1e-12, 1])).values["F_comparator"].low >= 0


def test_the_gaps_come_from_the_bracket_of_this_very_problem(replay):
    run = honest(LINE, [[1]], [0.125])
    values = verify(run, replay=replay, comparator="optimum").values
    assert holds(values["F_star"], Fraction(3, 32))
    assert holds(values["gap_best"], Fraction(21, 32))
    assert holds(values["gap_average"], Fraction(21, 32))
    others = [{"X": [[0], [1], [4]]}, {"mu": 0.5}, {"targets": [(1, 0)]}, {"y": [0, 0, 0]}]
    for other in others:
        with pytest.raises(InputError, match="another problem"):
            verify(run, replay=replay, comparator=optimum(changed(run, **other)))
