"""Finds the pairs of rows, of different classes, that are close enough to take part in a hinge."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.arrays import Floats, Indices

from .distances import Distances

#: A tile of distances, 128 × 1024, stays in the processor's cache while it is compared.
TILE_ROWS = 128
TILE_COLUMNS = 1024


class Pairs(NamedTuple):
    """Pairs of rows (a, b), each listed one way round, with |q − q_M(a, b)| <= slack[a] + slack[b]."""

    a: Indices
    b: Indices
    q: Floats
    slack: Floats

    def errors(self) -> Floats:
        return self.slack.take(self.a) + self.slack.take(self.b)


def batch_size(n: int) -> int:
    """How many pairs to hand on at a time, so that memory stays bounded when all of them are close."""
    return max(1 << 16, 4 * n)


def close_pairs(distances: Distances, labels: Indices, reach: Floats) -> Iterator[Pairs]:
    """Every pair of different classes with q_M(a, b) <= max(reach[a], reach[b]), and a few just beyond.

    The rows must be sorted by label.
    """
    # Single precision is twice as fast, and serves unless its error would blur the reach.
    blurred = distances.slack(np.float32) > 0.02 * np.abs(reach)
    dtype = np.float64 if np.count_nonzero(blurred) > len(reach) / 8 else np.float32
    slack = distances.slack(dtype)

    # With two more columns, one matrix product gives q − slack[a] − slack[b], a lower bound on q_M.
    n, d = distances.images.shape
    left: NDArray[Any] = np.ones((n, d + 2), dtype)
    right: NDArray[Any] = np.ones((d + 2, n), dtype)
    left[:, :d] = distances.images
    right[:d] = -2 * distances.points.centred.T
    left[:, d] = right[d + 1] = distances.lengths - slack
    limit = np.nextafter(reach.astype(dtype), dtype(np.inf))

    def batch() -> Pairs:
        a, b, low = (np.concatenate(column) for column in zip(*found, strict=True))
        return Pairs(a, b, low + slack.take(a) + slack.take(b), slack)

    found: list[tuple[Indices, Indices, Floats]] = []
    count = 0
    for rows, columns in _tiles(labels):
        low = left[rows] @ right[:, columns]
        close = low <= limit[rows, None]
        close |= low <= limit[columns]
        if labels[rows.start] != labels[rows.stop - 1] and labels[rows.stop - 1] >= labels[columns.start]:
            close &= labels[rows, None] < labels[columns]
        at = np.flatnonzero(close)
        a = at // low.shape[1]
        found.append((a + rows.start, at - a * low.shape[1] + columns.start, low.take(at)))
        count += len(at)
        if count >= batch_size(n):
            yield batch()
            found, count = [], 0
    if count:
        yield batch()


def _tiles(labels: Indices) -> Iterator[tuple[slice, slice]]:
    """Covers each pair of rows of different classes once. A band of rows lies in one class, or holds several
    small ones, and meets the rows after its first class."""
    n = len(labels)
    top = 0
    while (after := int(np.searchsorted(labels, labels[top], side="right"))) < n:
        bottom = min(top + TILE_ROWS, n - 1)
        if after <= bottom:
            bottom = int(np.searchsorted(labels, labels[bottom]))
        for start in range(after, n, TILE_COLUMNS):
            yield slice(top, bottom), slice(start, min(start + TILE_COLUMNS, n))
        top = bottom
