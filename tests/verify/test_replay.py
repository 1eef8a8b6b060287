"""Whole replays of tiny runs, with no solver: every value, every check's wiring, and every step's turn."""

import re
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from lmnn_verify import ranges
from lmnn_verify import replay as module
from lmnn_verify.bracket import upper_bracket, with_dual
from lmnn_verify.checks import Steps
from lmnn_verify.conclusion import Conclusion
from lmnn_verify.errors import InputError
from lmnn_verify.exact import Exact
from lmnn_verify.fast import probe
from lmnn_verify.fast.ball import Ball
from lmnn_verify.fast.engine import FastEngine
from lmnn_verify.ledger import Ledger
from lmnn_verify.objective import Objective, Point
from lmnn_verify.problem import Problem
from lmnn_verify.replay import replay
from lmnn_verify.run import Run
from support import cases, literal
from support.cases import changed, holds, honest, parts
from support.literal import fractions, from_exact

methods = pytest.mark.parametrize("method", ["mpmath", "fast"])
LINE = Problem([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0.25)
ZIGZAG = honest(LINE, [[0]], [0.125, 0.0625, 0.125])  # 0, 5/32, 7/64, 17/64: over the kink at 1/8 and back
ROUNDED = honest(cases.blobs(np.random.default_rng(5), 4, 2, 2, 1, 0.3), np.eye(2) / 3, [0.3, 0.1, 0.2])
CHECKS = ["psd", "update", "gradient_bound", "convexity", "descent", "guarantee"]


def plane(*M):
    """G = diag(1, 0) everywhere, and each step size is 1."""
    return Run([[0, 0], [1, 0]], [0, 0], [(0, 1)], 0.0, [1.0] * (len(M) - 1), M)


@pytest.fixture(autouse=True)
def probed_elsewhere(monkeypatch):
    monkeypatch.setattr(probe, "flaw", lambda: None)


@pytest.fixture
def short_ranges(monkeypatch):
    """Step 0, and then all the others."""

    def tasks(run, task, workers):
        for a, b in ((0, 1), (1, run.T)):
            yield replace(task, start=a, M=run.M[a : b + 1], eta=run.eta[a:b])

    monkeypatch.setattr(module, "_tasks", tasks)


def blur(monkeypatch, share):
    """Every enclosure of the objective is still true, but wide, and far off at its midpoint."""
    point = FastEngine._point

    def blurred(*arguments):
        balls = vars(point(*arguments)).values()
        return Point(*(Ball(x.mid * (1 - share), 2 * x.rad + 1.01 * share * x.size) for x in balls))

    monkeypatch.setattr(FastEngine, "_point", blurred)


def replayed(run, weights=None, **options):
    """The result, once every value is seen to hold the literal one. `weights` has each kink's ΔG and κ."""
    eps, plus = [], Conclusion.__init__

    def spy(conclusion, ledger, comparator):
        exact_sums, own = ledger.exact_sums, []
        ledger.exact_sums = lambda own_eps: own.append(own_eps) or exact_sums(own_eps)
        plus(conclusion, ledger, comparator)
        for stretch in ledger:
            steps = (
                [stretch.exact(t, own_eps=True) for t in range(len(stretch.eta))]
                if any(own)
                else [stretch.steps]
            )
            eps.extend(x for step in steps for x in from_exact(step.eps.bounds()[1]))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Conclusion, "__init__", spy)
        result = replay(run, **options)
    data, eye = parts(run.problem), np.eye(run.problem.d, dtype=int)
    M, eta = [literal.symmetric(matrix) for matrix in run.M], fractions(run.eta)
    F, A, B = [literal.F(*data, matrix) for matrix in M[:-1]], eta.sum(), literal.B_data(*data)
    Z = fractions(options["comparator"]) if "comparator" in options else M[F.index(min(F))]
    W = 2 * sum(eps) * M[-1].trace() + len(eye) * sum(eps) ** 2
    for t, size in enumerate(eta):
        change, kappa = (weights or {}).get(t, (0, 0))
        G = literal.G(*data, M[t]) + change
        Y = M[t] - size * G
        assert literal.is_psd(M[t + 1] - Y + eps[t] * eye)
        W += size**2 * (G * G).sum() + (M[t + 1] ** 2).sum() - (Y * Y).sum() + 2 * size * kappa
    R_squared, limit = ((M[0] - Z) ** 2).sum(), B**2 * (eta**2).sum()
    expected = {
        "B_data": B,
        "F_best": min(F),
        "F_average": literal.F(*data, sum(size * matrix for size, matrix in zip(eta, M, strict=False)) / A),
        "W": W,
        "W_limit": limit,
        "A_T": A,
        "epsilon": sum(eps),
        "F_comparator": literal.F(*data, Z),
        "ledger_bound": (R_squared + W) / (2 * A),
        "theorem_bound": (R_squared + limit) / (2 * A),
    }
    assert [name for name, value in expected.items() if not holds(result.values[name], value)] == []
    assert result.values["F_average"].width().high <= 1e-8 * abs(expected["F_average"])
    low, high = result.values["R"].fractions()
    assert low**2 <= R_squared <= high**2
    assert all(literal.is_psd(matrix + result.values["psd_shift"].fractions()[1] * eye) for matrix in M)
    assert (result.checks["psd"] == "proved") == all(map(literal.is_psd, M))
    assert (result.checks["guarantee"] == "proved") == (limit >= W)
    assert (result.best_index, result.steps_checked) == (F.index(min(F)), run.T)
    return result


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
    assert {name for name, series in result.trace.items() if len(series) == 3} == {*shown, "convexity_next"}
    assert result.trace["Z"].tolist() == [[7 / 64]]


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
            "Residual 1.4e+0, tolerance 1e-10. M_1 is not symmetric: it differs from its transpose by 2.8e+0.",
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


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tolerance": -1}, "tolerance is -1"),
        ({"precision": "half"}, "precision is 'half'"),
        ({"method": "guess"}, "must be fast or mpmath"),
        ({"comparator": np.eye(2)}, "has shape (2, 2)"),
        ({"comparator": [[np.nan]]}, "the comparator[0, 0] is nan"),
        *(
            (
                {"comparator": upper_bracket(changed(ZIGZAG, **other).problem, [[1]], 1, "mpmath")},
                "another problem",
            )
            for other in ({"X": [[0], [1], [4]]}, {"mu": 0.5}, {"targets": [(1, 0)]}, {"y": [0, 0, 0]})
        ),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        replay(ZIGZAG, **options)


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


