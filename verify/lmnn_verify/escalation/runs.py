"""A whole run, in ranges: first with enclosures, and again exactly if they leave a rule open."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..input.arrays import Floats
from ..input.problem import Run
from ..input.witnesses import Search
from ..kernel.status import Status
from ..kernel.step import Setting, exact_step
from ..kernel.summary import Summary
from ..kernel.verdict import CheckedRun, check_run
from ..objective.exact import Objective, Replay, with_exact_figures
from ..objective.matrices import Stored
from .ranges import Answer, Task, check_range, joined

#: Gives the answers to the tasks, in order. If it stops early, the run is not certified.
Mapper = Callable[[Callable[[Task], Answer], Iterable[Task]], Iterable[Answer]]


class Replayed(NamedTuple):
    proof: CheckedRun
    replay: str  #: the arithmetic that was really used
    escalations: int  #: how many decisions floats could not make
    figures: dict[str, Floats]  #: of each step that was checked


def replay_run(
    run: Run,
    replay: Replay,
    search: Search,
    *,
    cuts: Iterable[int] = (),
    mapper: Mapper = map,
    **options: Any,
) -> Replayed:
    """Check every step, in ranges that start at the `cuts`. The options are those of `check_run`."""
    ranges = _Ranges(replay, search, {*cuts}, mapper)
    proof = check_run(run, replay, search, partial(ranges.check, exact=False), **options)
    if ranges.objective.name != "fast":
        return Replayed(proof, ranges.objective.name, 0, joined(ranges.figures))
    before = 0
    if any(outcome.is_open for outcome in proof.outcomes.values()) or _looks_exact(proof, ranges.objective):
        before, exactly = ranges.objective.escalations, partial(with_exact_figures, replay)
        proof = check_run(run, exactly, search, partial(ranges.check, exact=True), **options)
    return Replayed(proof, "fast", before + ranges.objective.escalations, joined(ranges.figures))


class _Ranges:
    """Keeps the objective and the figures of its latest pass."""

    def __init__(self, replay: Replay, search: Search, cuts: set[int], mapper: Mapper) -> None:
        self.replay, self.search, self.cuts, self.mapper = replay, search, cuts, mapper

    def check(self, run: Run, objective: Objective, setting: Setting, *, exact: bool) -> list[Summary]:
        """An answer that is missing, repeated, out of order or to another check ends the count."""
        task = partial(Task, run.problem, setting, self.replay, self.search, exact)
        ranges = pairwise(sorted({0, run.T, *(t for t in self.cuts if 0 < t < run.T)}))
        self.objective, self.figures, summaries, due = objective, list[dict[str, Floats]](), [], 0
        for answer in self.mapper(check_range, (task(a, run.M[a : b + 1], run.eta[a:b]) for a, b in ranges)):
            if (answer.summary.token, answer.summary.steps.start) != (setting.token, due):
                break
            objective.learn(answer.seen, first=due == 0)
            objective.escalations += answer.escalations
            summaries.append(answer.summary)
            self.figures.append(answer.figures)
            due = answer.summary.steps.stop
        return summaries


@np.errstate(all="ignore")
def _looks_exact(proof: CheckedRun, objective: Objective) -> bool:
    """Whether every step is the theorem's with no rounding at all, which no enclosure can show."""
    run, total, outcomes = proof.run, proof.total, proof.outcomes
    if (outcomes["psd"].status, outcomes["update"].status) != (Status.PROVED, Status.WITHIN_TOLERANCE):
        return False
    if total.kinks or total.miss.low > 0:
        return False
    spare = 52 - np.finfo(proof.setting.precision).nmant
    if objective.encloses and (run.M[run.T].view(np.int64) >> spare & 1).any():
        return False  # M_T uses its last bits, so it was all but surely rounded, and an exact G is expensive

    def is_exact(t: int) -> bool:
        N = (
            Stored(run.M[t + 1]).exact
            - Stored(run.M[t]).exact
            + objective.at_iterate(run.M[t]).G * run.eta[t]
        )
        return exact_step(run.M[t + 1], N, objective.finder) is not None

    return all(map(is_exact, (proof.best_index or 0, *range(run.T))))
