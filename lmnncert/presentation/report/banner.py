"""The top of a page: the verdict in everyday words, and the bars of a proof."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from lmnn_verify.numbers.interval import Interval

from ...results import Audit, Bracket, Result
from ..excess import among, has_gap

COLOURS = {"certified": "green", "limited": "blue", "far": "red"}
DIGITS = 6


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


def plainly(result: Result | Bracket | Audit) -> str:
    """The verdict in the words of the page's opening, where the headline needs more than those."""
    if isinstance(result, Result):
        if result.verdict == "refuted":
            return (
                "The solver strayed from the step that LMNN's convergence theorem prescribes, by more than "
                "is allowed for rounding."
            )
        return (
            ""
            if result.certified
            else "The run is shown neither to be right nor to be wrong. Here is why, and what to try."
        )
    if isinstance(result, Audit) and result.psd == "refuted":
        return "It would make some squared distances negative."
    if result.first_failure:
        return "The file does not prove what it claims."
    if isinstance(result, Audit) or result.rests_on_bound:
        return ""
    if result.verdict == "certified":
        return "The optimum is pinned down as closely as was asked."
    return "The optimum is not pinned down as was asked."


def levels(result: Bracket | Audit, tone: str) -> list[Level]:
    if result.reason or result.first_failure or (isinstance(result, Audit) and not has_gap(result)):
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
