"""Where a replay gets F and G. This engine is the reference: all of it is exact."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .checks import EXACT, Arithmetic
from .input.arrays import Floats, Indices
from .input.errors import InputError
from .kernel.hypotheses import Problem
from .numbers.exact import Exact
from .numbers.interval import Interval
from .objective import ONE, Objective, Point

REPLAYS = ("fast", "mpmath")
MOST_SEEN = 1 << 21


def union(a: Indices | None, b: Indices | None) -> Indices | None:
    """Of two sorted sets, where None stands for everything."""
    if a is None or b is None or max(len(a), len(b)) > MOST_SEEN:
        return None
    both = np.sort(np.concatenate([a, b]), kind="stable")
    return both[np.diff(both, prepend=-1) > 0]


class Engine:
    name = "mpmath"
    arithmetic: Arithmetic[Any] = EXACT  # of what `enclose` returns

    def __init__(self, problem: Problem) -> None:
        self.objective = Objective(problem)
        self.escalations = 0
        #: Codes of all pairs of rows that are in an active hinge at some iterate, if they are known.
        self.seen: Indices | None = None
        self._pieces: dict[int, tuple[Exact, Point[Exact]]] = {}

    def at(self, stored: Floats, piece: int) -> Point[Exact]:
        """The objective at an iterate that has the same active hinges as iterate number `piece`."""
        M = Exact.of(stored).symmetric()
        if piece not in self._pieces:
            self._pieces[piece] = M, self.exactly(M, among_iterates=True)
        known, point = self._pieces.pop(piece)
        self._pieces = dict([*self._pieces.items(), (piece, (known, point))][-4:])
        return Point(point.F + point.G.inner(M - known), point.G, point.terms)  # lemma linear_piece

    def exactly(self, M: Exact, margin: Exact = ONE, *, among_iterates: bool = False) -> Point[Exact]:
        """As `Objective.at`. With `among_iterates`, M/margin must be an iterate or an average of iterates."""
        return self.objective.at(M, margin)

    def enclose(self, stored: Floats) -> tuple[Point[Any], Indices] | None:
        """Enclosures at a stack of iterates, and for each the index of one with the same active hinges."""
        return None

    def average(self, low: Exact, high: Exact, A: Exact, exact: Callable[[], Exact]) -> Interval:
        """A·F(S/A), for a matrix S between `low` and `high` that `exact` can compute."""
        return Interval.of(self.exactly(exact(), A, among_iterates=True).F)


def require_replay(replay: str) -> str:
    if replay not in REPLAYS:
        raise InputError(f"replay is {replay!r:.40}, but it must be {' or '.join(REPLAYS)}")
    return replay


def engine(replay: str, problem: Problem) -> Engine:
    """The engine of that name, unless this machine's floats cannot be trusted."""
    if require_replay(replay) == "fast":
        from .filter import engine, probe

        if (flaw := probe.flaw()) is None:
            return engine.FastEngine(problem)
        warnings.warn(
            f"{flaw} on this machine, so mpmath does all the checking", RuntimeWarning, stacklevel=1
        )
    return Engine(problem)
