"""The rules of a verdict, each on a run that breaks it and on one that just keeps it."""

import re
from fractions import Fraction

import numpy as np
import pytest

from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Run
from support import literal
from support.cases import changed, honest
from support.tiny_runs import ZIGZAG, checked, named, offering, plane, pulled, replayed, replays, roomy
from support.whole_runs import missing

pytestmark = pytest.mark.usefixtures("probed_elsewhere")
CERTIFIED = ("certified",)
sides = pytest.mark.parametrize("factor", [0.999, 1.001], ids=["inside", "outside"])


# The tolerance on the distance from the exact step

#: Steps that miss by x, each with s = 5.
MISSES = {
    "too short": lambda x: (np.diag([4, 0]), np.diag([3 + x, 0])),
    "too long": lambda x: (np.diag([4, 0]), np.diag([3 - x, 0])),
    "out of the cone": lambda x: (np.diag([4, 0]), np.diag([3, -x])),
    "into the null space": lambda x: (np.diag([4, 0]), np.diag([3, x])),
    "clipped too little": lambda x: (np.diag([0, 4]), np.diag([-x, 4])),
    "clipped to a floor": lambda x: (np.diag([0, 4]), np.diag([x, 4])),
    "clipped too much": lambda x: (np.diag([4, x]), np.diag([3, 0])),
    "turned": lambda x: (np.diag([4, 0]), [[3, x * 0.5**0.5], [x * 0.5**0.5, 0]]),
    "skew": lambda x: (np.diag([4, 0]), [[3, x * 0.5**0.5], [-x * 0.5**0.5, 0]]),
}


@replays
@sides
@pytest.mark.parametrize("miss", MISSES)
def test_a_step_is_refuted_just_when_it_misses_by_more_than_the_tolerance(replay, factor, miss):
    result = checked(plane(*MISSES[miss](5e-10 * factor)), replay)
    assert (result.verdict == "refuted") == (result.checks["update"] == "refuted") == (factor > 1)
    assert float(result.values["step_error"]) == pytest.approx(5e-10 * factor, rel=1e-4, abs=0)
    if factor > 1:
        assert named(result) == ("refuted", "MISSED", 0)
        assert "Residual 1.0e-10, tolerance 1e-10" in result.first_failure.message
    else:  # a step that is clipped to where it began has no move to be measured by
        stands = miss in ("clipped too little", "clipped to a floor")
        assert named(result) == (("undecided", "OVER_MOVES", 0) if stands else CERTIFIED)


@replays
@pytest.mark.parametrize(("beyond", "verdict"), [(0, "certified"), (2.0**-80, "refuted")])
def test_a_miss_of_exactly_the_tolerance_passes(replay, beyond, verdict):
    run = plane(np.diag([1, 0]), np.diag([0, -(2.0**-29) - beyond]))  # s = 2
    assert checked(run, replay, tolerance=2.0**-30).verdict == verdict


@replays
@pytest.mark.parametrize("t", range(4))
@sides
def test_each_step_has_a_tolerance_of_its_own(replay, t, factor):
    eta, M = np.array([1.0, 64, 8, 2]), np.zeros((5, 2, 2))  # every step is clipped to 0, so s = η
    M[0, 0, 0], M[t + 1, 1, 1] = 2.0**-20, -eta[t] * 2.0**-40 * factor
    M[t + 2 :, 1, 1] = 0
    result = checked(pulled(M, eta), replay, tolerance=2.0**-40)
    assert named(result) == (("refuted", "MISSED", t) if factor > 1 else CERTIFIED)


def test_the_tolerance_follows_the_precision():
    run = plane(np.diag([1, 1]), np.diag([0, 1 + 1e-7]))
    assert checked(run).verdict == "refuted"
    assert checked(changed(run, precision="float32")).verdict == "certified"
    assert checked(run, precision="float32").to_json()["precision"] == "float32"
    assert checked(changed(run, precision="float32"), precision="float64").verdict == "refuted"


