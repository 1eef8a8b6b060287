"""The words of a verdict: statuses, the causes that keep a run from being certified, and their sentences.

Nothing here decides anything.
"""

import decimal
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from .numbers.interval import Interval


class Word(StrEnum):
    """It compares and prints as the plain string."""

    __repr__ = str.__repr__


class Verdict(Word):
    CERTIFIED = auto()
    REFUTED = auto()
    UNDECIDED = auto()


class Status(Word):
    PROVED = auto()
    WITHIN_TOLERANCE = auto()
    REFUTED = auto()
    UNDECIDED = auto()


class Coq(Word):
    """What came of asking for the checker that is extracted from Coq."""

    ACCEPTED = auto()
    NOT_ACCEPTED = auto()
    NOT_RUN = auto()  #: Python did not certify, so there was nothing to accept


class Cause(Enum):
    """In the order in which they count. Only MISSED refutes."""

    LEMMA_FAILED = auto()
    MISSED = auto()
    UNCHECKED = auto()
    FAR_KINKS = auto()
    DOUBTED_KINKS = auto()
    UNRESOLVED = auto()
    SWAMPED = auto()
    DRIFTED = auto()
    NOT_SHOWN_PSD = auto()
    BELOW_OPTIMUM = auto()
    OVER_LIMIT = auto()


@dataclass(frozen=True)
class Failure:
    step: int
    check: str
    message: str


@dataclass(frozen=True)
class Finding:
    cause: Cause
    step: int
    check: str
    figures: dict[str, Interval] = field(default_factory=dict)

    def failure(self, tolerance: float, precision: str) -> Failure | None:
        """Only what is proved to fail is a failure."""
        if self.cause in (Cause.MISSED, Cause.LEMMA_FAILED):
            return Failure(self.step, self.check, _sentence(self, tolerance, precision))
        return None

    def reason(self, tolerance: float, precision: str) -> str | None:
        return None if self.cause is Cause.MISSED else _sentence(self, tolerance, precision)


def short(value: Interval) -> str:
    """The upper end to two digits, at any magnitude."""
    return f"{decimal.Decimal(value.decimals(2)[1]):.1e}" if value.high else "0"


def _least(value: Interval) -> str:
    """The lower end of a number that is not negative."""
    return short(-value).removeprefix("-")


def not_psd(name: str, eigenvalue: Interval) -> str:
    return f"{name} is not PSD: it has an eigenvalue of {short(eigenvalue)} or less"


def _missed(t: int, figures: dict[str, Interval], tolerance: float) -> str:
    claim, miss, scale = (
        f"M_{t + 1} is not the projection of M_{t} - eta*G",
        figures["miss"],
        figures["scale"],
    )
    if scale.low <= 0:
        return f"{claim}, which is zero."
    parts = [
        f"{claim}: it misses by {_least(miss)}. Residual {_least(miss / scale)}, tolerance {tolerance:g}."
    ]
    if "skew" in figures and figures["skew"].low > figures["allowed"].high:
        parts.append(
            f"M_{t + 1} is not symmetric: it differs from its transpose by {_least(figures['skew'] * 2)}."
        )
    if "eigenvalue" in figures:
        parts.append(f"{not_psd(f'M_{t + 1}', figures['eigenvalue'])}.")
    return " ".join(parts)


def _sentence(finding: Finding, tolerance: float, precision: str) -> str:
    """The step, the cause and, unless the run is refuted, the remedy."""
    t, figures = finding.step, finding.figures
    in_float64 = "run the solver in float64, " * (precision != "float64")
    match finding.cause:
        case Cause.LEMMA_FAILED:
            return (
                f"The inequality `{finding.check}` fails at step {t}. It is a lemma that holds for every "
                "run, so the fault lies in the checker or this machine. Try the mpmath replay, and report "
                "this run."
            )
        case Cause.MISSED:
            return _missed(t, figures, tolerance)
        case Cause.UNCHECKED:
            return f"The steps from {t:,} on were not checked, so nothing is proved. Run it again."
        case Cause.FAR_KINKS:
            return (
                f"Step {t} passes only if hinges over 1/16 from their kink went the other way. Rounding in "
                f"{precision} can do that on this data, but so can a wrong margin. To tell them apart, "
                f"{in_float64}centre and standardise the columns, or start from a smaller M_0."
            )
        case Cause.DOUBTED_KINKS:
            return (
                f"Step {t} passes only with weights fitted to hinges that the usual formulas get right. "
                f"Rounding in {precision} can flip them on this data, but such a fit can also imitate a bug. "
                f"To tell them apart, {in_float64}centre and standardise the columns, or start from a "
                "smaller M_0."
            )
        case Cause.UNRESOLVED:
            return (
                f"Step {t} misses the exact step by {_least(figures['miss'])} to {short(figures['miss'])}, "
                f"and the tolerance allows {short(figures['allowed'])}, which is too close to decide. "
                "Choose another tolerance."
            )
        case Cause.SWAMPED:
            at_optimum = " If M_0 is already optimal, start elsewhere." * (figures["longest"].low == 0)
            return (
                f"Step {t} is within the tolerance, but it may miss the exact step by "
                f"{short(figures['miss'])}, and the longest exact move up to there may be as short as "
                f"{_least(figures['longest'])}. A miss of over 1% of that could hide a wrong solver. "
                f"To test it, {in_float64}standardise the columns, or take longer steps.{at_optimum}"
            )
        case Cause.DRIFTED:
            return (
                f"Each step is within the tolerance, but by step {t} the misses may add up to "
                f"{short(figures['drift'])}, and the exact moves to as little as {_least(figures['path'])}. "
                "Misses of over 5% of the path could hide a solver that goes wrong once its steps are short. "
                f"To test it, {in_float64}standardise the columns, or take longer steps."
            )
        case Cause.BELOW_OPTIMUM:
            return (
                f"By step {t}, a negative eigenvalue within the tolerance brings F down to "
                f"{figures['F'].decimals(4)[1]}, while every PSD matrix has at least "
                f"{figures['lower'].decimals(4)[0]}. That is more than rounding. Start from a PSD matrix, "
                f"{in_float64}or standardise the columns."
            )
        case Cause.NOT_SHOWN_PSD:
            return f"No witness shows that M_{t} is PSD within the tolerance. Choose a larger tolerance."
        case Cause.OVER_LIMIT:
            return (
                f"By step {t}, rounding adds more to W than the theorem allows: W is up to "
                f"{figures['W'].decimals(5)[1]}, against a limit of {figures['limit'].decimals(5)[1]}. "
                f"So only the ledger bound is proved. To prove the theorem's, {in_float64}standardise the "
                "columns, or take longer steps."
            )
