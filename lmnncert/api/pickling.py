"""A result as plain arrays and numbers. Only the checker makes a result, so loading one checks it again."""

import copyreg
from dataclasses import replace
from typing import Any

import numpy as np

from lmnn_verify.input.problem import Run
from lmnn_verify.replays import fast

from ..io.proofs import arrays_of
from ..results import Audit, Bracket, Gate, Result
from .checking import verify
from .proofs import from_arrays

RUN = ("X", "y", "targets", "mu", "eta", "M", "precision")


def state_of(result: Result | Bracket | Audit | Gate) -> dict[str, Any]:
    """It has the keys of a run file or a proof file, and the settings of the check."""
    if isinstance(result, Gate):
        return state_of(result.audit) | {"max_excess": result.max_excess}
    if not isinstance(result, Result):
        bracket = result.bracket if isinstance(result, Audit) else result
        return arrays_of(result) | {"notes": result.notes, "lax": bracket.lax}
    proof, state = result.proof, {name: getattr(result.run, name) for name in RUN}
    comparator = (
        state_of(Bracket(proof=proof.optimum))
        if proof.optimum
        else proof.comparator and proof.comparator.given
    )
    settings = {"tolerance": result.tolerance, "precision": result.precision, "replay": result.arithmetic}
    return state | {
        "kind": "run",
        "M": np.array(result.run.M),
        "comparator": comparator,
        "settings": settings,
    }


def rechecked(state: dict[str, Any]) -> Result | Bracket | Audit | Gate:
    if state["kind"] == "run":
        given = state["comparator"]
        comparator: Any = "best" if given is None else rechecked(given) if isinstance(given, dict) else given
        return verify(Run(*(state[name] for name in RUN)), comparator=comparator, **state["settings"])
    marks = {name: state[name] for name in ("gap", "tolerance") if name in state and name not in state["lax"]}
    found = from_arrays(state, fast, **marks)
    return (
        Gate.of(found, state["max_excess"]) if isinstance(found, Audit) and "max_excess" in state else found
    )


def _loaded(state: dict[str, Any], objection: str | None) -> Result | Bracket | Audit | Gate:
    """What lowered a verdict still does."""
    return replace(rechecked(state), objection=objection)


def _reduced(result: Any) -> Any:
    return _loaded, (state_of(result), result.objection)


def register() -> None:
    for kind in (Result, Bracket, Audit, Gate):
        copyreg.pickle(kind, _reduced)
