"""`certified` implies the theorem's inequality and the stated bounds on each step, on hostile runs."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lmnn_solver.witnesses import Finder
from lmnn_verify.filter.ball import Ball
from lmnn_verify.filter.objective import FilteredObjective
from lmnn_verify.input.problem import Problem, Run
from lmnn_verify.kernel.status import Cause
from lmnn_verify.replays import REPLAYS
from lmnncert import optimum, verify
from support import cases, literal, oracle
from support.checker import check_run

PROBLEMS = 8
FAULTS = ("none", "none", "drifts", "climbs", "stands still", "late half step", "no margin", "skewed")
#: Each step size, in units that would move M by about its own size.
SCHEDULES = {
    "long": [0.1, 0.05, 0.1],
    "short": [1e-5] * 3,
    "tiny": [1e-13] * 4,
    "lost": [1e-19] * 3,
    "long, then tiny": [0.05, 1e-12, 1e-12, 1e-18],
    "tiny, then long": [1e-18, 1e-12, 0.1],
}


@cache
def tied(number, spacing):
    """Rows on a grid, and the optimum. Under M = I / spacing², some hinges are 0 or within rounding of it."""
    rng, y = np.random.default_rng(number), np.array([0, 0, 1, 1, 0])
    while True:
        X, d = rng.integers(-1, 3, (5, 2 + number % 2)), 2 + number % 2
        targets = [pair for pair in cases.all_targets(y) if rng.random() < 0.6]
        if any(1 + a @ a == b @ b for a, b in literal.hinges(X, y, targets)):
            problem = Problem(X * spacing, y, targets, (0.5, 0.3, 1.0, 0.75)[number // d % 4])
            return problem, optimum(problem, gap=1e-3)


@dataclass(frozen=True)
class Solver:
    problem: int
    spacing: float
    precision: str
    at_kink: float  # its γ where it finds h = 0
    schedule: str
    fault: str
    amount: float  # of a drift or a skew, relative to M

    def gradient(self, X, problem, M):
        G, mu, margin = M * 0, problem.mu, 0 if self.fault == "no margin" else 1
        for i, j in problem.targets:
            a = X[i] - X[j]
            G += (1 - mu) * np.outer(a, a)
            for b in X[i] - X[problem.y != problem.y[i]]:
                h = margin + a @ M @ a - b @ M @ b
                G += mu * (self.at_kink if h == 0 else float(h > 0)) * (np.outer(a, a) - np.outer(b, b))
        return G

    def run(self):
        problem = tied(self.problem, self.spacing)[0]
        X, unit = problem.X.astype(self.precision), min(self.spacing, 1) ** -2
        eta = [size * unit / (10 * self.spacing**2) for size in SCHEDULES[self.schedule]]
        M = [np.eye(problem.d, dtype=self.precision) * round(unit)]
        for t, size in enumerate(eta):
            G = self.gradient(X, problem, M[t])
            share = {"stands still": 0, "late half step": 0.5 if t else 1}.get(self.fault, 1)
            P = cases.clip(M[t] - share * size * G)
            if self.fault == "drifts":
                P *= 1 + self.amount
            if self.fault == "climbs" and G.any():
                P += G * (self.amount * unit / np.abs(G).max())
            if self.fault == "skewed":
                P[0, 1] += self.amount * unit
            M.append(P)
        return Run(problem.X, problem.y, problem.targets, problem.mu, eta, M, self.precision)


solvers = st.builds(
    Solver,
    st.integers(0, PROBLEMS - 1),
    st.sampled_from([1.0, 0.1, 1.0, 1024.0]),
    st.sampled_from(["float64", "float32"]),
    st.sampled_from([1.0, 0.0, 0.5]),
    st.sampled_from(list(SCHEDULES)),
    st.sampled_from(FAULTS),
    st.sampled_from([3e-11, 1e-14, 5e-6, 1e-3]),
)
tolerances = st.sampled_from([None, None, 1e-2, 10.0])


class Enclosing(FilteredObjective):
    """The fast replay as it is on large data."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.of = Ball.of


ARITHMETICS = REPLAYS | {"enclosing": Enclosing}


