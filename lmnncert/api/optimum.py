"""The proved optimum of F, the audit of any model against it, and the check of a stored proof."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lmnn_solver.witnesses import Finder
from lmnn_verify import stored
from lmnn_verify.findings import Status, Verdict
from lmnn_verify.input.archive import Archive
from lmnn_verify.input.arrays import nonnegative
from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel import audit as kernel
from lmnn_verify.kernel.audit import Audit, Model
from lmnn_verify.kernel.duality import Dual, bracket, remarked
from lmnn_verify.kernel.hypotheses import Problem, Run
from lmnn_verify.kernel.results import Bracket
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.replays import fast

from ..data.model import listed
from ..execution.progress import Progress
from ..verified import certificate
from ..verified.confirmation import confirmed
from .problems import make_problem
from .replays import require_replay

if TYPE_CHECKING:
    from lmnn_solver.optimum import Witnesses

GAP = 1e-6  #: the relative width that is asked of a bracket
TICKS = 100  #: the total that `progress` is told


def optimum(
    X: Any,
    y: Any = None,
    *,
    k: int = 3,
    mu: float = 0.5,
    targets: ArrayLike | None = None,
    gap: float = GAP,
    progress: Progress | None = None,
) -> Bracket:
    """Bracket inf F, the least LMNN objective of any PSD matrix.

    A search proposes a factor L and dual weights a, and the checker proves Σ a ≤ inf F ≤ F(LᵀL).
    The bracket always holds. The verdict is "certified" if its relative width is at most `gap`, and
    "undecided" otherwise. X may also be a Run, whose data, targets and mu are then used.

    >>> bracket = optimum([[0], [1], [3]], ["A", "A", "B"], targets=[(0, 1)], mu=0.25)
    >>> bracket.values["F_star"].decimals(4)
    ('0.09374', '0.09376')
    """
    from lmnn_solver.optimum import find, held_back

    gap = nonnegative("gap", gap)
    problem = make_problem(X, y, k=k, mu=mu, targets=targets)
    found = find(problem.X, problem.labels, problem.targets, problem.mu, gap, _digits(progress, gap))
    duals = [
        Dual(d.triples, d.weights, None if d.relations is None else Exact(d.relations)) for d in found.duals
    ]
    prove = partial(bracket, problem, fast, Finder, gap=gap)
    try:
        proved = prove(found.components, [*duals, Dual()])
        if problem.mu == 1 and proved.verdict == Verdict.UNDECIDED:
            for L in held_back(problem.X, problem.labels, problem.targets, gap):
                if prove(L, []).upper.high < proved.upper.high:
                    proved = prove(L, [Dual(proved.triples, proved.weights, proved.relations)])
                if proved.verdict == Verdict.CERTIFIED:
                    break
    except InputError as error:
        raise RuntimeError(f"the search proposed a malformed witness: {error}") from error
    if progress:
        progress(TICKS, TICKS)
    return remarked(proved, notes=_notes(found, proved) if proved.verdict == Verdict.UNDECIDED else ())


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
    progress: Progress | None = None,
) -> Audit:
    """Prove how far a model's objective is from inf F.

    Give one of `metric` (M), `components` (L, of any height, with M = LᵀL), or a fitted `estimator`
    with `components_`. The model is judged by F with these `k`, `mu` and `targets`, whatever it was trained
    on. An M that is indefinite by more than `tolerance` times its norm is refuted.

    >>> result = audit([[0], [1], [3]], ["A", "A", "B"], metric=[[1]], targets=[(0, 1)], mu=0.25)
    >>> result.values["gap"].decimals(3)
    ('0.656', '0.657')
    """
    if sum(given is not None for given in (metric, components, estimator)) != 1:
        raise InputError("give the model once: as metric (M), as components (L), or as a fitted estimator")
    if estimator is not None and (components := getattr(estimator, "components_", None)) is None:
        raise InputError(
            f"this {type(estimator).__name__} has no components_: fit it first, or give its matrix as "
            "metric. For a Pipeline, give its metric step, and the data as that step sees it"
        )
    problem = make_problem(X, y, k=k, mu=mu, targets=targets)
    _warn_of_other_settings(estimator, problem, k if targets is None and not isinstance(X, Run) else None)
    if metric is not None:
        model = read_model(problem, "metric", metric, tolerance)
    else:
        assert components is not None
        model = read_model(problem, "components", components, tolerance)
    return audit_model(problem, model, gap, progress)


def read_model(problem: Problem, form: str, given: ArrayLike, tolerance: float | None) -> Model:
    """On wide data, it is not worth an elimination to tell "proved" from "within_tolerance"."""
    return Model(problem, partial(Finder, patient=False), form, given, tolerance)


def audit_model(problem: Problem, model: Model, gap: float, progress: Progress | None) -> Audit:
    """The audit of a model that has been read. An indefinite one is refuted without a search."""
    if model.standing.status == Status.REFUTED:
        proved = bracket(problem, fast, Finder, np.zeros((1, problem.d)), [], gap)
    else:
        proved = optimum(problem, gap=gap, progress=progress)
    return kernel.audit(model, proved, fast, Finder)


def check_proof(path: str | os.PathLike[str], *, replay: str = "fast") -> Bracket | Audit:
    """Check a stored proof again, without solving. It is refuted unless it proves all that it claims.

    With `replay="coq"`, it is certified only if the checker that is extracted from Coq accepts it too.
    """
    arithmetic = require_replay(replay)
    if replay == "coq":
        return confirmed(partial(export_proof, path))
    with Archive(path) as archive:
        return stored.check_proof(archive, arithmetic, Finder)


def export_proof(path: str | os.PathLike[str], sink: certificate.Sink) -> Bracket | Audit:
    """Check a stored proof, and give `sink` its certificate if it is certified."""
    proof = check_proof(path)
    if proof.verdict == Verdict.CERTIFIED:
        sink(certificate.of_proof(proof))
    return proof


def _warn_of_other_settings(estimator: Any, problem: Problem, k: int | None) -> None:
    """A model that was trained for another k or mu has a gap that says little of its trainer."""
    pull = getattr(estimator, "regularization", None)  # metric-learn's 1 − mu
    mu = 1 - pull if isinstance(pull, int | float) else getattr(estimator, "mu", None)
    for name, trained, judged in (("k", getattr(estimator, "n_neighbors", None), k), ("mu", mu, problem.mu)):
        if isinstance(trained, int | float) and judged is not None and abs(trained - judged) > 1e-12:
            message = f"the estimator was fitted with {name} = {trained:g}, but it is judged with {judged:g}"
            warnings.warn(f"{message}: pass {name}={trained:g} to judge it by its own", stacklevel=3)


def _notes(found: "Witnesses", proved: Bracket) -> tuple[str, ...]:
    """Why a bracket is wide, and what would narrow it."""
    notes = []
    if found.collinear:
        columns = listed((column + 1 for column in found.collinear), most=20)
        notes.append(
            f"Features {columns} (counted from 1) are collinear up to rounding, but not exactly. The true "
            "optimum can use their rounding errors as a feature, and no float matrix can. Dropping one of "
            "them removes the cause."
        )
    if found.sampled:
        notes.append(
            "Too many hinges are active to hold in memory, so the lower end rests on a sample of them. "
            "Fewer rows or a smaller k would narrow the bracket."
        )
    if found.overflow:
        notes.append("The features are so small that the best metric overflows float64. Scale them up.")
    if found.singular:
        notes.append(
            "The exact relations between the features are too long to find, so the lower end is 0. "
            "Fewer features, by --pca, would narrow the bracket."
        )
    if notes:
        return tuple(notes)
    if proved.problem.d > 100:
        return (
            "With this many features the search is first-order. Fewer, by --pca, would narrow the bracket.",
        )
    if proved.problem.mu > 0.999:
        return (
            "With mu at or near 1 the optimum may not be reached. A smaller mu would narrow the bracket.",
        )
    return ("The search ran out of floating-point digits.",)


def _digits(progress: Progress | None, gap: float) -> Callable[[float], None]:
    """Turns the search's widths into progress: the share of the wanted digits that it has."""
    done = 0

    def report(width: float) -> None:
        nonlocal done
        if progress:
            share = np.log(np.clip(np.nan_to_num(width, nan=1), 1e-12, 1)) / np.log(
                np.clip(gap, 1e-12, 0.5) / 1e3
            )
            done = min(max(done + 1, int(0.9 * TICKS * share)), int(0.9 * TICKS))
            progress(done, TICKS)

    return report
