"""The rules of a verdict, each on a run that breaks it and on one that just keeps it."""

from fractions import Fraction

import numpy as np
import pytest

from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel import tolerances
from lmnn_verify.kernel.hypotheses import Run
from support import literal
from support.cases import changed, honest, parts
from support.tiny_runs import LINE, ZIGZAG, checked, named, offering, plane, pulled, replayed, replays, roomy

pytestmark = pytest.mark.usefixtures("probed_elsewhere")
CERTIFIED = ("certified",)
sides = pytest.mark.parametrize("factor", [0.999, 1.001], ids=["inside", "outside"])


def missing(moves, misses, start=2.0**12):
    """Step t should move by moves[t], and misses by misses[t] at a right angle to that."""
    first, second = start - np.cumsum([0, *moves]), 1 + np.cumsum([0, *misses])
    return roomy([np.diag(pair) for pair in zip(first, second, strict=True)], moves)


def test_the_thresholds_are_the_documented_ones():
    assert {name: value for name, value in vars(tolerances).items() if name.isupper()} == {
        "TOLERANCES": {"float64": 1e-10, "float32": 2e-5},
        "MOVE_PARTS": 100,
        "PATH_PARTS": 20,
        "LIMIT_PARTS": 1000,
        "ROUNDING": {"float64": (2.0**-49, 2.0**-24), "float32": (2.0**-20, 2.0**-8)},
        "KINK_REACH": 1 / 16,
        "MODEL_TOLERANCES": {2: 1e-2, 4: 1e-5, 8: 1e-10},
        "UNDERCUT": 1e-3,
        "WIDTH_FLOOR": 1e-6,
        "TRACE_ROOM": 10_000,
    }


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
        assert named(result) == (("undecided", "SWAMPED", 0) if stands else CERTIFIED)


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
    assert result.reason == (
        "Step 0 misses the exact step by 0 to 2.9e+0, and the tolerance allows 3.3e-10, "
        "which is too close to decide. Choose another tolerance."
    )


# One per cent of the longest move so far


@replays
@pytest.mark.parametrize(("beyond", "expected"), [(0, CERTIFIED), (2.0**-52, ("undecided", "SWAMPED", 0))])
def test_a_certified_step_misses_by_at_most_a_hundredth_of_its_move(replay, beyond, expected):
    result = checked(missing([100 / 128], [1 / 128 + beyond]), replay, tolerance=1e-3)
    assert (named(result), result.first_failure) == (expected, None)
    assert result.checks["update"] == ("undecided" if beyond else "within_tolerance")


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_the_reason_for_a_swamped_step_has_its_figures_and_a_remedy(precision):
    result = checked(missing([1, 0.5], [0, 0.25]), tolerance=1e-3, precision=precision)
    assert result.to_json()["reason"] == (
        "Step 1 is within the tolerance, but it may miss the exact step by 2.5e-1, and the longest exact "
        "move up to there may be as short as 9.9e-1. A miss of over 1% of that could hide a wrong solver. "
        f"To test it, {'run the solver in float64, ' * (precision == 'float32')}standardise the columns, "
        "or take longer steps."
    )


@replays
@sides
@pytest.mark.parametrize("cuts", [(), (1,), (2,), (3,), (1, 2, 3)], ids=str)
def test_the_longest_move_so_far_counts_in_every_later_range(replay, factor, cuts):
    run = missing([2.0**-10, 1, 2.0**-10, 2.0**-10], [0, 0, 0, 0.01 * factor])
    expected = CERTIFIED if factor < 1 else ("undecided", "SWAMPED", 3)
    assert named(checked(run, replay, tolerance=1e-3, cuts=cuts)) == expected


@replays
@pytest.mark.parametrize("cuts", [(), (1,), (2,), (1, 2, 3)], ids=str)
def test_the_later_moves_of_a_diverging_run_excuse_nothing(replay, cuts):
    run = missing([0.5, 1, 32, 1024], [0, 0.0101, 0, 0])
    assert named(checked(run, replay, tolerance=1e-3, cuts=cuts)) == ("undecided", "SWAMPED", 1)


@replays
@pytest.mark.parametrize("cuts", [(), (2,)], ids=str)
def test_many_short_moves_are_not_one_long_one(replay, cuts):
    run = missing([1] * 4, [0.0099, 0.0099, 0.0101, 0.02])
    assert named(checked(run, replay, tolerance=1e-3, cuts=cuts)) == ("undecided", "SWAMPED", 2)


@replays
@sides
def test_the_move_is_measured_after_clipping(replay, factor):
    run = roomy([np.diag([2.0**-10, 1]), np.diag([0, 1 + 2.0**-10 / 100 * factor])], [1])
    assert checked(run, replay, tolerance=1e-3).certified == (factor < 1)


@replays
def test_a_miss_that_only_exact_arithmetic_can_weigh_does_not_hide_the_next(replay):
    moves, M = [2.0**-50] * 3, [np.diag([1 - t * 2.0**-50, 1]) for t in (0, 1, 2, 2)]
    assert checked(roomy(M[:3], moves[:2]), replay).certified
    assert named(checked(roomy(M, moves), replay)) == ("undecided", "SWAMPED", 2)


def test_a_doubt_of_the_filter_is_settled_by_the_exact_moves_before_it():
    u = 2.0**-53  # the second step stands still, and misses by u
    for move, status in ((101, "within_tolerance"), (99, "undecided")):
        run = roomy([np.diag([1 - k * u, 1]) for k in (0, move, move)], [move * u, u])
        assert checked(run).checks["update"] == status