def judged(run, bracket, replay="fast", against_optimum=False, **options):
    comparator = bracket if against_optimum else None
    result = check_run(
        run, ARITHMETICS[replay], partial(Finder, run.problem), comparator=comparator, **options
    )
    truth = oracle.Truth(run, [oracle.metric(bracket.components)])
    oracle.judge_run(result, truth)
    return result, truth


def sweep(examples):
    """Has the oracle judge that many hostile runs, and counts the verdicts by the kind of run."""
    reached = Counter()

    @settings(max_examples=examples)
    @given(solvers, tolerances, st.sampled_from(list(ARITHMETICS)), st.booleans(), st.sets(st.integers(1, 3)))
    @example(Solver(1, 1024.0, "float32", 0.0, "long", "no margin", 0), None, "fast", False, set())
    @example(Solver(0, 1.0, "float64", 1.0, "long", "late half step", 0), None, "fast", False, set())
    @example(Solver(0, 1.0, "float64", 1.0, "lost", "climbs", 1e-11), None, "fast", False, set())
    @example(Solver(1, 0.1, "float64", 1.0, "short", "none", 0), None, "fast", True, set())
    @example(Solver(1, 0.1, "float64", 1.0, "long, then tiny", "none", 0), None, "fast", False, set())
    @example(Solver(1, 0.1, "float64", 1.0, "long", "drifts", 1e-14), None, "fast", False, set())
    @example(Solver(0, 1.0, "float64", 1.0, "long", "stands still", 0), None, "fast", False, set())
    def holds(solver, tolerance, replay, against_optimum, cuts):
        bracket = tied(solver.problem, solver.spacing)[1]
        result, truth = judged(solver.run(), bracket, replay, against_optimum, tolerance=tolerance, cuts=cuts)
        reached[result.verdict, "kinks" if result.kinks else "no kinks"] += 1
        reached[result.verdict, solver.precision] += 1
        reached[result.verdict, solver.schedule] += 1
        reached[result.verdict, solver.fault] += 1
        reached[result.verdict, result.finding and result.finding.cause] += 1
        if not truth.bounded_by(truth.limit * Fraction(1001, 1000)):
            reached[result.verdict, "the theorem's inequality is false"] += 1

    holds()
    return reached


def test_a_certificate_implies_all_that_it_says():
    assert {verdict for verdict, _ in sweep(20)} == {"certified", "undecided", "refuted"}


@pytest.mark.slow
def test_a_certificate_implies_all_that_it_says_on_every_kind_of_run():
    reached = sweep(120)
    for verdict in ("certified", "undecided", "refuted"):
        for kind in ("kinks", "no kinks", "float64", "float32"):
            assert reached[verdict, kind], (verdict, kind)
    assert all(reached["certified", kind] for kind in ("short", "long, then tiny", "drifts"))
    assert reached["undecided", Cause.FAR_KINKS]
    assert reached["undecided", "the theorem's inequality is false"]


@settings(max_examples=20)
@given(st.sampled_from([1e-20, 1e-13, 1e-9, 1e-3]), st.sampled_from([1e-14, 9e-11, -9e-11, 1e-6]), tolerances)
def test_a_drift_where_G_is_zero(eta, drift, tolerance):
    """No step is measured against a move here, so only the limit on W stands in the way."""
    problem = Problem([[0], [1], [3]], [0, 0, 1], [(0, 1)], 1.0)
    run = Run(*cases.parts(problem), [eta] * 3, [[[(1 + drift) ** t / 7]] for t in range(4)])
    result, _ = judged(run, optimum(problem), tolerance=tolerance)
    if abs(drift) < 1e-10 and eta == 1e-3:
        assert result.certified
    if drift > 0 and eta == 1e-20:
        assert not result.certified


@pytest.mark.parametrize("replay", REPLAYS)
def test_a_tiny_step_is_not_said_to_be_zero(replay):
    def message(start, eta, mu):
        run = Run([[0], [1], [3]], [0, 0, 1], [(0, 1)] if mu else [], mu, [eta], [[[start]], [[1.0]]])
        return verify(run, replay=replay).first_failure.message

    assert "which is zero" not in message(1e-100, 1e-160, 0.25)
    assert "which is zero" in message(0.0, 1.0, 0)
