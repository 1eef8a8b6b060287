"""Spares most steps a scan of all pairs, by keeping a shortlist that is known to hold every impostor.

If M − Ref is PSD, then q_M >= q_Ref on every pair. So one scan under a matrix Ref that lies a little below
the iterates, out to a reach a little beyond theirs, serves for as long as both of those stay true.
"""

from collections.abc import Iterator

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices

from .arithmetic import cholesky_room
from .distances import Distances
from .scan import Pairs, batch_size, close_pairs

#: Ref is this fraction of the mean of the last two iterates (which zigzag), less a multiple of I.
SHRINK = 0.95
#: That multiple of I, as a fraction of the last step. It makes room in the directions where M is singular.
SINK = 0.5
#: The shortlist reaches this much further than the last two iterates did.
STRETCH = 1.05
#: A shortlist is not kept if it holds more than this share of all pairs, or this many.
SHARE, MOST = 1 / 16, 4_000_000
#: Measuring one listed pair costs about as much as scanning this many.
COST = 40
#: With fewer pairs than this, a scan is cheaper than the bookkeeping.
FEWEST = 200_000


class Shortlist:
    """Every pair with q_Ref(a, b) <= max(reach[a], reach[b]). Ref and reach are in the unit 2^exp."""

    def __init__(self, Ref: Floats, reach: Floats, exp: int, a: Indices, b: Indices, low: Floats) -> None:
        self._Ref, self._reach, self._exp = Ref, reach, exp
        self._a, self._b, self._low = a, b, low
        #: How many steps the list has served, and how many pairs it measured for them.
        self.served = self.measured = 0

    def covers(self, distances: Distances, reach: Floats) -> bool:
        """Whether every pair within `reach` under this M is sure to be on the list."""
        shift = distances.exp - self._exp
        if abs(shift) > 8 or not (reach * 2.0**shift <= self._reach).all():
            return False
        M = distances.M * 2.0**shift
        room = cholesky_room(len(M)) * (np.abs(M).max() + np.abs(self._Ref).max())
        try:
            np.linalg.cholesky(M - self._Ref - room * np.eye(len(M)))
        except np.linalg.LinAlgError:
            return False
        return True

    def close_pairs(self, distances: Distances, reach: Floats) -> Iterator[Pairs]:
        """As `scan.close_pairs`, for an M and a reach that the list covers."""
        self.served += 1
        slack, limit = distances.slack(), reach * 2.0 ** (distances.exp - self._exp)
        # The list was drawn up for a longer reach, and q_Ref alone rules out much of it.
        near = np.flatnonzero((self._low <= limit.take(self._a)) | (self._low <= limit.take(self._b)))
        self.measured += len(near)
        for part in np.array_split(near, 1 + len(near) // batch_size(len(reach))):
            a, b = self._a.take(part), self._b.take(part)
            yield Pairs(a, b, distances.by_products(a, b), slack)


class Screen:
    """Finds the close pairs of successive iterates: from a shortlist where that pays, else by a scan."""

    def __init__(self, labels: Indices) -> None:
        self._labels = labels
        self._pairs = (len(labels) ** 2 - int((np.bincount(labels) ** 2).sum())) // 2
        self._shortlist: Shortlist | None = None
        self._last: tuple[Floats, Floats, int] | None = None
        # After a shortlist that did not pay, wait this many steps; each time in a row, twice as long.
        self._wait, self._patience = 0, 1

    def close_pairs(self, distances: Distances, reach: Floats) -> Iterator[Pairs]:
        """As `scan.close_pairs`."""
        shortlist = self._shortlist
        # Steps shrink, so a list that has cost a few scans is likely to have a much shorter successor.
        if shortlist and (
            shortlist.measured * COST > 4 * self._pairs or not shortlist.covers(distances, reach)
        ):
            self._note(paid=shortlist.served > 2)
            shortlist = None
        if not shortlist and self._pairs >= FEWEST:
            self._wait -= 1
            if self._wait < 0:
                shortlist = self._draw_up(distances, reach)
                if not shortlist:
                    self._note(paid=False)
        self._shortlist, self._last = shortlist, (distances.M, reach, distances.exp)
        if shortlist:
            return shortlist.close_pairs(distances, reach)
        return close_pairs(distances, self._labels, reach)

    def _note(self, *, paid: bool) -> None:
        self._wait, self._patience = (0, 1) if paid else (self._patience, min(2 * self._patience, 32))

    def _draw_up(self, distances: Distances, reach: Floats) -> Shortlist | None:
        """A shortlist for this iterate and, with luck, many after it. None if it would be too long."""
        if self._last is None or abs(self._last[2] - distances.exp) > 8:
            return None
        M = distances.M
        last_M, last_reach = (A * 2.0 ** (self._last[2] - distances.exp) for A in self._last[:2])
        step = np.abs(np.linalg.eigvalsh(M - last_M)).max()
        Ref = SHRINK * (M + last_M) / 2 - (SINK * step + 8 * cholesky_room(len(M))) * np.eye(len(M))
        far = STRETCH * np.maximum(reach, last_reach)

        under = Distances(distances.points, Ref)
        found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
        count = 0
        for pairs in close_pairs(under, self._labels, np.ldexp(far, -under.exp)):
            count += len(pairs.a)
            if count > min(SHARE * self._pairs, MOST):
                return None
            found.append((pairs.a, pairs.b, np.ldexp(pairs.q - pairs.errors(), under.exp)))
        a, b, low = (np.concatenate(column) for column in zip(*found, strict=True))
        shortlist = Shortlist(Ref, far, distances.exp, a, b, low)
        return shortlist if shortlist.covers(distances, reach) else None
