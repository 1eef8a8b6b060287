"""The entries of a whole run, kept on disk, and their sums."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .checks import Steps
from .engine import Engine
from .input.iterates import Scratch
from .kernel.hypotheses import Run
from .kinks import Kinks
from .numbers.exact import Exact
from .numbers.interval import Interval
from .objective import Point
from .stretch import Entry, Stretch

ZERO = Interval.of(0)


@dataclass(frozen=True)
class Sums:
    """Sums over steps."""

    F: Interval = ZERO  # Σ η_t F(M_t)
    w: Interval = ZERO
    eps: Interval = ZERO

    def plus(self, steps: Steps[Any]) -> "Sums":
        F, w = (Interval.between(*x.sum(0).bounds()) for x in (steps.eta * steps.F, steps.w))
        # The ledger holds for the very ε_t that were proved, so they are added exactly.
        return Sums(self.F + F, self.w + w, self.eps + steps.eps.bounds()[1].sum())


class Ledger:
    def __init__(self, run: Run, engine: Engine) -> None:
        self.run, self.engine = run, engine
        self.steps = 0  # every step before this one has been checked
        self.failures: dict[str, int] = {}
        self.kinks: dict[int, Kinks] = {}
        self._scratch, self._offsets = Scratch(), [0]
        self._starts: list[int] = []
        self._lowest: list[tuple[int, int, Interval]] = []  # steps whose F may be least, and their pieces

    def enter(self, entry: Entry) -> None:
        if entry.start != self.steps:
            raise RuntimeError(f"step {self.steps} was due, but an entry starts at {entry.start}")
        self.steps = entry.stop
        self.note(entry)
        if entry.kinks:
            self.kinks[entry.start] = entry.kinks
        self._scratch.append(pickle.dumps(entry, pickle.HIGHEST_PROTOCOL))
        self._offsets.append(self._scratch.size)
        self._starts.append(entry.start)
        low, high = entry.point.F.bounds()
        ceiling = high[int(high.ints.argmin())]
        for t in np.flatnonzero((ceiling - low).sign() >= 0).tolist():
            self._lowest.append((entry.start + t, int(entry.pieces[t]), Interval.between(low[t], high[t])))

    def note(self, entry: Entry) -> None:
        for name, t in entry.failures.items():
            self.failures[name] = min(t, self.failures.get(name, t))

    def __iter__(self) -> Iterator[Stretch]:
        return map(self._stretch, range(len(self._starts)))

    def _stretch(self, number: int) -> Stretch:
        a, b = self._offsets[number : number + 2]
        entry = pickle.loads(self._scratch.read(a, b - a))  # our own bytes, from a file with no name
        M, eta = self.run.M[entry.start : entry.stop + 1], self.run.eta[entry.start : entry.stop]
        return Stretch(self.engine, M, eta, entry)

    def step(self, t: int) -> Steps[Exact]:
        """One step, in exact arithmetic."""
        stretch = self._stretch(int(np.searchsorted(self._starts, t, "right")) - 1)
        return stretch.exact(t - stretch.entry.start)

    @cached_property
    def best(self) -> tuple[int, Point[Exact]]:
        """The least t < T that minimises F(M_t), with ties decided exactly."""
        ceiling = min(F.high for _, _, F in self._lowest)
        rivals = [(t, piece, F) for t, piece, F in self._lowest if F.low <= ceiling]

        def value(rival: tuple[int, int, Interval]) -> Any:
            t, piece, F = rival
            if F.low == F.high:
                return F.low
            self.engine.escalations += 1
            return Interval.of(self.engine.at(self.run.M[t], piece).F).low

        t, piece, _ = min(rivals, key=value)  # `min` keeps the first of equals
        return t, self.engine.at(self.run.M[t], piece)

    @cached_property
    def weighted_iterates(self) -> Exact:
        """Σ η_t M_t, exactly."""
        total = Exact(0)
        for t in range(self.run.T):
            total += Exact.of(self.run.M[t]) * self.run.eta[t]
        return total.symmetric()

    def exact_sums(self, own_eps: bool) -> Sums:
        sums = Sums()
        for stretch in self:
            for t in range(len(stretch.eta)):
                sums = sums.plus(stretch.exact(t, own_eps=own_eps))
        return sums
