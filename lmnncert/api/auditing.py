"""The proved gap of any model to the optimum, and the gate that demands a small one."""

from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.arrays import nonnegative
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Problem, Run
from lmnn_verify.kernel import models
from lmnn_verify.kernel.duality import bracket
from lmnn_verify.kernel.models import Model
from lmnn_verify.kernel.status import Status
from lmnn_verify.replays import fast

from ..execution import parallel
from ..execution.jobs import Progress, watched
from ..execution.stopping import Stop
from ..model import Model as SavedModel
from ..results import Audit, Bracket
from ..warning import warn
from .bracketing import bounding, find_and_prove
from .columns import in_order
from .models import training_data
from .optimum import GAP
from .problems import named_problem


class Case(NamedTuple):
    """A model, and the problem that it is judged on."""

    problem: Problem
    model: Model
    names: Sequence[str] = ()
    restricted_to: str | None = None


def audit(
    X: Any,
    y: Any = None,
    *,
    metric: ArrayLike | None = None,
    components: ArrayLike | None = None,
    estimator: Any = None,
    k: int = 3,
    mu: float = 0.5,
    targets: ArrayLike | None = None,
    gap: float = GAP,
    tolerance: float | None = None,
    bounded: bool = False,
    time_limit: float | None = None,
    workers: int = 1,
    progress: Progress | None = None,
) -> Audit:
    """Prove how far a model's objective is from inf F.

    Give one of `metric` (M), `components` (L, of any height, with M = LᵀL), or a fitted `estimator`
    with `components_` or from `load_model`. It is judged by F with these `k`, `mu` and `targets`, whatever it
    was trained on. An M that is indefinite by more than `tolerance` times its norm is refuted. `bounded`,
    `time_limit`, Ctrl-C and `workers` act as in `optimum`.

    >>> result = audit([[0], [1], [3]], ["A", "A", "B"], metric=[[1]], targets=[(0, 1)], mu=0.25)
    >>> result.values["gap"].decimals(3)
    ('0.656', '0.657')
    """
    stop, gap, limit = Stop(time_limit), nonnegative("gap", gap), bounding(bounded)
    given = {"metric": metric, "components": components, "estimator": estimator}
    case = read_case(X, y, k=k, mu=mu, targets=targets, tolerance=tolerance, workers=workers, **given)
    with stop.on_interrupt():
        return audit_model(case, gap, stop, bounded=limit, workers=workers, progress=progress)


def read_case(
    X: Any,
    y: Any,
    *,
    metric: Any,
    components: Any,
    estimator: Any,
    k: int,
    mu: float,
    targets: ArrayLike | None,
    tolerance: float | None,
    workers: int,
) -> Case:
    """From the arguments of `audit`."""
    parallel.require(workers, None)
    if sum(given is not None for given in (metric, components, estimator)) != 1:
        raise InputError("give the model once: as metric (M), as components (L), or as a fitted estimator")
    restriction = None
    if isinstance(estimator, SavedModel):
        if y is not None:
            raise InputError("a saved model knows its label column: give the whole table, and leave out y")
        X, components = training_data(estimator, X), estimator.components
        restriction = estimator.restriction
    elif estimator is not None and (components := getattr(estimator, "components_", None)) is None:
        raise InputError(
            f"this {type(estimator).__name__} has no components_: fit it first, or give its matrix as "
            "metric. For a Pipeline, give its metric step, and the data as that step sees it"
        )
    problem, names = named_problem(X, y, k=k, mu=mu, targets=targets, workers=workers)
    _warn_of_other_settings(estimator, problem, k if targets is None and not isinstance(X, Run) else None)
    form, given = ("components", components) if metric is None else ("metric", metric)
    own = getattr(estimator, "feature_names_in_", getattr(given, "columns", ()))
    given = in_order(form, given, [str(name) for name in own], names)
    return Case(problem, read_model(problem, form, given, tolerance), names, restriction)


def read_model(problem: Problem, form: str, given: ArrayLike, tolerance: float | None) -> Model:
    """On wide data, it is not worth an elimination to tell "proved" from "within_tolerance"."""
    with watched("Testing that the model is PSD"):
        return Model(problem, partial(Finder, patient=False), form, given, tolerance, fast)


def audit_model(case: Case, gap: float, stop: Stop, **options: Any) -> Audit:
    """The options are those of `find_and_prove`."""
    return measured(case.model, _bracket_for(case, gap, stop, options), case.restricted_to)


def measured(model: Model, optimum: Bracket, restricted_to: str | None = None) -> Audit:
    with watched("Judging the model"):
        proof = models.audit(model, optimum.proof, fast, Finder)
    return Audit(proof=proof, notes=optimum.notes, restricted_to=restricted_to)


def _bracket_for(case: Case, gap: float, stop: Stop, options: dict[str, Any]) -> Bracket:
    """An indefinite model is refuted without a search."""
    if case.model.psd.status == Status.REFUTED:
        return Bracket(proof=bracket(case.problem, fast, Finder, np.zeros((1, case.problem.d)), [], gap))
    return find_and_prove(case.problem, gap, stop, names=case.names, **options)


def settings_of(estimator: Any) -> dict[str, Any]:
    """The k and mu that an estimator says it was fitted with, of the two that it does say."""
    if isinstance(estimator, SavedModel):
        return {"k": estimator.k, "mu": estimator.mu}
    pull = getattr(estimator, "regularization", None)  # metric-learn's 1 − mu
    mu = 1 - float(pull) if isinstance(pull, Real) else getattr(estimator, "mu", None)
    found = {"k": getattr(estimator, "n_neighbors", None), "mu": mu}
    return {name: value for name, value in found.items() if isinstance(value, Real)}


def _warn_of_other_settings(estimator: Any, problem: Problem, k: int | None) -> None:
    """A model that was trained for another k or mu has a gap that says little of its trainer."""
    for name, trained in settings_of(estimator).items():
        judged = k if name == "k" else problem.mu
        if judged is not None and abs(float(trained) - judged) > 1e-12:
            message = f"the estimator was fitted with {name} = {trained:g}, but it is judged with {judged:g}"
            warn(f"{message}: pass {name}={trained:g} to judge it by its own")
