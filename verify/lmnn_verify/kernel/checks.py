"""The rules for a whole run. Each takes the sums over all the steps, and returns its status."""

from typing import NamedTuple

from ..input.problem import Run
from ..numbers.bounds import norm
from ..numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from ..numbers.interval import Interval
from ..objective.exact import Objective, is_narrow
from ..objective.matrices import Stored
from .status import Cause, Finding, Status
from .step import Setting
from .summary import Summary
from .tolerances import LIMIT_PARTS, MISS_PARTS


class Outcome(NamedTuple):
    status: Status
    finding: Finding | None = None
    is_open: bool = False  #: whether narrower enclosures could change the status


def first(*findings: Finding) -> Finding | None:
    return min(findings, key=lambda finding: (finding.cause.value, finding.step), default=None)


def update(run: Run, setting: Setting, total: Summary, psd: Status) -> Outcome:
    """No step is wrong, and the misses are small: the untested ones together, and all of them on the data."""
    found, last = first(*(finding for finding in total.findings if finding.check == "update")), run.T - 1
    if found and found.cause is Cause.MISSED:
        stored = Exact.of(run.M[found.step + 1])
        figures = found.figures | {"skew": norm(stored - stored.symmetric()).interval()}
        return Outcome(Status.REFUTED, Finding(Cause.MISSED, found.step, "update", figures))
    if len(total.steps) < run.T:
        return Outcome(Status.UNDECIDED, Finding(Cause.UNCHECKED, len(total.steps), "update"))
    if found:
        return Outcome(Status.UNDECIDED, found)
    margins = total.untested * setting.squared_diameter
    slacks = {
        Cause.OVER_MARGIN: Interval.of(1) - margins * MISS_PARTS,  # within_margin
        Cause.OVER_MOVES: total.path - total.astray * MISS_PARTS,  # within_moves
        # within_effect. Without it, a long move of one part of M would excuse any change to the rest.
        Cause.OVER_EFFECT: Interval.of(1) - total.effect * 2,
    }
    cause = min(slacks, key=lambda cause: slacks[cause].nonnegative())
    if (holds := slacks[cause].nonnegative()) != TRUE:
        figures = {"margins": margins, "misses": total.astray, "path": total.path, "effect": total.effect}
        return Outcome(Status.UNDECIDED, Finding(cause, last, "update", figures), holds == UNKNOWN)
    exact = psd == Status.PROVED and total.miss.high == 0 and not total.kinks
    return Outcome(Status.PROVED if exact else Status.WITHIN_TOLERANCE)


def lemma(check: str, total: Summary, *slacks: Interval) -> Outcome:
    """It holds for any run. Evaluating it, at each step and in the `slacks`, only guards the checker."""
    failed = [finding for finding in total.findings if finding.check == check]
    if any(slack.nonnegative() == FALSE for slack in slacks):
        failed.append(Finding(Cause.LEMMA_FAILED, len(total.steps) - 1, check))
    return Outcome(Status.REFUTED, first(*failed)) if failed else Outcome(Status.PROVED)


def best(run: Run, objective: Objective, total: Summary) -> tuple[int, Interval]:
    """The least t < T that minimises F(M_t), with ties decided exactly, and that F."""
    ceiling = min(F.high for F in total.rivals.values())
    rivals = {t: F for t, F in total.rivals.items() if F.low <= ceiling}
    for t, F in rivals.items():
        if F.low < F.high and len(rivals) > 1:
            objective.escalations += 1
            rivals[t] = Interval.of(objective.at_iterate(run.M[t]).F)
    b = min(rivals, key=lambda t: (rivals[t].low, t))
    if rivals[b].low == rivals[b].high or (objective.encloses and is_narrow(rivals[b])):
        return b, rivals[b]
    return b, objective.F(Stored(run.M[b]), among_iterates=True)


def ledger(run: Run, total: Summary, B_data: Interval) -> Interval:
    """W. Lemma ledger: 2 Σ η_t (F(M_t) − F(Z)) ≤ ‖M_0 − Z‖² + W for every PSD Z, whatever the iterates."""
    if B_data.high == 0:  # every G is 0 (lemma gradient_bound), so F is constant and the sum is 0
        return Interval.of(0)
    eps, trace = total.eps, Exact.of(run.M[run.T].diagonal()).sum()
    return total.w + eps * trace * 2 + eps * eps * run.problem.d


def guarantee(total: Summary, W: Interval, limit: Interval, steps: Status) -> Outcome:
    """Lemma guarantee: W ≤ B_data² Σ η² proves the theorem's bound, at every minimiser."""
    under, near = (limit - W).nonnegative(), (limit * (LIMIT_PARTS + 1) - W * LIMIT_PARTS).nonnegative()
    is_open = UNKNOWN in (under, near)
    if near == TRUE:
        return Outcome(Status.PROVED if under == TRUE else Status.WITHIN_TOLERANCE, None, is_open)
    finding = Finding(Cause.OVER_LIMIT, len(total.steps) - 1, "guarantee", {"W": W, "limit": limit})
    # Only a run that is wrong anyway is blamed for a W over its limit.
    return Outcome(Status.REFUTED if steps == Status.REFUTED else Status.UNDECIDED, finding, is_open)
