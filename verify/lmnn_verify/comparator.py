"""Matrices that must be PSD before a replay starts: M_0, and the Z at which inequalities are evaluated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import definite
from .bracket import Bracket, gram
from .congruence import is_psd_with
from .engine import Engine
from .failure import negative_eigenvalue
from .input.arrays import Floats, real_array
from .input.errors import InputError
from .numbers.exact import Exact, identity


@dataclass(frozen=True)
class Comparator:
    name: str
    Z: Exact  # exactly PSD
    F: Exact


def require_psd(name: str, matrix: Floats, tolerance: float) -> Exact:
    """The symmetric part of a matrix that is symmetric and PSD, up to tolerance·‖matrix‖."""
    stored = Exact.of(matrix)
    M, skew = stored.symmetric(), stored - stored.mT
    allowed = M.inner(M).root() * tolerance
    if (allowed * allowed - skew.inner(skew)).sign() < 0:
        raise InputError(f"{name} is not symmetric, but the theorem needs a symmetric PSD matrix")
    if not is_psd_with(M + identity(len(matrix)) * allowed):
        raise InputError(f"{name} has {negative_eigenvalue(M)}, but the theorem needs a PSD matrix")
    return M


def lifted(M: Exact) -> Exact:
    """M if it is PSD, and otherwise M + εI for a small ε that makes it so."""
    return M if is_psd_with(M) else M + identity(len(M.ints)) * definite.shift(M)


def given(source: Engine, choice: Bracket | ArrayLike, tolerance: float) -> Comparator:
    problem = source.objective.problem
    if isinstance(choice, Bracket):
        if not all(
            np.array_equal(vars(problem)[k], vars(choice.problem)[k])
            for k in ("X", "labels", "targets", "mu")
        ):
            raise InputError(
                "the comparator is the optimum of another problem: its X, y, targets or mu differ"
            )
        name, Z = "optimum", gram(choice.components)
    else:
        matrix = real_array("the comparator", choice, 2)
        if matrix.shape != (problem.d, problem.d):
            raise InputError(f"the comparator has shape {matrix.shape}, but the run has {problem.d} features")
        name, Z = "given", lifted(require_psd("the comparator", matrix, tolerance))
    return Comparator(name, Z, source.exactly(Z).F)
