"""Weighted sums of the matrices C_ab = (x_a − x_b)(x_a − x_b)ᵀ, accurate wherever the data lie."""

import numpy as np
from scipy.sparse import coo_array

from lmnn_verify.problem import Floats, Indices

from .arithmetic import TINY, blocks
from .distances import Points

#: The Laplacian form may cancel this much, and so lose about 1e-14 of the sum. Past it, differences are used.
CANCELLATION = 256
#: Below this many multiplications, differences cost less than setting up a sparse matrix.
SMALL = 1 << 19


class Scatter:
    """A running sum of multiples of C_ab, in the points' own unit."""

    def __init__(self, points: Points) -> None:
        self._points = points
        # The sum is the symmetric part of direct + centredᵀ rows.
        self._direct = np.zeros((points.d, points.d))
        self._rows: Floats | None = None
        self._size = 0.0
        self._differ = False

    def add(self, a: Indices, b: Indices, weights: Floats, factor: float) -> None:
        """Adds factor × Σ weights C_ab. The weights are not negative."""
        if len(a) * self._points.d**2 < SMALL or not self._add_laplacian(a, b, weights, factor):
            self._add_differences(a, b, weights, factor)

    def total(self) -> Floats:
        """The sum, exactly symmetric."""
        A = self._direct if self._rows is None else self._direct + self._points.centred.T @ self._rows
        return (A + A.T) / 2

    def underflowed(self) -> bool:
        """Whether the terms, though not all zero, were too small beside the data's range for floats."""
        return self._differ and self._size < TINY

    def _add_laplacian(self, a: Indices, b: Indices, weights: Floats, factor: float) -> bool:
        """Expands the products, at d operations a pair in place of d². Declines if too much would cancel."""
        n, C = self._points.n, self._points.centred
        degree = np.bincount(a, weights, n) + np.bincount(b, weights, n)
        rows = coo_array((-2 * weights, (a, b)), shape=(n, n)) @ C
        rows += degree[:, None] * C
        trace = float(np.vdot(C, rows))
        if trace < TINY or degree @ self._points.norms > CANCELLATION * trace:
            return False
        rows *= factor
        self._rows = rows if self._rows is None else self._rows + rows
        self._size += abs(factor) * trace
        return True

    def _add_differences(self, a: Indices, b: Indices, weights: Floats, factor: float) -> None:
        for part in blocks(len(a), 2 * self._points.d):
            W = self._points.differences(a[part], b[part])
            terms = (W * weights[part, None]).T @ W
            self._direct += factor * terms
            self._size += abs(factor) * float(terms.trace())
            if self._size < TINY:
                X, used = self._points.X, weights[part] > 0
                self._differ |= bool((X[a[part][used]] != X[b[part][used]]).any())
