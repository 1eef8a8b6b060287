"""The result of checking a run."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lmnn_verify.escalation.runs import Replayed
from lmnn_verify.filter.ball import Ball
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.problem import Run
from lmnn_verify.kernel.kink_weights import Kinks
from lmnn_verify.kernel.status import Cause, Status, Verdict
from lmnn_verify.kernel.verdict import CheckedRun
from lmnn_verify.numbers.interval import Interval

from .reasons import sentence
from .view import Coq, View, decimals

#: The attributes that go into the JSON as they are.
KEYS = (
    *("verdict", "grade", "reason", "checks", "best_index", "steps", "steps_checked", "steps_untested"),
    *("coverage", "varying_columns", "tolerance", "steps_below_tolerance", "precision", "replay"),
    *("escalations", "comparator", "minimiser", "kinks", "gamma_one_at_kinks", "diagnosis"),
)


@dataclass(frozen=True)
class Failure:
    step: int
    check: str
    message: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(View):
    """The verdict on a run: "certified", "refuted" or "undecided"."""

    KIND = CheckedRun
    proof: CheckedRun
    arithmetic: str
    escalations: int
    figures: dict[str, Floats]
    diagnosis: str | None = None  #: a guess
    suspects: frozenset[str] = frozenset()  #: the kinds of mistake that the diagnosis names

    @staticmethod
    def of(found: Replayed) -> "Result":
        return Result(
            proof=found.proof, arithmetic=found.replay, escalations=found.escalations, figures=found.figures
        )

    def __bool__(self) -> bool:
        """So that `assert verify(run)` can fail."""
        return self.certified

    @property
    def certified(self) -> bool:
        return self.verdict == Verdict.CERTIFIED

    @property
    def checks(self) -> dict[str, Status]:
        return {check: outcome.status for check, outcome in self.proof.outcomes.items()}

    @property
    def first_failure(self) -> Failure | None:
        """Only what is proved to fail is a failure."""
        finding = self.proof.finding
        if finding and finding.cause in (Cause.MISSED, Cause.LEMMA_FAILED):
            return Failure(finding.step, finding.check, sentence(finding, self.proof))
        return None

    @property
    def reason(self) -> str | None:
        """Why it is undecided, and the remedy."""
        finding = self.proof.finding
        if self.verdict != Verdict.UNDECIDED:
            return None
        return self.objection or (sentence(finding, self.proof) if finding else None)

    @property
    def run(self) -> Run:
        return self.proof.run

    @property
    def tolerance(self) -> float:
        return self.proof.setting.tolerance

    @property
    def precision(self) -> str:
        return self.proof.setting.precision

    @property
    def replay(self) -> str:
        return "coq" if self.coq == Coq.ACCEPTED else self.arithmetic

    @property
    def comparator(self) -> str | None:
        if self.proof.comparator is None:
            return None
        return "optimum" if self.proof.optimum else "best" if self.proof.comparator.given is None else "given"

    @property
    def minimiser(self) -> str:
        optimum = self.proof.optimum
        return optimum.minimiser if optimum else "exists" if self.run.mu < 1 else "unknown"

    @property
    def steps(self) -> int:
        return self.run.T

    @property
    def steps_checked(self) -> int:
        return len(self.proof.total.steps)

    @property
    def steps_untested(self) -> int:
        return self.proof.total.counts["untested"]

    @property
    @np.errstate(all="ignore")
    def steps_below_tolerance(self) -> int:
        """How many steps are so short that standing still would be within the tolerance. A rounded count."""
        if not (trace := self.trace):
            return 0
        short = self.run.eta * trace["G_norm"] < self.tolerance * trace["scale"]
        return int((short & (trace["G_norm"] > 0)).sum())

    @property
    def miss_share(self) -> Interval:
        """No tested step misses by more than this share of its own move."""
        share = self.proof.total.share
        return Interval.of(share.numerator) / share.denominator

    @property
    def coverage(self) -> dict[str, int]:
        """How many steps are proved to need each part of a solver, and how many columns they moved."""
        total = self.proof.total
        steps = {part: total.counts[part] for part in ("clipping", "hinges", "kinks")}
        return steps | {"columns": len(total.columns & self.proof.varying)}

    @property
    def varying_columns(self) -> int:
        return len(self.proof.varying)

    @property
    def kink_weights(self) -> dict[int, Kinks]:
        return dict(self.proof.total.kinks)

    @property
    def kinks(self) -> int:
        """How many hinges, over all steps, had a weight other than the theorem's γ."""
        return sum(len(kinks.weights) for kinks in self.kink_weights.values())

    @property
    def gamma_one_at_kinks(self) -> bool:
        """Whether some step differs from the theorem's only by taking γ = 1 where h is exactly 0."""
        return any(kinks.closed for kinks in self.kink_weights.values())

    @property
    def trace(self) -> dict[str, Floats]:
        """Rounded figures of each step, for pictures. Empty unless all were checked."""
        return self.figures if self.steps_checked == self.steps else {}

    @cached_property
    @np.errstate(all="ignore")
    def matrices(self) -> dict[str, Floats]:
        """Rounded: the comparator, and the Z at which each step's convexity and descent were evaluated."""
        assert self.proof.comparator
        both = {"Z": self.proof.setting.Z, "comparator": self.proof.comparator.Z}
        return {name: M.under(Ball.of).floats() for name, M in both.items()}

    def to_json(self) -> dict[str, Any]:
        plain = {key: getattr(self, key) for key in KEYS}
        return {
            "format": 1,
            **{key: str(value) if isinstance(value, str) else value for key, value in plain.items()},
            "checks": {name: str(status) for name, status in self.checks.items()},
            "first_failure": asdict(self.first_failure) if self.first_failure else None,
            "not_psd": list(self.not_psd),
            "miss_share": self.miss_share.decimals(3)[1],
            "values": decimals(self.values),
            **({"coq": str(self.coq)} if self.coq else {}),
        }
