"""The replay of a whole run. It reads like the proof, and it alone makes a verdict on a run."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from . import failure, kinks
from .bracket import Bracket, nonnegative
from .comparator import Comparator, given, lifted, require_psd
from .conclusion import Conclusion
from .engine import engine, union
from .facts import CHECKS
from .kernel.hypotheses import Run, require_precision
from .kernel.results import Result
from .kernel.tolerances import TOLERANCES
from .ledger import Ledger
from .numbers.exact import TRUE, Exact
from .numbers.interval import Interval
from .ranges import Answer, Task, check_range

#: Gives the answers to the tasks, in order. If it stops early, the run is not certified.
Mapper = Callable[[Callable[[Task], Answer], Iterable[Task]], Iterable[Answer]]


@np.errstate(all="ignore")
def replay(
    run: Run,
    *,
    method: str = "fast",
    tolerance: float | None = None,
    precision: str | None = None,
    comparator: Bracket | ArrayLike | None = None,
    search: kinks.Search | None = None,
    mapper: Mapper = map,
    workers: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Check every step of `run`. The comparator is a matrix, the run's optimum, or else the best iterate."""
    precision = require_precision(run.precision if precision is None else precision)
    tolerance = TOLERANCES[precision] if tolerance is None else nonnegative("tolerance", tolerance)

    # 1. The hypotheses. Run has checked all the others.
    require_psd("M_0", run.M[0], tolerance)
    source = engine(method, run.problem)
    chosen = None if comparator is None else given(source, comparator, tolerance)

    # 2. Each step on its own: psd, update, gradient_bound, and convexity at the next iterate.
    B, token = source.objective.B, secrets.token_hex(8)
    task = Task(token, run.problem, B, source.name, precision, tolerance, search, 0, run.M[:0], run.eta[:0])
    ledger = Ledger(run, source)
    for answer in mapper(check_range, _tasks(run, task, workers)):
        if answer.token != token or [entry.start for entry in answer.entries[:1]] != [ledger.steps]:
            break
        source.seen = union(source.seen, answer.seen) if ledger.steps else answer.seen
        for entry in answer.entries:
            ledger.enter(entry)
        source.escalations += answer.escalations
        if progress:
            progress(ledger.steps, run.T)

    checks, values = dict.fromkeys(CHECKS, "undecided"), {"B_data": Interval.of(B)}
    result = Result("undecided", checks, None, None, values, tolerance, precision, source.name, 0, 0, run)
    exists = run.mu < 1  # lemma minimiser_exists

    if ledger.steps == run.T:
        # 3. At the comparator: convexity and descent at each step. Then the sums.
        best, at_best = ledger.best
        if chosen is None:
            M = Exact.of(run.M[best]).symmetric()
            Z = lifted(M)
            chosen = Comparator("best", Z, source.exactly(Z).F if (Z - M).sign().any() else at_best.F)
        conclusion = Conclusion(ledger, chosen)
        checks.update(_statuses(conclusion))
        values.update(conclusion.values())
        result = replace(result, best_index=best, comparator=chosen.name, trace=conclusion.trace())
        if isinstance(comparator, Bracket):
            values["F_star"] = F_star = comparator.values["F_star"]
            values["gap_best"], values["gap_average"] = (
                values["F_best"] - F_star,
                values["F_average"] - F_star,
            )
            exists = comparator.minimiser == "exists"

    # 4. The verdict. Only `psd` and `update` depend on the solver: the other checks are lemmas.
    checks.update(dict.fromkeys(ledger.failures, "refuted"))
    broken = [(t, name) for name, t in ledger.failures.items() if name not in ("psd", "update")]
    if broken:
        result = replace(result, first_failure=failure.bad_lemma(*min(broken)))
    elif ledger.failures:
        t = min(ledger.failures.values())
        step = ledger.step(t)
        if step.update(tolerance)[0] == TRUE:
            raise RuntimeError(f"the fast and the exact arithmetic disagree at step {t}")
        result = replace(result, verdict="refuted", first_failure=failure.bad_update(t, step, tolerance))
    elif all(checks[name] in ("proved", "within_tolerance") for name in CHECKS):
        result = replace(result, verdict="certified")
    return replace(
        result,
        steps_checked=ledger.steps,
        escalations=source.escalations if source.name == "fast" else 0,
        minimiser="exists" if exists else "unknown",
        kink_weights=ledger.kinks,
    )


def _statuses(conclusion: Conclusion) -> dict[str, str]:
    """The status of each check, unless the ledger holds a failure of it."""
    ledger, claims = conclusion.ledger, conclusion.claims()
    sound = "update" not in ledger.failures
    for claim, check in (("jensen", "convexity"), ("ledger", "guarantee"), ("bound", "guarantee")):
        if claims[claim] != TRUE:
            ledger.failures.setdefault(check, ledger.steps - 1)
    return dict.fromkeys(CHECKS, "proved") | {
        "psd": "proved" if conclusion.exactly_psd else "within_tolerance",
        "update": "proved" if sound and conclusion.exactly_clipped() else "within_tolerance",
        # Over the limit, the bound holds with W in its place. Only a sound run may put that down to rounding.
        "guarantee": "proved" if claims["limit"] == TRUE else "within_tolerance" if sound else "refuted",
    }


def _tasks(run: Run, task: Task, workers: int) -> Iterator[Task]:
    """Ranges long enough to share a scan of the pairs, and short enough to keep every worker busy."""
    longest = 10 if task.replay == "mpmath" else int(np.clip((1 << 19) // run.problem.d**2, 2, 64))
    count = min(-(-run.T // (longest * workers)) * workers, run.T)
    cuts = {run.T * number // count for number in range(count + 1)}
    if workers > 1:  # the first steps are the longest, so they share the least and cost the most
        cuts |= {run.T // count // part for part in (2, 4, 8)}
    for start, stop in pairwise(sorted(cuts)):
        yield replace(task, start=start, M=run.M[start : stop + 1], eta=run.eta[start:stop])
