"""Solve, verify and certify."""

import os
import time
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from lmnn_verify import replay as checker
from lmnn_verify.bracket import Bracket, nonnegative
from lmnn_verify.comparator import require_psd
from lmnn_verify.engine import require_replay
from lmnn_verify.input import limits
from lmnn_verify.input.arrays import real_array
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.iterates import Iterates
from lmnn_verify.kernel.hypotheses import Problem, Run
from lmnn_verify.kernel.results import Result
from lmnn_verify.kernel.tolerances import TOLERANCES

from ..execution import cost, parallel
from ..execution.heap import keep_freed_arrays
from ..io.storage import load, require_output, save
from .optimal import Progress, optimum

STEPS = 200
COMPARATORS = ("best", "optimum", "auto")
CHECKPOINT_SECONDS = 10.0


def make_problem(
    X: Any, y: Any = None, k: int = 3, mu: float = 0.5, targets: ArrayLike | None = None
) -> Problem:
    """The problem in a Run, a Problem, a data file, a DataFrame, or arrays X and y."""
    if isinstance(X, Run | Problem):
        if y is not None or targets is not None or (k, mu) != (3, 0.5):
            raise InputError("a run has its own y, targets and mu: to change them, pass run.X and run.y")
        return X.problem if isinstance(X, Run) else X
    from lmnn_solver.descent.targets import nearest

    from ..data import as_data

    data = as_data(X, y)
    if targets is None:
        limits.require_count("k", k)
        labels = Problem(data.X, data.y, [], mu).labels
        pairs = sum(size * min(k, size - 1) for size in cost.class_sizes(labels))
        limits.require("target pairs", pairs, limits.TARGETS)
        targets = nearest(data.X, labels, min(k, len(labels)))
    return Problem(data.X, data.y, targets, mu)


