"""The check of a whole run. It reads like the proof, and it alone makes a verdict on a run."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..facts import CHECKS
from ..input.arrays import Floats, nonnegative, real_array
from ..input.errors import InputError
from ..input.problem import Run, require_precision
from ..input.witnesses import Factor, Search
from ..numbers.bounds import Bounds
from ..numbers.exact import Exact, stack
from ..numbers.interval import Interval
from ..objective.exact import ONE, Objective, Replay
from ..objective.matrices import Convert, Gram, Lifted, Matrix, Stored, Weighted
from ..objective.sums import column_ranges
from .checks import Outcome, best, first, guarantee, ledger, lemma, update
from .cone import Shift, lift, require_psd
from .duality import ProvedBracket
from .excess import Grade, grade
from .iterates import NONE, Candidates
from .status import ACCEPTED, SEAL, Cause, Finding, Proved, Status, Verdict
from .step import Setting
from .summary import Summary, merge
from .tolerances import TOLERANCES


class Comparator(NamedTuple):
    """An exactly PSD matrix Z, and F(Z)."""

    Z: Matrix
    F: Interval
    witness: Factor | None = None
    given: Floats | None = None  #: the user's own matrix, before any shift


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CheckedRun(Proved):
    """What is proved of a run. docs/reference.md lists the values."""

    run: Run
    setting: Setting
    total: Summary
    outcomes: Mapping[str, Outcome]
    values: Mapping[str, Interval]
    varying: frozenset[int]  #: the columns that are not constant
    optimum: ProvedBracket | None  #: if that is the comparator
    #: The rest is known once every step is checked.
    best_index: int | None = None
    comparator: Comparator | None = None
    shifts: Mapping[int, Shift] = field(default_factory=dict)
    not_psd: tuple[str, ...] = ()  #: of "best" and "average", those that are no metric, and so have no gap
    grade: Grade = Grade.UNKNOWN  #: of the best iterate

    @property
    def finding(self) -> Finding | None:
        """What keeps the run from being certified."""
        return first(*(outcome.finding for outcome in self.outcomes.values() if outcome.finding))

    @property
    def verdict(self) -> Verdict:
        if all(self.outcomes[check].status in ACCEPTED for check in CHECKS):
            return Verdict.CERTIFIED
        return Verdict.REFUTED if self.finding and self.finding.cause is Cause.MISSED else Verdict.UNDECIDED


@np.errstate(all="ignore")
def check_run(
    given: Run,
    replay: Replay,
    search: Search,
    check_steps: Callable[[Run, Objective, Setting], Sequence[Summary]],
    *,
    tolerance: float | None = None,
    precision: str | None = None,
    comparator: ProvedBracket | ArrayLike | None = None,
    keep_witnesses: bool = False,
) -> CheckedRun:
    """`check_steps` summarises ranges of steps, in order. The comparator is by default the best iterate."""
    # 1. The hypotheses `valid`, `steps` and PSD M_0, on a copy of the run that nobody else holds.
    run = Run(given.X, given.y, given.targets, given.mu, given.eta, given.M, given.precision)
    precision = require_precision(run.precision if precision is None else precision)
    tolerance = TOLERANCES[precision] if tolerance is None else nonnegative("tolerance", tolerance)
    objective = replay(run.problem, search())
    start = require_psd("M_0", run.M[0], tolerance, objective.finder, objective.of)
    optimum = comparator if isinstance(comparator, ProvedBracket) else None
    chosen = None if comparator is None else _comparator(objective, comparator, tolerance)

    # 2. `checked_run`: every step, with its lemmas evaluated at some PSD matrix.
    last = lift(Stored(run.M[run.T]), objective.of, objective.finder)
    Z = chosen.Z if chosen else Lifted(Stored(run.M[run.T]), last.size)
    F_Z = chosen.F.ends()[1] if chosen else objective.enclose_F(Z, ONE, among_iterates=False).high
    B_data, ranges = objective.B_data, column_ranges(run.problem)
    token = secrets.token_hex(8)
    setting = Setting(token, tolerance, precision, B_data.high, ranges, Z, F_Z, keep_witnesses)
    total = merge(setting, 0, check_steps(run, objective, setting))
    varying = frozenset(np.flatnonzero(ranges.sign()).tolist())
    kept = given if type(given) is Run else run
    result = partial(
        CheckedRun, seal=SEAL, run=kept, setting=setting, total=total, varying=varying, optimum=optimum
    )
    values = {"B_data": B_data.interval()}
    if len(total.steps) < run.T:
        outcomes = dict.fromkeys(CHECKS, Outcome(Status.UNDECIDED))
        outcomes |= {f.check: lemma(f.check, total) for f in total.findings if f.cause is Cause.LEMMA_FAILED}
        outcomes["update"] = update(run, setting, total, Status.UNDECIDED)
        return result(outcomes=MappingProxyType(outcomes), values=MappingProxyType(values))

    # 3. `best` and `average`, and both sides of `ledger_bound` at the comparator.
    eta = Exact.of(run.eta)
    A_T, (b, F_best) = eta.sum(), best(run, objective, total)
    F_sum = objective.F(Weighted(run), A_T, among_iterates=True)  # A_T F(average)
    shifts = total.shifts | {0: start.shift, run.T: last}
    psd, not_psd, shifts, F_lifted = Candidates(run, objective, b, F_best, F_sum).psd(
        start, shifts, total.allowed
    )
    shift = shifts.get(b, NONE)
    at = chosen or Comparator(Lifted(Stored(run.M[b]), shift.size), F_lifted, shift.witness)
    W, limit = ledger(run, total, values["B_data"]), values["B_data"] * values["B_data"] * (eta * eta).sum()
    R_squared = _squared_distance(objective, start.M, at.Z)
    slacks = (R_squared + W - (F - at.F * A_T) * 2 for F in (total.F, F_sum, F_best * A_T))

    # 4. The six checks.
    steps, bound = update(run, setting, total, psd.status), lemma("guarantee", total, *slacks)
    outcomes = {
        "psd": psd,
        "update": steps,
        "gradient_bound": lemma("gradient_bound", total),
        "convexity": lemma("convexity", total, total.F - F_sum),  # with lemma jensen
        "descent": lemma("descent", total),
        "guarantee": bound if bound.finding else guarantee(total, W, limit, steps.status),
    }

    # 5. The values.
    values |= {
        "step_error": total.miss,
        "psd_shift": Bounds.of(stack(*(shift.size for shift in shifts.values()))).max(),
        "F_best": F_best,
        "F_average": F_sum / A_T,
        "W": W,
        "W_limit": limit,
        "A_T": Interval.of(A_T),
        "epsilon": total.eps,
        "F_comparator": at.F,
        "R": R_squared.sqrt(),
        "ledger_bound": (R_squared + W) / (A_T * 2),
        "theorem_bound": (R_squared + limit) / (A_T * 2),
    }
    if optimum:
        values |= _gaps(values, optimum.values["F_star"], outcomes, not_psd)
    return result(
        outcomes=MappingProxyType(outcomes),
        values=MappingProxyType(values),
        best_index=b,
        comparator=at,
        shifts=MappingProxyType(shifts),
        not_psd=not_psd,
        grade=grade(F_best, F_lifted, optimum) if optimum and "best" not in not_psd else Grade.UNKNOWN,
    )


def _comparator(objective: Objective, choice: ProvedBracket | ArrayLike, tolerance: float) -> Comparator:
    if isinstance(choice, ProvedBracket):
        choice.require_problem(objective.problem)
        return Comparator(Gram(choice.components), choice.upper)
    matrix, d = real_array("the comparator", choice, 2), objective.problem.d
    if matrix.shape != (d, d):
        raise InputError(f"the comparator has shape {matrix.shape}, but the run has {d} features")
    found = require_psd("the comparator", matrix, tolerance, objective.finder, objective.of)
    Z = Lifted(found.M, found.shift.size)
    return Comparator(Z, objective.F(Z), found.shift.witness, matrix)


def _squared_distance(objective: Objective, A: Matrix, B: Matrix) -> Interval:
    def formula(of: Convert) -> Bounds:
        difference = A.under(of) - B.under(of)
        return Bounds.of(difference.inner(difference))

    return objective.figure(formula).interval()


def _gaps(
    values: dict[str, Interval], F_star: Interval, outcomes: dict[str, Outcome], not_psd: tuple[str, ...]
) -> dict[str, Interval]:
    """How far above inf F the best iterate, the average and both bounds are. Only metrics have a gap."""
    found = {"F_star": F_star}
    for name in sorted({"best", "average"} - {*not_psd}):
        gap = values[f"F_{name}"] - F_star
        found[f"gap_{name}"] = gap.max(0) if outcomes["psd"].status == Status.PROVED else gap
    if not not_psd:
        excess = values["F_comparator"] - F_star  # the bounds are on F − F(Z)
        found["ledger_gap"] = values["ledger_bound"] + excess
        if outcomes["guarantee"].status == Status.PROVED:
            found["theorem_gap"] = values["theorem_bound"] + excess
    return found
