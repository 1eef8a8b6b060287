"""A guess at the bug behind a refuted step: replay the step with each usual mistake, and see which matches.

It is all floating point, and comes after the verdict, which it cannot change. A wrong guess is worse than
none. So a mistake is named only if it reproduces the step better than rounding explains it, and together
with any other that does as well. Failing that, the evidence is given.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..results import Result
from . import evidence, minibatch
from .guess import Guess, tried
from .matching import Matches
from .rivals import narrowed, unexplained
from .step import Steps

#: Kinks blur a step. Most bugs strike at every step, so the next ones may show what this one hides.
LOOK_AHEAD = 2
#: Kinks are taken to have hidden a bug in at most so many steps before the refuted one.
LOOK_BACK = 8
#: A longer list of mistakes that all fit would not help.
MOST_RIVALS = 4
#: With fewer visible numbers in a step, a match that the next step does not bear out may be chance.
AMPLE = 10
GUESS = "A guess, not proved: "


class Diagnosis(NamedTuple):
    text: str
    suspects: frozenset[str] = frozenset()


def diagnosed(result: Result, replay: Callable[[Collection[int]], Result]) -> Result:
    """A refuted run with its likely cause. `replay` checks it again, with no kink weights at some steps."""
    assert result.first_failure is not None
    try:
        with np.errstate(all="ignore"):
            matches = _earliest(Matches(Steps(result)[result.first_failure.step]))
            diagnosis = _diagnosis(matches)
        if matches.step.t < result.first_failure.step:
            again = replay({matches.step.t})
            result = again if again.verdict == "refuted" else result
    except Exception as error:  # a diverged run overflows, a huge one fills the memory: the verdict stands
        diagnosis = Diagnosis(
            f"No guess: the search for a cause ended in {type(error).__name__}. {evidence.CHECK}"
        )
    return replace(result, diagnosis=diagnosis.text, suspects=diagnosis.suspects)


def _earliest(matches: Matches) -> Matches:
    """Many kinks can imitate a small bug. If the bug explains the steps before too, it struck there."""
    for _ in range(LOOK_BACK):
        steps, t = matches.step.steps, matches.step.t - 1
        if not matches.exact or t not in steps.result.kink_weights or steps[t].baseline <= steps[t].noise:
            break
        earlier = Matches(steps[t])
        if not _kinds(earlier.exact) & _kinds(matches.exact):
            break
        matches = earlier
    return matches


def _kinds(guesses: list[Guess]) -> set[str]:
    return {guess.mistake.kind for guess in guesses}


def _diagnosis(matches: Matches) -> Diagnosis:
    step = matches.step
    if matches.exact:
        return _told(matches, f"step {step.t}", matches.exact)
    if said := matches.rounding.diagnosis():
        return Diagnosis(GUESS + said, frozenset({"rounding"}))
    if step.baseline > step.noise:
        if guesses := _later(matches):
            return _told(matches, f"step {guesses[0].view.step.t}, which fails too,", guesses)
        if matches.blurred:
            return _told(matches, f"but for its kinks, step {step.t}", matches.blurred)
    if said := matches.rounding.last_resort():
        return Diagnosis(GUESS + said, frozenset({"rounding"}))
    if said := minibatch.diagnosis(matches.search.signatures):
        return Diagnosis(GUESS + said, frozenset({"minibatch"}))
    return _no_guess(matches, f"none of the usual mistakes explains step {step.t} on its own")


def _no_guess(matches: Matches, reason: str) -> Diagnosis:
    return Diagnosis(f"No guess: {reason}. {evidence.described(matches.search)}")


def _later(matches: Matches) -> list[Guess]:
    """Mistakes that reproduce a later step, and all of this one but what its kinks or its clipping hide."""
    step = matches.step
    close = max(step.tolerance, step.baseline / 5)
    if matches.least_miss > close or (not step.blur and step.entries > 1):
        return []
    for t in step.steps.after(step.t, LOOK_AHEAD if step.small else 1):
        later = step.steps[t]
        if not later.shows_a_fault:
            continue
        guesses = Matches(later).exact
        here = (tried(guess.mistake, step, guess.numbers) for guess in guesses)
        if any(guess and guess.miss <= close for guess in here):
            return guesses
    return []


def _told(matches: Matches, subject: str, guesses: list[Guess]) -> Diagnosis:
    step, rivals = matches.step, narrowed(guesses)
    if len(rivals) > MOST_RIVALS:
        return _no_guess(matches, f"{len(rivals)} different mistakes would give step {step.t}")
    other = unexplained(rivals)
    if other is not None and step.entries < AMPLE:
        return _no_guess(
            matches, f"no usual mistake explains both step {rivals[0].view.step.t} and step {other}"
        )
    causes, remedies = rivals[0].cause, {guess.remedy for guess in rivals}
    if len(rivals) > 1:
        listed = "; ".join(f"({k}) {guess.cause}" for k, guess in enumerate(rivals, 1))
        causes = f"several mistakes equally: {listed}"
    sentences = [
        f"{GUESS}{subject} matches {causes}.",
        remedies.pop() if len(remedies) == 1 else "A longer run or other data may tell them apart.",
        "" if other is None else f"Step {other} fails too, and this does not explain it.",
    ]
    # With few hinges a wide range of margins fits, so each margin is a suspect of its own.
    suspects = (guess.cause if guess.mistake.kind == "margin" else guess.mistake.kind for guess in rivals)
    return Diagnosis(" ".join(filter(None, sentences)), frozenset(suspects))
