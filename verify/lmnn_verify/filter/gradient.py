"""Enclosures of G over a window of steps, from its active hinges."""

from collections.abc import Iterable

import numpy as np

from ..input.arrays import Floats, Indices
from . import bounds
from .ball import Ball
from .hinges import Bools, Triples
from .rows import BLOCK, Rows

LENGTH = 1024  # terms in one product: the error bound grows with it
MOST_SEEN = 1 << 21


def union(a: Indices | None, b: Indices | None) -> Indices | None:
    """Of two sorted sets, where None stands for everything."""
    if a is None or b is None or max(len(a), len(b)) > MOST_SEEN:
        return None
    both = np.sort(np.concatenate([a, b]), kind="stable")
    return both[np.diff(both, prepend=-1) > 0]


class Gradient:
    """Most hinges keep their state through a window. They are summed once, and the exceptions by step."""

    def __init__(self, rows: Rows, mu: float, steps: int, found: Iterable[Triples]) -> None:
        self.rows, self.mu = rows, mu
        self.active = np.zeros(steps, dtype=np.int64)  # how many hinges are
        # Row `steps` of each array is the part that all steps share.
        self._G, self._terms = np.zeros((steps + 1, rows.d, rows.d)), np.zeros(steps + 1)
        self._diagonal = np.zeros((steps + 1, rows.d))  # of the sum with every sign positive
        self._additions = np.zeros(steps + 1, dtype=np.int64)

        #: a·n + b for the pairs in hinges that are ever active, unless they are too many.
        self.seen: Indices | None = np.empty(0, dtype=np.int64)

        pulls = np.zeros(len(rows.i))
        for triples in found:
            counts = np.count_nonzero(triples.active, axis=1)
            usual = 2 * counts > steps
            if self.seen is not None:
                ever = np.flatnonzero(np.bincount(triples.pair[counts > 0]))
                self.seen = union(self.seen, triples.a[ever] * rows.n + triples.b[ever])
            pulls += np.bincount(triples.target[usual], minlength=len(pulls))
            pushes = np.bincount(triples.pair[usual], minlength=len(triples.a))
            used = np.flatnonzero(pushes)
            self._shared(triples.a[used], triples.b[used], mu * pushes[used].astype(np.float64), -1)
            self.active += np.count_nonzero(usual)
            varying, size = np.flatnonzero((counts > 0) & (counts < steps)), max(2 * BLOCK // rows.d, 1)
            for start in range(0, len(varying), size):
                self._exceptions(triples, varying[start : start + size], usual)
        self._shared(rows.i, rows.j, (1 - mu) + mu * pulls, 1)
        # Besides the sums, a term has 2 roundings in its differences, 3 in its weight and 2 in its products.
        self._depth = LENGTH + int(self._additions.max()) + 10
        if self._depth + rows.d > bounds.DEEPEST:
            raise OverflowError("G has too many terms for its error bound")

    def enclosures(self) -> tuple[Ball, Ball]:
        """G, and the sum of the norms of its terms."""
        G, terms, diagonal = (x[:-1] + x[-1] for x in (self._G, self._terms, self._diagonal))
        return (
            Ball(G, bounds.outward(bounds.scatter(diagonal, self._depth))),
            Ball(terms, bounds.outward(bounds.scatter_trace(diagonal, self._depth))),
        )

    def _differences(self, a: Indices, b: Indices) -> Floats:
        W = self.rows.X.take(a, axis=0)
        W -= self.rows.X.take(b, axis=0)
        return W

    def _shared(self, a: Indices, b: Indices, weights: Floats, sign: int) -> None:
        for start in range(0, len(a), LENGTH):
            block = slice(start, start + LENGTH)
            W = self._differences(a[block], b[block])
            part = (W * weights[block, None]).T @ W
            self._G[-1] += sign * part
            self._diagonal[-1] += part.diagonal()
            self._terms[-1] += part.trace()
            self._additions[-1] += 1

    def _exceptions(self, triples: Triples, varying: Indices, usual: Bools) -> None:
        rows, pair, target = self.rows, triples.pair[varying], triples.target[varying]
        active, usual = np.ascontiguousarray(triples.active[varying].T), usual[varying]
        on, off = active & ~usual, usual & ~active
        self.active += np.count_nonzero(on, axis=1) - np.count_nonzero(off, axis=1)
        # The shared sum has the hinges that are usually active. A step adds C_ij − C_il for each other
        # hinge that is `on`, and takes it away for each usual one that is `off`.
        W = self._differences(np.r_[rows.i[target], triples.a[pair]], np.r_[rows.j[target], triples.b[pair]])
        norms = np.vecdot(W, W) * np.where(np.r_[usual, usual], -self.mu, self.mu)
        for sign, chosen in ((self.mu, np.c_[on, off]), (-self.mu, np.c_[off, on])):
            for t in np.flatnonzero(chosen.any(axis=1)).tolist():
                at = chosen[t].nonzero()[0]
                for start in range(0, len(at), LENGTH):
                    block = at[start : start + LENGTH]
                    V = W.take(block, axis=0)
                    part = V.T @ V
                    part *= sign
                    self._G[t] += part
                    self._diagonal[t] += np.abs(part.diagonal())
                    self._terms[t] += norms.take(block).sum()
                    self._additions[t] += 1
