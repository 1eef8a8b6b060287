"""The sums over checked steps. Summaries merge, so a run is checked by a map and a reduce."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from ..input.witnesses import Spectrum
from ..numbers.bounds import Bounds
from ..numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from ..numbers.interval import Interval
from .cone import Shift
from .kink_weights import Kinks
from .status import SEAL, Cause, Finding, Sealed, require_own
from .step import Checked, Projection, Setting
from .tolerances import FREE_EFFECT

ZERO = Interval.of(0)
SUMS = ("F", "w", "eps", "path", "untested", "astray", "effect")
TABLES = ("rivals", "allowed", "shifts", "kinks", "projections")


@dataclass(frozen=True, eq=False, kw_only=True)
class Summary(Sealed):
    token: str
    steps: range
    F: Interval  #: Σ η_t F(M_t)
    w: Interval  #: Σ w_t
    eps: Interval  #: Σ ε_t
    path: Interval  #: the sum of the steps' lengths
    untested: Interval  #: the sum of the misses of the steps that are not tested ...
    astray: Interval  #: ... and of those among them whose G is not 0
    miss: Interval  #: the largest
    effect: Interval  #: the sum of what the misses can do to a squared distance, each beyond what is free
    share: Fraction  #: no tested step misses by more than this share of its length
    counts: Counter[str]  #: how many steps are untested, and how many needed each part of a solver
    columns: frozenset[int]  #: those that some step moved enough to test
    findings: tuple[Finding, ...]  #: the first of each kind
    rivals: dict[int, Interval]  #: F at the iterates that may be the best
    allowed: dict[int, Bounds]  #: τ s of the steps that are not proved to keep to it
    shifts: dict[int, Shift]  #: of the iterates that need one, or of all if witnesses are kept
    kinks: dict[int, Kinks]
    projections: dict[int, Projection]  #: if witnesses are kept


def summarise(checked: Checked, part: slice) -> Summary:
    """Some of these steps, counted from the first."""
    steps, distance, keep = checked.steps, checked.distance, checked.setting.keep_witnesses
    first, numbers = steps.start, range(part.start, part.stop)
    miss, length, tested, F = (
        distance.miss[part],
        checked.length[part],
        checked.tested[part],
        Bounds.of(steps.F),
    )

    def where(holds: Any) -> list[int]:
        return [part.start + int(k) for k in np.flatnonzero(holds[part])]

    def misses(surely: Any, perhaps: Any) -> Interval:
        return Bounds(miss.low * Exact.of(surely), miss.high * Exact.of(perhaps)).sum()

    at_rest = (-steps.G_squared[part]).nonnegative()
    measured = (tested == TRUE) & ~miss.high.known_zero()
    share = max(map(Fraction, miss.high.ints[measured], length.low.ints[measured]), default=Fraction(0))
    effect, free = checked.effect[part], Exact.of(FREE_EFFECT)
    ceiling = Exact(F.high.ints[part].min(), F.high.exp)
    return Summary(
        seal=SEAL,
        token=checked.setting.token,
        steps=range(first + part.start, first + part.stop),
        F=Bounds.of(steps.F[part] * steps.eta[part]).sum(),
        w=Bounds.of(steps.w[part]).sum(),
        eps=distance.eps[part].sum(),
        path=length.sum(),
        untested=misses(tested == FALSE, tested != TRUE),
        astray=misses((tested == FALSE) & (at_rest == FALSE), (tested != TRUE) & (at_rest != TRUE)),
        miss=miss.max(),
        effect=Bounds((effect.low - free).positive(), (effect.high - free).positive()).sum(),
        share=share * Fraction(2) ** (miss.high.exp - length.low.exp),
        counts=Counter(
            untested=len(where((checked.tested != TRUE) & (checked.update != FALSE))),
            # Clipping within the tolerance tests nothing: a solver that left it out would not be refuted.
            clipping=len(where(distance.clipped.at_most(checked.allowed) == FALSE)),
            hinges=len(where(steps.point.active)),
            kinks=len(where(steps.point.at_kink)),
        ),
        columns=frozenset(np.flatnonzero(checked.moved_columns[part].any(axis=0)).tolist()),
        findings=_firsts(_findings(checked, numbers)),
        rivals={first + k: F[k].interval() for k in where((ceiling - F.low).sign() >= 0)},
        allowed={first + k: checked.allowed[k] for k in where(checked.update != TRUE)},
        shifts={first + k: checked.shift[k] for k in numbers}
        if keep
        else {first + k: Shift(checked.shift.size[k]) for k in where(checked.shift.size.sign())},
        kinks={first: steps.kinks} if steps.kinks else {},
        projections={first + k: _one(distance.witness, k) for k in numbers if keep},
    )


def _one(witness: Projection, k: int) -> Projection:
    return Spectrum(witness.U[k], witness.values[k]) if isinstance(witness, Spectrum) else witness


def _findings(checked: Checked, numbers: range) -> Iterator[Finding]:
    start, kinks = checked.steps.start, checked.steps.kinks
    figures = {"miss": checked.distance.miss, "allowed": checked.allowed, "scale": checked.scale}
    for cause, answer in ((Cause.MISSED, FALSE), (Cause.UNRESOLVED, UNKNOWN)):
        for k in [k for k in numbers if checked.update[k] == answer][:1]:
            yield Finding(cause, start + k, "update", {name: x[k].interval() for name, x in figures.items()})
    for name, slack in checked.slacks.items():
        for k in np.flatnonzero(slack[numbers.start : numbers.stop].nonnegative() == FALSE)[:1]:
            yield Finding(Cause.LEMMA_FAILED, start + numbers[k], name.removesuffix("_next"))
    if kinks and kinks.far:
        yield Finding(Cause.FAR_KINKS, start, "update")


def _firsts(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    latest_first = sorted(findings, key=lambda finding: -finding.step)
    return tuple({(finding.cause, finding.check): finding for finding in latest_first}.values())


def merge(setting: Setting, start: int, parts: Sequence[Summary]) -> Summary:
    """The summaries must be of this check, and follow each other from `start`."""
    require_own(Summary, *parts)
    stop = start
    for part in parts:
        if (part.token, part.steps.start) != (setting.token, stop):
            raise RuntimeError(f"step {stop} of this check was due, but the next summary is of other steps")
        stop = part.steps.stop
    sums: dict[str, Any] = {name: sum((getattr(p, name) for p in parts), ZERO) for name in SUMS}
    tables: dict[str, Any] = {
        name: {t: x for p in parts for t, x in getattr(p, name).items()} for name in TABLES
    }
    return Summary(
        seal=SEAL,
        token=setting.token,
        steps=range(start, stop),
        miss=reduce(Interval.max, (p.miss for p in parts), ZERO),
        share=max((p.share for p in parts), default=Fraction(0)),
        counts=sum((p.counts for p in parts), Counter()),
        columns=frozenset[int]().union(*(p.columns for p in parts)),
        findings=_firsts(finding for p in parts for finding in p.findings),
        **sums,
        **tables,
    )
