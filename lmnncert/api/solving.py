"""Making a run with our own solver."""

import os
import time
from typing import Any

from numpy.typing import ArrayLike

from lmnn_solver.advice import option
from lmnn_solver.witnesses import Finder
from lmnn_verify.input import limits
from lmnn_verify.input.arrays import real_array
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.iterates import IterateLog
from lmnn_verify.input.problem import Run
from lmnn_verify.kernel.cone import require_psd
from lmnn_verify.kernel.tolerances import TOLERANCES

from ..execution.heap import keep_freed_arrays
from ..execution.jobs import Progress, watched
from ..io.storage import require_output, save
from .problems import make_problem

STEPS = 200
CHECKPOINT_SECONDS = 10.0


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
    workers: int = 1,
    progress: Progress | None = None,
) -> Run:
    """Minimise the LMNN objective F by the theorem's projected subgradient descent.

    X is an array with labels y, a DataFrame, a data file, or a Run whose problem is solved again.
    Each row's targets are its k nearest of the same class, unless `targets` gives pairs or a table.
    `rule` is "normalised", "sqrt", "constant", or "theorem" with a `radius`; a list `eta` replaces it.
    With a `path`, the run is saved there, and an interrupted solve leaves the steps it had made.
    Large data are shared among `workers` threads, which changes no bit of the run.
    Nothing is proved until the run is verified.

    >>> run = solve([[0], [1], [3]], ["A", "A", "B"], targets=[(0, 1)], mu=0.25, M0=[[0]], eta=[0.125])
    >>> run.M[1]
    array([[0.15625]])
    """
    from lmnn_solver.descent.procedure import descend
    from lmnn_solver.threads import MANY

    if path is not None:
        require_output(path)
    problem = make_problem(X, y, k, mu, targets, workers)
    d = problem.d
    if M0 is not None:
        M0 = real_array("M0", M0, 2)
        if M0.shape != (d, d):
            raise InputError(f"M0 has shape {M0.shape}, but the data has {d} features")
        require_psd("M0", M0, TOLERANCES["float64"], Finder())
    if eta is not None:
        eta = real_array("eta", eta, 1)
        steps = len(eta) or 1
    limits.require_count("steps", steps)
    limits.require("steps", steps, limits.STEPS)
    limits.require("bytes of iterates", 8 * (steps + 1) * d * d, limits.ITERATE_BYTES)
    settings: dict[str, Any] = {"rule": rule, "step_size": step_size, "radius": radius, "eta": eta}
    keep_freed_arrays()
    log = IterateLog(d)
    sizes: list[float] = []

    def so_far() -> Run:
        run = Run(problem.X, problem.y, problem.targets, problem.mu, sizes[: len(log) - 1], log.so_far())
        if path is not None:
            save(run, path)
        return run

    more = f"more {option('--workers')}, " if problem.n >= MANY else ""
    remedy = f"Fewer {option('--steps')}, {more}or fewer features by {option('--pca')} would shorten it."
    due = time.monotonic() + CHECKPOINT_SECONDS
    try:
        with watched("Solving", remedy, progress) as job:
            data = problem.X, problem.labels, problem.targets, problem.mu
            first, rest = descend(*data, steps=steps, M0=M0, workers=workers, **settings)
            log.extend(first[None])
            for size, M in rest:
                sizes.append(size)
                log.extend(M[None])
                job.advance(len(sizes), steps)
                if path is not None and (now := time.monotonic()) > due:
                    so_far()  # in case the process is killed outright; spaced to cost under 5% of the time
                    due = now + max(CHECKPOINT_SECONDS, 20 * (time.monotonic() - now))
    except BaseException as error:
        if path is not None and len(log) > 1:
            try:
                error.add_note(f"The first {so_far().T:,} steps are saved in {path}.")
            except InputError as failure:  # it must not hide what stopped the solver
                error.add_note(f"The first {len(log) - 1:,} steps could not be saved: {failure}.")
        raise
    return so_far()
