"""The search for kink weights: which near-zero hinges did a solver take the other way?

Nothing here is trusted. The checker accepts weights only on hinges that it finds at rounding level itself,
and then checks the step with them.
"""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import ArrayLike

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.kinks import accept
from lmnn_verify.kernel.tolerances import MOVE_PARTS, TOLERANCES
from lmnn_verify.kernel.witnesses import Sketch
from lmnn_verify.numbers.exact import Exact

from .fit import fits
from .formulas import usual_weights
from .misfit import Misfit
from .near import near_zero
from .scan import norm, symmetric


class KinkSearch:
    """For one range of steps, taken in order. It gives up after a step that no weights explain."""

    def __init__(self, problem: Problem, withheld: Collection[int]) -> None:
        self._problem, self._withheld = problem, withheld
        self._longest, self._searching = 0.0, True

    def offers(self, sketch: Sketch) -> dict[int, tuple[ArrayLike, ArrayLike]]:
        # A loose tolerance must not hide kinks, or W would depend on it.
        strict = min(sketch.tolerance, TOLERANCES[sketch.precision])
        found: dict[int, tuple[ArrayLike, ArrayLike]] = {}
        for k, t in enumerate(range(sketch.start, sketch.start + len(sketch.eta))):
            self._longest = max(self._longest, sketch.move[k])
            wanted = min(strict * sketch.scale[k], self._longest / MOVE_PARTS)
            if self._searching and sketch.miss[k] > wanted and t not in self._withheld:
                miss, offer = self._closest(sketch, k, wanted)
                if offer:
                    found[t] = offer
                self._searching = miss <= sketch.tolerance * sketch.scale[k]
        return found

    def _closest(self, sketch: Sketch, k: int, wanted: float) -> tuple[float, tuple[Indices, Floats] | None]:
        M, P, eta, G = sketch.M[k], sketch.M[k + 1], sketch.eta[k], sketch.G[k]
        least, best = sketch.miss[k], None
        for offer in search(self._problem, M, P, eta, G, sketch.precision):
            if kinks := accept(self._problem, Exact.of(M).symmetric(), *offer, sketch.precision):
                values, U = np.linalg.eigh(symmetric(M - eta * (G + kinks.G.floats())))
                if (miss := norm(P - (U * np.maximum(values, 0)) @ U.T)) < least:
                    least, best = miss, offer
                if least <= wanted:
                    break
        return least, best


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
