"""Tables from which one inner product gives the squared distance of two rows, with a bound on its error."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.arrays import Floats, Indices

from ..threads import MANY, mapped
from .arithmetic import BLOCK, U, blocks, squares
from .points import Points

#: A direction with less than this share of the largest one's spread is left to the error bound.
NEGLIGIBLE = 1e-9
#: Rows up to this long are multiplied faster all at once than by an inner product each.
SHORT = 32
#: A worker measures this many pairs at a time.
SHARE = 1 << 15
#: The fewest pairs in one call into numpy. Workers need long calls, or they wait for the interpreter's lock.
CALL, SHARED_CALL = 512, 2048


class Table(NamedTuple):
    """q(a − b) is lengths[a] + lengths[b] − 2 left[a]·right[b], within error[a] + error[b].

    |lengths[a]| <= sizes[a], and Σ_k |left[a, k] right[b, k]| <= (sizes[a] + sizes[b]) / 2.
    """

    left: NDArray[Any]
    right: NDArray[Any]
    lengths: Floats
    sizes: Floats
    error: Floats
    #: Whether the columns that matter most come first.
    ordered: bool = False

    @property
    def width(self) -> int:
        return int(self.left.shape[1])

    def slack(self, dtype: type[np.floating[Any]] | None = None) -> Floats:
        """Summed in `dtype`, or the table's own, q(a − b) is off by under slack[a] + slack[b].

        Its terms add up to at most 2 (sizes[a] + sizes[b]) in absolute value, and each goes through at most
        width + 8 roundings. The rest of the factor pays for rounding in the bound itself and in the
        comparisons that use it.
        """
        kind = np.finfo(dtype or self.left.dtype)
        rounding = (self.width + 16) * float(kind.eps) * self.sizes
        return np.asarray(self.error + rounding + 2.0**62 * float(kind.smallest_normal))

    def measure(self, a: Indices, b: Indices, workers: int = 1) -> Floats:
        """q for each pair; see `slack` for its error."""
        if len(a) > SHARE:
            shares = [slice(start, start + SHARE) for start in range(0, len(a), SHARE)]
            with mapped(lambda share: self.measure(a[share], b[share]), shares, workers) as measured:
                return np.concatenate(list(measured))
        q, width = self.lengths.take(a) + self.lengths.take(b), self.width
        fewest = SHARED_CALL if len(self.lengths) >= MANY else CALL
        for part in blocks(len(a), min(width * self.left.itemsize // 2, BLOCK // fewest)):
            left, right = self.left.take(a[part], axis=0), self.right.take(b[part], axis=0)
            if width > SHORT:
                q[part] -= 2 * np.vecdot(left, right)
            else:
                left *= right
                q[part] -= left @ np.array([2] * width, left.dtype)
        return q

    def take(self, rows: slice) -> "Table":
        columns = self.left, self.right, self.lengths, self.sizes, self.error
        left, right, lengths, sizes, error = (column[rows] for column in columns)
        return Table(left, right, lengths, sizes, error, self.ordered)

    def all_pairs(self) -> NDArray[Any]:
        """Roughly q, for every two rows."""
        lengths = self.lengths.astype(self.left.dtype)
        return np.asarray(self.left @ (-2 * self.right.T) + lengths + lengths[:, None])

    def shortened(self, width: int) -> "Table":
        """A narrower table that gives a lower bound on q, within this table's slack.

        Its last column is the length of all that is cut off, which can only raise the inner product.
        """

        def cut(A: NDArray[Any]) -> NDArray[Any]:
            rest = np.sqrt(squares(A[:, width - 1 :].astype(np.float64)))
            return np.column_stack([A[:, : width - 1], rest.astype(A.dtype)])

        left = cut(self.left)
        return self._replace(left=left, right=left if self.right is self.left else cut(self.right))


def by_images(points: Points, M: Floats, s: Floats) -> Table:
    """The rows against their images under M, in float64. |M_rc| <= s_r s_c must hold.

    Then |a|ᵀ|M||b| <= (s·|a|)(s·|b|), and centring and the image round a term at most 2d + 8 times.
    """
    images = points.centred @ M
    sizes = (points.magnitudes @ s) ** 2
    lengths = np.vecdot(images, points.centred)
    return Table(images, points.centred, lengths, sizes, 2 * (points.d + 16) * U * sizes)


def by_factor(points: Points, M: Floats) -> Table:
    """The rows' coordinates Y = X L in float32, where M is about L diag(±1) Lᵀ.

    It is only as wide as the rank of M, and the columns that matter most come first.
    """
    units, K, inverse = points.whitening
    A = M * units * units[:, None]
    values, vectors = np.linalg.eigh(K.T @ A @ K)
    order = np.argsort(-np.abs(values))
    order = order[: max(1, np.count_nonzero(np.abs(values) > NEGLIGIBLE * np.abs(values).max()))]
    L, signs = inverse.T @ (vectors[:, order] * np.sqrt(np.abs(values[order]))), np.sign(values[order])

    # Nothing above need be accurate, since the miss is measured. In standard units let x = ‖a‖₁ + ‖b‖₁, and
    # let no row of L be longer than t. The miss moves q by at most miss·x². Its own rounding and that of M
    # move q by (d + 2) U t² x². Y_a − Y_b is at most t x long, and off by (d + 1) U t x, centring included,
    # which moves q by 2 (d + 2) U t² x². And x² <= 2 ‖a‖₁² + 2 ‖b‖₁².
    miss = np.abs(A - (L * signs) @ L.T).max()
    error = (3 * miss + 8 * (points.d + 4) * U * squares(L).max()) * points.spans**2

    L /= units[:, None]
    right = np.empty((points.n, len(order)), np.float32)
    left = right if (signs >= 0).all() else np.empty_like(right)
    lengths, sizes = np.empty(points.n), np.empty(points.n)

    def fill(rows: slice) -> None:
        Y = points.centred[rows] @ L
        right[rows] = Y
        sizes[rows] = lengths[rows] = squares(Y)
        if left is not right:
            left[rows] = signed = Y * signs
            lengths[rows] = np.vecdot(signed, Y)

    with mapped(fill, blocks(points.n, points.d // 2), points.workers) as filled:
        list(filled)
    return Table(left, right, lengths, sizes, error, ordered=True)
