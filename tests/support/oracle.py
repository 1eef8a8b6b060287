"""Every claim of a result, judged by literal loops over Fractions and by eigenvalues to 120 digits."""

from fractions import Fraction
from functools import cache

import numpy as np
from mpmath import MPContext, libmp

from support import literal
from support.cases import holds, parts
from support.literal import fractions

context = MPContext()
context.prec = 400
FUZZ = Fraction(1, 2**350)  # the relative error that is allowed to the oracle's own roots and eigenvalues


def real(x):
    return context.mpf(x.numerator) / x.denominator


def rational(x):
    return Fraction(*map(int, libmp.to_rational(x._mpf_)))


def size(A):
    return rational(context.sqrt(real(Fraction((A * A).sum()))))


def spectrum(A):
    values, U = context.eigsy(context.matrix([[real(Fraction(x)) for x in row] for row in A]))
    return np.array([rational(x) for x in values]), np.array([list(map(rational, r)) for r in U.tolist()])


def is_psd_after(M, shift):
    return literal.is_psd(M + shift * np.eye(len(M), dtype=int))


def metric(L):
    return fractions(L).T @ fractions(L)


class Step:
    """Step t of a run, where `weights` holds pairs of a triple and its weight in place of γ."""

    def __init__(self, run, t, weights=()):
        X, mu, eta, weights = fractions(run.X), Fraction(run.mu), Fraction(run.eta[t]), dict(weights)
        M, P = literal.symmetric(run.M[t]), literal.symmetric(run.M[t + 1])
        self.G, self.reach, terms, kappa = M * 0, 0, 0, 0  # reach: the largest |h| of a weighted hinge
        self.hinges = []
        for i, j in run.targets.tolist():
            a = X[i] - X[j]
            self.G, terms = self.G + (1 - mu) * np.outer(a, a), terms + (1 - mu) * (a @ a)
            for l in np.flatnonzero(run.y != run.y[i]).tolist():
                b = X[i] - X[l]
                h = 1 + a @ M @ a - b @ M @ b
                self.hinges += [h] if mu else []
                if (i, j, l) in weights:
                    self.reach = max(self.reach, abs(h))
                g = Fraction(weights.pop((i, j, l), int(h > 0)))
                assert 0 <= g <= 1
                self.G = self.G + mu * g * (np.outer(a, a) - np.outer(b, b))
                terms, kappa = terms + mu * g * (a @ a + b @ b), kappa + mu * (max(h, 0) - g * h)
        assert not weights, "these are no hinges"
        Y = M - eta * self.G
        values, U = spectrum(Y)
        exact = (U * np.maximum(values, 0)) @ U.T
        self.miss, self.move = size(fractions(run.M[t + 1]) - exact), size(exact - M)
        self.clipped = size(exact - Y)
        off = fractions(run.M[t + 1]) - exact
        self.effect = max(abs((a - b) @ off @ (a - b)) for a in X for b in X)
        self.size, self.scale = size(M), size(M) + eta * terms
        self.fuzz = FUZZ * (self.scale + size(P))
        self.least_eps = max(-min(spectrum(P - Y)[0]), 0)
        self.w = eta**2 * (self.G * self.G).sum() + (P * P).sum() - (Y * Y).sum() + 2 * eta * kappa


step = cache(Step)


class Truth:
    """The theorem's quantities for a run, and F at some PSD matrices: these, the iterates and others."""

    def __init__(self, run, comparators=()):
        self.run, data, eye = run, parts(run.problem), np.eye(run.problem.d, dtype=int)
        self.M, self.eta = [literal.symmetric(M) for M in run.M], fractions(run.eta)
        self.A_T, self.B_data = self.eta.sum(), literal.B_data(*data)
        self.limit = self.B_data**2 * (self.eta**2).sum()
        self.F = [literal.F(*data, M) for M in self.M[:-1]]
        average = sum(eta * M for eta, M in zip(self.eta, self.M, strict=False)) / self.A_T
        self.F_best, self.F_average = min(self.F), literal.F(*data, average)
        self.worse = max(self.F_best, self.F_average)
        near = [M if literal.is_psd(M) else self._lifted(M) for M in (*self.M, average)]
        Zs = [*comparators, *near, eye * 0, eye, self.M[0] @ self.M[0]]
        assert all(map(literal.is_psd, Zs))
        #: F(Z) and ‖M_0 − Z‖²
        self.at = [(literal.F(*data, Z), ((self.M[0] - Z) ** 2).sum()) for Z in Zs]
        self.lifted = self.at[len(comparators) :][: len(near)]  #: at each iterate, and at the average

    @staticmethod
    def _lifted(M):
        shift = Fraction(float(2 * FUZZ * size(M) - min(spectrum(M)[0]))) * Fraction(1025, 1024)
        return M + np.eye(len(M), dtype=int) * (shift + Fraction(1, 2**1074))

    def bounded_by(self, W):
        """The theorem's inequality, with W in place of B_data² Σ η²."""
        return all(2 * self.A_T * (self.worse - F) <= R_squared + W for F, R_squared in self.at)


