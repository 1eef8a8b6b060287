"""How far a metric's F is above the optimum: one comparison, for the gate and for every grade."""

from enum import auto

from ..numbers.interval import Interval
from .duality import ProvedBracket
from .status import Verdict, Word
from .tolerances import FAR, NEAR, WIDTH_FLOOR


class Grade(Word):
    NEAR = auto()
    SUBOPTIMAL = auto()
    FAR = auto()
    NO_METRIC = auto()
    UNKNOWN = auto()


def within(F: Interval, F_lifted: Interval, bracket: ProvedBracket, share: float) -> tuple[Verdict, bool]:
    """Whether F is within this share of the optimum; and if so, whether only under the limit on the trace.

    A matrix that is only nearly PSD must also pass once it is lifted. A bracket of any width may decide.
    """

    def allowed(optimum: Interval) -> Interval:
        return optimum + optimum.max(WIDTH_FLOOR) * share

    if F.low > allowed(bracket.upper).high:
        return Verdict.REFUTED, False
    if F.low > (bracket.upper + bracket.upper * share).high:  # but by so little that it may be rounding
        return Verdict.UNDECIDED, False
    F, bounded = F.max(F_lifted), bracket.bounded
    if F.high <= allowed(bracket.lower).low:
        return Verdict.CERTIFIED, False
    # A model that is well below the bounded optimum shows that the limit shuts out better metrics.
    trusted = bounded and bounded.roomy and bounded.lower.high <= allowed(F).low
    if bounded and trusted and F.high <= allowed(bounded.lower).low:
        return Verdict.CERTIFIED, True
    return Verdict.UNDECIDED, False


def grade(F: Interval, F_lifted: Interval, bracket: ProvedBracket) -> Grade:
    verdict = within(F, F_lifted, bracket, NEAR)[0]
    if verdict == Verdict.REFUTED:
        return Grade.FAR if F.low >= (bracket.upper * FAR).high else Grade.SUBOPTIMAL
    return Grade.NEAR if verdict == Verdict.CERTIFIED else Grade.UNKNOWN