def solve(
    X: Any,
    y: Any = None,
    *,
    k: int = 3,
    mu: float = 0.5,
    targets: ArrayLike | None = None,
    steps: int = STEPS,
    M0: ArrayLike | None = None,
    rule: str = "normalised",
    step_size: float | None = None,
    radius: float | None = None,
    eta: ArrayLike | None = None,
    path: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Run:
    """Minimise the LMNN objective F by the theorem's projected subgradient descent.

    X is an array with labels y, a DataFrame, a data file, or a Run whose problem is solved again.
    Each row's targets are its k nearest of the same class, unless `targets` lists pairs (i, j).
    `rule` is "normalised", "sqrt", "constant", or "theorem" with a `radius`; a list `eta` replaces it.
    With a `path`, the run is saved there, and an interrupted solve leaves the steps it had made.
    Nothing is proved until the run is verified.

    >>> run = solve([[0], [1], [3]], ["A", "A", "B"], targets=[(0, 1)], mu=0.25, M0=[[0]], eta=[0.125])
    >>> run.M[1]
    array([[0.15625]])
    """
    from lmnn_solver.descent.procedure import descend

    if path is not None:
        require_output(path)
    problem = make_problem(X, y, k, mu, targets)
    d = problem.d
    if M0 is not None:
        M0 = real_array("M0", M0, 2)
        if M0.shape != (d, d):
            raise InputError(f"M0 has shape {M0.shape}, but the data has {d} features")
        require_psd("M0", M0, TOLERANCES["float64"])
    if eta is not None:
        eta = real_array("eta", eta, 1)
        steps = len(eta) or 1
    limits.require_count("steps", steps)
    limits.require("steps", steps, limits.STEPS)
    limits.require("bytes of iterates", 8 * (steps + 1) * d * d, limits.ITERATE_BYTES)
    settings: dict[str, Any] = {"rule": rule, "step_size": step_size, "radius": radius, "eta": eta}
    keep_freed_arrays()
    first, rest = descend(
        problem.X, problem.labels, problem.targets, problem.mu, steps=steps, M0=M0, **settings
    )
    iterates = Iterates.of(first[None])
    sizes: list[float] = []

    def so_far() -> Run:
        run = Run(problem.X, problem.y, problem.targets, problem.mu, sizes[: len(iterates) - 1], iterates)
        if path is not None:
            save(run, path)
        return run

    due = time.monotonic() + CHECKPOINT_SECONDS
    try:
        for size, M in rest:
            sizes.append(size)
            iterates.extend(M[None])
            if progress:
                progress(len(sizes), steps)
            if path is not None and (now := time.monotonic()) > due:
                so_far()  # in case the process is killed outright; spaced to cost under 5% of the time
                due = now + max(CHECKPOINT_SECONDS, 20 * (time.monotonic() - now))
    except BaseException as error:
        if path is not None and len(iterates) > 1:
            error.add_note(f"The first {so_far().T:,} steps are saved in {path}.")
        raise
    return so_far()


def verify(
    run: Run | str | os.PathLike[str],
    *,
    replay: str = "fast",
    tolerance: float | None = None,
    precision: str | None = None,
    comparator: str | ArrayLike | Bracket = "best",
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Check every step of a run, from any solver, and prove the theorem's guarantee for it.

    `replay` is "fast" or "mpmath"; both reach the same verdict. `tolerance` only judges whether a step is
    the theorem's step, and its default follows `precision`. The bounds are evaluated at the `comparator`:
    "best" (iterate), "optimum", a result of `optimum`, or a PSD matrix. Ranges of steps are checked by
    `workers` processes, or on the Dask cluster at the address `scheduler`.

    >>> run = Run([[0], [1], [3]], ["A", "A", "B"], [(0, 1)], 0.25, eta=[0.125], M=[[[0]], [[0.25]]])
    >>> verify(run).first_failure.message
    'M_1 is not the projection of M_0 - eta*G. Residual 1.7e-1, tolerance 1e-10.'
    """
    require_settings(replay, tolerance, comparator, workers, scheduler)
    if not isinstance(run, Run):
        run = load(run)
    keep_freed_arrays()
    with parallel.mapper(workers, scheduler) as (mapper, width):
        check = partial(
            checker.replay,
            run,
            method=replay,
            tolerance=tolerance,
            precision=precision,
            comparator=choose_comparator(run, comparator),
            mapper=mapper,
            workers=width,
            progress=progress,
        )
        result = check(search=_search_kinks)
        if result.verdict != "refuted":
            return result
        from ..diagnosis import diagnosed

        return diagnosed(result, lambda search: check(search=search, progress=None))


def _search_kinks(*step: Any) -> Any:
    """Loads the search only when a step needs it."""
    from lmnn_solver.witnesses.kinks import search

    return search(*step)


def certify(
    X: Any,
    y: Any = None,
    *,
    replay: str = "fast",
    tolerance: float | None = None,
    comparator: str | ArrayLike | Bracket = "auto",
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """`solve` with the given options, then `verify`. The run is the result's `run`.

    The comparator "auto" is the optimum where that is cheap beside the run, and else the best iterate.

    >>> certify([[0], [1], [3], [5]], ["A", "A", "B", "B"], steps=20).verdict
    'certified'
    """
    require_settings(replay, tolerance, comparator, workers, scheduler)
    run = solve(X, y, progress=progress, **options)
    return verify(
        run,
        replay=replay,
        tolerance=tolerance,
        comparator=comparator,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )


def require_settings(
    replay: str = "fast",
    tolerance: float | None = None,
    comparator: str | ArrayLike | Bracket = "best",
    workers: int = 1,
    scheduler: str | None = None,
) -> None:
    """Refuse the checker's settings now, rather than after a long solve."""
    require_replay(replay)
    if tolerance is not None:
        nonnegative("tolerance", tolerance)
    if isinstance(comparator, str) and comparator not in COMPARATORS:
        names = "a matrix, 'best', 'optimum' or 'auto'"
        raise InputError(f"comparator is {comparator!r:.40}, but it must be {names}")
    parallel.require(workers, scheduler)


def choose_comparator(
    run: Run, choice: str | ArrayLike | Bracket | None, progress: Progress | None = None
) -> Bracket | ArrayLike | None:
    if not isinstance(choice, str):
        return choice
    if choice == "best" or (choice == "auto" and not cost.optimum_is_cheap(run)):
        return None
    return optimum(run, progress=progress)
