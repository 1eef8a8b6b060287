"""Symmetric matrices that are kept as the floats which define them, so that any arithmetic can form them.

Each is one exact matrix. On wide data an enclosure of it is cheap, and the matrix itself is seldom needed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..input.arrays import Floats
from ..input.problem import Run
from ..numbers.exact import Exact

#: Takes floats or an Exact into the arithmetic at hand.
Convert = Callable[[Any], Any]
BLOCK = 1 << 18  # entries of a temporary array


class Matrix(ABC):
    @abstractmethod
    def formed(self, of: Convert) -> Any: ...

    @cached_property
    def exact(self) -> Exact:
        exact: Exact = self.formed(Exact.of)
        return exact

    def under(self, of: Convert) -> Any:
        """As `formed`, but the exact matrix is only made once."""
        return self.exact if of is Exact.of else self.formed(of)


@dataclass(frozen=True, eq=False)
class Stored(Matrix):
    """The symmetric part of what is given."""

    given: Floats | Exact

    def formed(self, of: Convert) -> Any:
        return of(self.given).symmetric()


@dataclass(frozen=True, eq=False)
class Lifted(Matrix):
    """M + shift·I."""

    M: Matrix
    shift: Exact

    def formed(self, of: Convert) -> Any:
        M = self.M.under(of)
        return M if self.shift.sign() == 0 else M + of(np.eye(M.shape[0])) * of(self.shift)


@dataclass(frozen=True, eq=False)
class Scaled(Matrix):
    M: Matrix
    factor: Exact

    def formed(self, of: Convert) -> Any:
        return self.M.under(of) * of(self.factor)


@dataclass(frozen=True, eq=False)
class Gram(Matrix):
    """LᵀL, which is PSD by its form."""

    L: Floats

    def formed(self, of: Convert) -> Any:
        used = self.L[self.L.view(np.int64).any(axis=1)]
        return of(used if len(used) else np.zeros((1, self.L.shape[1]))).mT.gram().symmetric()


@dataclass(frozen=True, eq=False)
class Weighted(Matrix):
    """Σ η_t M_t over t < T."""

    run: Run

    def formed(self, of: Convert) -> Any:
        run, d = self.run, self.run.problem.d
        total, size = of(np.zeros((d, d))), min(max(BLOCK // d**2, 1), 256)
        for start in range(0, run.T, size):
            steps = slice(start, min(start + size, run.T))
            total = total + (of(run.M[steps]) * of(run.eta[steps, None, None])).sum(0)
        return total.symmetric()