def judge_run(result, truth):
    run, tolerance = truth.run, Fraction(result.tolerance)
    weights = {
        t: tuple(zip(map(tuple, kinks.triples.tolist()), kinks.weights.tolist(), strict=True))
        for t, kinks in result.kink_weights.items()
    }
    assert all(len(dict(pairs)) == len(pairs) for pairs in weights.values())
    steps = [step(run, t, weights.get(t, ())) for t in range(run.T)]
    _judge_values(result, truth, steps)
    _judge_gaps(result, truth)
    _judge_coverage(result, steps)

    checks = result.checks
    assert {checks[name] for name in ("gradient_bound", "convexity", "descent")} == {"proved"}
    if checks["psd"] == "proved":
        assert all(map(literal.is_psd, truth.M))
    if checks["psd"] == "refuted":
        assert not all(map(literal.is_psd, truth.M))
    if checks["update"] == "proved":
        assert not weights
        assert all(one.miss <= one.fuzz for one in steps)
    if checks["guarantee"] == "proved":
        assert result.values["W"].fractions()[1] <= truth.limit
    assert (result.verdict == "refuted") == (result.first_failure is not None)
    if result.verdict == "refuted":
        failing = step(run, result.first_failure.step, ())
        assert failing.miss > tolerance * failing.scale + failing.fuzz
    if result.verdict == "certified":
        _judge_certificate(result, truth, steps)


def _judge_coverage(result, steps):
    assert result.coverage["hinges"] == sum(any(h > 0 for h in one.hinges) for one in steps)
    assert result.coverage["kinks"] == sum(0 in one.hinges for one in steps)
    tolerance = Fraction(result.tolerance)
    assert result.coverage["clipping"] <= sum(one.clipped > tolerance * one.scale for one in steps)


def _judge_certificate(result, truth, steps):
    assert truth.bounded_by(truth.limit * Fraction(1001, 1000))
    assert result.values["W"].fractions()[1] <= truth.limit * Fraction(1001, 1000)
    assert set(result.checks.values()) <= {"proved", "within_tolerance"}
    tolerance, X = Fraction(result.tolerance), fractions(truth.run.X)
    assert is_psd_after(truth.M[0], tolerance * size(truth.M[0]) * (1 + FUZZ))
    diameter, untested = ((X.max(0) - X.min(0)) ** 2).sum(), []
    for one in steps:
        miss = max(one.miss - one.fuzz, 0)
        assert miss <= tolerance * one.scale and one.reach <= Fraction(1, 4096)
        if 100 * miss > one.move:
            untested.append((miss, one.G.any()))
    assert len(untested) <= result.steps_untested
    assert 100 * diameter * sum(miss for miss, _ in untested) <= 1
    assert 100 * sum(miss for miss, moving in untested if moving) <= sum(one.move for one in steps)
    assert 2 * sum(max(one.effect - one.fuzz * diameter - Fraction(1, 1024), 0) for one in steps) <= 1
    share = result.miss_share.fractions()[1]
    assert sum(one.miss - one.fuzz > share * one.move for one in steps) <= result.steps_untested
    for F, (F_lifted, _) in (
        (truth.F_best, truth.lifted[result.best_index]),
        (truth.F_average, truth.lifted[-1]),
    ):
        assert 1000 * F_lifted <= 1001 * F + 1 + Fraction(1, 100)  # the oracle's shift is a little too large


