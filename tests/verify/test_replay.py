"""Whole replays of tiny runs: every value, every status, and the words of a refutation."""

import numpy as np
import pytest
from lmnn_verify.bracket import upper_bracket, with_dual
from lmnn_verify.comparator import lifted
from lmnn_verify.filter.engine import FastEngine
from lmnn_verify.objective import Point
from lmnn_verify.replay import replay

from lmnn_verify.filter.ball import Ball
from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.hypotheses import Problem, Run
from lmnn_verify.kernel.psd import require_psd
from lmnn_verify.numbers.exact import Exact
from support import literal
from support.cases import changed, honest
from support.literal import from_exact
from support.tiny_runs import LINE, ROUNDED, ZIGZAG, methods, plane, replayed

pytestmark = pytest.mark.usefixtures("probed_elsewhere")

CHECKS = ["psd", "update", "gradient_bound", "convexity", "descent", "guarantee"]


def blur(monkeypatch, share):
    """Every enclosure of the objective is still true, but wide, and far off at its midpoint."""
    point = FastEngine._point

    def blurred(*arguments):
        balls = vars(point(*arguments)).values()
        return Point(*(Ball(x.mid * (1 - share), 2 * x.rad + 1.01 * share * x.size) for x in balls))

    monkeypatch.setattr(FastEngine, "_point", blurred)


@methods
def test_an_exact_run(method, short_ranges):
    heard = []
    result = replayed(ZIGZAG, method=method, tolerance=0, progress=lambda *done: heard.append(done))
    assert result.to_json() | {"values": None, "escalations": None} == {
        "format": 1,
        "verdict": "certified",
        "checks": dict.fromkeys(CHECKS, "proved"),
        "first_failure": None,
        "best_index": 2,
        "values": None,
        "steps": 3,
        "steps_checked": 3,
        "tolerance": 0,
        "steps_below_tolerance": 0,
        "precision": "float64",
        "replay": method,
        "escalations": None,
        "comparator": "best",
        "minimiser": "exists",
        "kinks": 0,
        "gamma_one_at_kinks": False,
        "diagnosis": None,
    }
    assert (bool(result), heard, result.escalations > 0) == (True, [(1, 3), (3, 3)], method == "fast")
    assert result.to_json()["values"]["A_T"] == ["0.3125", "0.3125"]
    shown = {"F", "F_next", "G_norm", "w", "epsilon", "lift", "kappa", "convexity", "descent", "residual"}
    assert {name for name, series in result.trace.items() if len(series) == 3} > shown
    assert result.trace["Z"].tolist() == [[7 / 64]]
    assert result.trace["G_norm"].tolist() == [1.25, 0.75, 1.25]
    assert result.values["psd_shift"].high == 0


@pytest.mark.parametrize(("method", "share"), [("mpmath", 0), ("fast", 0), ("fast", 1e-6), ("fast", 0.9)])
@pytest.mark.parametrize("faulty", [False, True])
def test_true_values_however_wide_the_enclosures(method, share, faulty, monkeypatch):
    blur(monkeypatch, share)
    M = np.array(ROUNDED.M)
    M[2:] += np.array([[[-0.7, 0.3], [0.1, -0.2]], [[0.5, 0.2], [0, -0.9]]]) * faulty
    result = replayed(changed(ROUNDED, M=M), method=method, comparator=np.array([[1, 0.5], [0.5, 2]]))
    assert (result.verdict, result.comparator) == ("refuted" if faulty else "certified", "given")
    assert result.checks["update"] == ("refuted" if faulty else "within_tolerance")
    assert not faulty or (result.first_failure.step, result.checks["psd"]) == (1, "refuted")


@pytest.mark.parametrize("scale", [2.0**-300, 2.0**450])
def test_numbers_out_of_the_filters_range(scale):
    run = changed(plane(*(np.diag([m, 1]) * scale for m in (2, 1, 0))), eta=[scale] * 2)
    assert replayed(run).certified


@methods
@pytest.mark.parametrize("t", [0, 1, 2])
def test_a_step_that_is_an_ulp_off_is_seen(method, t, short_ranges):
    M = np.array([np.diag([m, 1.0]) for m in (3, 2, 1, 0)])
    M[t + 1 :, 1, 1] += 2.0**-52
    assert replay(plane(*M), method=method).checks["update"] == "within_tolerance"
    result = replay(plane(*M), method=method, tolerance=0)
    assert (result.verdict, bool(result), result.to_json()["first_failure"]["step"]) == ("refuted", False, t)


@methods
@pytest.mark.parametrize("t", [0, 1, 2])
def test_an_iterate_that_is_not_quite_psd(method, t):
    M = np.array([np.diag([m, 0.0]) for m in (2, 1, 0)])
    M[t, 1, 1] = -1e-30
    result = replay(plane(*M), method=method)
    assert (result.verdict, result.checks["psd"], result.checks["update"]) == (
        "certified",
        *["within_tolerance"] * 2,
    )
    assert 1e-30 <= result.values["psd_shift"].low < 1e-13