@replays
@pytest.mark.parametrize("t", [0, 1, 2])
@pytest.mark.parametrize("cuts", [(), (1,)])
def test_a_step_that_is_an_ulp_off_is_seen(replay, t, cuts):
    M = np.array([np.diag([m, 1.0]) for m in (3, 2, 1, 0)])
    M[t + 1 :, 1, 1] += 2.0**-52
    assert checked(roomy(M, [1] * 3), replay, cuts=cuts).checks["update"] == "within_tolerance"
    result = checked(plane(*M), replay, cuts=cuts, tolerance=0)
    assert (result.verdict, bool(result), result.to_json()["first_failure"]["step"]) == ("refuted", False, t)


@replays
@pytest.mark.parametrize(
    "M",
    [([[5, 1], [1, 2]], [[4, 1], [1, 2]]), ([[1, 0], [0, 0]], [[0, 0], [0, 0]]), [np.diag([0, 2])] * 2],
    ids=["irrational eigenvectors", "to zero", "clipped back"],
)
def test_an_exact_step_needs_no_tolerance(replay, M):
    result = replayed(plane(*M), replay=replay, tolerance=0)
    assert (result.verdict, set(result.checks.values())) == ("certified", {"proved"})
    assert result.values["step_error"].fractions() == result.values["psd_shift"].fractions() == (0, 0)


@pytest.mark.parametrize(
    "run",
    [ZIGZAG, roomy([[[3, 2], [2, 4]], [[2, 2], [2, 4]], [[1, 2], [2, 4]]], [1, 1])],
    ids=["over a kink", "to a singular matrix"],
)
def test_exact_steps_are_found_so_behind_enclosures(run):
    assert set(checked(run).checks.values()) == {"proved"}


@replays
def test_no_float_is_an_irrational_projection(replay):
    run = honest(plane(np.eye(2), np.eye(2)).problem, np.ones((2, 2)), [1])
    assert checked(run, replay).checks["update"] == "within_tolerance"
    assert named(checked(run, replay, tolerance=0)) == ("refuted", "MISSED", 0)


@replays
@pytest.mark.parametrize(
    "M",
    [
        (np.diag([1, 1]), np.diag([-(2.0**-99), 1])),
        (np.diag([1, 2.0**-99]), np.zeros((2, 2))),
        (np.diag([2, 0]), np.diag([1, 2.0**-99])),
        (np.diag([2, 1]), [[1, 2.0**-99], [-(2.0**-99), 1]]),
        (np.diag([2.0**-99, 1]), np.diag([-(2.0**-99), 1])),
    ],
    ids=["P", "N", "PN", "skew", "mirrored"],
)
def test_a_step_is_exact_only_if_every_part_of_it_is(replay, M):
    assert checked(plane(*M), replay).checks["update"] != "proved"
    assert checked(plane(*M), replay, tolerance=0).verdict == "refuted"


@replays
def test_a_step_that_no_witness_decides_is_undecided(replay):
    run = plane(np.diag([2, 1]), np.diag([1, 1 + 2.0**-52]))
    result = checked(run, replay, offering(spectra=lambda start, Y: []))
    assert (named(result), result.first_failure) == (("undecided", "UNRESOLVED", 0), None)
    assert result.checks["update"] == "undecided"
    assert all(fact in result.reason for fact in ("Step 0", "0 to 2.9e+0", "3.3e-10", "tolerance"))


# The limit on W


def near_the_limit(x):
    """The limit is 30² + 10², and W is 4 x M_2 more."""
    return pulled(np.reshape([2.0**18 + 40 - x, 2.0**18 + 10 - x, 2.0**18], (3, 1, 1)), [30, 10])


