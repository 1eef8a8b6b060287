"""The values of a result on tiny runs, against the literal loop, however wide the filter's enclosures are."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lmnn_solver.witnesses import Finder
from lmnn_verify.filter.ball import Ball
from lmnn_verify.filter.gradient import MOST_SEEN, union
from lmnn_verify.filter.objective import FilteredObjective
from lmnn_verify.input.problem import Problem, Run
from lmnn_verify.kernel.dual import Dual
from lmnn_verify.numbers.bounds import Bounds
from lmnn_verify.objective.exact import Objective
from support import literal
from support.cases import changed, holds, honest, parts
from support.checker import bracket
from support.tiny_runs import LINE, ROUNDED, ZIGZAG, checked, plane, pulled, replayed, replays, roomy

pytestmark = pytest.mark.usefixtures("probed_elsewhere")

CHECKS = ["psd", "update", "gradient_bound", "convexity", "descent", "guarantee"]
GAPS = {"gap_best", "gap_average", "ledger_gap", "theorem_gap"}


def blurred(share):
    """Every enclosure of the objective is still true, but wide, and far off at its midpoint."""

    def blur(x):
        return Ball(x.mid * (1 - share), 2 * x.radius + 1.01 * share * abs(x.mid))

    class Blurred(FilteredObjective):
        def enclose(self, stored):
            point, of = super().enclose(stored)
            return replace(point, F=blur(point.F), G=blur(point.G), terms=blur(point.terms)), of

        def enclose_F(self, *arguments, **options):
            F = super().enclose_F(*arguments, **options)
            return Bounds(F.low - abs(F.low) * share, F.high + abs(F.high) * share)

    return Blurred


@replays
def test_an_exact_run(replay):
    result = replayed(ZIGZAG, replay=replay, tolerance=0, cuts=[1])
    assert result.to_json() | {"values": None, "escalations": None} == {
        "format": 1,
        "verdict": "certified",
        "reason": None,
        "checks": dict.fromkeys(CHECKS, "proved"),
        "first_failure": None,
        "best_index": 2,
        "values": None,
        "not_psd": [],
        "steps": 3,
        "steps_checked": 3,
        "coverage": {"clipping": 0, "hinges": 2, "kinks": 0, "columns": 1},
        "varying_columns": 1,
        "steps_untested": 0,
        "miss_share": "0",
        "grade": "unknown",
        "tolerance": 0,
        "steps_below_tolerance": 0,
        "precision": "float64",
        "replay": replay,
        "escalations": None,
        "comparator": "best",
        "minimiser": "exists",
        "kinks": 0,
        "gamma_one_at_kinks": False,
        "diagnosis": None,
    }
    assert (bool(result), result.run) == (True, ZIGZAG)
    assert result.to_json()["values"]["A_T"] == ["0.3125", "0.3125"]
    figures = {
        "F": [1 / 4, 15 / 128, 29 / 256],
        "F_next": [15 / 128, 29 / 256, 51 / 256],
        "G_norm": [1.25, 0.75, 1.25],
        "w": [25 / 1024, 9 / 4096, 25 / 1024],
        "move": [5 / 32, 3 / 64, 5 / 32],
        "scale": [13 / 32, 13 / 64, 33 / 64],
        "gradient_bound": [9, 10, 9],
        "convexity": [9 / 32, 0, 9 / 32],
        "convexity_next": [1 / 16, 1 / 32, 9 / 32],
        "descent": [9 / 128, 0, 9 / 128],
        "Z": [[17 / 64]],
        "comparator": [[7 / 64]],
    } | {name: [0, 0, 0] for name in ("miss", "epsilon", "kappa")}
    assert [
        name
        for name, shown in figures.items()
        if not np.allclose((result.trace | result.matrices)[name], shown)
    ] == []


@pytest.mark.parametrize("replay", ["mpmath", "fast", blurred(1e-6), blurred(0.9)])
@pytest.mark.parametrize("faulty", [False, True])
@pytest.mark.parametrize("cuts", [(), (2,)])
def test_true_values_however_wide_the_enclosures(replay, faulty, cuts):
    M = np.array(ROUNDED.M)
    M[2:] += np.array([[[-0.7, 0.3], [0.1, -0.2]], [[0.5, 0.2], [0, -0.9]]]) * faulty
    result = replayed(changed(ROUNDED, M=M), replay=replay, cuts=cuts, comparator=[[1, 0.5], [0.5, 2]])
    assert (result.verdict, result.comparator) == ("refuted" if faulty else "certified", "given")
    assert result.checks["update"] == ("refuted" if faulty else "within_tolerance")
    assert not faulty or (result.first_failure.step, result.checks["psd"]) == (1, "refuted")


@pytest.mark.parametrize("replay", [blurred(1e-6), blurred(1e-3)])
def test_steps_that_wide_enclosures_decide_have_true_values(replay):
    assert replayed(ROUNDED, replay=replay, tolerance=0.5, comparator=np.eye(2)).certified


@pytest.mark.parametrize("scale", [2.0**-300, 2.0**450])
def test_numbers_out_of_the_filters_range(scale):
    run = changed(plane(*(np.diag([m, 1]) * scale for m in (2, 1, 0))), eta=[scale] * 2)
    assert replayed(run).certified


@pytest.mark.parametrize(("m", "eta"), [(1, 2.0**300), (1, 2.0**1000), (2.0**-120, 2.0**-120)])
def test_steps_that_are_too_long_or_too_short_for_the_filter(m, eta):
    assert replayed(pulled([[[m]], [[0]], [[0]]], [m, eta])).certified


@replays
def test_the_average_meets_the_hinges_of_every_range(replay):
    # The hinge is active at M_0 alone, and at the average.
    assert replayed(honest(LINE, [[0]], [0.25, 2.0**-6]), replay=replay, cuts=[1]).certified


def test_what_ranges_have_seen_is_lost_only_as_a_whole():
    a, b = np.array([0, 3, 4]), np.array([1, 3, 9])
    assert union(a, b).tolist() == [0, 1, 3, 4, 9]
    assert union(a, None) is union(None, b) is union(a, np.broadcast_to(0, MOST_SEEN + 1)) is None


@replays
@pytest.mark.parametrize("cuts", [(), (3,)])
def test_the_best_index_is_the_least_of_exact_ties_and_never_T(replay, cuts):
    M = [np.diag([m, 1.0]) for m in (2, 1, 0, 0, 0)]
    assert checked(plane(*M), replay, cuts=cuts).best_index == 2
    assert checked(plane(*M[:3]), replay, cuts=cuts).best_index == 1
    M[2] = np.diag([5e-324, 1.0])
    assert checked(plane(*M), replay, cuts=cuts).best_index == 3


@pytest.mark.parametrize("cuts", [(), (2,), (3,)])
@pytest.mark.parametrize(
    ("mid", "rad"),
    [([3, 4, 1, 1], [0, 2, 0, 0]), ([2.5, 1.5, 4, 2], [0.5, 1, 4, 1]), ([3, 6, 9, 0], [0, 4, 8, 1])],
)
def test_the_best_iterate_is_found_however_wide_the_enclosures(mid, rad, cuts):
    class Wide(FilteredObjective):
        def enclose(self, stored):
            (point, of), t = super().enclose(stored), stored[:, 1, 1].astype(int) - 1
            return replace(point, F=Ball(np.r_[mid, 0.0][t], np.r_[rad, 0.0][t])), of

    run = plane(*(np.diag([F, t + 1]) for t, F in enumerate([3, 2, 1, 1, 0])))
    result = checked(run, Wide, cuts=cuts)
    assert (result.best_index, result.values["F_best"].fractions()) == (2, (1, 1))


def test_steps_too_short_for_the_tolerance_are_counted():
    run = roomy([np.diag([0, 4])] * 4, [3.9e-10, 4.1e-10, 1])
    assert checked(run, "mpmath").steps_below_tolerance == 1
    assert checked(Run([[0]], [0], [], 1, [1], [[[1]], [[1]]]), "mpmath").steps_below_tolerance == 0


def against(run, L, replay, weight=None):
    duals = [] if weight is None else [Dual([(0, 1, 2)], [weight])]
    return checked(run, replay, comparator=bracket(run.problem, Objective, Finder, L, duals, 1))


@replays
@pytest.mark.parametrize(("L", "minimiser"), [(0.5, "exists"), (0.25, "unknown")])
def test_the_gaps_against_a_bracket(replay, L, minimiser):
    run = honest(Problem(LINE.X, LINE.y, LINE.targets, 1), [[0]], [2.0**-7] * 2)  # F(m) = [1 − 8m]₊
    result, top = against(run, [[L]], replay), max(1 - 8 * L * L, 0)
    ledger, theorem = ((L**4 + G**2 * 2.0**-13) * 32 for G in (8, 10))  # at Z = L², where F is `top`
    expected = {
        "F_star": (0, top),
        "F_comparator": (top, top),
        "gap_best": (0.5 - top, 0.5),
        "gap_average": (0.75 - top, 0.75),
        "R": (L * L, L * L),
        "ledger_gap": (ledger, ledger + top),
        "theorem_gap": (theorem, theorem + top),
    }
    for name, ends in expected.items():
        assert all(holds(result.values[name], end) for end in ends), name
        assert result.values[name].fractions() == pytest.approx(ends, abs=1e-12), name
    assert (result.comparator, result.minimiser, result.not_psd) == ("optimum", minimiser, ())


@replays
@pytest.mark.parametrize("L", [0, 0.25, 1])
def test_the_bounds_on_the_gap_hold_however_poor_the_bracket(replay, L):
    values = against(honest(LINE, [[0]], [2.0**-6] * 4), [[L]], replay, weight=1 / 16).values
    gap = values["F_average"].fractions()[1] - Fraction(3, 32)
    assert gap <= values["gap_average"].fractions()[1] <= values["ledger_gap"].fractions()[1]
    assert values["ledger_gap"].high <= values["theorem_gap"].high
    assert values["gap_best"].low >= 0
    excess = literal.F(*parts(LINE), literal.fractions([[L * L]])) - Fraction(1, 16)
    for name in ("ledger", "theorem"):
        assert values[f"{name}_gap"].fractions()[1] == values[f"{name}_bound"].fractions()[1] + excess


@replays
@pytest.mark.parametrize(
    ("M", "not_psd"),
    [
        ([(3, 1), (2, 1), (1, -1)], ()),
        ([(3, 1), (2, -1), (1, 1), (0, 1)], ("average",)),
        ([(3, 1), (2, 1), (1, -1), (0, 1)], ("best", "average")),
    ],
    ids=["the last", "one on the way", "the best"],
)
def test_what_is_no_metric_has_no_gap(replay, M, not_psd):
    result = against(plane(*map(np.diag, M)), [[0, 1]], replay)
    assert (result.not_psd, result.to_json()["not_psd"]) == (not_psd, list(not_psd))
    expected = {f"gap_{name}" for name in ("best", "average") if name not in not_psd}
    assert GAPS & set(result.values) == expected | (set() if not_psd else {"ledger_gap"})


@replays
def test_only_iterates_that_are_proved_psd_have_a_gap_of_at_least_zero(replay):
    for corner, least in ((0, 0), (-1e-30, -3)):
        values = against(plane(np.diag([1, corner]), np.zeros((2, 2))), [[2, 0]], replay).values
        assert values["gap_best"].fractions() == (least, 1)


@replays
@pytest.mark.parametrize(("x", "absent"), [(0, set()), (2.0**-40, {"theorem_gap"})])
def test_the_theorems_gap_is_given_only_if_W_is_within_its_limit(replay, x, absent):
    result = against(pulled([[[3]], [[2 + x]]], [1]), [[0]], replay)
    assert (result.verdict, GAPS - set(result.values)) == ("certified", absent)


@replays
def test_without_a_bracket_no_gap_is_claimed(replay):
    result = checked(Run(*parts(LINE)[:3], 1, [1], [[[1]], [[1]]]), replay, comparator=[[0.125]])
    assert (result.minimiser, {"F_star", *GAPS} & set(result.values)) == ("unknown", set())