def test_untrusted_floats_leave_everything_to_mpmath(monkeypatch):
    monkeypatch.setattr(probe, "flaw", lambda: "rounding is odd")
    with pytest.warns(RuntimeWarning, match="rounding is odd"):
        assert replay(ZIGZAG).replay == "mpmath"


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("method", ["mpmath", "fast"])
def test_the_ranges_hold_every_step_once(workers, method):
    for T in (1, 2, 11, 200):
        run = SimpleNamespace(T=T, M=np.arange(T + 1), eta=np.arange(T), problem=LINE)
        tasks = list(module._tasks(run, ranges.Task(*[None] * 3, method, *[None] * 6), workers))
        assert [t for task in tasks for t in task.eta] == list(range(T))
        assert all(
            task.M.tolist() == [task.start, *task.eta + 1] and 0 < len(task.eta) <= 64 for task in tasks
        )


@pytest.mark.parametrize(
    "mangle",
    [
        lambda first, rest: [],
        lambda first, rest: [first],
        lambda first, rest: [rest, first, rest],
        lambda first, rest: [first, first, rest],
        lambda first, rest: [first, replace(rest, token="another run")],
        lambda first, rest: [first, replace(rest, entries=rest.entries[:1])],
    ],
)
def test_a_step_that_nobody_checked_is_never_certified(mangle, short_ranges):
    result = replay(ZIGZAG, method="mpmath", mapper=lambda check, tasks: mangle(*map(check, tasks)))
    assert (result.verdict, set(result.checks.values()), set(result.values)) == (
        "undecided",
        {"undecided"},
        {"B_data"},
    )
    assert result.steps_checked < 3


def test_answers_about_one_replay_do_not_cover_another():
    kept = []
    assert replay(ZIGZAG, method="mpmath", mapper=lambda check, tasks: kept.extend(map(check, tasks)) or kept)
    assert replay(ZIGZAG, method="mpmath", mapper=lambda check, tasks: kept).verdict == "undecided"


def test_the_average_meets_the_hinges_of_every_range(short_ranges):
    # The hinge is active at M_0 alone, and at the average.
    assert replayed(honest(LINE, [[0]], [0.25, 2.0**-6])).certified


