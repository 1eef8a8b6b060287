"""Steps that are too short for the 1% rule to say much of them. Read from the trace's rounded figures."""

import numpy as np

from lmnn_verify.input.arrays import Floats
from lmnn_verify.kernel.results import Result
from lmnn_verify.kernel.tolerances import MOVE_PARTS


def longest_moves(result: Result) -> Floats:
    """For each step, the longest exact move up to it."""
    return np.maximum.accumulate(result.trace["move"])


@np.errstate(all="ignore")
def may_be_exempt(result: Result) -> bool:
    """Whether some step may have passed only because its G is 0. In doubt, it says yes."""
    generous = result.trace["miss"] * (MOVE_PARTS + 1) + np.finfo(np.float64).tiny
    return not (generous < longest_moves(result)).all()


@np.errstate(all="ignore")
def untested(result: Result) -> int:
    """In how many steps a solver that wrongly stood still would have passed."""
    if not result.trace:
        return 0
    trace, longest = result.trace, longest_moves(result)
    move, allowed = trace["move"], result.tolerance * trace["scale"]
    # To stand still is to miss by the whole move.
    passes = (move <= allowed) & (move * MOVE_PARTS <= longest) & (longest > 0)
    # It is no mistake where G is 0, or where clipping takes a long step all the way back.
    right = (trace["G_norm"] == 0) | ((move <= 0) & (result.run.eta * trace["G_norm"] > allowed))
    return int((passes & ~right).sum())
