"""The jobs that can be long: each one's name, its forecast, and what would shorten it."""

from lmnn_solver.advice import option
from lmnn_verify.input.problem import Problem

from . import cost
from .notices import PATIENCE, Job

OPTIMUM = "Proving the optimum"


def unforecast(name: str) -> Job:
    """Work that only the size of the data decides. The user hears of it if it turns out long."""
    return Job(name, 0, f"Fewer rows, or fewer features by {option('--pca')}, would shorten it.")


def _threads_help(problem: Problem) -> bool:
    """On few rows the solver ignores its workers, and the optimum's search has little for them to share."""
    from lmnn_solver.threads import MANY

    return problem.n >= MANY


def solving(problem: Problem, steps: int, workers: int = 1) -> Job:
    seconds, more = cost.whole_solve(problem, steps), ""
    if _threads_help(problem):
        seconds, more = cost.shared(seconds, workers), f"more {option('--workers')}, "
    remedy = f"Fewer {option('--steps')}, {more}or fewer features by {option('--pca')} would shorten it."
    return Job("Solving", seconds, remedy)


def checking(problem: Problem, steps: int, replay: str, workers: int, scheduler: str | None) -> Job:
    seconds, fast = cost.checking(problem, steps, replay), option("--replay", "fast")
    if replay == "coq":
        return Job("Checking", seconds, f"With {fast}, Coq's checker is left out.")
    if replay == "mpmath":
        remedy = f"With {fast}, the same verdict comes sooner."
    else:
        remedy = f"More {'workers in the cluster' if scheduler else option('--workers')} would share it."
    if scheduler:
        return Job("Checking", 0, remedy)  # a cluster's size is not known yet
    return Job("Checking", cost.shared(seconds, min(workers, max(steps, 1))), remedy)


def checking_proof(replay: str) -> Job:
    remedy = "Its time grows with the data." if replay == "fast" else f"Try {option('--replay', 'fast')}."
    return Job("Checking the proof", 0, remedy)


def _search(problem: Problem, gap: float, workers: int) -> float:
    return cost.shared(cost.optimum(problem, gap), workers if _threads_help(problem) else 1)


def optimum(problem: Problem, gap: float, time_limit: float | None, workers: int = 1) -> Job:
    seconds, fewer = _search(problem, gap, workers), f"fewer features by {option('--pca')}"
    if time_limit is not None and time_limit <= PATIENCE:  # so the time is up when the user hears this
        remedy = f"The time limit does not cover the proof. Fewer rows, or {fewer}, would shorten that."
    else:
        remedy = (
            f"A larger {option('--gap')}, or {fewer}, would shorten it. "
            f"A {'' if time_limit is None else 'shorter '}{option('--time-limit')}, or Ctrl-C, ends the "
            "search and keeps the best bracket so far."
        )
    return Job(OPTIMUM, seconds if time_limit is None else min(seconds, time_limit), remedy)


def comparator(problem: Problem, gap: float, workers: int = 1) -> Job:
    """The optimum, when it only serves to measure a run."""
    remedy = f"With {option('--comparator', 'best')}, it is skipped."
    return Job(OPTIMUM, _search(problem, gap, workers), remedy)
