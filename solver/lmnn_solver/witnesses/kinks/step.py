"""Which steps are worth a search, and how close each should come to the exact step."""

from dataclasses import dataclass

import numpy as np

from lmnn_verify.input.arrays import Floats
from lmnn_verify.kernel.tolerances import MOVE_PARTS, TOLERANCES
from lmnn_verify.kernel.witnesses import Sketch

from .scan import clip, norm, symmetric

#: What this search's own floats may get wrong, as a part of s.
NOISE = 2.0**-46


def rounding(precision: str) -> float:
    """As a part of s, a miss that no solver of this precision can be expected to avoid."""
    return float(np.finfo(precision).eps)


def suspects(sketch: Sketch) -> list[int]:
    """The steps, counted from the first, that may be refuted or left undecided unless kinks are found."""
    trace = np.abs(np.trace(sketch.M[1:], axis1=1, axis2=2))
    # A miss of δ adds up to 4δ tr M to W, while the step adds (η B_data)² to its limit.
    affordable = (sketch.eta * sketch.B_data / sketch.scale) ** 2 * sketch.scale / (4 * trace)
    # A miss that is small beside the longest move of these steps is so in the whole run too.
    goal = _goal(sketch, np.maximum.accumulate(sketch.move) / sketch.scale)
    wanted = np.minimum(goal, np.fmax(affordable, _unavoidable(sketch)))
    return np.flatnonzero(sketch.miss / sketch.scale > wanted).tolist()


def _unavoidable(sketch: Sketch) -> float:
    return 4 * rounding(sketch.precision)


def _goal(sketch: Sketch, move: Floats | float) -> Floats:
    """A step is held to its own move, since the longest so far may lie in another range.

    A loose tolerance must not hide kinks, or W would depend on it.
    """
    strict = min(sketch.tolerance, TOLERANCES[sketch.precision])
    return np.asarray(np.minimum(strict, np.maximum(move / (MOVE_PARTS + 1), rounding(sketch.precision))))


@dataclass(frozen=True)
class Step:
    """From M to P, which should be the clipping of Y = M − ηG. All but `stored` is in units of s."""

    stored: Floats  #: M
    precision: str
    P: Floats
    Y: Floats
    eta_G: Floats
    root_eta: float  #: √(η/s), since η/s may be out of range
    tolerance: float
    goal: float  #: a miss that passes both the tolerance and the 1% rule

    @staticmethod
    def of(sketch: Sketch, k: int) -> "Step":
        s, eta = sketch.scale[k], sketch.eta[k]
        M, P, eta_G = symmetric(sketch.M[k]) / s, sketch.M[k + 1] / s, eta * sketch.G[k] / s
        root_eta, goal = float(np.sqrt(eta) / np.sqrt(s)), float(_goal(sketch, norm(P - M)))
        return Step(sketch.M[k], sketch.precision, P, M - eta_G, eta_G, root_eta, sketch.tolerance, goal)

    def miss(self, Y: Floats) -> float:
        """‖P − Π(Y)‖."""
        size = norm(self.P - clip(Y))
        return size if np.isfinite(size) else np.inf
