"""A pass over all triples in float64, a block at a time. It serves guesses, so no error is bounded here."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.input.problem import Problem

BLOCK = 1 << 17


class Block(NamedTuple):
    """Some target pairs (i, j) of one class, sorted by i, against every row l of the other classes."""

    i: Indices
    j: Indices
    l: Indices
    radius: Floats  # 1 + q_ij
    first: Indices  # where the pairs of each distinct i begin
    far: Floats  # q_il, with one row for each distinct i

    @property
    def degree(self) -> Indices:
        return np.diff(self.first, append=len(self.i))

    def hinges(self) -> Floats:
        """h for each pair and each l."""
        return self.radius[:, None] - np.repeat(self.far, self.degree, axis=0)

    def above(self, floor: float) -> "Block":
        """The block without the rows l whose hinges are all below `floor`."""
        reach = np.maximum.reduceat(self.radius - floor, self.first)
        keep = np.flatnonzero((self.far <= reach[:, None]).any(axis=0))
        return self._replace(l=self.l[keep], far=self.far[:, keep])

    def within(self, width: Floats) -> tuple[Indices, Floats]:
        """The triples with |h| at most the `width` of their pair, and their h."""
        low = np.minimum.reduceat(self.radius - width, self.first)
        high = np.maximum.reduceat(self.radius + width, self.first)
        at = np.flatnonzero((self.far <= high[:, None]) & (self.far >= low[:, None]))
        row = at // len(self.l)
        degree = self.degree[row]
        at = np.repeat(at, degree)
        pair = np.arange(len(at)) + np.repeat(self.first[row] - (np.cumsum(degree) - degree), degree)
        h = self.radius[pair] - self.far.take(at)
        keep = np.abs(h) <= width[pair]
        pair, l = pair[keep], self.l[at[keep] % len(self.l)]
        return np.column_stack([self.i[pair], self.j[pair], l]), h[keep]


def blocks(problem: Problem, M: Floats) -> Iterator[Block]:
    X, labels = centred(problem.X), problem.labels
    images = X @ M
    lengths = np.einsum("ij,ij->i", images, X)
    targets = problem.targets[np.argsort(problem.targets[:, 0], kind="stable")]
    size = max(BLOCK // problem.n, 32)
    for label in np.unique(labels[targets[:, 0]]):
        pairs, l = targets[labels[targets[:, 0]] == label], np.flatnonzero(labels != label)
        others, other_lengths = -2 * X[l].T, lengths[l]
        for start in range(0, len(pairs) if len(l) else 0, size):
            i, j = pairs[start : start + size].T
            rows, first = np.unique(i, return_index=True)
            far = images[rows] @ others
            far += other_lengths
            far += lengths[rows, None]
            yield Block(i, j, l, 1 + forms(M, problem.X[i] - problem.X[j]), first, far)


class Least:
    """Keeps the `most` triples of lowest score that it is given, so that memory stays bounded."""

    def __init__(self, most: int) -> None:
        self._most, self._count = most, 0
        self._parts: list[tuple[Indices, Floats]] = [(np.empty((0, 3), dtype=np.int64), np.empty(0))]
        #: A triple that scores more than this would not be kept.
        self.ceiling = np.inf

    def add(self, triples: Indices, scores: Floats) -> None:
        self._parts.append((triples, scores))
        self._count += len(scores)
        if self._count > 2 * self._most:
            self.triples()

    def triples(self) -> Indices:
        triples, scores = (np.concatenate(column) for column in zip(*self._parts, strict=True))
        if len(scores) > self._most:
            keep = np.argpartition(scores, self._most)[: self._most]
            triples, scores = triples[keep], scores[keep]
            self.ceiling = float(scores.max())
        self._parts, self._count = [(triples, scores)], len(scores)
        return triples


def centred(X: Floats) -> Floats:
    return np.asarray(X - np.partition(X, len(X) // 2, axis=0)[len(X) // 2])


def differences(problem: Problem, triples: Indices) -> tuple[Floats, Floats]:
    """x_i − x_j and x_i − x_l."""
    i, j, l = triples.T
    return problem.X[i] - problem.X[j], problem.X[i] - problem.X[l]


def forms(M: Floats, rows: Floats) -> Floats:
    """wᵀMw for each row w."""
    return np.asarray(np.einsum("ij,ij->i", rows @ M, rows))


def scatter(rows: Floats, weights: Floats) -> Floats:
    """Σ weight · wwᵀ over the rows w."""
    used = np.flatnonzero(weights)
    return np.asarray((rows[used] * weights[used, None]).T @ rows[used])


def symmetric(A: Floats) -> Floats:
    return A / 2 + A.T / 2


def clip(Y: Floats) -> Floats:
    """Π(Y), or Y itself if it has overflowed."""
    if not np.isfinite(Y).all():
        return Y
    values, U = np.linalg.eigh(Y)
    return np.asarray((U * np.maximum(values, 0)) @ U.T)


def norm(A: Floats) -> float:
    """The Frobenius norm, even where its square is out of range."""
    top = float(np.abs(A).max(initial=0.0))
    return top * float(np.linalg.norm(A / top)) if 0 < top < np.inf else top
