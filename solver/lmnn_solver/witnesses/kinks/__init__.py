"""The search for kink weights: which near-zero hinges did a solver take the other way?

Nothing here is trusted. The checker accepts weights only on hinges that it finds at rounding level itself,
and then checks the step with them.
"""

from collections.abc import Iterator

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.tolerances import TOLERANCES

from .fit import fits
from .formulas import usual_weights
from .misfit import Misfit
from .near import near_zero


def search(
    problem: Problem, M: Floats, P: Floats, eta: float, G: Floats, precision: str
) -> Iterator[tuple[Indices, Floats]]:
    """Triples and weights under which the step from M to P may pass `update`, the likeliest first."""
    near = near_zero(problem, M, precision) if problem.mu else None
    if near is None:
        return
    misfit = Misfit(near, M, P, eta * G, eta * problem.mu)
    if not misfit.within_reach():
        return
    usual = list(usual_weights(problem, M, near, precision))
    g = min(usual, key=lambda g: misfit.size(near.flips(g)))
    # Each proposal costs the checker some exact arithmetic, so it must be a clear improvement.
    if misfit.size(near.flips(g)) < misfit.initial / 4:
        yield near.proposal(g)
    # Enough kinks can imitate any small error. A fit must not cover for a step size that is plainly off.
    if misfit.other_step_size([near.flips(g) for g in usual], TOLERANCES[precision]):
        return
    for flips in fits(misfit, TOLERANCES[precision]):
        yield near.proposal(np.abs(near.gamma - near.spread(flips)))
