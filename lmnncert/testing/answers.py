"""Calling a user's solver on one problem, and reading what it gives back as a run."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Run

from ..api.recorder import Recorder
from ..api.tensors import plain_array
from ..results import Result
from ..text import count, plain
from .case import Case

Train = Callable[..., Any]

CALL = "train(X, y, targets, mu, M0, eta)"
RECORD = f"""\
recorder = Recorder(X, y, targets, mu, M0)
for size, M in zip(eta, {CALL}, strict=True):
    recorder.step(size, M)
assert_certified(recorder)"""
CERTIFY = f"assert_certified({CALL})"
WANTED = "It must return the matrices [M_1, ..., M_T] after each step, or a Recorder."


@dataclass(frozen=True)
class Failure:
    kind: object  #: what a smaller problem must keep, to count as the same failure
    text: str
    test: str = RECORD  #: code that fails in this way
    error: Exception | None = None  #: what the solver raised
    result: Result | None = None  #: the checker's, if it came to that


@dataclass(frozen=True)
class Answer:
    run: Run | None  #: None for a Recorder with no step
    own_steps: bool  #: whether the solver chose the step sizes
    aliased: frozenset[int] = frozenset()  #: each t for which M_{t+1} and M_{t+2} were one array


def ask(train: Train, case: Case, dtype: str) -> Answer | Failure:
    given, kept = case.arguments(dtype), case.arguments(dtype)
    call = CALL
    try:
        returned = train(*given.values())
        if isinstance(returned, Iterator):  # a generator's code only runs now
            call = f"list({CALL})"
            returned = [_snapshot(M) for M in islice(returned, len(case.eta) + 1)]
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"train raised {type(error).__name__}: {plain(error)[:500]}"
        return Failure((type(error), place.filename, place.lineno), text, call, error)
    for name, value in kept.items():
        if not np.array_equal(given[name], value):
            text = f"train changed its argument {name} in place. Work on a copy: {name} = {name}.copy()."
            test = f"kept = {name}.copy()\n{call}\nnp.testing.assert_array_equal({name}, kept)"
            return Failure(("changed", name), text, test)
    return _recorded(returned, kept) if isinstance(returned, Recorder) else _listed(returned, kept)


def _snapshot(item: Any) -> Any:
    try:
        return plain_array("M", item).copy()
    except InputError:
        return item  # `_listed` says what is wrong with it


def _listed(returned: Any, given: dict[str, Any]) -> Answer | Failure:
    eta, d = given["eta"], len(given["M0"])
    shape = tuple(getattr(returned, "shape", ()))
    if not shape and not isinstance(returned, Sequence):
        what = "None" if returned is None else f"a {plain(type(returned).__name__)}"
        return Failure("type", f"train returned {what}. {WANTED}")
    if len(shape) in (1, 2) and returned.dtype != object:
        return Failure("one array", f"train returned one array of shape {shape}. {WANTED}")
    if any(isinstance(item, Recorder) for item in returned):
        return Failure("type", "train returned a Recorder among other things. Return the Recorder alone.")
    if len(returned) != len(eta):
        extra = len(returned) == len(eta) + 1
        found = f"{count(len(returned), 'item')} for {count(len(eta), 'step size')}"
        hint = " Leave M0 out." if extra else ""
        return Failure(("count", extra), f"train returned {found}. {WANTED}{hint}")
    recorder = Recorder(*(given[name] for name in ("X", "y", "targets", "mu", "M0")))
    matrices = []
    for t, (size, item) in enumerate(zip(eta, returned, strict=True), 1):
        try:
            M = plain_array(f"M_{t}", item)
        except InputError as error:
            return Failure("unreadable", f"{plain(error)}. {WANTED}")
        if M.shape != (d, d):
            what = "is None" if item is None else f"has shape {M.shape}"
            return Failure("shape", f"M_{t} {what}, but each matrix must have the shape of M0, {(d, d)}.")
        try:
            recorder.step(size, M)
        except InputError as error:
            return Failure(("numbers", M.dtype.kind), f"M_{t} cannot be an iterate. {plain(error)}.")
        matrices.append(M)
    aliased = (t for t in range(len(eta) - 1) if np.shares_memory(matrices[t], matrices[t + 1]))
    return Answer(recorder.run, own_steps=False, aliased=frozenset(aliased))


def _recorded(recorder: Recorder, given: dict[str, Any]) -> Answer | Failure:
    try:
        run, y = recorder.run, given["y"]
    except InputError:
        if not len(given["targets"]):  # G is 0, so a solver is right to stop at once
            return Answer(None, own_steps=True)
        return Failure("no step", "train returned a Recorder with no step in it.", CERTIFY)

    def same(found: Any, wanted: Any) -> bool:
        narrowed = run.precision == "float32" and np.array_equal(found, np.float32(wanted))
        return narrowed or np.array_equal(found, wanted)

    # Other names for the classes, or another order of the pairs, leave the problem as it is.
    comparisons = {
        "X": (same(run.X, given["X"]), "run.X, X"),
        "y": (
            np.array_equal(run.y[:, None] == run.y, y[:, None] == y),
            "run.y[:, None] == run.y, y[:, None] == y",
        ),
        "targets": (
            sorted(run.targets.tolist()) == sorted(given["targets"].tolist()),
            "sorted(run.targets.tolist()), sorted(targets.tolist())",
        ),
        "mu": (same(run.mu, given["mu"]), "run.mu, mu"),
        "M0": (same(run.M[0], given["M0"]), "run.M[0], M0"),
    }
    for name, (equal, sides) in comparisons.items():
        if not equal:
            text = f"The Recorder is of another problem: it does not hold the {name} that train was given."
            return Failure(
                ("recorded", name), text, f"run = {CALL}.run\nnp.testing.assert_array_equal({sides})"
            )
    return Answer(run, own_steps=True)
