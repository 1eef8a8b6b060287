"""Weighted sums of the matrices C_ab = (x_a − x_b)(x_a − x_b)ᵀ, accurate wherever the data lie."""

import copy

import numpy as np
from scipy.sparse import coo_array

from lmnn_verify.input.arrays import Floats, Indices

from .arithmetic import TINY, blocks
from .distances import Points

#: The Laplacian form may cancel this much, and so lose about 1e-14 of the sum. Past it, differences are used.
CANCELLATION = 256
#: The Laplacian form costs about as much as the differences of 1.5 n pairs, and of this many more.
OVERHEAD = 2000
#: Past this many numbers Wᵀ W is worth its square roots, as BLAS forms only half of it. Below, doing without
#: them keeps a small example in whole numbers exact.
SYMMETRIC = 10_000


class Scatter:
    """A running sum of multiples of C_ab, in the points' own unit."""

    def __init__(self, points: Points) -> None:
        self._points = points
        self._sum = np.zeros((points.d, points.d))
        self._size = 0.0
        self._nonzero = False

    def copy(self) -> "Scatter":
        # The sum is replaced, never changed in place, so the copy may share it.
        return copy.copy(self)

    def add(self, a: Indices, b: Indices, weights: Floats, factor: float) -> None:
        """Adds factor × Σ weights C_ab. The weights are not negative."""
        used = np.flatnonzero(weights > 0)
        if factor == 0 or not len(used):
            return
        a, b, weights = a.take(used), b.take(used), weights.take(used)
        terms = self._laplacian(a, b, weights) if len(a) > 1.5 * self._points.n + OVERHEAD else None
        if terms is None:
            terms = self._differences(a, b, weights)
        self._sum = self._sum + factor * terms
        self._size += abs(factor) * float(terms.trace())
        if self._size < TINY:
            X = self._points.X
            self._nonzero |= any((X[a[part]] != X[b[part]]).any() for part in blocks(len(a), X.shape[1]))

    def total(self) -> Floats:
        """The sum, exactly symmetric."""
        return (self._sum + self._sum.T) / 2

    def underflowed(self) -> bool:
        """Whether the terms, though not all zero, were too small beside the data's range for floats."""
        return self._nonzero and self._size < TINY

    def _laplacian(self, a: Indices, b: Indices, weights: Floats) -> Floats | None:
        """A matrix whose symmetric part is the sum, at d operations a pair in place of d².

        None if the pairs are so short, beside their distance from the centre, that too much cancels.
        """
        n, C = self._points.n, self._points.centred
        degree = np.bincount(a, weights, n) + np.bincount(b, weights, n)
        rows = coo_array((-2 * weights, (a, b)), shape=(n, n)) @ C
        rows += degree[:, None] * C
        terms: Floats = C.T @ rows
        return terms if CANCELLATION * terms.trace() > degree @ self._points.norms + TINY else None

    def _differences(self, a: Indices, b: Indices, weights: Floats) -> Floats:
        terms = np.zeros_like(self._sum)
        for part in blocks(len(a), 2 * self._points.d):
            W = self._points.differences(a[part], b[part])
            if W.size > SYMMETRIC:
                W *= np.sqrt(weights[part, None])
                terms += W.T @ W
            else:
                terms += (W * weights[part, None]).T @ W
        return terms
