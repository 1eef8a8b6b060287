"""Kink weights: a witness that a solver took some near-zero hinges the other way (lemma kink_weights)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..input.arrays import Floats, Indices, real_array
from ..input.errors import InputError
from ..input.problem import Problem
from ..numbers.bounds import norm
from ..numbers.exact import Exact
from ..objective.exact import ONE, forms
from .tolerances import KINK_REACH, ROUNDING


@dataclass(frozen=True)
class Kinks:
    """The triples of one step whose weight g differs from γ, and what that changes."""

    triples: Indices
    weights: Floats
    closed: bool  # all have h = 0 and g = 1: the solver's convention is γ = 1 at the kink
    far: bool  # one has |h| above KINK_REACH, so the step cannot be certified
    G: Exact  # G(g) − G(γ)
    terms: Exact
    kappa: Exact


def hinges(
    problem: Problem, M: Exact, triples: Indices, precision: str
) -> tuple[Exact, Exact, Exact, NDArray[np.bool_]]:
    """For each triple: a = x_i − x_j, b = x_i − x_l, the hinge h, and whether h is at rounding level."""
    rows, at = np.unique(triples, return_inverse=True)
    X, (i, j, l) = Exact.of(problem.X[rows]), at.reshape(-1, 3).T
    a, b, squares = X[i] - X[j], X[i] - X[l], (X * X).sum(1)
    h = forms(M, a) - forms(M, b) + 1
    level, cap = ROUNDING[precision]
    gram = ((squares[i] + squares[j] + squares[l]) * norm(M).low + 1) * level
    local = (forms(abs(M), abs(a)) + forms(abs(M), abs(b)) + 1) * cap
    return a, b, h, ((gram - abs(h)).sign() >= 0) & ((local - abs(h)).sign() >= 0)


def accept(
    problem: Problem, M: Exact, triples: ArrayLike, weights: ArrayLike, precision: str
) -> Kinks | None:
    """The effect of weights in [0, 1] on distinct hinges at rounding level; None for anything else."""
    try:
        table, given = problem.triples("triples", triples), real_array("weights", weights, 1)
    except InputError:
        return None
    if len(given) != len(table):
        return None
    g, (a, b, h, near) = Exact.of(given), hinges(problem, M, table, precision)
    if not near.all() or (g.sign() < 0).any() or ((ONE - g).sign() < 0).any():
        return None
    change = g - Exact.of(h.sign() > 0)
    moved = change.sign() != 0
    if not moved.any():
        return None
    closed = bool(((h.sign() == 0) & ((ONE - g).sign() == 0))[moved].all())
    far = bool(((abs(h) - KINK_REACH).sign() > 0)[moved].any())
    change = change * problem.mu
    plus, minus = (a * change[:, None]).mT @ a, (b * change[:, None]).mT @ b
    kappa = -(change * h).sum()  # [h]₊ − g h = (γ − g) h
    terms = plus.trace() + minus.trace()
    return Kinks(table[moved], given[moved], closed, far, plus - minus, terms, kappa)
