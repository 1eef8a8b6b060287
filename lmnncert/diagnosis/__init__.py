"""A guess at the bug behind a refuted step: replay the step with each usual mistake, and see which matches.

It is all floating point, and comes after the verdict, which it cannot change.
"""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from lmnn_verify.result import Result
from lmnn_verify.run import TOLERANCES

from . import mistakes, triples
from .step import Guess, Step

#: A mistake must leave at most this share of what the theorem's own step misses by.
EXPLAINED = 0.1
#: Kinks blur a step. Most bugs strike at every step, so the next ones may show what this one hides.
LOOK_AHEAD = 2
UNKNOWN = (
    "No guess: none of the usual mistakes explains this step on its own. Check that the recorded X, targets, "
    "mu and eta are those that the solver used, and that its targets stay fixed."
)


def diagnose(result: Result) -> str | None:
    """The likely cause of a refutation, in a sentence or two."""
    if result.verdict != "refuted" or result.first_failure is None:
        return None
    # A run that has diverged may overflow the floats here, which must not cost the user the verdict.
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, OverflowError):
        if guess := _guess(result, result.first_failure.step):
            return f"A guess, not proved: {guess}"
    return UNKNOWN


def _guess(result: Result, t: int) -> str | None:
    first = Step.at(result, t)
    if first.baseline <= first.noise:
        return _rounding(result, first)
    nearest = None
    for later in range(t, min(t + 1 + LOOK_AHEAD * (first.blur > 0), result.run.T)):
        step = first if later == t else Step.at(result, later)
        if step.baseline <= step.noise:
            break
        for guesses in (mistakes.guesses, triples.guesses):
            miss, cause = _best(step, guesses(step))
            if miss <= min(step.noise, EXPLAINED * step.baseline):
                return f"step {later} matches {cause}."
            if later == t and miss <= min(step.blur, EXPLAINED * step.baseline):
                nearest = min(nearest or (miss, cause), (miss, cause))
    if nearest:
        return f"but for its kinks, step {t} matches {nearest[1]}."
    if result.precision == "float64" and first.baseline <= TOLERANCES["float32"] / 10 * first.scale:
        return f"the miss is as small as float32's rounding. If part of the solver works in float32, {_SAY}"
    return None


_SAY = 'say so with --precision float32, or precision="float32" in Python.'


def _rounding(result: Result, step: Step) -> str | None:
    if step.precision != result.precision:
        return f"the solver works in float32, but its run was stored as float64. If so, {_SAY}"
    if result.tolerance < (default := TOLERANCES[result.precision]):
        return f"the miss is only rounding, and the default tolerance of {default:g} would allow it."
    return None


def _best(step: Step, guesses: Iterable[Guess]) -> tuple[float, str]:
    """Guesses come simplest first, and a later one must fit much better to win."""
    scored = [(step.miss(predicted), cause) for predicted, cause in guesses]
    least = min((miss for miss, _ in scored), default=np.inf)
    good = max(3 * least, min(step.noise / 100, EXPLAINED * step.baseline))
    return next(((least, cause) for miss, cause in scored if miss <= good), (np.inf, ""))
