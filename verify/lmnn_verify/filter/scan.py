"""One pass over all pairs of rows, which keeps those that may be close."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..input.arrays import Floats, Indices
from . import bounds
from .ball import Ball
from .rows import Rows

Matrix = NDArray[np.floating[Any]]
HEIGHT, WIDTH = 128, 1024  # of a tile, which should stay in the processor's cache


def close_pairs(rows: Rows, Ref: Ball, reach: Floats, batch: int) -> Iterator[tuple[Indices, Indices]]:
    """Every pair a < b of different labels with q_Ref(a, b) < max(reach[a], reach[b]), once, and a few more.

    The pairs come in batches, so that memory is bounded even when all of them are close.
    """
    n, d, labels = rows.n, rows.d, rows.labels
    slack = rows.slack(Ref[None])
    dtype: type[np.floating[Any]] = np.float64
    coarse = slack + bounds.single_precision(slack)
    # Single precision is over twice as fast, and serves unless its error would blur the reach.
    if max(Ref.size.max(), coarse.max()) < 2.0**90 and np.mean(100 * coarse < np.abs(reach)) > 0.9:
        slack, dtype = coarse, np.float32
    images = rows.Z @ Ref.mid
    # With two more columns, one product gives a lower bound on q_Ref.
    left, right = np.ones((n, d + 2), dtype), np.ones((n, d + 2), dtype)
    left[:, :d], right[:, :d] = -2 * images, rows.Z
    left[:, d] = right[:, d + 1] = np.vecdot(images, rows.Z) - slack
    reach = np.nextafter(reach.astype(dtype), np.inf)

    found: list[Indices] = []
    count = 0
    for a, b in _bands(labels, reach, left, right):
        found.append(_close(a, b, n))
        count += len(found[-1])
        if count >= batch:
            yield from _impostors(found, labels, batch)
            found, count = [], 0
    if count:
        yield from _impostors(found, labels, batch)


class Side(NamedTuple):
    """Some rows, in order of reach, with their columns of the product."""

    rows: Indices
    reach: Matrix
    columns: Matrix


def _bands(labels: Indices, reach: Matrix, left: Matrix, right: Matrix) -> Iterator[tuple[Side, Side]]:
    """The labels are sorted. Each band of a group meets all rows past the class that the group starts in."""
    n, top, by_reach = len(labels), 0, np.argsort(reach)
    while top < n and (after := int(np.searchsorted(labels, labels[top], "right"))) < n:
        # A group ends with its class, unless that would leave it very small.
        bottom = after if after - top >= HEIGHT // 4 else min(top + HEIGHT, n)
        group, later = top + np.argsort(reach[top:bottom]), by_reach[by_reach >= after]
        others = Side(later, reach[later], right.take(later, axis=0))
        for band in np.array_split(group, -(-len(group) // HEIGHT)):
            yield Side(band, reach[band], left.take(band, axis=0)), others
        top = bottom


def _close(a: Side, b: Side, n: int) -> Indices:
    """a·n + b for each pair whose product is below the reach of either row."""
    places, products = [], []
    for start in range(0, len(b.rows), WIDTH):
        low, reach = b.columns[start : start + WIDTH] @ a.columns.T, b.reach[start : start + WIDTH]
        # Comparing with one number is much the quicker, and serves where the reaches are alike.
        at = (low < max(a.reach[-1], reach[-1])).ravel().nonzero()[0]
        if len(at) > low.size // 32:
            at = ((low < a.reach) | (low < reach[:, None])).ravel().nonzero()[0]
        places.append(at + start * len(a.rows))
        products.append(low.take(at))
    of_b, of_a = np.divmod(np.concatenate(places), len(a.rows))
    kept = np.concatenate(products) < np.maximum(a.reach[of_a], b.reach[of_b])
    return np.asarray(a.rows[of_a[kept]] * n + b.rows[of_b[kept]])


def _impostors(found: list[Indices], labels: Indices, batch: int) -> Iterator[tuple[Indices, Indices]]:
    a, b = np.divmod(np.sort(np.concatenate(found)), len(labels))
    wanted = labels[a] < labels[b]
    a, b = a[wanted], b[wanted]
    parts = max(round(len(a) / batch), 1)
    if len(a):
        yield from zip(np.array_split(a, parts), np.array_split(b, parts), strict=True)
