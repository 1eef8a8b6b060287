"""A small problem as a solver is given it, and the theorem's steps on it in floating point.

These floats choose problems, guide the shrinking and show the expected matrix. They never pass a solver.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.input.problem import Run

#: Of a step's scale. 1% of such a move is far above float32's rounding.
LEAST_MOVE = 0.01


@dataclass(frozen=True, eq=False)
class Case:
    X: Floats
    y: Indices
    targets: Indices
    mu: float
    M0: Floats
    eta: Floats

    def arguments(self, dtype: str) -> dict[str, Any]:
        """Fresh copies, in the order in which `train` takes them."""
        return {
            "X": self.X.astype(dtype, order="C"),
            "y": self.y.copy(),
            "targets": self.targets.copy(),
            "mu": self.mu,
            "M0": self.M0.astype(dtype, order="C"),
            "eta": self.eta.astype(dtype),
        }

    @cached_property
    def differences(self) -> tuple[Floats, Floats, Floats]:
        """x_i − x_j for each target pair. Then x_i − x_j and x_i − x_l for each triple."""
        i, j = self.targets.T
        pair, l = np.nonzero(self.y[i, None] != self.y)
        pulls = self.X[i] - self.X[j]
        return pulls, pulls[pair], self.X[i[pair]] - self.X[l]

    @cached_property
    def steps(self) -> list["Step"]:
        """The run of a correct solver."""
        steps, M = [], self.M0
        for eta in self.eta:
            steps.append(Step(self, M, eta))
            M = steps[-1].expected
        return steps

    def is_fair(self) -> bool:
        """Whether a correct solver is sure to be certified: M_0 is PSD, and no step is lost in rounding."""
        if np.linalg.eigvalsh(self.M0)[0] < -1e-14 * norm(self.M0):
            return False
        longest = np.maximum.accumulate([step.move for step in self.steps])
        scales = np.array([step.scale for step in self.steps])
        return not len(self.targets) or bool((longest > LEAST_MOVE * scales).all())


class Step:
    """The theorem's step from M."""

    def __init__(self, case: Case, M: Floats, eta: float) -> None:
        self.M, self.eta = (M + M.T) / 2, eta
        pulls, a, b = case.differences
        near, far = (a @ self.M * a).sum(axis=1), (b @ self.M * b).sum(axis=1)
        self.hinges: Floats = 1 + near - far
        #: Each hinge beside the numbers that it adds up, which is what rounding goes by.
        self.relative_hinges: Floats = self.hinges / (1 + abs(near) + abs(far))
        a, b, mu = a[self.hinges > 0], b[self.hinges > 0], case.mu
        self.G: Floats = (1 - mu) * pulls.T @ pulls + mu * (a.T @ a - b.T @ b)
        self.scale = norm(self.M) + eta * ((1 - mu) * norm(pulls) ** 2 + mu * (norm(a) ** 2 + norm(b) ** 2))
        self.spectrum, self.expected = clipped(self.M - eta * self.G)
        self.move = norm(self.expected - self.M)

    @staticmethod
    def at(run: Run, t: int) -> "Step":
        """From the solver's own M_t."""
        case = Case(run.X, run.problem.labels, run.targets, run.mu, run.M[0], run.eta)
        return Step(case, run.M[t], run.eta[t])

    @property
    def negatives(self) -> int:
        """How many eigenvalues are clipped by a wide margin."""
        return int((self.spectrum < -LEAST_MOVE * self.scale).sum())


def clipped(Y: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of Y, and its projection."""
    spectrum, U = np.linalg.eigh(Y)
    return spectrum, (U * np.maximum(spectrum, 0)) @ U.T


def norm(A: Floats) -> float:
    return float(np.linalg.norm(A))


def rounded(values: Any, digits: int = 1) -> Floats:
    """Each number to so many significant digits, so that it prints as briefly."""
    array = np.asarray(values, dtype=float)
    return np.reshape([float(f"{value:.{digits}g}") + 0.0 for value in array.flat], array.shape)
