"""Whether a solver that picks its own step sizes took steps that test it."""

from itertools import pairwise

from ..results import Result
from .case import Step, clipped, norm

#: A hinge this far from 0, beside its terms, cannot pass for a kink in either precision.
CLEAR = 1e-4


def untested(results: list[Result]) -> list[str]:
    """What no step of these certified runs did."""
    done = {
        "clipped an eigenvalue": any(result.coverage["clipping"] for result in results),
        "had an active hinge": any(result.coverage["hinges"] for result in results),
        "met a kink": any(result.coverage["kinks"] for result in results),
        "came after a hinge had turned on or off": any(map(_needs_fresh_hinges, results)),
    }
    return [part for part, happened in done.items() if not happened]


def _needs_fresh_hinges(result: Result) -> bool:
    """Whether the gradient of the step before would have failed at some step."""
    for before, step in pairwise(Step.at(result.run, t) for t in range(result.run.T)):
        old, new = before.relative_hinges, step.relative_hinges
        turned = ((old * new < 0) & (abs(old) > CLEAR) & (abs(new) > CLEAR)).any()
        miss = norm(clipped(step.M - step.eta * before.G)[1] - step.expected)
        if turned and miss > 2 * result.tolerance * step.scale:
            return True
    return False
