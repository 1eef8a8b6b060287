"""The squared distance q_M of two rows, three ways: by inner products, by differences, and exactly."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.arrays import Floats, Indices

from .arithmetic import TINY, Dyadic, U, blocks, centred, exponent, squares, unit_range, without_constants


class Points:
    """The rows of X, rescaled by 2^-exp so that floats neither overflow nor underflow on them."""

    def __init__(self, X: Floats) -> None:
        self.X = without_constants(X)
        self.n, self.d = X.shape
        self.scaled, self.exp = unit_range(X)
        self.centred = centred(self.scaled)
        self.magnitudes = np.abs(self.centred)
        self.norms = squares(self.centred)

    @cached_property
    def exact(self) -> Dyadic:
        return Dyadic(self.X)

    def differences(self, i: Indices, j: Indices) -> Floats:
        """Row i less row j, rounded once: centring first would round twice, and the first time coarsely."""
        W = self.scaled.take(i, axis=0)
        W -= self.scaled.take(j, axis=0)
        return W


class Distances:
    """q_M on the points, in a unit that keeps it near 1. The hinge's margin of 1 is `margin` in that unit.

    The error bounds use a vector s with |M_rc| <= s_r s_c, which gives |a|ᵀ|M||b| <= (s·|a|)(s·|b|).
    """

    def __init__(self, points: Points, M: Floats) -> None:
        self.points = points
        self._given = M
        self.exp = exponent(M)
        scaled = np.ldexp(M, -self.exp)
        self.M = (scaled + scaled.T) / 2
        self._s = _envelope(np.maximum(np.abs(scaled), np.abs(scaled.T)))
        # No scaled distance exceeds d², so capping the margin changes no sign.
        power = -2 * points.exp - self.exp if M.any() else 0
        self.margin = 2.0 ** min(power, 60)
        #: q(a − b) = lengths[a] + lengths[b] − 2 images[a]·centred[b]
        self.images = points.centred @ self.M
        self.lengths: Floats = np.vecdot(self.images, points.centred)
        self._sizes = (points.magnitudes @ self._s) ** 2

    def slack(self, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """The inner-product form of q(a − b), summed in `dtype`, is off by under slack[a] + slack[b].

        Its terms add up to at most 2 (sizes[a] + sizes[b]) in absolute value. Each goes through at most
        2d + 8 roundings (centring, the image, the inner product). The rest of the factor pays for rounding
        in the bound itself and in the comparisons that use it.
        """
        kind = np.finfo(dtype)
        roundings = (self.points.d + 16) * (2 * U + float(kind.eps))
        return np.asarray(roundings * self._sizes + 2.0**62 * float(kind.smallest_normal))

    def by_products(self, i: Indices, j: Indices) -> Floats:
        """q for each pair, at d operations a pair; see `slack` for its error."""
        q = self.lengths.take(i) + self.lengths.take(j)
        for part in blocks(len(i), 4 * self.points.d):
            left, right = self.images.take(i[part], axis=0), self.points.centred.take(j[part], axis=0)
            q[part] -= 2 * np.vecdot(left, right)
        return q

    def by_differences(self, i: Indices, j: Indices) -> tuple[Floats, Floats]:
        """q for each pair, and a bound on its error that does not grow with the distance from the centre."""
        W = self.points.differences(i, j)
        error = 4 * (self.points.d + 4) * U * (np.abs(W) @ self._s) ** 2 + TINY
        return np.vecdot(W @ self.M, W), error

    def active(self, i: Indices, j: Indices, l: Indices) -> NDArray[np.bool_]:
        """Whether h_ijl(M) > 0, exactly, for each triple."""
        # Most were left open only by a scan in single precision, and need no d² operations each.
        h, slack = self.margin + (self.by_products(i, j) - self.by_products(i, l)), self.slack()
        active = h > 0
        unsure = np.flatnonzero(np.abs(h) <= 2 * slack[i] + slack[j] + slack[l] + 8 * U * self.margin)
        active[unsure] = self._active_by_differences(i[unsure], j[unsure], l[unsure])
        return active

    def _active_by_differences(self, i: Indices, j: Indices, l: Indices) -> NDArray[np.bool_]:
        active = np.empty(len(i), dtype=bool)
        for part in blocks(len(i), self.points.d):
            near, near_error = self.by_differences(i[part], j[part])
            far, far_error = self.by_differences(i[part], l[part])
            h = self.margin + (near - far)
            active[part] = h > 0
            unsure = part.start + np.flatnonzero(np.abs(h) <= near_error + far_error)
            if len(unsure):
                active[unsure] = self._active_in_integers(i[unsure], j[unsure], l[unsure])
        return active

    def _active_in_integers(self, i: Indices, j: Indices, l: Indices) -> NDArray[np.bool_]:
        X, M, n = self.points.exact, self._exact, self.points.n
        small = 2 * (X.bits + 1 + self.points.d.bit_length()) + M.bits < 62
        pairs, at = np.unique(np.concatenate([i * n + j, i * n + l]), return_inverse=True)
        W = X.differences(pairs // n, pairs % n, small=small)
        A = M.integers(slice(None), small=small)
        # Ties come in bulk at a diagonal M_0, where d products a pair are enough.
        diagonal = np.count_nonzero(self._given) == np.count_nonzero(self._given.diagonal())
        q = ((W * A.diagonal() if diagonal else W @ A) * W).sum(axis=1)[at]
        # h > 0 says that q_il − q_ij, a whole number of units 2^(2 X.exp + M.exp), is below 1.
        return np.asarray(q[len(i) :] - q[: len(i)] < 1 << max(-2 * X.exp - M.exp, 0), dtype=bool)

    @cached_property
    def _exact(self) -> Dyadic:
        return Dyadic(self._given)


def _envelope(A: Floats) -> Floats:
    """A vector s with A_rc <= s_r s_c (but for rounding), for a symmetric A >= 0."""
    s = np.sqrt(A.diagonal())
    # The diagonal serves for a PSD matrix, and follows the scale of each feature. The row maxima serve for
    # an M_0 that is PSD only up to rounding.
    return s if (np.outer(s, s * (1 + 8 * U)) >= A).all() else np.sqrt(A.max(axis=1))
