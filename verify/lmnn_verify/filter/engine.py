"""F and G behind the filter: enclosures for whole stacks of iterates, and exact values on demand."""

from collections.abc import Callable
from functools import cached_property, partial, reduce

import numpy as np

from ..engine import Engine, union
from ..input.arrays import Floats, Indices
from ..kernel.hypotheses import Problem
from ..numbers.exact import Exact
from ..numbers.interval import Interval
from ..objective import ONE, Point, Scatter
from .ball import Ball
from .definite import FILTER
from .gradient import Gradient
from .hinges import Hinges, Source
from .rows import Rows

EXTENT = 2.0**100  # of the data about its centre; `bounds.scatter` relies on it
HELD = 1 << 23  # distances of target pairs that are held at a time


class FastEngine(Engine):
    """Each h is affine, so a hinge that is active at an average of iterates is active at one of them.

    The pairs in `seen` therefore serve at every iterate and at the average, with no further scan.
    """

    name = "fast"
    arithmetic = FILTER

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self._hinged = problem.mu > 0 and len(problem.targets) > 0

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.problem)

    def enclose(self, stored: Floats) -> tuple[Point[Ball], Indices] | None:
        M = Ball(stored).symmetric()
        parts = self._gradients(M, lambda t: (Exact.of(stored[t]).symmetric(), ONE), None)
        if not parts:
            return None
        self.seen = reduce(union, (part.seen for part in parts))
        changed = np.concatenate([part.changed for part in parts])
        return self._point(M, parts), np.maximum.accumulate(np.arange(len(changed)) * changed)

    def average(self, low: Exact, high: Exact, A: Exact, exact: Callable[[], Exact]) -> Interval:
        M = Ball.around(low, high, A)[None].symmetric()
        parts = self._gradients(M, lambda _: (exact(), A), self.seen)
        if parts and (F := self._point(M, parts).F[0]).moderate():
            return Interval.between(*F.bounds()) * A
        return super().average(low, high, A, exact)

    def exactly(self, M: Exact, margin: Exact = ONE, *, among_iterates: bool = False) -> Point[Exact]:
        """The filter finds the active hinges, so that only they are summed."""
        rows, objective, listed = self.rows, self.objective, self.seen if among_iterates else None
        pull, push = np.zeros(len(rows.i), dtype=np.int64), Scatter(objective)
        if self._hinged:
            hinges = self._hinges(Ball.around(M, M, margin)[None].symmetric(), lambda _: (M, margin), listed)
            if hinges is None:
                return objective.at(M, margin)
            for triples in (triples for _, found in hinges.windows() for triples in found):
                active = triples.active[:, 0]
                pull += np.bincount(rows.target_order[triples.target[active]], minlength=len(pull))
                pairs, counts = np.unique(triples.pair[active], return_counts=True)
                push.add(rows.order[triples.a[pairs]], rows.order[triples.b[pairs]], counts)
            self.escalations += hinges.escalations
        G, terms = objective.gradient(pull, push)
        return Point(objective.mu * margin * int(pull.sum()) + M.inner(G), G, terms)  # lemma linear_piece

    def _hinges(self, M: Ball, source: Source, listed: Indices | None) -> Hinges | None:
        """None if the numbers are out of the filter's range."""
        scaled = self.rows.scaled(M)
        return None if scaled is None else Hinges(self.rows, M, scaled, source, listed)

    def _gradients(self, M: Ball, source: Source, listed: Indices | None) -> list[Gradient]:
        """One for each window of the stack, or none if the numbers are out of the filter's range."""
        rows, mu, count = self.rows, self.problem.mu, len(M.mid)
        if not rows.extent < EXTENT:
            return []
        if not self._hinged:
            return [Gradient(rows, mu, count, ())]
        size, parts = max(HELD // (rows.n + len(rows.i)), 1), []
        for start in range(0, count, size):
            hinges = self._hinges(M[start : start + size], partial(_later, source, start), listed)
            if hinges is None:
                return []
            try:
                parts += [
                    Gradient(rows, mu, steps.stop - steps.start, found) for steps, found in hinges.windows()
                ]
            except OverflowError:
                return []
            self.escalations += hinges.escalations
        return parts

    def _point(self, M: Ball, parts: list[Gradient]) -> Point[Ball]:
        G, terms = (_joined(balls) for balls in zip(*(part.enclosures() for part in parts), strict=True))
        active = Ball.of(np.concatenate([part.active for part in parts]))
        return Point(active * self.problem.mu + M.inner(G), G, terms)  # lemma linear_piece


def _later(source: Source, start: int, t: int) -> tuple[Exact, Exact]:
    return source(start + t)


def _joined(balls: tuple[Ball, ...]) -> Ball:
    return Ball(np.concatenate([ball.mid for ball in balls]), np.concatenate([ball.radius for ball in balls]))
