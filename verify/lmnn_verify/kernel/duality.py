"""A proved bracket on F* = inf F over the PSD matrices, from two untrusted witnesses.

Upper end: for any L, the matrix LᵀL is PSD, so F* ≤ F(LᵀL).
Lower end: dual weights a_k that pass the test in `dual` have F* ≥ Σ a_k.
A minimiser exists when μ < 1 (lemma minimiser_exists), and when the two ends meet, for then LᵀL is one.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from ..input import limits
from ..input.arrays import Floats, nonnegative, real_array
from ..input.errors import InputError
from ..numbers.exact import TRUE, Exact
from ..numbers.interval import Interval
from .bounded import Shifted, lower_end
from .dual import Dual, hinges, no_relations, total, weak_duality
from .hypotheses import Problem
from .matrices import Gram
from .objective import Objective, Replay
from .results import Bounded, Bracket, Rejection
from .witnesses import OFFERS, Search

__all__ = ["Dual", "believed", "bounded", "bracket", "factor", "overclaim", "remarked"]

DECIMAL = re.compile(r"-?[0-9]{1,60}(\.[0-9]{1,60})?(e[-+]?[0-9]{1,4})?")
BLUR_PARTS = 16  # the enclosure of the upper end may take one in this many parts of a bracket

#: The brackets that were made here. A copy, edited or not, is another object, and is checked again.
_made: WeakSet[Bracket] = WeakSet()


@np.errstate(all="ignore")
def bracket(
    problem: Problem, replay: Replay, search: Search, L: ArrayLike, duals: Iterable[Dual], gap: ArrayLike
) -> Bracket:
    """With the first of the duals that is feasible. If none is, it is refuted, and its lower end is 0."""
    return _bracket(replay(problem.copy(), search()), L, duals, gap)


def _bracket(objective: Objective, components: ArrayLike, duals: Iterable[Dual], gap: ArrayLike) -> Bracket:
    problem = objective.problem
    width, L = nonnegative("gap", gap), factor(problem, components)
    upper, none = objective.F(Gram(L)), no_relations(problem)
    proved = Bracket(problem, L, *hinges(problem, [], []), none, Interval.of(0), upper, width)
    for dual in islice(duals, OFFERS):
        triples, a = hinges(problem, dual.triples, dual.weights)
        relations = none if dual.relations is None else Exact.copy(dual.relations)
        flaw = weak_duality(objective, triples, a, relations)
        proved = replace(proved, triples=triples, weights=a, relations=relations, first_failure=flaw)
        if flaw is None:
            proved = replace(proved, lower=total(a))
            break
    return _issued(proved, objective)


@np.errstate(all="ignore")
def bounded(given: Bracket, replay: Replay, search: Search, offers: Iterable[Shifted]) -> Bracket:
    """Adds a bracket among metrics of bounded trace, by the first offer that holds. If none does, refuted."""
    objective = replay(given.problem.copy(), search())
    return _bounded(objective, believed(given, objective), offers)


def _bounded(objective: Objective, proved: Bracket, offers: Iterable[Shifted]) -> Bracket:
    flaw = None
    for offer in islice(offers, OFFERS):
        found = lower_end(objective, proved, offer)
        if isinstance(found, Bounded):
            return _issued(replace(proved, bounded=found), objective)
        flaw = found
    return remarked(proved, flaw=flaw)


def _issued(proved: Bracket, objective: Objective) -> Bracket:
    _made.add(proved)
    return _sharpened(proved, objective) if _is_blurred(proved) else proved


def _is_blurred(proved: Bracket) -> bool:
    """Whether an exact F(LᵀL) might change the verdict, or visibly narrow the bracket."""
    upper = proved.upper
    at_best = replace(proved, upper=Interval(upper.low, upper.low))
    narrowest = proved.values["F_star_bounded" if proved.bounded else "F_star"]
    visible = (narrowest.width() - upper.width() * BLUR_PARTS).nonnegative() != TRUE
    return visible or (at_best.verdict, at_best.rests_on_bound) != (proved.verdict, proved.rests_on_bound)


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
    if claim := given.bounded:
        offer = Shifted(claim.limit, claim.triples, claim.weights, claim.shift)
        proved = _bounded(objective, proved, [offer])
        if proved.bounded is None or proved.bounded.lower != claim.lower:
            raise InputError("the bracket has been edited: its witnesses do not prove its F_star_bounded")
    if not _follows(given, proved):
        proved = _sharpened(proved, objective)
    if not _follows(given, proved):
        raise InputError(
            f"the bracket has been edited: it says inf F is in {given.values['F_star']}, "
            f"but its witnesses prove {proved.values['F_star']}"
        )
    return proved


def _follows(given: Bracket, proved: Bracket) -> bool:
    inside = given.upper.low <= proved.upper.low and proved.upper.high <= given.upper.high
    return bool(given.lower == proved.lower and inside)


def _sharpened(proved: Bracket, objective: Objective) -> Bracket:
    """A bracket that was made here, with the exact F(LᵀL) in place of an enclosure."""
    if proved.upper.low == proved.upper.high:
        return proved
    copy = replace(proved, upper=Interval.of(objective.at(Gram(proved.components).exact).F))
    _made.add(copy)
    return copy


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
