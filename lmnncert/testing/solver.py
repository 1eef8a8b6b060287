"""One call that tries a user's solver on the whole bank."""

import textwrap
from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import DTypeLike

from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.tolerances import TOLERANCES

from ..results import Result
from ..text import count, wrap
from ..warning import warn
from .answers import Answer, Failure, Train, ask
from .bank import SECOND_CALL, Entry, bank
from .case import norm
from .exercise import untested
from .judging import judge
from .message import code, evidence
from .names import chosen
from .shrinking import shrink


def check_solver(
    train: Train, *, dtype: DTypeLike = "float64", seed: int = 0, skip: str | Iterable[str] = ()
) -> None:
    """Try `train(X, y, targets, mu, M0, eta)` on small problems that need every part of LMNN's descent.

    `targets` holds pairs (i, j), and `eta` the T step sizes. `train` returns [M_1, ..., M_T], or a
    `Recorder` if it picks its own step sizes. The checker must certify the runs. Otherwise this raises an
    AssertionError, with the smallest failing problem that it finds as code to paste into a test.

    X, M0 and eta have the `dtype`, float64 or float32. Another `seed` draws other problems. `skip` names
    problems that the solver is not meant to take, such as "uneven targets".

    >>> check_solver(lambda X, y, targets, mu, M0, eta: [M0 for _ in eta])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: The solver fails the problem "hinges"...
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if not callable(train):
        raise InputError("train must be a function of (X, y, targets, mu, M0, eta)")
    precision, entries = _precision(dtype), _entries(seed, skip)
    results: list[Result] = []
    own_steps = False
    for done, entry in enumerate(entries):
        answer = ask(train, entry.case, precision)
        outcome = judge(answer)
        if isinstance(outcome, Failure):
            text, error = _report(train, entries, done, precision, answer, outcome)
            raise AssertionError(text) from error
        results += [] if outcome is None else [outcome]
        own_steps |= isinstance(answer, Answer) and answer.own_steps
    if own_steps and (missing := untested(results)):
        raise AssertionError(
            wrap(
                f"The solver's own steps test too little. No step is wrong, but none "
                f"{', or '.join(missing)}, so a bug there would pass. Take more and longer steps, or use the "
                "step sizes in eta."
            )
        )
    if any(result.precision != precision for result in results):
        warn(
            "the solver was given float64 but answered in float32, so it was held only to float32's "
            f'tolerance, {TOLERANCES["float32"]:g}. If that is meant, pass dtype="float32".'
        )


def _precision(dtype: DTypeLike) -> str:
    try:
        name = np.dtype(dtype).name
    except (TypeError, ValueError):
        name = str(dtype).removeprefix("torch.")
    if name not in TOLERANCES:
        raise InputError(f"dtype is {name!r:.40}, but it must be {' or '.join(TOLERANCES)}")
    return name


def _entries(seed: int, skip: str | Iterable[str]) -> list[Entry]:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed is {seed!r:.40}, but it must be a whole number from 0 up")
    entries = bank(int(seed))
    skipped = chosen("skip", skip, [entry.name for entry in entries if entry.optional])
    return [entry for entry in entries if entry.name not in skipped]


def _report(
    train: Train, entries: list[Entry], done: int, dtype: str, answer: Answer | Failure, failure: Failure
) -> tuple[str, Exception | None]:
    """The message for the failure at `entries[done]`, and what the solver raised."""
    entry, earlier = entries[done], None
    case = entry.case
    opening = f'The solver fails the problem "{entry.name}" in {dtype}, which needs {entry.needs}.'
    if entry.optional:
        opening += f' If it is not meant to take that, add "{entry.name}" to skip=[...].'
    opening += f" It passed the first {done} of the {len(entries)} problems." if done > 1 else ""
    # What a solver remembers cannot be reset from here, so a shrunk problem might pass in a fresh process.
    repeats = _same(answer, ask(train, case, dtype))
    if not repeats:
        opening += " The same call gave another answer the next time: the solver is random, or keeps state."
    if repeats and entry.name != SECOND_CALL:
        case, failure = shrink(train, case, dtype, failure)
    elif done:
        earlier = entries[done - 1].case
    n, d = case.X.shape
    lead = "The smallest failing problem found has" if case is not entry.case else "The problem has"
    blocks = [
        wrap(opening),
        wrap(failure.text),
        *(evidence(failure.result) if failure.result is not None else []),
        f"{lead} {count(n, 'row')} and {count(d, 'feature')}. To repeat the failure in a test:",
        textwrap.indent(code(case, dtype, failure, earlier), "    "),
    ]
    return "\n\n".join(blocks), failure.error


def _same(first: Answer | Failure, second: Answer | Failure) -> bool:
    """Up to rounding, which threads can change from call to call."""
    if isinstance(first, Failure) or isinstance(second, Failure):
        return isinstance(first, Failure) and isinstance(second, Failure) and first.kind == second.kind
    if first.run is None or second.run is None or first.run.T != second.run.T:
        return False
    A, B = np.asarray(first.run.M), np.asarray(second.run.M)
    with np.errstate(all="ignore"):
        return not norm(A - B) > TOLERANCES[first.run.precision] * norm(A)
