"""One pass over all pairs of rows, which keeps those that may be close."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..input.arrays import Floats, Indices
from . import bounds
from .ball import Ball
from .rows import Rows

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
    left, right = np.ones((n, d + 2), dtype), np.ones((d + 2, n), dtype)
    left[:, :d], right[:d] = -2 * images, rows.Z.T
    left[:, d] = right[d + 1] = np.vecdot(images, rows.Z) - slack
    reach = np.nextafter(reach.astype(dtype), np.inf)

    found: list[Indices] = []
    count = 0
    for top, bottom, start, stop in _tiles(labels):
        low = left[top:bottom] @ right[:, start:stop]
        close = low < reach[top:bottom, None]
        close |= low < reach[start:stop]
        a, b = np.divmod(close.ravel().nonzero()[0], stop - start)
        found.append((a + top) * n + (b + start))
        count += len(a)
        if count >= batch:
            yield from _impostors(found, labels, batch)
            found, count = [], 0
    if count:
        yield from _impostors(found, labels, batch)


def _tiles(labels: Indices) -> Iterator[tuple[int, int, int, int]]:
    """Bands of rows, each against all rows past the class that it starts in."""
    n, top = len(labels), 0
    while top < n and (after := int(np.searchsorted(labels, labels[top], "right"))) < n:
        # A band ends with its class, unless that would leave it very low.
        bottom = min(top + HEIGHT, after if after - top >= HEIGHT // 4 else n)
        for start in range(after, n, WIDTH):
            yield top, bottom, start, min(start + WIDTH, n)
        top = bottom


def _impostors(found: list[Indices], labels: Indices, batch: int) -> Iterator[tuple[Indices, Indices]]:
    a, b = np.divmod(np.sort(np.concatenate(found)), len(labels))
    wanted = labels[a] < labels[b]
    a, b = a[wanted], b[wanted]
    parts = max(round(len(a) / batch), 1)
    if len(a):
        yield from zip(np.array_split(a, parts), np.array_split(b, parts), strict=True)
