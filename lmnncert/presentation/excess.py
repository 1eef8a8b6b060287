"""How far a model is above the optimum, as people say it. Numbers are rounded to keep the phrase true."""

from decimal import Decimal
from typing import Literal

from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.results import Bracket
from lmnn_verify.numbers.interval import Interval

from ..text import count
from .rounding import at_least, at_most

Grade = Literal["near", "above", "far", "unknown", "not_psd"]

NEAR = Interval.of(1) / 100
FINEST = Decimal("0.000001")  #: per cent. A smaller excess is said to be at most this.


def bracket_of(result: Bracket | Audit) -> Bracket:
    return result.bracket if isinstance(result, Audit) else result


def among(result: Bracket | Audit) -> str:
    """The class of metrics of a bounded bracket."""
    return f"among metrics of trace at most {at_least(result.values['trace_limit'])}"


def beyond(result: Bracket | Audit) -> str:
    """What a sentence about a bounded bracket leaves open."""
    return f"Beyond that limit, the objective may go as low as {at_least(result.values['F_star'], 4)}."


def has_gap(audit: Audit) -> bool:
    """Only a PSD matrix has one. An F below the optimum shows that M is not PSD."""
    return not audit.reason and audit.psd in ("proved", "within_tolerance") and audit.values["gap"].high >= 0


def excess(audit: Audit) -> Interval | None:
    """The gap as a share of the optimum, by the bracket that earned the verdict. None if that may be 0."""
    name = "relative_gap_bounded" if audit.bracket.rests_on_bound else "relative_gap"
    return audit.values.get(name) if has_gap(audit) and not audit.first_failure else None


def grade(audit: Audit) -> Grade:
    """Near is proved within 1% of the optimum, above is proved further off, and far is twice it or more."""
    if audit.psd == "refuted":
        return "not_psd"
    if audit.first_failure or not has_gap(audit):
        return "unknown"
    F, top, share = audit.values["F_model"], audit.bracket.upper, excess(audit)
    if top.low > 0 and F.low >= (top * 2).high:
        return "far"
    if top.low > 0 and F.low > (top + top * NEAR).high:
        return "above"
    excused = audit.psd == "within_tolerance" and audit.model.tolerance > audit.model.rounding
    close = share is not None and (-NEAR).high <= share.low and share.high <= NEAR.low
    return "near" if close and not excused else "unknown"


def percent(share: Interval) -> str:
    """An upper bound on a share, in per cent."""
    return f"{_plain(max(Decimal(at_most(share * 100, 4)), FINEST))}%"


def size(audit: Audit, *, bounded: bool) -> str:
    """Ends the sentence "the model's objective is ...". With `bounded`, it is by that bracket."""
    values, suffix = audit.values, "_bounded" if bounded else ""
    gap, share = values[f"gap{suffix}"], values.get(f"relative_gap{suffix}")
    optimum = "the optimum" + _restricted(audit) + (f" {among(audit)}" if bounded else "")
    if bounded and gap.high < 0:
        return f"below {optimum}"
    if grade(audit) == "far":
        return f"{_times(values['F_model'] / audit.bracket.upper, share)} times {optimum}"
    if share is None and grade(audit) == "above":
        above = (values["F_model"] / audit.bracket.upper - 1) * 100
        return f"at least {_plain(Decimal(at_least(above, 4)))}% above {optimum}"
    if share is None:
        return f"{_span(at_least(gap, 4), at_most(gap, 4), gap.low > 0)} above {optimum}"
    least = Decimal(at_least(share * 100, 4))
    return f"{_span(f'{_plain(least)}%', percent(share), least >= FINEST)} above {optimum}"


def _restricted(audit: Audit) -> str:
    """A metric on more of the table may do better than that optimum."""
    if audit.restricted_to == "principal_components":
        return f" on the {count(audit.problem.d, 'principal component')} that it keeps"
    return " on the columns that it uses" if audit.restricted_to else ""


def _times(least: Interval, share: Interval | None) -> str:
    low = _plain(Decimal(at_least(least, 4)))
    if share is None:
        return f"at least {low}"
    high = _plain(Decimal(at_most(share + 1, 4)))
    if low == high:
        return low
    return f"at least {low}" if (share + 1).high <= (least * 1.002).low else f"{low} to {high}"


def _span(low: str, high: str, positive: bool) -> str:
    if low == high:
        return high
    return f"{low} to {high}" if positive else f"at most {high}"


def _plain(number: Decimal) -> str:
    """Written out, unless that would take more digits than a reader can count."""
    return f"{number:,f}" if number.adjusted() < 15 else f"{number:e}"
