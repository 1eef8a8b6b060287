"""The proved gap F(M) − inf F of a model from any trainer."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import value
from .bracket import Bracket, Rejection, factor, gram, nonnegative, overclaim
from .definite import is_psd, negative_direction, shift
from .input.arrays import Floats, as_array, real_array
from .input.errors import InputError
from .kernel.hypotheses import Problem
from .numbers.exact import Exact, identity
from .numbers.interval import Interval

#: What counts as rounding, relative to ‖M‖, by the bytes in one entry. No proved number depends on it.
TOLERANCES = {2: 1e-2, 4: 1e-5, 8: 1e-10}


class Model:
    """A user's M or L, taken at face value, and whether M is PSD."""

    def __init__(
        self, problem: Problem, form: str, given: ArrayLike, tolerance: ArrayLike | None = None
    ) -> None:
        self.form = form  #: "metric" or "components"
        self.given: NDArray[Any] = as_array(form, given).copy()
        size = min(self.given.itemsize, 8) if self.given.dtype.kind == "f" else 8
        self.rounding = TOLERANCES[size]
        self.tolerance = self.rounding if tolerance is None else nonnegative("tolerance", tolerance)
        self.shift = Exact(0)  #: M + shift·I is PSD
        self.psd = "proved"  #: or "within_tolerance", or "refuted"
        if form == "components":
            self.M = gram(factor(problem, self.given))
            return
        M = Exact.of(real_array(form, self.given, 2))
        if M.ints.shape != (problem.d, problem.d):
            raise InputError(
                f"metric has shape {M.ints.shape}, but the data has {problem.d} features. "
                "If it is a factor L with M = L'L, give it as components"
            )
        allowed, skew = M.inner(M).root() * self.tolerance, M - M.mT
        if (skew.inner(skew) - allowed * allowed * 4).sign() > 0:
            raise InputError(
                "metric is not symmetric. If it is a factor L with M = L'L, give it as components"
            )
        self.M = M.symmetric()  # F sees no other part of M
        self.shift = shift(self.M)
        # `shift` does not look for an exactly singular PSD matrix, which is affordable up to this size.
        if self.shift.sign() == 0 or (problem.d <= 40 and is_psd(self.M)):
            self.shift = Exact(0)
        elif (self.shift - allowed).sign() <= 0 or is_psd(self.M + identity(problem.d) * allowed):
            self.psd = "within_tolerance"
        else:
            self.psd = "refuted"


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """`values["gap"]` holds F(M) − inf F for the model's M, exactly as given.

    The verdict is the bracket's, or "refuted" if M is indefinite: then `witness` is a v with vᵀMv < 0.
    "certified" says that the gap is known precisely, not that it is small.
    """

    bracket: Bracket
    model: Model
    psd: str
    values: dict[str, Interval]
    first_failure: Rejection | None = None
    witness: Floats | None = None

    @property
    def verdict(self) -> str:
        return "refuted" if self.first_failure else self.bracket.verdict

    @property
    def minimiser(self) -> str:
        return self.bracket.minimiser

    @property
    def problem(self) -> Problem:
        return self.bracket.problem

    def to_json(self) -> dict[str, Any]:
        return self.bracket.to_json() | {
            "verdict": self.verdict,
            "checks": {"psd": self.psd},
            "first_failure": self.first_failure and self.first_failure.to_json(),
            "witness": None if self.witness is None else self.witness.tolist(),
            "tolerance": self.model.tolerance,
            "values": {name: list(number.decimals()) for name, number in self.values.items()},
        }

    def __repr__(self) -> str:
        return f"<Audit {self.verdict}: gap in {self.values['gap']}>"


def audit(model: Model, bracket: Bracket, replay: str = "fast") -> Audit:
    """Measure the model against a bracket for the same problem."""
    F, F_star, psd = value.objective(bracket.problem, model.M, replay), bracket.values["F_star"], model.psd
    # On badly scaled data a tiny negative eigenvalue can buy an F that no PSD matrix has: not rounding.
    if psd == "within_tolerance" and (F + bracket.lower.max(1) * 1e-3).high < F_star.low:
        psd = "refuted"
    gap = (F - F_star).max(0) if psd == "proved" else F - F_star
    values = bracket.values | {"F_model": F, "gap": gap, "shift": Interval.of(model.shift)}
    if F_star.low > 0:
        values["relative_gap"] = gap / F_star
    if psd != "refuted":
        return Audit(bracket, model, psd, values, bracket.first_failure)
    witness, message = _witness(model.M)
    return Audit(bracket, model, psd, values, Rejection("psd", message), witness)


def against_claim(proved: Audit, claim: ArrayLike) -> Audit:
    """The same audit, refuted unless F(M) lies within the claimed [low, high]."""
    flaw = overclaim("F_model", proved.values["F_model"], claim)
    return replace(proved, first_failure=proved.first_failure or flaw)


def _witness(M: Exact) -> tuple[Floats | None, str]:
    """A float vector on which an indefinite M is negative, if rounding leaves one, and what it shows."""
    v = np.linalg.eigh(Exact(M.ints, -M.bits()).floats())[1][:, 0]
    if (Exact.of(v) @ M @ Exact.of(v)).sign() >= 0 and (found := negative_direction(M)) is not None:
        v = Exact(found.ints, -found.bits()).floats()
    exact = Exact.of(v)
    quotient = Interval.of(exact @ M @ exact) / (exact @ exact)
    if quotient.high < 0:
        return v, f"M is not PSD: it has an eigenvalue of {quotient.decimals(3)[1]} or less"
    return None, "M is not PSD, by less than a vector of floats can show"