def _judge_values(result, truth, steps):
    values, fuzz = result.values, sum(one.fuzz for one in steps)
    for name in ("B_data", "A_T", "F_best", "F_average"):
        assert holds(values[name], getattr(truth, name)), name
    assert holds(values["W_limit"], truth.limit)
    assert (result.best_index, result.steps_checked) == (truth.F.index(truth.F_best), truth.run.T)
    low, high = values["step_error"].fractions()
    assert low - fuzz <= max(one.miss for one in steps) <= high + fuzz
    assert all(is_psd_after(M, values["psd_shift"].fractions()[1]) for M in truth.M)

    eps, (low, high) = values["epsilon"].fractions(), values["W"].fractions()
    assert sum(one.least_eps for one in steps) <= eps[1] + fuzz
    if truth.B_data:  # W is a parabola in ε, and must be right for some ε of the enclosure
        trace, d = truth.M[-1].trace(), len(truth.M[0])
        tried = (*eps, min(max(-trace / d, eps[0]), eps[1]))
        W = [sum(one.w for one in steps) + 2 * e * trace + d * e * e for e in tried]
        assert min(W) <= high
        assert low <= max(W)
    assert truth.bounded_by(high)
    assert truth.worse <= (values["F_comparator"] + values["ledger_bound"]).fractions()[1]


def _judge_gaps(result, truth):
    """inf F is at most F at any PSD matrix, and no gap is printed for less than that shows."""
    least = min(F for F, _ in truth.at)
    if "F_star" in result.values:
        assert result.values["F_star"].fractions()[0] <= least
    gaps = {"gap_best": truth.F_best, "gap_average": truth.F_average}
    for name, F in (gaps | dict.fromkeys(("ledger_gap", "theorem_gap"), truth.worse)).items():
        if name in result.values:
            assert F - least <= result.values[name].fractions()[1], name


def judge_bracket(bracket, problem):
    """Each end must follow from the witnesses that the bracket shows."""
    M, (low, high) = metric(bracket.components), bracket.values["F_star"].fractions()
    assert literal.F(*parts(problem), M) <= high
    if low > 0:
        assert low <= _dual_bound(problem, bracket.triples, bracket.weights, 0)
    if bounded := bracket.bounded:
        limit, shift = Fraction(bounded.limit), Fraction(bounded.shift)
        floor, top = bracket.values["F_star_bounded"].fractions()
        assert top == high
        assert M.trace() <= limit
        assert floor <= max(
            low, _dual_bound(problem, bounded.triples, bounded.weights, shift) - shift * limit
        )
        if bracket.rests_on_bound:
            low, X = floor, fractions(problem.X)
            assert limit >= 10_000 * M.trace()
            assert all(limit * spread**2 >= 10_000 for spread in X.max(0) - X.min(0) if spread)
            for column in (X[problem.targets[:, 0]] - X[problem.targets[:, 1]]).T:
                assert 2 * sum(limit * apart**2 >= 10_000 for apart in column) >= np.count_nonzero(column)
    if bracket.verdict == "certified":
        assert high - low <= Fraction(bracket.gap) * max(low, Fraction(1e-6))


def _dual_bound(problem, triples, weights, shift):
    """Σ a_k, after asserting that the dual matrix plus shift·I is PSD."""
    X, mu, triples, weights = fractions(problem.X), Fraction(problem.mu), triples.tolist(), fractions(weights)
    assert len(set(map(tuple, triples))) == len(triples)
    dual = sum((1 - mu) * np.outer(X[i] - X[j], X[i] - X[j]) for i, j in problem.targets)
    for (i, j, l), a in zip(triples, weights, strict=True):
        assert [i, j] in problem.targets.tolist()
        assert problem.y[i] != problem.y[l]
        assert 0 <= a <= mu
        dual = dual + a * (np.outer(X[i] - X[j], X[i] - X[j]) - np.outer(X[i] - X[l], X[i] - X[l]))
    assert literal.is_psd(dual + shift * fractions(np.eye(problem.d)))
    return weights.sum()


def judge_audit(audit, problem, M):
    judge_bracket(audit.bracket, problem)
    F, (low, high) = literal.F(*parts(problem), M), audit.values["F_star"].fractions()
    assert holds(audit.values["F_model"], F)
    assert holds(audit.values["gap"], F - low)
    assert holds(audit.values["gap"], max(F - high, 0) if literal.is_psd(M) else F - high)
    assert is_psd_after(M, audit.values["shift"].fractions()[1])
    if audit.psd in ("proved", "refuted"):
        assert literal.is_psd(M) == (audit.psd == "proved")
    if audit.verdict == "certified":
        assert is_psd_after(M, Fraction(audit.model.tolerance) * size(M) * (1 + FUZZ))
    if audit.witness is not None:
        assert fractions(audit.witness) @ M @ fractions(audit.witness) < 0
