"""A proved bracket on F* = inf F over the PSD matrices, from two untrusted witnesses.

Upper end: for any L, the matrix LᵀL is PSD, so F* ≤ F(LᵀL).
Lower end (lemma weak_duality): if 0 ≤ a_k ≤ μ and (1 − μ) S + Σ a_k A_k is PSD, then F* ≥ Σ a_k.
A minimiser exists when μ < 1 (lemma minimiser_exists), and when the two ends meet, for then LᵀL is one.
"""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import value
from .congruence import is_psd_with
from .input import limits
from .input.arrays import Floats, Indices, real_array
from .input.errors import InputError
from .kernel.hypotheses import Problem
from .numbers.exact import Exact
from .numbers.interval import Interval

#: An optimum of 0 has no relative width, so widths are relative to at least this. One hinge at M = 0 is μ.
FLOOR = 1e-6
BLOCK = 1 << 18  # entries of a temporary array
DECIMAL = re.compile(r"-?[0-9]{1,60}(\.[0-9]{1,60})?(e[-+]?[0-9]{1,4})?")


@dataclass(frozen=True)
class Rejection:
    """Why a claim was refuted."""

    check: str
    message: str

    def to_json(self) -> dict[str, Any]:
        return {"step": None, "check": self.check, "message": self.message}


@dataclass(frozen=True, eq=False, repr=False)
class Bracket:
    """`values["F_star"]` holds inf F, whatever the verdict.

    The verdict is "certified" if the bracket is as narrow as was asked, "undecided" if it is wider,
    and "refuted" if the witnesses do not prove what was claimed for them.
    """

    problem: Problem
    components: Floats  #: the primal witness L
    triples: Indices  #: the dual witness: rows (i, j, l) ...
    weights: Floats  #: ... and their weights a_k
    relations: Exact  #: null vectors of the dual matrix, which only speed up its PSD test
    lower: Interval  #: Σ a_k, or 0 if the dual witness fails
    upper: Interval  #: F(LᵀL)
    gap: float  #: the relative width that was asked for
    first_failure: Rejection | None = None
    notes: tuple[str, ...] = ()  #: the search's remarks, which are not proved

    @property
    def values(self) -> dict[str, Interval]:
        """F_star, and the bracket's width relative to its lower end."""
        top = Interval(self.upper.high, self.upper.high)
        return {
            "F_star": Interval(self.lower.low, self.upper.high),
            "width": (top - self.lower) / self.lower.max(FLOOR),
        }

    @property
    def minimiser(self) -> str:
        """Whether some PSD matrix attains inf F: "exists" or "unknown"."""
        return "exists" if self.problem.mu < 1 or self.upper.high <= self.lower.low else "unknown"

    @property
    def verdict(self) -> str:
        if self.first_failure:
            return "refuted"
        return "certified" if self.values["width"].high <= Interval.of(self.gap).low else "undecided"

    @property
    def M(self) -> Floats:
        """LᵀL rounded to floats. The upper end is F at the unrounded product."""
        with np.errstate(all="ignore"):
            return self.components.T @ self.components

    def to_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "verdict": self.verdict,
            "first_failure": self.first_failure and self.first_failure.to_json(),
            "minimiser": self.minimiser,
            "values": {name: list(number.decimals()) for name, number in self.values.items()},
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<Bracket {self.verdict}: inf F in {self.values['F_star']}>"


def upper_bracket(problem: Problem, components: ArrayLike, gap: ArrayLike, replay: str = "fast") -> Bracket:
    """The bracket [0, F(LᵀL)]. That F ≥ 0 needs no witness."""
    width, L = nonnegative("gap", gap), factor(problem, components)
    upper, none = value.objective(problem, gram(L), replay), problem.triples("triples", [])
    return Bracket(problem, L, none, np.empty(0), _no_relations(problem), Interval.of(0), upper, width)


def with_dual(
    proved: Bracket, triples: ArrayLike, weights: ArrayLike, relations: Exact | None = None
) -> Bracket:
    """The bracket with the lower end Σ a_k, or refuted if these weights do not prove it."""
    problem = proved.problem
    rows, a = problem.triples("triples", triples), real_array("weights", weights, 1)
    if len(a) != len(rows):
        raise InputError(f"there are {len(rows):,} triples and {len(a):,} weights, but each needs one")
    null = _no_relations(problem) if relations is None else relations
    found = dual_value(problem, rows, a, null)
    lower, flaw = (Interval.of(0), found) if isinstance(found, Rejection) else (Interval.of(found), None)
    return replace(proved, triples=rows, weights=a, relations=null, lower=lower, first_failure=flaw)


def _no_relations(problem: Problem) -> Exact:
    return Exact(np.zeros((0, problem.d), dtype=np.int64))


def against_claim(proved: Bracket, claim: ArrayLike) -> Bracket:
    """The same bracket, refuted unless it lies within the claimed [low, high]."""
    flaw = overclaim("F_star", proved.values["F_star"], claim)
    return replace(proved, first_failure=proved.first_failure or flaw)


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


def dual_value(problem: Problem, triples: Indices, a: Floats, relations: Exact) -> Exact | Rejection:
    """Σ a_k, if distinct hinges with these weights meet the hypotheses of weak_duality."""
    X, mu, total = Exact.of(problem.X), Exact.of(problem.mu), Exact(0)
    if not len(a):
        return total  # the dual matrix is (1 − μ) S, a sum of squares
    i, j = problem.targets.T
    net = _flow(X, i, j, (Exact(1) - mu) * np.ones_like(i))
    for start in range(0, len(a), BLOCK):
        weights, (i, j, l) = Exact.of(a[start : start + BLOCK]), triples[start : start + BLOCK].T
        if (outside := (weights.sign() < 0) | ((weights - mu).sign() > 0)).any():
            k = start + int(outside.argmax())
            return Rejection("weak_duality", f"weights[{k}] is {a[k]}, outside 0 to mu = {problem.mu}")
        net, total = net + _flow(X, i, j, weights) - _flow(X, i, l, weights), total + weights.sum()
    if not is_psd_with(X.mT @ net, relations):
        return Rejection("weak_duality", "the dual matrix (1 - mu) S + sum a_k A_k is not PSD")
    return total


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


def gram(L: Floats) -> Exact:
    """LᵀL, exactly."""
    exact = Exact.of(L)
    return exact.mT @ exact


def nonnegative(name: str, number: ArrayLike) -> float:
    checked = float(real_array(name, number, 0))
    if checked < 0:
        raise InputError(f"{name} is {checked}, but it cannot be negative")
    return checked
