"""What the checker decided of single steps: which one the page opens at, and the badge on each card."""

from typing import Any

from lmnn_verify.findings import Cause
from lmnn_verify.kernel.results import Result

from ..short_steps import may_be_exempt

Badge = tuple[str, str]  # its class in the style sheet, and its words

HOLDS, FAILS = ("holds", "the checker: holds"), ("fails", "the checker: fails")
WITHIN, UNDECIDED = (
    ("within_tolerance", "the checker: within tolerance"),
    ("undecided", "the checker: undecided"),
)
UNSAID = ("", "not decided for this step")
BADGES = {"proved": HOLDS, "within_tolerance": WITHIN, "refuted": FAILS, "undecided": UNDECIDED}

FAILURE = {
    "heading": "The failing step",
    "button": "Failure",
    "name": "first failure",
    "note": "This is the first step that fails.",
    "colour": "red",
}
DOUBT = {
    "heading": "The step in doubt",
    "button": "Doubt",
    "name": "undecided",
    "note": "This is where the run is left undecided.",
    "colour": "ochre",
}


def flagged_step(result: Result) -> int | None:
    """The checked step that kept the run from being certified."""
    finding = result.finding
    if finding is None or finding.cause is Cause.UNCHECKED:
        return None
    if finding.cause is Cause.NOT_SHOWN_PSD:  # it names an iterate, which the step before made
        return max(finding.step - 1, 0)
    return finding.step


def flag(result: Result) -> dict[str, Any] | None:
    if (step := flagged_step(result)) is None:
        return None
    return {"step": step, **(FAILURE if result.first_failure else DOUBT)}


def of_cards(result: Result) -> dict[str, dict[str, Any]]:
    """For each card: a step, and the badges before it, at it and after it."""
    return {
        "update": _tolerance(result),
        "move": _move(result),
        "psd": _check(result, "psd"),
        "gradient_bound": _check(result, "gradient_bound"),
        "convexity": _check(result, "convexity"),
        "convexity_next": _check(result, "convexity"),
        "descent": _check(result, "descent"),
        "guarantee": _guarantee(result),
    }


def _around(step: int | None, before: Badge, at: Badge, after: Badge) -> dict[str, Any]:
    return {"step": step, "before": before, "at": at, "after": after}


def _everywhere(badge: Badge) -> dict[str, Any]:
    return _around(0, badge, badge, badge)


def _check(result: Result, check: str) -> dict[str, Any]:
    status = result.checks[check]
    if status in ("proved", "within_tolerance"):
        return _everywhere(BADGES[status])
    if result.finding is None or result.finding.check != check:
        return _everywhere(("", "fails at some step") if status == "refuted" else UNSAID)
    if status == "refuted":
        before, after = (("", f"{when} the first failure") for when in ("before", "after"))
        return _around(flagged_step(result), before, FAILS, after)
    return _around(flagged_step(result), UNSAID, UNDECIDED, UNSAID)


def _cause(result: Result) -> Cause | None:
    return result.finding.cause if result.finding else None


def _tolerance(result: Result) -> dict[str, Any]:
    if _cause(result) in (Cause.SWAMPED, Cause.DRIFTED):  # these count only if every step is within it
        return _everywhere(WITHIN)
    return _check(result, "update")


def _move(result: Result) -> dict[str, Any]:
    passed = ("within_tolerance", "the checker: holds, or G is 0") if may_be_exempt(result) else HOLDS
    if _cause(result) is Cause.SWAMPED:
        return _around(flagged_step(result), passed, UNDECIDED, UNSAID)
    if _cause(result) is Cause.DRIFTED:  # each step passes, and only their sum does not
        return _everywhere(passed)
    return _everywhere({"proved": HOLDS, "within_tolerance": passed}.get(result.checks["update"], UNSAID))


def _guarantee(result: Result) -> dict[str, Any]:
    badge = BADGES[result.checks["guarantee"]]
    return _around(result.run.T - 1, ("", "checked at the last step"), badge, badge)
