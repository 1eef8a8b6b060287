"""The weights that best explain one step. Formulas come before fits, and near hinges before far ones."""

from typing import NamedTuple

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.hypotheses import Problem

from .fit import fit
from .formulas import usual_weights
from .misfit import Misfit
from .near import Near, near_zero
from .step import NOISE, Step, rounding


class Explanation(NamedTuple):
    miss: float
    passes: bool  #: whether the step is then within the tolerance
    offer: tuple[Indices, Floats] | None  #: None for the theorem's own γ


def explain(problem: Problem, step: Step) -> Explanation:
    miss = step.miss(step.Y)
    best = plain = Explanation(miss, miss <= step.tolerance + NOISE, None)
    if miss <= min(step.goal, rounding(step.precision)) or miss == np.inf:
        return plain
    if (near := near_zero(problem, step.stored, step.precision)) is None:
        return plain
    if close := near.without_far():
        best = _among(close, problem, step, plain)
    # Far weights cost the certificate, so they are worth it only to avoid a refutation.
    if not best.passes and near.far.any():
        best = _among(near, problem, step, plain)
    return best


def _among(near: Near, problem: Problem, step: Step, plain: Explanation) -> Explanation:
    misfit = Misfit(near, step, problem.mu)

    def explanation(g: Floats) -> Explanation:
        flips = near.flips(g)
        miss = misfit.size(flips)
        return Explanation(miss, miss <= step.tolerance * misfit.scale(flips) + NOISE, near.proposal(g))

    if not plain.passes and misfit.cannot_reach(0 * near.count, step.tolerance + NOISE):
        return plain
    usual = list(usual_weights(problem, step.stored, near, step.precision))
    by_formula = [plain, *map(explanation, usual)]
    # The first that is about as good as any, so that the last bits of G do not make the choice.
    least = min(found.miss for found in by_formula)
    enough = min(1.1 * least + NOISE, max(least, step.goal if least <= step.goal else step.tolerance))
    best = next(found for found in by_formula if found.miss <= enough)
    # Enough kinks can imitate any small error. A fit must not cover for a step size that is plainly off.
    if best.miss <= step.goal or misfit.other_step_size([near.flips(g) for g in usual]):
        return best
    # Nor is it worth having if it neither changes the verdict nor explains most of the miss.
    useful = max(step.goal, best.miss / 4) if best.passes else step.tolerance + NOISE
    fitted = explanation(np.abs(near.gamma - near.spread(fit(misfit, step.goal, useful))))
    return fitted if fitted.passes and (fitted.miss <= useful or not best.passes) else best
