"""The state of each step: which one the page opens at, and the badge on each card.

A badge that names the checker repeats what it decided. It keeps no decision for the steps around a failure,
so their badges come from the rounded figures, and say that they are measured.
"""

from typing import Any

import numpy as np

from lmnn_verify.findings import Cause
from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.results import Result

#: Each has its class in the style sheet, and its words.
BADGES = (
    ("holds", "the checker: holds"),
    ("within_tolerance", "the checker: within tolerance"),
    ("within_tolerance", "the checker: holds, or G is 0"),
    ("fails", "the checker: fails"),
    ("undecided", "the checker: undecided"),
    ("measured", "measured: holds"),
    ("measured fails", "measured: fails"),
    ("measured undecided", "measured: in doubt"),
    ("measured", "measured: G is 0"),
    ("measured", "only the last step counts"),
    ("measured", "too large to measure"),
)
(
    HOLDS,
    WITHIN,
    OR_AT_REST,
    FAILS,
    UNDECIDED,
    SEEMS_TO_HOLD,
    SEEMS_TO_FAIL,
    IN_DOUBT,
    AT_REST,
    EARLY,
    HUGE,
) = range(len(BADGES))
DECIDED = {"proved": HOLDS, "within_tolerance": WITHIN, "refuted": FAILS, "undecided": UNDECIDED}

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


def of_cards(result: Result, columns: dict[str, Floats]) -> dict[str, Indices]:
    """For each card, its place in BADGES at each of the steps that the columns hold."""
    cards = _Cards(result, columns)
    return {
        "update": cards.update(),
        "move": cards.move(),
        "psd": cards.psd(),
        "gradient_bound": cards.lemma("gradient_bound", float(result.values["B_data"]) - columns["G_norm"]),
        "convexity": cards.lemma("convexity", columns["convexity"]),
        "convexity_next": cards.lemma("convexity", columns["convexity_next"]),
        "descent": cards.lemma("descent", columns["descent"]),
        "guarantee": np.where(columns["step"] < result.run.T - 1, EARLY, DECIDED[result.checks["guarantee"]]),
    }


class _Cards:
    def __init__(self, result: Result, columns: dict[str, Floats]) -> None:
        self.result, self.columns, self.finding = result, columns, result.finding
        self.cause = result.finding.cause if result.finding else None
        self.flagged = columns["step"] == flagged_step(result)

    def _everywhere(self, badge: int) -> Indices:
        return np.full(len(self.flagged), badge)

    def _measured(self, slack: Floats, can_fail: bool = True) -> Indices:
        """Nothing is said to fail in a run of which no failure is proved."""
        broken = SEEMS_TO_FAIL if can_fail and self.result.first_failure else IN_DOUBT
        return np.select([slack >= 0, slack < 0], [SEEMS_TO_HOLD, broken], HUGE)

    def _check(self, check: str, slack: Floats) -> Indices:
        badge = DECIDED[self.result.checks[check]]
        if badge in (HOLDS, WITHIN):
            return self._everywhere(badge)
        named = self.finding is not None and self.finding.check == check
        return np.where(self.flagged & named, badge, self._measured(slack))

    def lemma(self, check: str, slack: Floats) -> Indices:
        """A finding does not say which card of a check it is about, so the figures must agree."""
        badges = self._check(check, slack)
        return np.where((badges == FAILS) & (slack >= 0), SEEMS_TO_HOLD, badges)

    def update(self) -> Indices:
        if self.cause in (Cause.SWAMPED, Cause.DRIFTED):  # these count only if every step is within it
            return self._everywhere(WITHIN)
        return self._check("update", self.columns["allowed"] - self.columns["miss"])

    def move(self) -> Indices:
        """This test never refutes, but a step that fails the tolerance is not merely in doubt."""
        columns, status = self.columns, self.result.checks["update"]
        slack = columns["share"] - columns["miss"]
        # Unless the figures leave clear room, a step may have passed only because its G is 0.
        passed = np.where(slack >= columns["miss"] / 100, HOLDS, OR_AT_REST)
        if status in ("proved", "within_tolerance") or self.cause is Cause.DRIFTED:
            return passed
        refuted = columns["miss"] > columns["allowed"]
        measured = np.where(refuted, self._measured(slack), self._measured(slack, can_fail=False))
        measured[(columns["G_norm"] == 0) & ~refuted & (slack < 0)] = AT_REST
        if self.cause is Cause.SWAMPED:
            earlier = np.cumsum(self.flagged) == 0
            return np.select([earlier, self.flagged], [passed, UNDECIDED], measured)
        return measured

    def psd(self) -> Indices:
        badges = self._check("psd", self.columns["lowest"] + self.columns["allowed"])
        shown = self.finding is not None and "eigenvalue" in self.finding.figures
        return np.where(self.flagged & shown, FAILS, badges)
