"""F, its subgradient G and B_data, in exact arithmetic."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

import numpy as np

from ..input.arrays import Floats, Indices
from ..input.problem import Problem
from ..input.witnesses import Finder
from ..numbers.bounds import Bounds, Number
from ..numbers.exact import TRUE, Exact
from ..numbers.interval import Interval
from .matrices import BLOCK, Convert, Matrix
from .sums import data_bound

N = TypeVar("N", bound=Number)
ONE = Exact(1)
WIDTH = 2.0**-30  # an enclosure of a printed figure that is wider than this, relatively, is not kept
DIGIT = 30  # bits. A row has under 2**32 impostor terms in any problem that can finish; `Scatter` checks it.


@dataclass(frozen=True)
class Point(Generic[N]):
    """The objective at a matrix, or at a stack of them."""

    F: N
    G: N
    terms: N  # the sum of the norms of G's terms
    active: Indices  # how many hinges are above 0 ...
    at_kink: Indices  # ... and how many are exactly 0. With mu = 0, F has no hinges.

    def __getitem__(self, index: Any) -> "Point[N]":
        return Point(self.F[index], self.G[index], self.terms[index], self.active[index], self.at_kink[index])


class Objective:
    """The definitions of the theorem, evaluated on pairs of rows rather than on triples.

    This class is the mpmath replay. The filter overrides the methods that say so.
    """

    name = "mpmath"

    def __init__(self, problem: Problem, finder: Finder) -> None:
        self.problem, self.finder = problem, finder
        self.mu = Exact.of(problem.mu)
        #: The arithmetic that is tried first on single figures and matrices. See `encloses`.
        self.of: Convert = Exact.of
        #: How many decisions floats could not make.
        self.escalations = 0
        #: For the filter: the pairs of rows that are in an active hinge at some iterate, if they are known.
        self.seen: Indices | None = None
        self._recent: dict[bytes, Point[Exact]] = {}

    @property
    def encloses(self) -> bool:
        """Whether figures such as B_data and F at the best iterate are enclosed, rather than exact."""
        return self.of is not Exact.of

    @cached_property
    def X(self) -> Exact:
        return Exact.of(self.problem.X)

    @cached_property
    def digits(self) -> Indices:
        return self.X.digits(DIGIT)

    @cached_property
    def S(self) -> Exact:
        """Σ C_ij over the target pairs."""
        i, j = self.problem.targets.T
        return Scatter(self).add(i, j, np.ones_like(i)).total()

    @cached_property
    def B_data(self) -> Bounds:
        return self.figure(partial(data_bound, self.problem))

    def figure(self, formula: Callable[[Convert], Bounds]) -> Bounds:
        """A number that is not negative: enclosed if that comes out narrow, and else exact."""
        if self.encloses:
            with suppress(OverflowError):
                if is_narrow((found := formula(self.of)).interval()):
                    return found
        return formula(Exact.of)

    def F(self, M: Matrix, margin: Exact = ONE, *, among_iterates: bool = False) -> Interval:
        """c·F(M/c) for a margin c: narrow, or exact. An average is too long a sum to be exact by choice."""
        if self.encloses or margin is not ONE:
            found = self.enclose_F(M, margin, among_iterates=among_iterates).interval()
            if is_narrow(found):
                return found
            self.escalations += 1
        return self.exact_F(M, margin, among_iterates=among_iterates)

    def exact_F(self, M: Matrix, margin: Exact = ONE, *, among_iterates: bool = False) -> Interval:
        return Interval.of(self.at(M.exact, margin, among_iterates=among_iterates).F)

    def at(self, M: Exact, margin: Exact = ONE, *, among_iterates: bool = False) -> Point[Exact]:
        """The objective at a symmetric M. With a margin c > 0 it gives c·F(M/c), and G at M/c.

        The filter is quicker `among_iterates`: where M/c is an iterate, or an average of iterates.
        """
        i, j = self.problem.targets.T
        XM = self.X @ M
        norms = (XM * self.X).sum(1)
        near = norms[i] + norms[j] - (XM[i] * self.X[j]).sum(1) * 2
        hinges, pull, push, at_kink = Exact(0), np.zeros_like(i), Scatter(self), 0
        for pairs, others in self._blocks():
            rows, row_of = np.unique(i[pairs], return_inverse=True)
            far = norms[rows, None] + norms[others] - (XM[rows] * 2) @ self.X[others].mT
            h = (near[pairs, None] + margin) + (-far)[row_of]
            active = h.ints > 0  # γ = 0 at the kink
            at_kink += int(h.known_zero().sum())
            hinges += h[active].sum()
            pull[pairs] = active.sum(axis=1)
            pair, l = np.nonzero(active)
            push.add(i[pairs[pair]], others[l], np.ones_like(l))
        F = (ONE - self.mu) * near.sum() + self.mu * hinges
        return Point(F, *self.gradient(pull, push), np.array(pull.sum()), np.array(at_kink))

    def at_iterate(self, stored: Floats) -> Point[Exact]:
        """The last two are remembered, since each step starts where the one before it ended."""
        key = stored.tobytes()
        point = self._recent.pop(key, None) or self.at(Exact.of(stored).symmetric(), among_iterates=True)
        if len(self._recent) == 2:
            del self._recent[next(iter(self._recent))]
        self._recent[key] = point
        return point

    def enclose(self, stored: Floats) -> tuple[Point[Any], Convert] | None:
        """The filter gives enclosures at a stack of iterates, and a way into their arithmetic."""
        return None

    def enclose_F(self, M: Matrix, margin: Exact, *, among_iterates: bool) -> Bounds:
        """c·F(M/c). The filter needs only an enclosure of M, and seldom calls for the exact matrix."""
        return Bounds.of(self.at(M.exact, margin, among_iterates=among_iterates).F)

    def learn(self, seen: Indices | None, *, first: bool) -> None:
        """The filter adds what one more range of steps has `seen`."""

    def gradient(self, pull: Indices, push: "Scatter") -> tuple[Exact, Exact]:
        """G and its terms, given each target pair's count of active hinges and Σ γ C_il."""
        i, j = self.problem.targets.T
        plus = (ONE - self.mu) * self.S + self.mu * Scatter(self).add(i, j, pull).total()
        minus = self.mu * push.total()
        return plus - minus, plus.trace() + minus.trace()

    def _blocks(self) -> Iterator[tuple[Indices, Indices]]:
        """Some target pairs of one class, and every row outside that class."""
        labels, i = self.problem.labels, self.problem.targets[:, 0]
        order, size = np.argsort(i), max(BLOCK // len(labels), 1)
        for label in np.unique(labels[i]) if self.problem.mu else ():
            pairs, others = order[labels[i[order]] == label], np.flatnonzero(labels != label)
            for start in range(0, len(pairs), size):
                yield pairs[start : start + size], others


#: An arithmetic for a problem. `lmnn_verify.replays` has the two.
Replay = Callable[[Problem, Finder], Objective]


def with_exact_figures(replay: Replay, problem: Problem, finder: Finder) -> Objective:
    """The same replay, for when an enclosure of a figure has not decided."""
    objective = replay(problem, finder)
    objective.of = Exact.of
    return objective


def is_narrow(figure: Interval) -> bool:
    return (figure * WIDTH - figure.width()).nonnegative() == TRUE


def forms(M: Exact, rows: Exact) -> Exact:
    """wᵀMw for each row w."""
    return (rows @ M * rows).sum(1)


class Scatter:
    """A sum of w (x_i − x_l)(x_i − x_l)ᵀ with integers w ≥ 0, kept as a graph Laplacian applied to X."""

    def __init__(self, objective: Objective) -> None:
        self.X, self.digits = objective.X, objective.digits
        self.degree = np.zeros(objective.problem.n, dtype=np.int64)
        self.neighbours = np.zeros_like(self.digits)  # row i holds Σ_l w x_l

    def add(self, i: Indices, l: Indices, w: Indices) -> "Scatter":
        np.add.at(self.degree, i, w)
        np.add.at(self.degree, l, w)
        order, size = np.argsort(i, kind="stable"), max(BLOCK // self.digits[:, 0].size, 1)
        for start in range(0, len(order), size):
            block = order[start : start + size]
            rows, firsts = np.unique(i[block], return_index=True)
            self.neighbours[:, rows] += np.add.reduceat(self.digits[:, l[block]] * w[block, None], firsts, 1)
        return self

    def total(self) -> Exact:
        if self.degree.max() >> (61 - DIGIT):
            raise OverflowError("a row has too many active hinges for 64-bit sums")
        used = self.degree > 0
        digits = self.digits[:, used] * self.degree[used, None] - 2 * self.neighbours[:, used]
        return (self.X[used].mT @ Exact.from_digits(digits, DIGIT, self.X.exp)).symmetric()
