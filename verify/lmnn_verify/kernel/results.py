"""What a replay found."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..input.arrays import Floats
from ..kinks import Kinks
from ..numbers.interval import Interval
from .hypotheses import Run


@dataclass(frozen=True)
class Failure:
    step: int
    check: str
    message: str


@dataclass(frozen=True)
class Result:
    """The verdict on a run: "certified", "refuted" or "undecided". docs/reference.md lists the values."""

    verdict: str
    checks: dict[str, str]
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
    #: Each step's kink weights, and rounded figures for pictures. Their layout is not a public interface.
    kink_weights: dict[int, Kinks] = field(default_factory=dict, repr=False)
    trace: dict[str, Floats] = field(default_factory=dict, repr=False)

    @property
    def certified(self) -> bool:
        return self.verdict == "certified"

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
        """How many steps are so short that standing still would pass `update` too. A rounded count."""
        if not self.trace:
            return 0
        with np.errstate(all="ignore"):
            length = self.run.eta * self.trace["G_norm"]
            return int(((self.trace["G_norm"] > 0) & (length < self.tolerance * self.trace["scale"])).sum())

    def to_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "verdict": self.verdict,
            "checks": dict(self.checks),
            "first_failure": asdict(self.first_failure) if self.first_failure else None,
            "best_index": self.best_index,
            "values": {name: list(value.decimals()) for name, value in self.values.items()},
            "steps": self.run.T,
            "steps_checked": self.steps_checked,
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
        }
