"""A run: the data, the step sizes and every iterate, taken at face value."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import limits
from .archive import Archive
from .errors import InputError
from .iterates import Iterates
from .problem import Frozen, Problem, as_array, real_array

#: For each precision that a solver may work in, the default tolerance of the `update` check.
#: In float32, honest loops mostly miss by 1e-7, and by up to 1e-5 where long sums cancel. One lost triple
#: on iris misses by 1e-4, so there is no room for more.
TOLERANCES = {"float64": 1e-10, "float32": 2e-5}


class Run(Frozen):
    """The iterates M_0 ... M_T of a solver, where step t made M_{t+1} from M_t with step size eta[t].

    `precision` is that of the solver's arithmetic. It is "float32" by default if X or M has that type.
    Raises InputError unless the shapes fit and the theorem's hypotheses on the data and steps hold.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        targets: ArrayLike,
        mu: ArrayLike,
        eta: ArrayLike,
        M: ArrayLike | Iterates,
        precision: str | None = None,
    ) -> None:
        X = as_array("X", X)
        self.problem = problem = Problem(X, y, targets, mu)
        self.X, self.y, self.targets, self.mu = problem.X, problem.y, problem.targets, problem.mu
        self.eta = real_array("eta", eta, 1)
        self.T = len(self.eta)
        if (self.eta <= 0).any():
            t = (self.eta <= 0).argmax()
            raise InputError(f"eta[{t}] is {self.eta[t]}, but the theorem needs positive step sizes")
        matrices = M if isinstance(M, Iterates) else as_array("M", M)
        _require_shape(matrices.shape, self.T, problem.d)
        self.M = matrices if isinstance(matrices, Iterates) else Iterates.of(matrices)
        found = _precision(X.dtype, getattr(matrices, "dtype", X.dtype))
        self.precision = require_precision(found if precision is None else precision)

    def __repr__(self) -> str:
        return f"<Run: {self.T} steps on {self.problem.n} rows and {self.problem.d} features>"


def require_precision(precision: str) -> str:
    if precision not in tuple(TOLERANCES):
        raise InputError(f"precision is {precision!r:.40}, but it must be {' or '.join(TOLERANCES)}")
    return precision


def _precision(*dtypes: np.dtype[Any]) -> str:
    return "float32" if any(dtype.kind == "f" and dtype.itemsize < 8 for dtype in dtypes) else "float64"


def _require_shape(shape: tuple[int, ...], T: int, d: int) -> None:
    if T == 0:
        raise InputError("eta is empty, but the theorem needs at least one step")
    limits.require("steps", T, limits.STEPS)
    if shape != (T + 1, d, d):
        hint = ""
        if shape == (T, d, d):
            hint = ". Store M_0 as well as the matrix after each step"
        elif shape == (d, d, T + 1):
            hint = ". The iterates go along the first axis"
        raise InputError(f"M has shape {shape}, but {T} steps on {d} features need {(T + 1, d, d)}{hint}")
    limits.require("bytes of iterates", 8 * (T + 1) * d * d, limits.ITERATE_BYTES)


def read_problem(archive: Archive) -> Problem:
    """The data in a run file or a proof file."""
    archive.kind()
    for name, nouns, sizes in (
        ("X", ("rows", "features"), (limits.ROWS, limits.FEATURES)),
        ("y", ("labels",), (limits.ROWS,)),
        ("targets", ("target pairs",), (limits.TARGETS,)),
    ):
        for noun, size, limit in zip(nouns, archive.header(name).shape, sizes, strict=False):
            limits.require(noun, size, limit)
    return Problem(*(archive.array(name) for name in ("X", "y", "targets", "mu")))


def read_run(archive: Archive) -> Run:
    if archive.kind() != "run":
        raise InputError(f"{archive.path} holds no run: its kind is {archive.kind()!r:.40}")
    problem = read_problem(archive)
    limits.require("steps", max(archive.header("eta").shape, default=0), limits.STEPS)
    eta = real_array("eta", archive.array("eta"), 1)
    iterates = Iterates(problem.d)
    with archive.stream("M") as (header, stream):
        _require_shape(header.shape, len(eta), problem.d)
        iterates.extend_from(stream, header)
    precision = str(archive.setting("precision", _precision(archive.header("X").dtype, header.dtype)))
    return Run(problem.X, problem.y, problem.targets, problem.mu, eta, iterates, precision)