def test_a_start_that_one_exact_step_brings_into_the_cone():
    result = replay(plane(np.diag([-1e-30, 1]), np.diag([0, 1])), method="mpmath")
    assert result.checks["update"] == "within_tolerance"
    assert result.values["F_comparator"].low >= 0 > result.values["F_best"].high


def test_a_long_way_out_of_the_cone_and_back():
    run = plane(*(np.diag([m, 1]) for m in (1, -3, 1, 1)))
    assert replay(run).values["psd_shift"].low >= 3


@pytest.mark.parametrize(
    ("M", "message"),
    [
        (
            [[0, 0], [0, -1]],
            "Residual 5.0e-1, tolerance 1e-10. M_1 is not PSD: it has the eigenvalue -1.0e+0.",
        ),
        (
            [[0, 1], [-1, 0]],
            "Residual 1.4e+0, tolerance 1e-10. "
            "M_1 is not symmetric: it differs from its transpose by 2.8e+0.",
        ),
        ([[1, 0], [0, 0]], "Residual 2.5e-1, tolerance 1e-10."),
    ],
)
def test_the_words_of_a_refutation(M, message):
    result = replay(plane(np.diag([1, 0]), M), method="mpmath")
    assert vars(result.first_failure) == {
        "step": 0,
        "check": "update",
        "message": f"M_1 is not the projection of M_0 - eta*G. {message}",
    }
    assert result.trace["residual"][0] == pytest.approx(float(message[9:15]), rel=0.02)


def test_a_step_away_from_nothing():
    result = replay(Run([[0]], [0], [], 1, [1], [[[0]], [[1]]]), method="mpmath")
    assert (result.verdict, result.minimiser) == ("refuted", "unknown")
    assert result.first_failure.message.endswith("which is zero.")


@methods
def test_rounding_that_tips_W_over_its_limit(method):
    result = replayed(
        Run([[0], [1]], [0, 0], [(0, 1)], 0, [1, 1], [[[3]], [[2]], [[1 + 2.0**-51]]]), method=method
    )
    assert (result.verdict, result.checks["guarantee"]) == ("certified", "within_tolerance")


def test_the_tolerance_follows_the_precision():
    run, exact = plane(np.diag([1, 1]), np.diag([0, 1 + 1e-7])), {"method": "mpmath"}
    assert replay(run, **exact).verdict == "refuted"
    assert replay(changed(run, precision="float32"), **exact).verdict == "certified"
    assert replay(changed(run, precision="float32"), precision="float64", **exact).verdict == "refuted"


@pytest.mark.parametrize("name", ["M_0", "the comparator"])
@pytest.mark.parametrize(
    ("miss", "cause"),
    [
        (lambda x: [[4, 0], [0, -x]], "has the eigenvalue -4.0e-10"),
        (lambda x: [[4, x / 8**0.5], [-x / 8**0.5, 0]], "is not symmetric"),
    ],
    ids=["eigenvalue", "skew"],
)
def test_the_hypothesis_on_a_start_or_a_comparator(name, miss, cause):
    def result(x):
        start, comparator = (miss(x), None) if name == "M_0" else (np.diag([4, 0]), miss(x))
        return replay(plane(start, np.diag([3, 0])), method="mpmath", comparator=comparator)

    assert np.linalg.eigvalsh(result(3.999e-10).trace["Z"])[0] >= 0
    with pytest.raises(InputError, match=f"{name} {cause}"):
        result(4.001e-10)


@pytest.mark.parametrize(("L", "minimiser"), [(0.5, "exists"), (0.25, "unknown")])
def test_the_gaps_against_a_bracket(L, minimiser):
    run = honest(Problem(LINE.X, LINE.y, LINE.targets, 1), [[0]], [2.0**-7] * 2)  # F(m) = [1 − 8m]₊
    bracket = with_dual(upper_bracket(run.problem, [[L]], 1, "mpmath"), [], [])
    result, top = replay(run, method="mpmath", comparator=bracket), max(1 - 8 * L * L, 0)
    expected = {
        "F_star": (0, top),
        "gap_best": (0.5 - top, 0.5),
        "gap_average": (0.75 - top, 0.75),
        "R": (L * L,) * 2,
    }
    assert {name: result.values[name].fractions() for name in expected} == expected
    assert (result.comparator, result.minimiser) == ("optimum", minimiser)


def test_the_tolerance_and_the_lift_are_multiples_of_the_identity():
    flat = np.array([[1, -1], [-1, 1]])
    with pytest.raises(InputError, match="eigenvalue"):
        require_psd("M_0", flat - 3e-10 * np.eye(2), 1e-10)
    Z = from_exact(lifted(Exact.of(np.ones((2, 2)) - 5 * np.eye(2))))
    assert literal.is_psd(Z)
    assert Z.astype(float) == pytest.approx(np.ones((2, 2)))


def test_steps_too_short_for_the_tolerance_are_counted():
    run = changed(plane(*[np.diag([m, 0]) for m in (4, 4, 4, 3)]), eta=[3.9e-10, 4.1e-10, 1])
    assert replay(run, method="mpmath").steps_below_tolerance == 1
    assert replay(Run([[0]], [0], [], 1, [1], [[[1]], [[1]]]), method="mpmath").steps_below_tolerance == 0
