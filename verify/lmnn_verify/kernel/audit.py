"""The proved gap F(M) − inf F of a model from any trainer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..findings import Coq, Status, Verdict
from ..input.arrays import Floats, as_array, frozen, nonnegative, real_array
from ..input.errors import InputError
from ..numbers.exact import Exact
from ..numbers.interval import Interval
from .bounded import trace_of_gram
from .duality import believed, factor
from .hypotheses import Frozen, Problem
from .matrices import Gram
from .objective import Objective, Replay
from .psd import Standing, is_psd, standing_of_stored, undercuts
from .results import Bracket, Rejection, coq_keys, decimals
from .tolerances import MODEL_TOLERANCES
from .witnesses import Search

#: The ways in which a problem's features may be less than the table that a model is applied to.
RESTRICTIONS = ("principal_components", "chosen_columns")


class Model(Frozen):
    """A user's M or L, taken at face value, and how near M is to being PSD."""

    def __init__(
        self,
        problem: Problem,
        search: Search,
        form: str,
        given: ArrayLike,
        tolerance: ArrayLike | None = None,
        replay: Replay = Objective,
    ) -> None:
        array = as_array(form, given)
        self.form = form  #: "metric" or "components"
        self.rounding = MODEL_TOLERANCES[min(array.itemsize, 8) if array.dtype.kind == "f" else 8]
        self.tolerance = self.rounding if tolerance is None else nonnegative("tolerance", tolerance)
        if form == "components":
            self.standing = Standing(Gram(factor(problem, array)), Status.PROVED, Exact(0))
        else:
            self.standing = _standing(replay(problem, search()), real_array(form, array, 2), self.tolerance)
        self.given: NDArray[Any] = frozen(array)
        self.M = self.standing.M  # F sees only the symmetric part

    def is_within(self, limit: float) -> bool:
        """Whether the trace of M is at most `limit`."""
        given = real_array(self.form, self.given, 2)
        trace = trace_of_gram(given) if self.form == "components" else Exact.of(given.diagonal()).sum()
        return bool((Exact.of(limit) - trace).sign() >= 0)


@np.errstate(all="ignore")
def _standing(objective: Objective, M: Floats, tolerance: float) -> Standing:
    problem = objective.problem
    advice = "If it is a factor L with M = L'L, give it as components"
    if M.shape != (problem.d, problem.d):
        raise InputError(f"metric has shape {M.shape}, but the data has {problem.d} features. {advice}")
    if (found := standing_of_stored(M, tolerance, objective.finder, objective.of)) is None:
        raise InputError(f"metric is not symmetric. {advice}")
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """`values["gap"]` holds F(M) − inf F for the model's M, exactly as given.

    The verdict is the bracket's, or "refuted" if M is indefinite: then `witness` is a v with vᵀMv < 0.
    "certified" says that the gap is known precisely, not that it is small.
    """

    bracket: Bracket
    model: Model
    psd: Status
    values: dict[str, Interval]
    first_failure: Rejection | None = None
    witness: Floats | None = None
    coq: Coq | None = None  #: if the coq replay was asked for
    reason: str | None = None  #: why it did not accept
    restricted_to: str | None = None  #: one of RESTRICTIONS, which every finding must then name

    @property
    def verdict(self) -> Verdict:
        if self.first_failure:
            return Verdict.REFUTED
        doubted = self.psd == Status.UNDECIDED or self.coq == Coq.NOT_ACCEPTED
        return Verdict.UNDECIDED if doubted else self.bracket.verdict

    @property
    def minimiser(self) -> str:
        return self.bracket.minimiser

    @property
    def problem(self) -> Problem:
        return self.bracket.problem

    def to_json(self) -> dict[str, Any]:
        own: dict[str, Any] = {
            "verdict": str(self.verdict),
            "checks": {"psd": str(self.psd)},
            "first_failure": self.first_failure and self.first_failure.to_json(),
            "witness": None if self.witness is None else self.witness.tolist(),
            "tolerance": self.model.tolerance,
            "values": decimals(self.values),
        }
        if self.restricted_to:
            own["restricted_to"] = self.restricted_to
        return self.bracket.to_json() | own | coq_keys(self.coq, "fast", self.reason)

    def __repr__(self) -> str:
        """Without the word "certified", which would read as praise of the model."""
        verdict = "" if self.verdict == Verdict.CERTIFIED else f" {self.verdict}"
        if self.bracket.rests_on_bound:
            among = f"among metrics of trace at most {self.values['trace_limit'].decimals(3)[0]}"
            return f"<Audit{verdict}: {among}, gap in {self.values['gap_bounded']}>"
        return f"<Audit{verdict}: gap in {self.values['gap']}>"


@np.errstate(all="ignore")
def audit(model: Model, given: Bracket, replay: Replay, search: Search) -> Audit:
    """Measure the model against a bracket, on the bracket's problem."""
    objective = replay(given.problem.copy(), search())
    bracket, standing = believed(given, objective), model.standing
    F, psd, bounded = objective.F(model.M), standing.status, bracket.bounded
    within = bounded is not None and model.is_within(bounded.limit)
    floor = bounded.lower if bounded and within else bracket.lower
    if psd == Status.WITHIN_TOLERANCE and undercuts(F, floor):
        psd = Status.REFUTED
    values = bracket.values | {"F_model": F, "shift": Interval.of(standing.shift)}
    values |= _gaps("gap", F, values["F_star"], psd == Status.PROVED)
    if bounded:
        values |= _gaps("gap_bounded", F, values["F_star_bounded"], psd == Status.PROVED and within)
    if psd != Status.REFUTED:
        return Audit(bracket, model, psd, values, bracket.first_failure)
    direction = (
        is_psd(model.M.exact, objective.finder)[1] if standing.direction is None else standing.direction
    )
    witness, message = _witness(model.M.exact, direction)
    return Audit(bracket, model, psd, values, Rejection("psd", message), witness)


def _gaps(name: str, F: Interval, optimum: Interval, competes: bool) -> dict[str, Interval]:
    """A model that `competes` is one of those over which the optimum is taken, so it is not below it."""
    gap = (F - optimum).max(0) if competes else F - optimum
    return {name: gap} | ({f"relative_{name}": gap / optimum} if optimum.low > 0 else {})


def _witness(M: Exact, direction: Exact | None) -> tuple[Floats | None, str]:
    """The direction in floats, if M is still negative on it after that rounding, and what it shows."""
    if direction is not None:
        rounded = Exact(direction.ints, 1 - direction.bits()).floats()
        v = Exact.of(rounded)
        quotient = Interval.of(v @ M @ v) / (v @ v)
        if quotient.high < 0:
            return rounded, f"M is not PSD: it has an eigenvalue of {quotient.decimals(3)[1]} or less"
    return None, "M is not PSD, by less than a vector of floats can show"
