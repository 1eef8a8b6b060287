"""Whether a model is within a given share of the optimum."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..findings import Status, Verdict
from ..input.arrays import nonnegative
from ..numbers.interval import Interval
from .audit import Audit, Model, audit
from .objective import Replay
from .results import Bracket, Rejection
from .tolerances import WIDTH_FLOOR
from .witnesses import Search


@dataclass(frozen=True)
class Gate:
    """The verdict is "certified" if the model is proved within `max_excess`, and "refuted" if further off."""

    audit: Audit
    max_excess: float
    verdict: Verdict
    first_failure: Rejection | None = None
    rests_on_bound: bool = False  #: whether it passed only against the metrics of bounded trace

    def to_json(self) -> dict[str, Any]:
        return self.audit.to_json() | {
            "verdict": str(self.verdict),
            "first_failure": self.first_failure and self.first_failure.to_json(),
            "max_excess": self.max_excess,
            "rests_on_bound": self.rests_on_bound,
        }


@np.errstate(all="ignore")
def gate(model: Model, given: Bracket, replay: Replay, search: Search, max_excess: ArrayLike) -> Gate:
    """A bracket of any width may decide it. Near an optimum of 0, the excess is relative to WIDTH_FLOOR."""
    share, found = nonnegative("max_excess", max_excess), audit(model, given, replay, search)
    if found.first_failure:
        return Gate(found, share, Verdict.REFUTED, found.first_failure)
    if found.psd == Status.UNDECIDED:
        return Gate(found, share, Verdict.UNDECIDED)

    bracket, F = found.bracket, found.values["F_model"]
    if F.low > _allowed(bracket.upper, share).high:
        message = f"the model's objective is more than {share:g} of the optimum above it"
        return Gate(found, share, Verdict.REFUTED, Rejection("max_excess", message))
    if F.low > (bracket.upper + bracket.upper * share).high:  # but by so little that it may be rounding
        return Gate(found, share, Verdict.UNDECIDED)
    if model.standing.shift.sign() > 0:
        # On badly scaled data a tiny negative eigenvalue can buy a low F. So a true metric must pass too.
        F = F.max(replay(bracket.problem.copy(), search()).F(model.standing.lifted))
    if F.high <= _allowed(bracket.lower, share).low:
        return Gate(found, share, Verdict.CERTIFIED)
    bounded = bracket.bounded
    # A model that is well below the bounded optimum shows that the limit shuts out better metrics.
    trusted = bounded and bounded.roomy and bounded.lower.high <= _allowed(F, share).low
    if bounded and trusted and F.high <= _allowed(bounded.lower, share).low:
        return Gate(found, share, Verdict.CERTIFIED, rests_on_bound=True)
    return Gate(found, share, Verdict.UNDECIDED)


def _allowed(optimum: Interval, share: float) -> Interval:
    return optimum + optimum.max(WIDTH_FLOOR) * share
