"""The top of a page: its heading and colour, the verdict in everyday words, and the bars of a proof."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from lmnn_verify.findings import Cause
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.results import Bracket, Result
from lmnn_verify.numbers.interval import Interval
from lmnncert.text import count

from .. import gap_words, words
from ..excess import among, bracket_of, size
from ..rounding import at_most
from . import outcomes
from .typeset import capital

TONES = {"near": "certified", "above": "above", "far": "far", "unknown": "undecided"}
COLOURS = {"certified": "green", "limited": "blue", "far": "red"}
DIGITS = 6
STEP = "the step that LMNN's convergence theorem prescribes"


@dataclass(frozen=True)
class Face:
    heading: str
    tone: str  # its class in the style sheet, which also chooses the icon
    plainly: str = ""  # for a reader who knows only the words of the page's opening


@dataclass(frozen=True)
class Level:
    """A proved value of F as a bar, which is solid up to its lower end and pale up to its upper end."""

    name: str
    figure: str
    solid: float  # per cent of the longest
    pale: float
    colour: str

    @property
    def is_wide(self) -> bool:
        """Whether the pale part can be seen."""
        return self.pale - self.solid > 0.2


def of_run(result: Result) -> Face:
    if result.certified:
        return Face("Certified", "certified", _certified(result))
    plainly = "The run is shown neither to be right nor to be wrong. Here is why, and what to try."
    if result.finding is None:  # the extracted checker disagreed
        return Face("Undecided", "undecided", plainly)
    named = result.first_failure or (outcomes.flag(result) and result.finding.check == "update")
    heading = f"{capital(result.verdict)}{f' at step {result.finding.step}' if named else ''}"
    if result.finding.cause is Cause.MISSED:
        plainly = f"The solver strayed from {STEP}, by more than is allowed for rounding."
    return Face(heading, result.verdict, plainly)


def _certified(result: Result) -> str:
    """It names each allowance that was used, as the exact finding further down the page does."""
    error = result.values["step_error"]
    how = "exactly" if error.high == 0 else f"within {at_most(error, 2)} of"
    ties = f", with {count(result.kinks, 'near-tie')} decided the other way" if result.kinks else ""
    holds = "for this run" if result.checks["guarantee"] == "proved" else f"to within {words.LIMIT_SHARE}"
    return f"Each step is {how} {STEP}{ties}. The theorem holds {holds}."


def excess_of_run(result: Result) -> str:
    """An upper bound on the best iterate's gap, as a share of the optimum. It is "" if none is proved."""
    values = result.values
    if "gap_best" not in values or values["F_star"].low <= 0:
        return ""
    return gap_words.percent(values["gap_best"] / values["F_star"])


def of_proof(result: Bracket | Audit) -> Face:
    if isinstance(result, Audit) and result.psd == "refuted":
        return Face("The model is no metric", "refuted", "It would make some squared distances negative.")
    if result.first_failure:
        return Face("Refuted", "refuted", "The file does not prove what it claims.")
    bounded = bracket_of(result).rests_on_bound
    if isinstance(result, Audit):
        if not gap_words.has_gap(result):
            return Face("The model cannot be measured against the optimum", "undecided")
        tone = TONES[gap_words.grade(result)]
        heading = f"The model's objective is {size(result, bounded=bounded)}"
        return Face(heading, "limited" if bounded and tone == "certified" else tone)
    if result.verdict != "certified":
        return Face("Undecided", "undecided", "The optimum is not pinned down as was asked.")
    if bounded:
        return Face(f"Certified only {among(result)}", "limited")
    return Face("Certified", "certified", "The optimum is pinned down as closely as was asked.")


def levels(result: Bracket | Audit, tone: str) -> list[Level]:
    if result.reason or result.first_failure or (isinstance(result, Audit) and not gap_words.has_gap(result)):
        return []
    values = result.values
    rows = [("The optimum", values["F_star"], "grey")]
    if "F_star_bounded" in values:
        rows = [
            (f"The optimum {among(result)}", values["F_star_bounded"], "grey"),
            ("The optimum among all metrics", values["F_star"], "grey"),
        ]
    if isinstance(result, Audit):
        rows.insert(0, ("The model", values["F_model"], COLOURS.get(tone, "amber")))
    longest = max(value.fractions()[1] for _, value, _ in rows)

    def length(end: Fraction) -> float:
        return float(100 * max(end, Fraction(0)) / longest) if longest > 0 else 0

    return [
        Level(name, _figure(value), length(value.fractions()[0]), length(value.fractions()[1]), colour)
        for name, value, colour in rows
    ]


def _figure(value: Interval) -> str:
    ends = (Decimal(end) for end in dict.fromkeys(value.decimals(DIGITS)))
    return " to ".join(f"{end:,f}" if abs(end.adjusted()) < 12 else f"{end:e}" for end in ends)