@replays
@pytest.mark.parametrize(
    ("x", "status"),
    [
        (0, "proved"),
        (2.0**-34, "within_tolerance"),
        (2.0**-20, "within_tolerance"),
        (2.0**-20 + 2.0**-34, "undecided"),
    ],
)
def test_W_may_exceed_its_limit_by_a_thousandth(replay, x, status):
    result = replayed(near_the_limit(x), replay=replay)
    assert (result.checks["guarantee"], result.first_failure) == (status, None)
    assert named(result) == (("undecided", "OVER_LIMIT", 1) if status == "undecided" else CERTIFIED)
    assert result.values["W"].fractions()[1] >= 1000 + Fraction(x) * 2**20


def test_the_reason_for_a_W_over_its_limit_has_its_figures_and_a_remedy():
    reason = checked(near_the_limit(2.0**-12), "mpmath", precision="float32").reason
    assert all(fact in reason for fact in ("step 1", "1256", "1000", "float64", "standardise", "longer"))


@replays
@pytest.mark.parametrize(("x", "status"), [(2.0**-20, "within_tolerance"), (2.0**-19, "refuted")])
def test_only_a_refuted_run_is_blamed_for_its_W(replay, x, status):
    result = checked(near_the_limit(x), replay, tolerance=1e-20)
    assert (named(result), result.checks["guarantee"]) == (("refuted", "MISSED", 1), status)
    assert result.reason is None


@replays
@pytest.mark.parametrize(("drift", "verdict"), [(1e-11, "certified"), (1, "refuted")])
def test_with_a_B_data_of_zero_F_is_constant_and_W_is_zero(replay, drift, verdict):
    run = Run([[1]] * 3, [0, 0, 1], [(0, 1)], 0.5, [1, 1], [[[1 + t * drift]] for t in range(3)])
    result = replayed(run, replay=replay, comparator=[[1]])
    assert (result.verdict, result.checks["guarantee"]) == (verdict, "proved")
    assert {result.values[name].fractions() for name in ("W", "W_limit", "ledger_bound")} == {(0, 0)}


@replays
def test_a_B_data_that_is_nearly_zero_excuses_no_W(replay):
    run = Run([[1], [1], [1 + 2.0**-40]], [0, 0, 1], [(0, 1)], 0.5, [1], [[[1]], [[1 + 1e-11]]])
    assert checked(run, replay).checks["guarantee"] == "undecided"


# The cone


@replays
@pytest.mark.parametrize("t", [0, 1, 2])
def test_an_iterate_that_is_not_quite_psd(replay, t):
    M = np.array([np.diag([m, 0.0]) for m in (2, 1, 0)])
    M[t, 1, 1] = -1e-30
    result = replayed(plane(*M), replay=replay, comparator=np.eye(2))
    assert (result.verdict, result.not_psd) == ("certified", ())
    assert result.checks["psd"] == result.checks["update"] == "within_tolerance"
    assert 1e-30 <= result.values["psd_shift"].low < 1e-13


@replays
@sides
def test_an_iterate_is_psd_within_the_tolerance_of_its_step(replay, factor):
    result = checked(plane(*MISSES["out of the cone"](5e-10 * factor)), replay)
    assert result.checks["psd"] == ("within_tolerance" if factor < 1 else "refuted")


@replays
def test_a_start_that_one_exact_step_brings_into_the_cone(replay):
    result = checked(plane(np.diag([-1e-30, 1]), np.diag([0, 1])), replay)
    assert result.checks["update"] == "within_tolerance"
    assert result.values["F_comparator"].low >= 0 > result.values["F_best"].high


@replays
@pytest.mark.parametrize("cuts", [(), (1, 2)])
def test_a_long_way_out_of_the_cone_and_back(replay, cuts):
    run = plane(*(np.diag([m, 1]) for m in (1, -3, 1, 1)))
    result = replayed(run, replay=replay, cuts=cuts, comparator=np.eye(2))
    assert (result.checks["psd"], result.not_psd) == ("refuted", ("best", "average"))
    assert 3 <= result.values["psd_shift"].low < 3 + 1e-9


