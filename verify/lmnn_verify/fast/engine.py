"""F and G behind the filter: enclosures for whole stacks of iterates, and exact values on demand."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from ..engine import Engine
from ..exact import Exact
from ..interval import Interval
from ..objective import ONE, Objective, Point, Scatter
from ..problem import Floats, Indices, Problem
from .ball import Ball
from .definite import FILTER
from .gradient import Gradient
from .hinges import Hinges, Source
from .rows import Rows

EXTENT = 2.0**100  # of the data about its centre; `bounds.scatter` relies on it
HELD = 1 << 23  # distances of target pairs that are held at a time


class FastEngine(Engine):
    name = "fast"
    arithmetic = FILTER

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.objective = _Filtered(self)

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.problem)

    def hinges(self, M: Ball, source: Source) -> Hinges | None:
        """None if the numbers are out of the filter's range."""
        scaled = self.rows.scaled(M)
        return None if scaled is None else Hinges(self.rows, M, scaled, source)

    def enclose(self, stored: Floats) -> tuple[Point[Ball], Indices] | None:
        return self._enclose(Ball(stored).symmetric(), lambda t: (Exact.of(stored[t]).symmetric(), ONE))

    def average(self, low: Exact, high: Exact, A: Exact, exact: Callable[[], Exact]) -> Interval:
        enclosed = self._enclose(Ball.around(low, high, A)[None].symmetric(), lambda _: (exact(), A))
        if enclosed is None or not enclosed[0].F.moderate():
            return super().average(low, high, A, exact)
        return Interval.between(*enclosed[0].F[0].bounds()) * A

    def _enclose(self, M: Ball, source: Source) -> tuple[Point[Ball], Indices] | None:
        if not self.rows.extent < EXTENT:
            return None
        try:
            parts = list(self._gradients(M, source))
        except OverflowError:
            return None
        G, terms = (_joined(balls) for balls in zip(*(part.enclosures() for part in parts), strict=True))
        active = Ball.of(np.concatenate([part.active for part in parts]))
        changed = np.concatenate([part.changed for part in parts])
        pieces = np.maximum.accumulate(np.arange(len(changed)) * changed)
        return Point(active * self.problem.mu + M.inner(G), G, terms), pieces  # lemma linear_piece

    def _gradients(self, M: Ball, source: Source) -> Iterator[Gradient]:
        rows, mu, count = self.rows, self.problem.mu, len(M.mid)
        if mu == 0 or not len(rows.i):
            yield Gradient(rows, mu, count, ())
            return
        size = max(HELD // (rows.n + len(rows.i)), 1)
        for start in range(0, count, size):
            hinges = self.hinges(M[start : start + size], lambda t, start=start: source(start + t))  # type: ignore[misc]
            if hinges is None:
                raise OverflowError("the distances are out of range")
            for steps, found in hinges.windows():
                yield Gradient(rows, mu, steps.stop - steps.start, found)
            self.escalations += hinges.escalations


class _Filtered(Objective):
    """The exact objective. The filter finds the active hinges, so only they are summed."""

    def __init__(self, engine: FastEngine) -> None:
        super().__init__(engine.problem)
        self.engine = engine

    def at(self, M: Exact, margin: Exact = ONE) -> Point[Exact]:
        hinges = None
        if self.problem.mu and len(self.problem.targets):
            hinges = self.engine.hinges(Ball.around(M, M, margin)[None].symmetric(), lambda _: (M, margin))
            if hinges is None:
                return super().at(M, margin)
        rows, pull, push = self.engine.rows, np.zeros(len(self.problem.targets), np.int64), Scatter(self)
        for _, found in hinges.windows() if hinges else ():
            for triples in found:
                active = triples.active[:, 0]
                pull += np.bincount(rows.target_order[triples.target[active]], minlength=len(pull))
                pairs, counts = np.unique(triples.pair[active], return_counts=True)
                push.add(rows.order[triples.a[pairs]], rows.order[triples.b[pairs]], counts)
        self.engine.escalations += hinges.escalations if hinges else 0
        G, terms = self.gradient(pull, push)
        return Point(self.mu * margin * int(pull.sum()) + M.inner(G), G, terms)  # lemma linear_piece


def _joined(balls: tuple[Ball, ...]) -> Ball:
    return Ball(np.concatenate([ball.mid for ball in balls]), np.concatenate([ball.radius for ball in balls]))