def spoil(monkeypatch, name, value):
    method = getattr(Steps, name)
    if callable(method):
        monkeypatch.setattr(Steps, name, lambda *arguments: value(method(*arguments)))
    else:
        monkeypatch.setattr(Steps, name, property(lambda steps: value(method.func(steps))))


@methods
@pytest.mark.parametrize("where", ["gradient_bound", "convexity at the next", "convexity at Z", "descent"])
def test_a_lemma_that_fails_by_a_hair_leaves_the_run_undecided(method, where, monkeypatch):
    # Without the hair, each of these is an equality.
    run, hair = plane(np.diag([2, 1]), np.diag([1, 1])), 2.0**-200
    if where == "gradient_bound":
        monkeypatch.setattr(Objective, "B", Exact(1) - hair)
    elif where == "descent":
        spoil(monkeypatch, "descent_slack", lambda slack: slack - 2.0**-30)  # past the fast ε
    elif where == "convexity at Z":
        run, slack = honest(LINE, [[0]], [0.125]), Conclusion._convexity
        monkeypatch.setattr(Conclusion, "_convexity", lambda *arguments: slack(*arguments) - hair)
    else:
        run = honest(LINE, [[0.125]], [0.0625])  # from the kink, whose tangent is not F beyond it
        spoil(monkeypatch, "convexity_next", lambda slack: slack - 3 / 32 - hair)
    result, check = replay(run, method=method), where.split()[0]
    assert (result.verdict, result.first_failure.step, result.first_failure.check) == ("undecided", 0, check)
    assert result.checks[check] == "refuted"
    assert f"`{check}` fails at step 0" in result.first_failure.message


def test_a_refutation_that_exact_arithmetic_denies_is_an_error(monkeypatch):
    enter = Ledger.enter
    monkeypatch.setattr(
        Ledger, "enter", lambda ledger, entry: enter(ledger, replace(entry, failures={"update": 1}))
    )
    with pytest.raises(RuntimeError, match="disagree at step 1"):
        replay(ZIGZAG)


# Under M = m, the hinge is 1 − 3m. It is just below zero at KINK, and these runs take it for active.
KINKED, KINK = Problem([[0], [1], [2]], [0, 0, 1], [(0, 1)], 0.25), np.nextafter(1 / 3, 1)


def through_the_kink(miss=0.0):
    """G is 3/4 with the hinge off, and 0 with it on."""
    return Run(
        *parts(KINKED),
        [0.125, 0.5, 0.25],
        np.reshape([KINK + 3 / 32, KINK, KINK + miss, KINK - 3 / 16], (4, 1, 1)),
    )


def proposing(*weights):
    return lambda *step: [([(0, 1, 2)], [g]) for g in weights]


@methods
@pytest.mark.parametrize("tolerance", [1e-10, 0.9])
def test_kink_weights_are_paid_for(method, tolerance):
    paid = {1: (Fraction(-3, 4), (3 * Fraction(KINK) - 1) / 4)}
    result = replayed(
        through_the_kink(), paid, method=method, tolerance=tolerance, search=proposing(2, 0.5, 1)
    )
    assert (result.verdict, result.kinks, result.gamma_one_at_kinks) == ("certified", 1, False)
    assert result.trace["kappa"].tolist() == [0, float(paid[1][1]), 0]


@methods
@pytest.mark.parametrize("search", [None, proposing(), proposing(0.5)], ids=["none", "nothing", "wrong"])
def test_a_kink_that_no_weight_explains_is_refuted(method, search):
    result = replay(through_the_kink(), method=method, search=search)
    assert (result.verdict, result.first_failure.step, result.steps_checked) == ("refuted", 1, 3)


@pytest.mark.parametrize(("miss", "verdict"), [(0.99, "certified"), (1.01, "refuted")])
def test_the_tolerance_holds_under_kink_weights_too(miss, verdict):
    # With the hinge on, s = m + η (3/4 + 5/4), and N is the miss.
    run = through_the_kink(-miss * 1e-6 * (KINK + 1))
    run = changed(run, eta=run.eta[:2], M=run.M[:3])
    assert replay(run, method="mpmath", tolerance=1e-6, search=proposing(1)).verdict == verdict


def test_gamma_one_at_an_exact_kink_is_not_the_theorems_step():
    run = Run(*parts(LINE), [0.125], [[[0.125]], [[0.125 + 5 / 32]]])
    result = replayed(run, {0: (-2, 0)}, method="mpmath", search=proposing(1))
    assert (result.checks["update"], result.gamma_one_at_kinks) == ("within_tolerance", True)