@replays
def test_a_start_that_no_witness_shows_psd_is_undecided(replay):
    run = pulled([[[m, 3], [3, 6]] for m in (2.5, 2)], [0.5])
    blind = offering(factors=lambda A: (None, None), definite=lambda A, relations: [])
    assert checked(run, replay).certified
    result = checked(run, replay, blind)
    assert (result.verdict, result.checks["psd"]) == ("undecided", "undecided")
    assert (result.not_psd, result.first_failure) == (("best", "average"), None)


@replays
@pytest.mark.parametrize("name", ["M_0", "the comparator"])
@pytest.mark.parametrize(
    ("miss", "cause"),
    [
        (lambda x: [[4, 0], [0, -x]], "is not PSD: it has an eigenvalue of -4.0e-10 or less"),
        (lambda x: [[4, x / 2**0.5], [-x / 2**0.5, 0]], "is not symmetric"),
    ],
    ids=["eigenvalue", "skew"],
)
def test_the_hypothesis_on_a_start_or_a_comparator(replay, name, miss, cause):
    def result(x):
        start, comparator = (miss(x), None) if name == "M_0" else (np.diag([4, 0]), miss(x))
        return checked(plane(start, np.diag([3, 0])), replay, comparator=comparator)

    assert literal.is_psd(literal.fractions(result(3.999e-10).matrices["comparator"]))
    with pytest.raises(InputError, match=f"{name} {cause}"):
        result(4.001e-10)


@replays
def test_the_best_and_the_last_iterate_are_lifted_into_the_cone_to_be_compared_with(replay):
    result = checked(plane(np.diag([4, 1]), [[1, 3], [3, 1]], [[1, 5], [5, 1]]), replay)
    assert named(result) == ("refuted", "MISSED", 0)
    assert result.matrices["comparator"] == pytest.approx(np.full((2, 2), 3))
    assert result.matrices["Z"] == pytest.approx(np.full((2, 2), 5))


@replays
def test_a_comparator_that_is_psd_up_to_rounding_is_moved_into_the_cone(replay):
    run = plane(np.diag([1, 1]), np.diag([0, 1]))
    assert checked(run, replay, comparator=np.diag([-1e-12, 1])).values["F_comparator"].low >= 0


# The words of a refutation


@pytest.mark.parametrize(
    ("M", "figures", "flaw"),
    [
        ([[0, 0], [0, -1]], ["1.0e+0", "5.0e-1", "1e-10", "-1.0e+0"], "not PSD"),
        ([[0, 1], [-1, 0]], ["1.4e+0", "7.0e-1", "1e-10", "2.8e+0"], "not symmetric"),
        ([[1, 0], [0, 0]], ["1.0e+0", "5.0e-1", "1e-10"], None),
        ([[1, 1e-11], [0, -1e-11]], ["1.0e+0", "5.0e-1", "1e-10"], None),
    ],
)
def test_the_words_of_a_refutation_give_the_miss_the_residual_and_the_tolerance(M, figures, flaw):
    result = checked(plane(np.diag([1, 0]), M, np.eye(2), np.eye(2)), "mpmath")
    failure = result.to_json()["first_failure"]
    assert (failure["step"], failure["check"], failure["message"][:3]) == (0, "update", "M_1")
    assert re.findall(r"-?[\d.]+e[+-]\d+", failure["message"]) == figures
    assert re.findall("not PSD|not symmetric", failure["message"]) == ([flaw] if flaw else [])
    assert result.trace["miss"][0] == pytest.approx(float(figures[0]), rel=0.02)


@replays
def test_a_step_away_from_nothing(replay):
    result = checked(Run([[0]], [0], [], 1, [1], [[[0]], [[1]]]), replay)
    assert (result.verdict, result.minimiser) == ("refuted", "unknown")
    assert result.first_failure.message.endswith("which is zero.")


@replays
def test_a_refutation_comes_before_an_earlier_doubt(replay):
    assert named(checked(missing([1, 1], [0.5, 8]), replay, tolerance=1e-6)) == ("refuted", "MISSED", 1)
