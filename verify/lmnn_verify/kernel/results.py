"""What the kernel found: of a run, of the optimum, and of a model. docs/reference.md lists the values."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..findings import Coq, Failure, Finding, Status, Verdict
from ..input.arrays import Floats, Indices, frozen
from ..numbers.exact import Exact
from ..numbers.interval import Interval
from .hypotheses import Problem, Run
from .kinks import Kinks
from .matrices import Convert, Matrix
from .step import Setting
from .tolerances import WIDTH_FLOOR

#: The parts of a solver that a step may or may not need.
COVERAGE = ("clipping", "hinges", "kinks")


@dataclass(frozen=True)
class Result:
    """The verdict on a run: "certified", "refuted" or "undecided"."""

    verdict: Verdict
    checks: dict[str, Status]
    first_failure: Failure | None
    best_index: int | None
    values: dict[str, Interval]
    tolerance: float
    precision: str
    replay: str
    steps_checked: int
    escalations: int
    run: Run = field(repr=False)
    comparator: str | None = None  # "given", "optimum" or "best"
    minimiser: str = "unknown"
    diagnosis: str | None = None  # a guess, which no check backs
    reason: str | None = None  # why it is undecided, and the remedy
    not_psd: tuple[str, ...] = ()  # of "best" and "average", those that are no metric, and so have no gap
    coq: Coq | None = None  # if the coq replay was asked for
    #: Of the steps that were checked, how many are proved to need each part.
    coverage: dict[str, int] = field(default_factory=lambda: dict.fromkeys(COVERAGE, 0))
    #: What decided the verdict, each step's kink weights, and rounded figures for pictures. Not public.
    finding: Finding | None = field(default=None, repr=False)
    kink_weights: dict[int, Kinks] = field(default_factory=dict, repr=False)
    trace: dict[str, Floats] = field(default_factory=dict, repr=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle has no coverage, which is not the same as counts of 0."""
        vars(self).update({"coverage": {}} | state)

    @property
    def certified(self) -> bool:
        return self.verdict == Verdict.CERTIFIED

    def __bool__(self) -> bool:
        """So that `assert verify(run)` can fail."""
        return self.certified

    @property
    def kinks(self) -> int:
        """How many hinges, over all steps, had a weight other than the theorem's γ."""
        return sum(len(kinks.weights) for kinks in self.kink_weights.values())

    @property
    def gamma_one_at_kinks(self) -> bool:
        """Whether some step differs from the theorem's only by taking γ = 1 where h is exactly 0."""
        return any(kinks.closed for kinks in self.kink_weights.values())

    @property
    def steps_below_tolerance(self) -> int:
        """How many steps are so short that standing still would be within the tolerance. A rounded count."""
        if not self.trace:
            return 0
        with np.errstate(all="ignore"):
            length = self.run.eta * self.trace["G_norm"]
            return int(((self.trace["G_norm"] > 0) & (length < self.tolerance * self.trace["scale"])).sum())

    def to_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "verdict": str(self.verdict),
            "reason": self.reason,
            "checks": {name: str(status) for name, status in self.checks.items()},
            "first_failure": asdict(self.first_failure) if self.first_failure else None,
            "best_index": self.best_index,
            "values": decimals(self.values),
            "not_psd": list(self.not_psd),
            "steps": self.run.T,
            "steps_checked": self.steps_checked,
            "coverage": dict(self.coverage),
            "tolerance": self.tolerance,
            "steps_below_tolerance": self.steps_below_tolerance,
            "precision": self.precision,
            "replay": self.replay,
            "escalations": self.escalations,
            "comparator": self.comparator,
            "minimiser": self.minimiser,
            "kinks": self.kinks,
            "gamma_one_at_kinks": self.gamma_one_at_kinks,
            "diagnosis": self.diagnosis,
        } | coq_keys(self.coq, self.replay, self.reason)


def coq_keys(coq: Coq | None, python: str, reason: str | None) -> dict[str, Any]:
    """The JSON of the coq replay, if it was asked for. Unless it accepted, the replay was Python's."""
    if coq is None:
        return {}
    return {"coq": str(coq), "replay": "coq" if coq == Coq.ACCEPTED else python, "reason": reason}


def decimals(values: dict[str, Interval]) -> dict[str, list[str]]:
    return {name: list(value.decimals()) for name, value in values.items()}


def pictures(
    figures: list[dict[str, Floats]], setting: Setting, comparator: Matrix, of: Convert
) -> dict[str, Floats]:
    """A result's `trace`. Each step's convexity and descent are at Z, which may not be the comparator."""
    columns = {name: np.concatenate([part[name] for part in figures]) for name in figures[0]}
    return columns | {
        "Z": setting.Z.under(of).floats(),
        "F_Z": setting.F_Z.floats(),
        "comparator": comparator.under(of).floats(),
    }


