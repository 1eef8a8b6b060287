"""The checks that need nothing but a range of steps. Ranges can run in any order, on any worker."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import kinks
from .checks import Steps
from .engine import engine
from .input.arrays import Floats, Indices
from .kernel.hypotheses import Problem
from .kernel.tolerances import TOLERANCES
from .numbers.exact import Exact
from .stretch import Entry, Stretch


@dataclass(frozen=True)
class Task:
    token: str  # tells this replay's answers from any other's
    problem: Problem
    B: Exact
    replay: str
    precision: str
    tolerance: float
    search: kinks.Search | None
    start: int
    M: Floats
    eta: Floats


@dataclass(frozen=True)
class Answer:
    token: str
    entries: list[Entry]
    escalations: int
    seen: Indices | None


@np.errstate(all="ignore")
def check_range(task: Task) -> Answer:
    source = engine(task.replay, task.problem)
    entries = []
    for stretch in _with_kinks(task, Stretch.cover(source, task.start, task.M, task.eta)):
        entry, steps = stretch.entry, stretch.steps
        stretch.check("psd", lambda s: s.psd(task.tolerance))
        stretch.check("update", lambda s: s.update(task.tolerance))
        stretch.check("gradient_bound", lambda s: s.gradient_bound(task.B))
        # On one linear piece the tangent is F itself (lemma linear_piece).
        tight = (entry.pieces[:-1] == entry.pieces[1:]) & (entry.kinks is None)
        stretch.check("convexity", lambda s: s.convexity_next.nonnegative(), tight)
        entry.proved = {"eps": steps.eps, "lift": steps.lift, "w": steps.w}
        entry.shown = {"residual": _residual(steps), "convexity_next": steps.convexity_next.floats()}
        entry.shown["scale"] = steps.scales[0].floats()
        entries.append(entry)
    return Answer(task.token, entries, source.escalations, source.seen)


def _residual(steps: Steps[Any]) -> Floats:
    """Roughly the least tolerance that each step would pass."""
    s, t = (scale.floats() for scale in steps.scales)
    misses = np.max([x.floats() for x in (steps.eps, steps.lift, steps.skew_squared.root())], axis=0)
    return np.asarray(np.nan_to_num(np.fmax(misses / s, steps.PN_squared.root().floats() / t)))


def _with_kinks(task: Task, stretches: Iterator[Stretch]) -> Iterator[Stretch]:
    """The same steps, with each one that kink weights explain set apart. A refutation ends the search."""
    # A loose tolerance must not hide kinks, or W would depend on it.
    strict = min(task.tolerance, TOLERANCES[task.precision])
    searching = task.search is not None
    for stretch in stretches:
        done = 0
        for t in stretch.failures(lambda s: s.update(strict)) if searching else ():
            step = _explained(task, stretch.part(t, t + 1), strict)
            if step is None:
                searching = False
                break
            if step.entry.kinks:
                yield from [stretch.part(done, t), step] if done < t else [step]
                done = t + 1
        if done < len(stretch.eta):
            yield stretch.part(done, len(stretch.eta)) if done else stretch


def _explained(task: Task, step: Stretch, strict: float) -> Stretch | None:
    """The step with the first proposed weights under which it passes `update`; None if it cannot pass."""
    assert task.search is not None
    M, G = Exact.of(step.M[0]).symmetric(), step.entry.point.G.floats()[0]
    options = [step]
    for triples, weights in task.search(task.problem, step.M[0], step.M[1], step.eta[0], G, task.precision):
        accepted = kinks.accept(task.problem, M, triples, weights, task.precision)
        if accepted:
            options.append(step.part(0, 1, accepted))
            if options[-1].holds(lambda s: s.update(strict)):
                return options[-1]
    return next((option for option in options if option.holds(lambda s: s.update(task.tolerance))), None)
