"""From a problem to a model: the optimum, a map of low rank, or an early iterate, each with its proof."""

from collections.abc import Sequence

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Problem

from ..execution.jobs import watched
from ..execution.stopping import Stop
from ..fits import Fit
from ..results import Bracket
from ..text import count
from .auditing import measured, read_model
from .bracketing import find_and_prove

__all__ = ["Fit", "fit"]


def fit(
    problem: Problem,
    *,
    gap: float,
    stop: Stop,
    dimensions: int | None = None,
    early_stopping: bool = False,
    steps: int | None = None,
    seed: int = 0,
    workers: int = 1,
    names: Sequence[str] = (),
) -> Fit:
    """`stop` ends the searches, but not the proofs. `names` are those of the columns, for advice.

    Early stopping makes at most `steps` steps from each start, and asks for no `gap`.
    """
    if dimensions is not None:
        require_dimensions(option("--dimensions"), dimensions, problem.d)
    if early_stopping:
        from .early_stopping import fit_early

        rank = int(dimensions or problem.d)
        return fit_early(problem, stop, dimensions=rank, steps=steps, seed=seed, workers=workers)
    first = stop if dimensions in (None, problem.d) else _FirstHalf(stop)
    bracket = find_and_prove(problem, gap, first, workers=workers, bounded="fallback", names=names)
    if dimensions is None:
        return Fit(bracket.components.copy(), bracket)
    return _reduced(bracket, int(dimensions), stop, seed, workers)


def require_dimensions(name: str, dimensions: int, d: int) -> None:
    limits.require_count(name, dimensions)
    if dimensions > d:
        raise InputError(f"{name} is {dimensions}, but the data has only {count(d, 'feature')}")


class _FirstHalf(Stop):
    """Leaves half of the time to a later search."""

    def __init__(self, whole: Stop) -> None:
        super().__init__(whole.time_limit)
        self._whole, self._half = whole, Stop(whole.time_limit and whole.time_limit / 2)

    @property
    def interrupted(self) -> bool:
        return self._whole.interrupted

    def __call__(self) -> bool:
        return self._whole() or self._half()


def _reduced(bracket: Bracket, rank: int, stop: Stop, seed: int, workers: int) -> Fit:
    from lmnn_solver.models.low_rank import reduce

    problem, name = bracket.problem, f"Reducing to {count(rank, 'dimension')}"
    stopped = False

    def poll() -> bool:
        nonlocal stopped
        return (stopped := stop())

    def report(F: float) -> None:
        job.state = f"F about {F:.6g}"

    remedy = f"A {option('--time-limit')}, or Ctrl-C, ends the search and keeps the best map so far."
    with watched(name, remedy) as job:
        arrays = problem.X, problem.labels, problem.targets, problem.mu, bracket.components
        L = reduce(*arrays, rank, seed=seed, report=report, stop=poll, workers=workers)
        judged = measured(read_model(problem, "components", L, None), bracket)
    return Fit(L.copy(), bracket, judged, stopped=stopped)
