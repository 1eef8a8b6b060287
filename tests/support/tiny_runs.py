"""Runs of a few steps that need no solver, and a check that is held to the literal loop."""

import numpy as np
import pytest

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.problem import Problem, Run
from lmnn_verify.replays import REPLAYS
from support import cases, literal
from support.cases import holds, honest, parts
from support.checker import check_run
from support.literal import fractions

replays = pytest.mark.parametrize("replay", ["mpmath", "fast"])
LINE = Problem([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0.25)
ZIGZAG = honest(LINE, [[0]], [0.125, 0.0625, 0.125])  # 0, 5/32, 7/64, 17/64: over the kink at 1/8 and back
ROUNDED = honest(cases.blobs(np.random.default_rng(5), 4, 2, 2, 1, 0.3), np.eye(2) / 3, [0.3, 0.1, 0.2])


def plane(*M):
    """G = diag(1, 0) everywhere, and each step size is 1."""
    return Run([[0, 0], [1, 0]], [0, 0], [(0, 1)], 0.0, [1.0] * (len(M) - 1), M)


def literal_values(run, eps, comparator=None, weights=None):
    """A result's values in Fractions, once each ε_t is seen to suffice; and the iterates, their F and R²."""
    data, eye = parts(run.problem), np.eye(run.problem.d, dtype=int)
    M, eta = [literal.symmetric(matrix) for matrix in run.M], fractions(run.eta)
    F, A, B = [literal.F(*data, matrix) for matrix in M[:-1]], eta.sum(), literal.B_data(*data)
    Z = M[F.index(min(F))] if comparator is None else fractions(comparator)
    W = 2 * sum(eps) * M[-1].trace() + len(eye) * sum(eps) ** 2
    for t, size in enumerate(eta):
        change, kappa = (weights or {}).get(t, (0, 0))
        G = literal.G(*data, M[t]) + change
        Y = M[t] - size * G
        assert literal.is_psd(M[t + 1] - Y + eps[t] * eye)
        W += size**2 * (G * G).sum() + (M[t + 1] ** 2).sum() - (Y * Y).sum() + 2 * size * kappa
    W = W if B else 0  # F is constant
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
    return expected, M, F, R_squared


def checked(run, replay="fast", search=Finder, **options):
    """The kernel's result, by a replay's name or an Objective. The default search offers no kink weights."""
    return check_run(run, REPLAYS.get(replay, replay), search, **options)


def replayed(run, weights=None, **options):
    """The result, once every value is seen to hold the literal one. `weights` has each kink's ΔG and κ."""
    result = checked(run, **options)
    eps = fractions(result.trace["epsilon"])
    assert (eps >= 0).all()
    expected, M, F, R_squared = literal_values(run, eps, options.get("comparator"), weights)
    W, limit, eye = expected["W"], expected["W_limit"], np.eye(run.problem.d, dtype=int)
    assert [name for name, value in expected.items() if not holds(result.values[name], value)] == []
    assert result.values["F_average"].width().high <= 1e-8 * abs(expected["F_average"])
    low, high = result.values["R"].fractions()
    assert low**2 <= R_squared <= high**2
    assert all(literal.is_psd(matrix + result.values["psd_shift"].fractions()[1] * eye) for matrix in M)
    assert (result.checks["psd"] == "proved") == all(map(literal.is_psd, M))
    assert result.checks["guarantee"] != "proved" or limit >= W
    assert result.checks["guarantee"] == "proved" or result.values["W"].fractions()[1] > limit
    assert (result.best_index, result.steps_checked) == (F.index(min(F)), run.T)
    assert 2 * sum(fractions(run.eta) * F) - 2 * expected["A_T"] * expected["F_comparator"] <= R_squared + W
    return result


def pulled(M, eta):
    """G is 1 in its first entry and 0 elsewhere, and B_data is 1: an exact step has W at its limit."""
    return Run(np.eye(2, len(M[0]), -1), [0, 0], [(0, 1)], 0.0, eta, M)


def roomy(M, moves):
    """Step t takes moves[t] from the first entry. A far row makes B_data huge, so W is of no concern."""
    return Run([[0, 0], [1, 0], [0, 1024]], [0, 0, 1], [(0, 1)], 0.5, np.multiply(moves, 2), M)


def offering(**methods):
    """A search that has these methods in place of ours."""
    return type("Offering", (Finder,), {name: staticmethod(method) for name, method in methods.items()})


def named(result):
    """The verdict, and the cause and the step that decided it."""
    finding = result.finding
    return (result.verdict, finding.cause.name, finding.step) if finding else (result.verdict,)
