"""A proved bracket on F* = inf F over the PSD matrices, from two untrusted witnesses.

Upper end: for any L, the matrix LᵀL is PSD, so F* ≤ F(LᵀL).
Lower end (lemma weak_duality): if 0 ≤ a_k ≤ μ and (1 − μ) S + Σ a_k A_k is PSD, then F* ≥ Σ a_k.
A minimiser exists when μ < 1 (lemma minimiser_exists), and when the two ends meet, for then LᵀL is one.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import NamedTuple
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from ..input import limits
from ..input.arrays import Floats, Indices, nonnegative, real_array
from ..input.errors import InputError
from ..numbers.exact import FALSE, TRUE, Exact
from ..numbers.interval import Interval
from .hypotheses import Problem
from .objective import BLOCK, Objective, Replay
from .psd import is_psd
from .results import Bracket, Rejection
from .witnesses import OFFERS, Search

DECIMAL = re.compile(r"-?[0-9]{1,60}(\.[0-9]{1,60})?(e[-+]?[0-9]{1,4})?")

#: The brackets that were made here. A copy, edited or not, is another object, and is checked again.
_made: WeakSet[Bracket] = WeakSet()


class Dual(NamedTuple):
    """Rows (i, j, l), their weights a_k, and perhaps null vectors of the dual matrix. No rows prove F ≥ 0."""

    triples: ArrayLike = ()
    weights: ArrayLike = ()
    relations: Exact | None = None


@np.errstate(all="ignore")
def bracket(
    problem: Problem, replay: Replay, search: Search, L: ArrayLike, duals: Iterable[Dual], gap: ArrayLike
) -> Bracket:
    """With the first of the duals that is feasible. If none is, it is refuted, and its lower end is 0."""
    return _bracket(replay(problem.copy(), search()), L, duals, gap)


def _bracket(objective: Objective, components: ArrayLike, duals: Iterable[Dual], gap: ArrayLike) -> Bracket:
    problem = objective.problem
    width, L = nonnegative("gap", gap), factor(problem, components)
    upper, none = Interval.of(objective.at(metric(L)).F), Exact(np.zeros((0, problem.d), dtype=np.int64))
    triples, a = problem.triples("triples", []), real_array("weights", [], 1)
    proved = Bracket(problem, L, triples, a, none, Interval.of(0), upper, width)
    for dual in islice(duals, OFFERS):
        triples, a = problem.triples("triples", dual.triples), real_array("weights", dual.weights, 1)
        if len(a) != len(triples):
            raise InputError(f"there are {len(triples):,} triples and {len(a):,} weights, but each needs one")
        relations = none if dual.relations is None else Exact.copy(dual.relations)
        flaw = weak_duality(objective, triples, a, relations)
        proved = replace(proved, triples=triples, weights=a, relations=relations, first_failure=flaw)
        if flaw is None:
            proved = replace(proved, lower=Interval.of(Exact.of(a).sum()))
            break
    _made.add(proved)
    return proved


def believed(given: Bracket, objective: Objective) -> Bracket:
    """A bracket on this objective's optimum. One that was not made here must follow from its witnesses."""
    ours, theirs = objective.problem, given.problem
    if not all(
        np.array_equal(getattr(ours, k), getattr(theirs, k)) for k in ("X", "labels", "targets", "mu")
    ):
        raise InputError("the comparator is the optimum of another problem: its X, y, targets or mu differ")
    if given in _made:
        return given
    proved = _bracket(
        objective, given.components, [Dual(given.triples, given.weights, given.relations)], given.gap
    )
    if (proved.lower, proved.upper) != (given.lower, given.upper):
        raise InputError(
            f"the bracket has been edited: it says inf F is in {given.values['F_star']}, "
            f"but its witnesses prove {proved.values['F_star']}"
        )
    return proved


def remarked(proved: Bracket, *, notes: tuple[str, ...] = (), flaw: Rejection | None = None) -> Bracket:
    """The same two ends, with the search's notes or with a flaw in what was claimed for them."""
    copy = replace(proved, notes=notes, first_failure=proved.first_failure or flaw)
    if proved in _made:
        _made.add(copy)
    return copy


def overclaim(name: str, proved: Interval, claim: ArrayLike) -> Rejection | None:
    """None if the claim, two decimal strings, follows from what was proved."""
    ends = np.asarray(claim)
    if ends.shape != (2,) or not all(
        isinstance(end, str) and DECIMAL.fullmatch(end) for end in ends.tolist()
    ):
        raise InputError(f"{name} must be two decimal strings, the ends of the claimed interval")
    low, high = proved.fractions()
    if Fraction(ends[0]) <= low and high <= Fraction(ends[1]):
        return None
    return Rejection("claim", f"the file claims {name} in [{ends[0]}, {ends[1]}], but proves only {proved}")


def weak_duality(objective: Objective, triples: Indices, a: Floats, relations: Exact) -> Rejection | None:
    """None if distinct hinges with these weights meet the lemma's hypotheses."""
    X, mu, (i, j) = objective.X, objective.mu, objective.problem.targets.T
    if not len(a):
        return None  # the dual matrix is (1 − μ) S, a sum of squares
    net = _flow(X, i, j, (Exact(1) - mu) * np.ones_like(i))
    for start in range(0, len(a), BLOCK):
        weights, (i, j, l) = Exact.of(a[start : start + BLOCK]), triples[start : start + BLOCK].T
        if (outside := (weights.sign() < 0) | ((weights - mu).sign() > 0)).any():
            k = start + int(outside.argmax())
            return Rejection(
                "weak_duality", f"weights[{k}] is {a[k]}, outside 0 to mu = {objective.problem.mu}"
            )
        net = net + _flow(X, i, j, weights) - _flow(X, i, l, weights)
    answer = is_psd(X.mT @ net, objective.finder, relations)[0]
    if answer == TRUE:
        return None
    said = "is not PSD" if answer == FALSE else "has no witness that it is PSD"
    return Rejection("weak_duality", f"the dual matrix (1 - mu) S + sum a_k A_k {said}")


def _flow(X: Exact, first: Indices, second: Indices, weights: Exact) -> Exact:
    """The N with Xᵀ N = Σ w C_pq over pairs (p, q). With f = w (x_p − x_q), each term is x_p fᵀ − x_q fᵀ."""
    n, d = X.ints.shape
    pairs, pair_of = np.unique(first * n + second, return_inverse=True)  # many hinges share a pair
    w = np.zeros(len(pairs), dtype=object)
    np.add.at(w, pair_of, weights.ints)
    net, size = np.zeros((n, d), dtype=object), max(BLOCK // d, 1)
    for start in range(0, len(pairs), size):
        p, q = np.divmod(pairs[start : start + size], n)
        f = w[start : start + size, None] * (X.ints[p] - X.ints[q])
        np.add.at(net, p, f)
        np.subtract.at(net, q, f)
    return Exact(net, weights.exp + X.exp)


def factor(problem: Problem, components: ArrayLike) -> Floats:
    """An untrusted L, checked to have a column for each feature."""
    L = real_array("components", components, 2)
    if L.shape[1] != problem.d:
        hint = " It may be transposed, as mlpack writes it." if len(L) == problem.d else ""
        raise InputError(
            f"components has shape {L.shape}, but M = L'L needs a column for each of the "
            f"{problem.d} features.{hint}"
        )
    limits.require("rows in components", len(L), limits.FEATURES)
    return L


def metric(L: Floats) -> Exact:
    """LᵀL, exactly."""
    return Exact.of(L).mT.gram()
