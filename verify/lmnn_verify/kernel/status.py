"""What a rule can answer, and the seal that only the kernel puts on a result."""

from dataclasses import InitVar, dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from ..numbers.interval import Interval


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


ACCEPTED = (Status.PROVED, Status.WITHIN_TOLERANCE)


class Cause(Enum):
    """Why a run is not certified, in the order in which they count. Only MISSED refutes."""

    LEMMA_FAILED = auto()
    MISSED = auto()
    UNCHECKED = auto()
    FAR_KINKS = auto()
    UNRESOLVED = auto()
    OVER_MARGIN = auto()
    OVER_MOVES = auto()
    OVER_EFFECT = auto()
    NOT_SHOWN_PSD = auto()
    HARMFUL_SHIFT = auto()
    OVER_LIMIT = auto()


@dataclass(frozen=True)
class Finding:
    cause: Cause
    step: int
    check: str
    figures: dict[str, Interval] = field(default_factory=dict)


class Rejection(NamedTuple):
    """Why a claim about the optimum or a model was refuted."""

    check: str
    message: str


SEAL = object()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sealed:
    """Only the kernel holds the seal, so no other code can make one of these, or an edited copy."""

    seal: InitVar[object]

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith(f"{__package__}."):
            raise TypeError(f"only the checker defines results, so {cls.__name__} cannot be one")

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError(f"only the checker makes a {type(self).__name__}")


def require_own(kind: type, *given: object) -> None:
    """The kernel builds only on what it made itself, and on no look-alike."""
    if any(type(each) is not kind for each in given):
        raise TypeError(f"only the checker makes a {kind.__name__}")


class Proved(Sealed):
    def __reduce__(self) -> Any:
        raise TypeError(
            f"a {type(self).__name__} cannot be copied: store its witnesses, and check them again"
        )
