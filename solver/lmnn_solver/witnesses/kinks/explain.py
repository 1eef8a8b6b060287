"""The weights that best explain one step. Formulas come before fits, and near hinges before far ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.problem import Problem

from .fit import fit
from .formulas import usual_weights
from .misfit import Misfit
from .near import near_zero
from .step import NOISE, Step, rounding


class Explanation(NamedTuple):
    miss: float
    passes: bool  #: whether the step is then within the tolerance
    offer: tuple[ArrayLike, ArrayLike] | None  #: None for the theorem's own γ


def explain(problem: Problem, step: Step) -> Explanation:
    miss = step.miss(step.Y)
    best = Explanation(miss, miss <= step.tolerance + NOISE, None)
    if miss <= min(step.goal, rounding(step.precision)) or miss == np.inf:
        return best
    if (near := near_zero(problem, step.stored, step.precision)) is None:
        return best
    everything = Misfit(near, step, problem.mu)
    if not best.passes and everything.cannot_reach(0 * near.count, step.tolerance + NOISE):
        return best

    usual = list(usual_weights(problem, step.stored, near, step.precision))
    close = (_explanation(everything, step, np.where(near.far, near.gamma, g)) for g in usual)
    best = _first_good([best, *close], step)
    if best.miss <= step.goal:
        return best
    may_fit = not everything.other_step_size([near.flips(g) for g in usual])
    if may_fit and (reached := near.only(~near.far)):
        best = _near_fit(Misfit(reached, step, problem.mu), step, best)

    # What follows costs the certificate, so it is worth it only to avoid a refutation.
    if not best.passes and near.far.any():
        best = _first_good([best, *(_explanation(everything, step, g) for g in usual)], step)
    if not best.passes and may_fit and near.far.any():
        g = near.weights(fit(everything, step.tolerance, step.tolerance + NOISE))
        best = _explanation(everything, step, g)
    return best


def _first_good(found: list[Explanation], step: Step) -> Explanation:
    """The first that is about as good as any, so that the last bits of G do not make the choice."""
    least = min(one.miss for one in found)
    enough = min(1.1 * least + NOISE, max(least, step.goal if least <= step.goal else step.tolerance))
    return next(one for one in found if one.miss <= enough)


def _near_fit(misfit: Misfit, step: Step, best: Explanation) -> Explanation:
    """It is kept if it changes the verdict, or explains most of the miss."""
    useful = max(step.goal, best.miss / 4) if best.passes else step.tolerance + NOISE
    fitted = _explanation(misfit, step, misfit.near.weights(fit(misfit, step.goal, useful)))
    return fitted if fitted.passes and (fitted.miss <= useful or not best.passes) else best


def _explanation(misfit: Misfit, step: Step, g: Floats) -> Explanation:
    flips = misfit.near.flips(g)
    miss = misfit.size(flips)
    return Explanation(miss, miss <= step.tolerance * misfit.scale(flips) + NOISE, misfit.near.proposal(g))
