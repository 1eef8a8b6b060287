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

from . import limits, value
from .congruence import is_psd_with
from .errors import InputError
from .exact import Exact
from .interval import Interval
from .problem import Floats, Indices, Problem, real_array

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
    flaw = dual_flaw(problem, rows, a, null)
    lower = Interval.of(0 if flaw else Exact.of(a).sum())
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


def dual_flaw(problem: Problem, triples: Indices, a: Floats, relations: Exact) -> Rejection | None:
    """None if distinct hinges with these weights meet the hypotheses of weak_duality."""
    weights, mu = Exact.of(a), Exact.of(problem.mu)
    if (outside := (weights.sign() < 0) | ((weights - mu).sign() > 0)).any():
        k = int(outside.argmax())
        return Rejection("weak_duality", f"weights[{k}] is {a[k]}, outside 0 to mu = {problem.mu}")
    # With no weights the matrix is (1 − μ) S, a sum of squares.
    if len(a) and not is_psd_with(dual_matrix(problem, triples, weights), relations):
        return Rejection("weak_duality", "the dual matrix (1 - mu) S + sum a_k A_k is not PSD")
    return None


def dual_matrix(problem: Problem, triples: Indices, a: Exact) -> Exact:
    """(1 − μ) S + Σ a_k (C_ij − C_il)."""
    X, (i, j, l) = Exact.of(problem.X), triples.T
    pull = (Exact(1) - problem.mu) * np.ones(len(problem.targets), dtype=np.int64)
    exp = min(pull.exp, a.exp)
    # Gather the weight w of each pair's C, since many hinges share a pair.
    codes = np.concatenate([problem.targets @ [problem.n, 1], i * problem.n + j, i * problem.n + l])
    codes, pair_of = np.unique(codes, return_inverse=True)
    w = np.zeros(len(codes), dtype=object)
    np.add.at(w, pair_of, np.concatenate([pull.under(exp), a.under(exp), -a.under(exp)]))
    # With f = w (x_p − x_q), the term w C_pq is x_p fᵀ − x_q fᵀ. So the sum is Xᵀ times each row's net flow.
    net, size = np.zeros(X.ints.shape, dtype=object), max(BLOCK // problem.d, 1)
    for start in range(0, len(codes), size):
        p, q = np.divmod(codes[start : start + size], problem.n)
        flow = w[start : start + size, None] * (X.ints[p] - X.ints[q])
        np.add.at(net, p, flow)
        np.subtract.at(net, q, flow)
    return X.mT @ Exact(net, exp + X.exp)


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