@replays
def test_a_run_that_drifts_uphill_within_the_tolerance_is_not_certified(replay):
    run = Run(*parts(LINE), [1e-20] * 3, [[[0.125 * (1 + 5e-11 * t)]] for t in range(4)])
    result = replayed(run, replay=replay, comparator=[[0.125]])
    values = result.values
    assert (values["F_average"] - values["F_comparator"]).low > values["theorem_bound"].high
    assert (named(result), result.checks["guarantee"]) == (("undecided", "SWAMPED", 0), "undecided")


@replays
@sides
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_where_G_is_zero_only_the_rounding_of_M_excuses_a_miss(replay, factor, precision):
    miss = 4 * tolerances.TOLERANCES[precision] * factor
    run = Run(*parts(LINE)[:3], 1, [1], [[[4]], [[4 + miss]]], precision)
    loose, default = (named(checked(run, replay, tolerance=tolerance)) for tolerance in (1e-2, None))
    assert loose == (CERTIFIED if factor < 1 else ("undecided", "SWAMPED", 0))
    assert default == (CERTIFIED if factor < 1 else ("refuted", "MISSED", 0))


@replays
@sides
def test_terms_of_G_that_cancel_excuse_no_larger_miss(replay, factor):
    # With the hinge active G is 3/4 − 3/4, while η times its terms makes s thousands of times ‖M‖.
    run = Run([[0], [1], [2]], [0, 0, 1], [(0, 1)], 0.25, [2.0**10], [[[0.25]], [[0.25 + 2.5e-11 * factor]]])
    assert named(checked(run, replay)) == (CERTIFIED if factor < 1 else ("undecided", "SWAMPED", 0))


@replays
def test_a_G_that_is_nearly_zero_is_not_exempt(replay):
    run = Run(*parts(LINE)[:3], 1 - 2.0**-53, [1], [[[4]], [[4 + 2.0**-50]]])
    assert named(checked(run, replay)) == ("undecided", "SWAMPED", 0)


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
    assert checked(near_the_limit(2.0**-12), "mpmath", precision="float32").reason == (
        "By step 1, rounding adds more to W than the theorem allows: W is up to 1256, against a "
        "limit of 1000. So only the ledger bound is proved. To prove the theorem's, run the solver in "
        "float64, standardise the columns, or take longer steps."
    )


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
@pytest.mark.parametrize(
    ("corners", "t", "not_psd"),
    [((2.5, 2), 0, ("best", "average")), ((4, 3, 2), 2, ()), ((4, 2.5, 2), 1, ("best", "average"))],
)
def test_an_iterate_that_no_witness_shows_psd_is_undecided(replay, corners, t, not_psd):
    run = pulled([[[m, 3], [3, 6]] for m in corners], -np.diff(corners))  # dominant while m ≥ 3
    blind = offering(factors=lambda A: (None, None), definite=lambda A, relations: [])
    assert checked(run, replay).certified
    result = checked(run, replay, blind)
    assert (named(result), result.checks["psd"]) == (("undecided", "NOT_SHOWN_PSD", t), "undecided")
    assert (result.not_psd, result.first_failure) == (not_psd, None)
    assert result.reason.startswith(f"No witness shows that M_{t} is PSD within the tolerance.")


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

    assert literal.is_psd(literal.fractions(result(3.999e-10).trace["comparator"]))
    with pytest.raises(InputError, match=f"{name} {cause}"):
        result(4.001e-10)


@replays
def test_the_best_and_the_last_iterate_are_lifted_into_the_cone_to_be_compared_with(replay):
    result = checked(plane(np.diag([4, 1]), [[1, 3], [3, 1]], [[1, 5], [5, 1]]), replay)
    assert named(result) == ("refuted", "MISSED", 0)
    assert result.trace["comparator"] == pytest.approx(np.full((2, 2), 3))
    assert result.trace["Z"] == pytest.approx(np.full((2, 2), 5))


@replays
def test_a_comparator_that_is_psd_up_to_rounding_is_moved_into_the_cone(replay):
    run = plane(np.diag([1, 1]), np.diag([0, 1]))
    assert checked(run, replay, comparator=np.diag([-1e-12, 1])).values["F_comparator"].low >= 0


# The words of a refutation


@pytest.mark.parametrize(
    ("M", "words"),
    [
        (
            [[0, 0], [0, -1]],
            "1.0e+0. Residual 5.0e-1, tolerance 1e-10. "
            "M_1 is not PSD: it has an eigenvalue of -1.0e+0 or less.",
        ),
        (
            [[0, 1], [-1, 0]],
            "1.4e+0. Residual 7.0e-1, tolerance 1e-10. "
            "M_1 is not symmetric: it differs from its transpose by 2.8e+0.",
        ),
        ([[1, 0], [0, 0]], "1.0e+0. Residual 5.0e-1, tolerance 1e-10."),
        ([[1, 1e-11], [0, -1e-11]], "1.0e+0. Residual 5.0e-1, tolerance 1e-10."),
    ],
)
def test_the_words_of_a_refutation(M, words):
    result = checked(plane(np.diag([1, 0]), M, np.eye(2), np.eye(2)), "mpmath")
    assert result.to_json()["first_failure"] == {
        "step": 0,
        "check": "update",
        "message": f"M_1 is not the projection of M_0 - eta*G: it misses by {words}",
    }
    assert result.trace["miss"][0] == pytest.approx(float(words[:6]), rel=0.02)


@replays
def test_a_step_away_from_nothing(replay):
    result = checked(Run([[0]], [0], [], 1, [1], [[[0]], [[1]]]), replay)
    assert (result.verdict, result.minimiser) == ("refuted", "unknown")
    assert result.first_failure.message.endswith("which is zero.")


@replays
def test_a_refutation_comes_before_an_earlier_doubt(replay):
    assert named(checked(missing([1, 1], [0.5, 8]), replay, tolerance=1e-3)) == ("refuted", "MISSED", 1)
