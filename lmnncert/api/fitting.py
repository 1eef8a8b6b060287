"""From a problem to a model: the optimum, a map of low rank, or an early iterate, each with its proof."""

from lmnn_verify.kernel.hypotheses import Problem

from ..execution.stopping import Stop
from ..fits import Fit
from .bracketing import find_and_prove

__all__ = ["Fit", "fit"]


def fit(problem: Problem, *, gap: float, stop: Stop, workers: int = 1, verbose: bool = False) -> Fit:
    """`stop` ends the searches, but not the proofs."""
    bracket = find_and_prove(problem, gap, stop, workers=workers, verbose=verbose)
    return Fit(bracket.components.copy(), bracket)
