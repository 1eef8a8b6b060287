"""A guess at the bug behind a refuted step: replay the step with each usual mistake, and see which matches.

It is all floating point, and comes after the verdict, which it cannot change.
"""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lmnn_verify.kernel.results import Result
from lmnn_verify.kernel.tolerances import TOLERANCES

from . import mistakes, triples
from .guess import Guess, Mistake
from .step import Step

#: A mistake must leave at most this share of what the theorem's own step misses by.
EXPLAINED = 0.1
#: Kinks blur a step. Most bugs strike at every step, so the next ones may show what this one hides.
LOOK_AHEAD = 2
#: Honest float32 solvers have missed by 6e-5 where nearly every triple is active.
LONG_SUMS = 2e-4
UNKNOWN = (
    "No guess: none of the usual mistakes explains this step on its own. Check that the recorded X, targets, "
    "mu and eta are those that the solver used, and that its targets stay fixed."
)
SAY_FLOAT32 = 'say so with --precision float32, or precision="float32" in Python.'


def diagnosed(result: Result, replay: Callable[[Collection[int]], Result]) -> Result:
    """A refuted run with its likely cause. `replay` checks it again, with no kink weights at some steps."""
    assert result.first_failure is not None
    t, guess = result.first_failure.step, None
    # A run that has diverged may overflow the floats here, which must not cost the user the verdict.
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, OverflowError):
        step = Step.at(result, t)
        match = _match(step, refuted=step.precision == result.precision)
        guess = f"step {t} matches {match.cause}." if match.exact else _indirect(step, match)
        # Many kinks can imitate a small bug. If the bug explains the steps before too, it struck there.
        while match.exact and t - 1 in result.kink_weights:
            earlier = _match(Step.at(result, t - 1))
            if not earlier.exact or earlier.kind != match.kind:
                break
            t, guess = t - 1, f"step {t - 1} matches {earlier.cause}."
    if t < result.first_failure.step:
        again = replay({t})
        result = again if again.verdict == "refuted" else result
    return replace(result, diagnosis=f"A guess, not proved: {guess}" if guess else UNKNOWN)


class Match:
    """The mistake that fits a step best. Guesses come simplest first, so a later one must fit much better."""

    def __init__(self, step: Step, guesses: Iterable[Guess]) -> None:
        scored = [(step.miss(guess.predicted), guess.kind, guess.cause) for guess in guesses]
        self.miss = min((miss for miss, _, _ in scored), default=np.inf)
        enough = EXPLAINED * step.baseline
        good = max(3 * self.miss, min(step.noise / 100, enough))
        self.kind: Mistake | None = None
        self.cause = ""
        for miss, kind, cause in scored:
            if miss <= good:
                self.kind, self.cause = kind, cause
                break
        self.exact = self.miss < min(step.noise, enough)
        self.near = self.miss < min(step.blur, enough)


def _match(step: Step, *, refuted: bool = False) -> Match:
    """A step that the checker has `refuted` is worth explaining right down to the last bits."""
    last_bits = 8 * float(np.finfo(step.precision).eps) * step.scale
    if step.baseline <= (last_bits if refuted else step.noise):
        return Match(step, ())
    cheap = Match(step, mistakes.guesses(step))
    return cheap if cheap.exact else min(cheap, Match(step, triples.guesses(step)), key=lambda m: m.miss)


def _indirect(step: Step, match: Match) -> str | None:
    """What can be said of a step that no mistake matches exactly."""
    result, t = step.result, step.t
    if step.precision != result.precision and step.baseline <= step.noise + step.blur:
        return f"the solver works in float32, but its run is taken as float64. If so, {SAY_FLOAT32}"
    if step.baseline <= step.noise:
        if result.tolerance < (default := TOLERANCES[result.precision]):
            return f"the miss is only rounding, and the default tolerance of {default:g} would allow it."
        return None
    # This comes before the looser matches: with few digits left, a fitted number can match by chance.
    if step.baseline <= step.cancellation * step.terms:
        column = int(np.abs(step.problem.X.mean(axis=0)).argmax())
        return (
            f"the rows lie far from the origin, most of all in column {column} (counted from 0), and "
            "formulas such as X M X' or X' L X can then lose this much to cancellation. Subtract the mean "
            "from X, which changes neither F nor G."
        )
    if step.blur:
        for later in range(t + 1, min(t + 1 + LOOK_AHEAD, result.run.T)):
            if (found := _match(Step.at(result, later))).exact:
                return f"step {later}, which fails too, matches {found.cause}."
    if match.near:
        return f"but for its kinks, step {t} matches {match.cause}."
    if result.precision == "float64" and step.baseline <= TOLERANCES["float32"] / 10 * step.terms:
        return f"the miss is as small as float32's rounding. If the solver uses float32 at all, {SAY_FLOAT32}"
    if result.precision == "float32" and step.baseline <= LONG_SUMS * step.terms:
        return (
            "no usual mistake fits, and a long sum in float32 can lose this much. Run the solver in float64 "
            "to find out: rounding will vanish, and a bug will stay."
        )
    return None
