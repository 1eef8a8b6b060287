"""In words: whether a model is as near the optimum as was demanded."""

from decimal import Decimal

from lmnn_solver.advice import option
from lmnn_verify.kernel.gate import Gate
from lmnn_verify.kernel.tolerances import WIDTH_FLOOR

from ..text import wrap
from . import gap_words
from .excess import beyond, has_gap, size


def headline(gate: Gate) -> str:
    """The outcome, then the audit's finding."""
    audit = gate.audit
    outcome = {"certified": "passed", "refuted": "failed"}.get(gate.verdict, "undecided")
    if audit.first_failure or not has_gap(audit):
        return f"{outcome}: {gap_words.finding(audit)}"
    bounded = gate.rests_on_bound or (outcome == "undecided" and audit.bracket.rests_on_bound)
    allowed = f"{(Decimal(repr(gate.max_excess)) * 100).normalize():,f}%"
    found = f"the model's objective is {size(audit, bounded=bounded)}"
    said = f"{outcome}: {found}, where an excess of {allowed} is allowed."
    more = [beyond(audit)] if bounded else []
    if audit.bracket.upper.low < WIDTH_FLOOR and outcome != "failed":
        more.append(f"But so near 0, the excess is taken relative to {WIDTH_FLOOR:g}, as it may be rounding.")
    elif outcome == "undecided":
        more.append(_remedy(gate))
    return " ".join([said, *more])


def _remedy(gate: Gate) -> str:
    audit = gate.audit
    if audit.bracket.verdict != "certified":
        return "The bracket on the optimum is too wide to tell."
    if audit.bracket.rests_on_bound and audit.values["gap_bounded"].high < 0:
        return "So the limit shuts out good metrics, and the true optimum is not known well enough."
    remedy = f"A smaller {option('--gap')} may tell which side it is on"
    if audit.psd == "within_tolerance":
        return (
            f"{remedy}, or L as {option('--components')}: M is not quite PSD, and must also pass once it is."
        )
    return f"{remedy}."


def summary(gate: Gate) -> str:
    """The headline above the audit's figures."""
    return f"{wrap(headline(gate))}\n\n{gap_words.details(gate.audit)}"