@dataclass(frozen=True)
class Rejection:
    """Why a claim was refuted."""

    check: str
    message: str

    def to_json(self) -> dict[str, Any]:
        return {"step": None, "check": self.check, "message": self.message}


@dataclass(frozen=True, eq=False, repr=False)
class Bounded:
    """The lower end of a second bracket, which holds only among metrics whose trace is at most `limit`."""

    triples: Indices
    weights: Floats
    shift: float  #: their dual matrix is PSD once this multiple of I is added
    limit: float
    lower: Interval  #: Σ a_k − shift · limit, or the lower end among all metrics if that is higher
    roomy: bool  #: whether the limit is wide enough for a verdict to rest on. See TRACE_ROOM.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state | {name: frozen(state[name]) for name in ("triples", "weights")})


@dataclass(frozen=True, eq=False, repr=False)
class Bracket:
    """`values["F_star"]` holds inf F, whatever the verdict.

    The verdict is "certified" if the bracket is as narrow as was asked, "undecided" if it is wider,
    and "refuted" if the witnesses do not prove what was claimed for them. Where there is a
    `values["F_star_bounded"]`, that bracket may earn the verdict instead: see `rests_on_bound`.
    """

    problem: Problem
    components: Floats  #: the primal witness L
    triples: Indices  #: the dual witness: rows (i, j, l) ...
    weights: Floats  #: ... and their weights a_k
    relations: Exact  #: null vectors of the dual matrix, which only help to find its PSD witness
    lower: Interval  #: Σ a_k, or 0 if the dual witness fails
    upper: Interval  #: F(LᵀL)
    gap: float  #: the relative width that was asked for
    first_failure: Rejection | None = None
    notes: tuple[str, ...] = ()  #: the search's remarks, which are not proved
    coq: Coq | None = None  #: if the coq replay was asked for
    reason: str | None = None  #: why it did not accept
    bounded: Bounded | None = None

    def __post_init__(self) -> None:
        self.relations.ints.setflags(write=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copied or unpickled array would be writable."""
        arrays: dict[str, Any] = {name: frozen(state[name]) for name in ("components", "triples", "weights")}
        Bracket.__init__(self, **state | arrays)

    @property
    def values(self) -> dict[str, Interval]:
        """Each bracket, and its width relative to its lower end."""
        values = {"F_star": Interval(self.lower.low, self.upper.high), "width": self._width(self.lower)}
        if self.bounded:
            values["F_star_bounded"] = Interval(self.bounded.lower.low, self.upper.high)
            values["width_bounded"] = self._width(self.bounded.lower)
            values["trace_limit"] = Interval.of(self.bounded.limit)
        return values

    def _width(self, lower: Interval) -> Interval:
        return (Interval(self.upper.high, self.upper.high) - lower) / lower.max(WIDTH_FLOOR)

    def _is_narrow(self, lower: Interval) -> bool:
        return bool(self._width(lower).high <= Interval.of(self.gap).low)

    @property
    def rests_on_bound(self) -> bool:
        """Whether the bracket is as narrow as was asked only among metrics of bounded trace."""
        if self.bounded is None or self._is_narrow(self.lower):
            return False
        return self.bounded.roomy and self._is_narrow(self.bounded.lower)

    @property
    def minimiser(self) -> str:
        """Whether some PSD matrix attains inf F: "exists" or "unknown"."""
        return "exists" if self.problem.mu < 1 or self.upper.high <= self.lower.low else "unknown"

    @property
    def verdict(self) -> Verdict:
        if self.first_failure:
            return Verdict.REFUTED
        narrow = self._is_narrow(self.lower) or self.rests_on_bound
        return Verdict.CERTIFIED if narrow and self.coq != Coq.NOT_ACCEPTED else Verdict.UNDECIDED

    @property
    def M(self) -> Floats:
        """LᵀL rounded to floats. The upper end is F at the unrounded product."""
        with np.errstate(all="ignore"):
            return self.components.T @ self.components

    def to_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "verdict": str(self.verdict),
            "first_failure": self.first_failure and self.first_failure.to_json(),
            "minimiser": self.minimiser,
            "values": decimals(self.values),
            "notes": list(self.notes),
            **({"rests_on_bound": self.rests_on_bound} if self.bounded else {}),
        } | coq_keys(self.coq, "fast", self.reason)

    def __repr__(self) -> str:
        values = self.values
        if self.rests_on_bound:
            among = f"among metrics of trace at most {values['trace_limit'].decimals(3)[0]}"
            return f"<Bracket {self.verdict} {among}: their least F in {values['F_star_bounded']}>"
        return f"<Bracket {self.verdict}: inf F in {values['F_star']}>"
