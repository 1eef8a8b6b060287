"""F, its subgradient G and B_data, in exact arithmetic."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from .input.arrays import Indices
from .kernel.hypotheses import Problem
from .numbers.exact import Exact

N = TypeVar("N")
ONE = Exact(1)
BLOCK = 1 << 18  # entries of a temporary array
DIGIT = 30  # bits. A row has under 2**32 impostor terms in any problem that can finish; `Scatter` checks it.


@dataclass(frozen=True)
class Point(Generic[N]):
    """The objective at a matrix, or at a stack of them."""

    F: N
    G: N
    terms: N  # the sum of the norms of G's terms


class Objective:
    """The definitions of the theorem, evaluated on pairs of rows rather than on triples."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.mu = Exact.of(problem.mu)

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
    def B(self) -> Exact:
        """B_data. Over the rows l of other classes, Σ ‖x_i − x_l‖² follows from sums of x_l and ‖x_l‖²."""
        labels, (i, j) = self.problem.labels, self.problem.targets.T
        B = Exact(0)
        squares, total = (self.X * self.X).sum(1), self.X.sum(0)
        all_squares = squares.sum()
        for label in np.unique(labels[i]):
            rows, pairs = labels == label, labels[i] == label
            others = int((~rows).sum())
            difference = self.X[i[pairs]] - self.X[j[pairs]]
            near = difference.inner(difference)
            far = squares[i[pairs]].sum() * others + (all_squares - squares[rows].sum()) * int(pairs.sum())
            far -= self.X[i[pairs]].sum(0) @ (total - self.X[rows].sum(0)) * 2
            B += (ONE - self.mu) * near + self.mu * (near * others + far)
        return B

    def at(self, M: Exact, margin: Exact = ONE) -> Point[Exact]:
        """The objective at a symmetric M. With a margin c > 0 it gives c·F(M/c), and G at M/c."""
        i, j = self.problem.targets.T
        XM = self.X @ M
        norms = (XM * self.X).sum(1)
        near = norms[i] + norms[j] - (XM[i] * self.X[j]).sum(1) * 2
        hinges, pull, push = Exact(0), np.zeros_like(i), Scatter(self)
        for pairs, others in self._blocks():
            rows, row_of = np.unique(i[pairs], return_inverse=True)
            far = norms[rows, None] + norms[others] - (XM[rows] * 2) @ self.X[others].mT
            h = (near[pairs, None] + margin) + (-far)[row_of]
            active = h.ints > 0  # γ = 0 at the kink
            hinges += h[active].sum()
            pull[pairs] = active.sum(axis=1)
            pair, l = np.nonzero(active)
            push.add(i[pairs[pair]], others[l], np.ones_like(l))
        return Point((ONE - self.mu) * near.sum() + self.mu * hinges, *self.gradient(pull, push))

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
