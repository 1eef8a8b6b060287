"""Consecutive steps, checked together. Whatever their arithmetic cannot decide is decided exactly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .checks import EXACT, Arithmetic, Steps
from .engine import Engine
from .input.arrays import Floats, Indices
from .kinks import Kinks
from .numbers.exact import FALSE, TRUE, Exact, Truth
from .objective import Point

Claim = Callable[[Steps[Any]], Truth]


@dataclass
class Entry:
    """All that is kept of a stretch, apart from the iterates: its line in the ledger."""

    start: int
    pieces: Indices  # for each iterate, the number of one with the same active hinges
    arithmetic: Arithmetic[Any]
    point: Point[Any]  # at M_t, under γ
    F_next: Any
    kinks: Kinks | None = None  # only in a stretch of one step
    proved: dict[str, Any] = field(default_factory=dict)  # `eps`, `lift` and `w` of the steps
    failures: dict[str, int] = field(default_factory=dict)  # the first step at which each check fails
    shown: dict[str, Floats] = field(default_factory=dict)  # rounded figures for pictures

    @property
    def stop(self) -> int:
        return self.start + len(self.pieces) - 1


@dataclass
class Stretch:
    engine: Engine
    M: Floats
    eta: Floats
    entry: Entry

    @staticmethod
    def cover(engine: Engine, start: int, M: Floats, eta: Floats) -> Iterator["Stretch"]:
        """Stretches that cover the steps in order: one in fast arithmetic if possible, else one a step."""
        enclosed, pieces = engine.enclose(M), start + np.arange(len(M))
        if enclosed:
            point, pieces = enclosed[0], start + enclosed[1]
            before = Point(point.F[:-1], point.G[:-1], point.terms[:-1])
            whole = Stretch(engine, M, eta, Entry(start, pieces, engine.arithmetic, before, point.F[1:]))
            steps = whole.steps
            summed = (steps.stored, steps.eta, point.F, steps.w, steps.eps, steps.lift)
            # Near underflow, enclosures are still true, but too wide to be of use.
            if all(x.moderate() for x in summed) and steps.scales[0].floats().min() > 2.0**-100:
                yield whole
                return
        for t in range(len(eta)):
            engine.escalations += engine.name != "mpmath"
            here, after = (engine.at(M[u], int(pieces[u])) for u in (t, t + 1))
            entry = Entry(start + t, pieces[t : t + 2], EXACT, _stacked(here), after.F[None])
            yield Stretch(engine, M[t : t + 2], eta[t : t + 1], entry)

    def part(self, a: int, b: int, kinks: Kinks | None = None) -> "Stretch":
        """Steps a to b − 1 of this stretch, counted from 0."""
        entry, point = self.entry, self.entry.point
        point = Point(point.F[a:b], point.G[a:b], point.terms[a:b])
        entry = Entry(entry.start + a, entry.pieces[a : b + 1], entry.arithmetic, point, entry.F_next[a:b])
        return Stretch(self.engine, self.M[a : b + 1], self.eta[a:b], replace(entry, kinks=kinks))

    @cached_property
    def steps(self) -> Steps[Any]:
        entry = self.entry
        steps = self._steps(entry.arithmetic, self.M, self.eta, entry.point, lambda: entry.F_next)
        vars(steps).update(entry.proved)
        return steps

    def exact(self, t: int, *, own_eps: bool = False) -> Steps[Exact]:
        """Step t of this stretch in exact arithmetic. It keeps the ε already proved, unless `own_eps`."""
        if self.entry.arithmetic == EXACT:
            return self.steps

        def at(u: int) -> Point[Exact]:
            return _stacked(self.engine.at(self.M[u], int(self.entry.pieces[u])))

        self.engine.escalations += 1
        steps = self._steps(EXACT, self.M[t : t + 2], self.eta[t : t + 1], at(t), lambda: at(t + 1).F)
        if not own_eps:
            steps.eps, steps.lift = (x[t : t + 1].bounds()[1] for x in (self.steps.eps, self.steps.lift))
        return steps

    def _steps(
        self,
        arithmetic: Arithmetic[Any],
        M: Floats,
        eta: Floats,
        point: Point[Any],
        F_next: Callable[[], Any],
    ) -> Steps[Any]:
        of, kinks = arithmetic.of, self.entry.kinks
        G, terms, kappa = point.G, point.terms, of(np.zeros(len(eta)))
        if kinks:
            G, terms, kappa = G + of(kinks.G), terms + of(kinks.terms), of(kinks.kappa[None])
        return Steps(arithmetic, of(M), of(eta), point.F, G, terms, kappa, F_next)

    def failures(self, claim: Claim, tight: Any = False) -> Iterator[int]:
        """The steps, counted from 0, at which the claim is false.

        `tight` marks steps where a lemma shows it to be an equality, which no enclosure could confirm.
        """
        answers = claim(self.steps)
        for t in np.flatnonzero((answers == FALSE) | ((answers != TRUE) & ~np.asarray(tight))).tolist():
            if answers[t] == FALSE or claim(self.exact(t))[0] != TRUE:
                yield t

    def holds(self, claim: Claim) -> bool:
        return next(self.failures(claim), None) is None

    def check(self, name: str, claim: Claim, tight: Any = False) -> None:
        """Enter the first failure of a check."""
        t = next(self.failures(claim, tight), None)
        if t is not None:
            self.entry.failures[name] = min(
                self.entry.start + t, self.entry.failures.get(name, self.entry.stop)
            )


def _stacked(point: Point[Exact]) -> Point[Exact]:
    return Point(point.F[None], point.G[None], point.terms[None])
