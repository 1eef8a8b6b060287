"""Recording the run of a user's own solver."""

import os
from typing import Any

from numpy.typing import NDArray

from lmnn_verify.input import limits
from lmnn_verify.input.arrays import real_array
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.iterates import IterateLog
from lmnn_verify.input.problem import Problem, Run, require_precision

from ..io import storage
from ..results import Result
from . import checking
from .targets import with_neighbours, with_targets
from .tensors import plain_array


class Recorder:
    """Collects the iterates of your own LMNN loop, so that they can be verified.

    Make one before the loop, with the data and M_0; call `step` after each update; `verify` at the end.
    `targets` holds the pairs (i, j), counted from 0, or a table whose row i lists the targets of row i.
    `neighbours` may take its place, and is always such a table. Every argument may be anything that numpy
    can convert, or a CPU tensor, and is copied at once. The precision is "float32" if X or any iterate has
    a type narrower than float64.

    >>> recorder = Recorder([[0], [1], [3]], ["A", "A", "B"], [(0, 1)], mu=0.25, M0=[[0]])
    >>> recorder.step(0.125, [[0.15625]])
    >>> recorder.verify().verdict
    'certified'
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        targets: Any = None,
        mu: Any = None,
        M0: Any = None,
        *,
        neighbours: Any = None,
        precision: str | None = None,
    ) -> None:
        for name, value in (("mu", mu), ("M0", M0)):
            if value is None:
                raise InputError(f"{name} is missing: the recorder needs the one that your solver uses")
        if (targets is None) == (neighbours is None):
            raise InputError("give your solver's targets once: as pairs (i, j), or as neighbours=")
        self._stated = None if precision is None else require_precision(precision)
        features = plain_array("X", X)
        self._single = _narrow(features)
        bare = Problem(features, plain_array("y", y), [], _number("mu", mu))
        self._problem = with_neighbours(bare, neighbours) if targets is None else with_targets(bare, targets)
        self._eta: list[float] = []
        self._iterates = IterateLog(self._problem.d)
        self._append(M0)

    def step(self, eta: Any, M: Any) -> None:
        """Record a step: its size, and the matrix after the projection. A refused step changes nothing."""
        t = len(self._eta)
        size = _number(f"eta[{t}]", eta)
        if size <= 0:
            raise InputError(f"eta[{t}] is {size}, but the theorem needs positive step sizes")
        limits.require("steps", t + 1, limits.STEPS)
        self._append(M)
        self._eta.append(size)

    @property
    def run(self) -> Run:
        """The steps so far. Later steps do not change it."""
        if not self._eta:
            raise InputError("no step is recorded: call step(eta, M) after each update")
        problem, iterates = self._problem, self._iterates.so_far()
        precision = self._stated or ("float32" if self._single else "float64")
        return Run(problem.X, problem.y, problem.targets, problem.mu, self._eta, iterates, precision)

    def verify(self, **options: Any) -> Result:
        """`lmnncert.verify` on the steps so far, with the same options."""
        return checking.verify(self.run, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the steps so far as a run file."""
        storage.save(self.run, path)

    def __repr__(self) -> str:
        return f"<Recorder: {len(self._eta)} steps on {self._problem.n} rows and {self._problem.d} features>"

    def _append(self, M: Any) -> None:
        matrix = plain_array(f"M[{len(self._iterates)}]", M)
        self._iterates.extend(matrix[None])
        self._single |= _narrow(matrix)


def _narrow(array: NDArray[Any]) -> bool:
    return array.dtype.kind == "f" and array.dtype.itemsize < 8


def _number(name: str, value: Any) -> float:
    array = plain_array(name, value)
    if array.size > 1 and name != "mu":
        raise InputError(f"{name} has shape {array.shape}: the step size comes first, as in step(eta, M)")
    return float(real_array(name, array.reshape(()) if array.size == 1 else array, 0))
