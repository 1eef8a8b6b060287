"""The theorem's fixed data, and the hypotheses that it must meet."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import limits
from .errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def as_array(name: str, value: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} is not a rectangular array: {error}") from None
    # In a mixed list, numpy silently turns numbers into strings and rounds long integers.
    risky = array.dtype.kind == "U" or (
        array.dtype.kind == "f" and (np.abs(array) >= np.float64(2**53)).any()
    )
    if risky and isinstance(value, list | tuple):
        for given, held in zip(np.array(value, dtype=object).flat, array.ravel().tolist(), strict=True):
            if held == held and (given.item() if isinstance(given, np.generic) else given) != held:
                raise InputError(f"{name} mixes types, so that {given!r:.40} would become {held!r:.40}")
    return array


def real_array(name: str, value: ArrayLike, ndim: int) -> Floats:
    """A read-only float64 copy that holds exactly the numbers given, all finite."""
    given = as_array(name, value)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, but its type is {given.dtype}")
    if given.ndim != ndim:
        wanted = f"have {ndim} dimension{'s' * (ndim > 1)}" if ndim else "be a single number"
        raise InputError(f"{name} must {wanted}, but its shape is {given.shape}")
    with np.errstate(all="ignore"):
        array = np.array(given, dtype=np.float64, order="C")
        for bad, cause in (
            (~np.isfinite(given), "every number must be finite"),
            (array.astype(given.dtype) != given, "float64 cannot hold it exactly"),
        ):
            if bad.any():
                at = [int(i) for i in np.argwhere(bad)[0]]
                raise InputError(f"{name}{at or ''} is {given[tuple(at)]}: {cause}")
    array.flags.writeable = False
    return array


def index_array(name: str, value: ArrayLike, width: int, n: int) -> Indices:
    """A read-only table of row numbers in 0..n-1, with `width` columns."""
    given = as_array(name, value)
    if given.shape in ((0,), (0, 0), (0, width)):
        given = np.empty((0, width), dtype=np.int64)
    if given.ndim != 2 or given.shape[1] != width:
        raise InputError(f"{name} must have shape (m, {width}), but its shape is {given.shape}")
    if given.dtype.kind not in "iuf" or (given != np.floor(given)).any():
        raise InputError(f"{name} must hold whole numbers")
    outside = ((given < 0) | (given >= n)).any(axis=1)
    if outside.any():
        row = int(outside.argmax())
        raise InputError(f"{name}[{row}] is {given[row].tolist()}, but rows are numbered 0 to {n - 1}")
    table = given.astype(np.int64)
    table.flags.writeable = False
    return table


def label_array(value: ArrayLike, n: int) -> NDArray[Any]:
    """A read-only copy of n labels, all integers or all strings."""
    y = as_array("y", value).copy()
    if y.shape != (n,):
        raise InputError(f"y must have shape ({n},), one label for each row of X, but its shape is {y.shape}")
    if y.dtype.kind in "OT":
        items = y.tolist()
        if not any(all(isinstance(v, kind) for v in items) for kind in (str, int | np.integer)):
            raise InputError("y must be all integers or all strings, with none missing")
        y = np.array(items)
    if y.dtype.kind == "f":
        bad = ~np.isfinite(y) | (y != np.floor(y))
        if bad.any():
            raise InputError(f"y[{bad.argmax()}] is {y[bad.argmax()]}: labels must be integers or strings")
    elif y.dtype.kind not in "biuUS":
        raise InputError(f"y must hold integers or strings, but its type is {y.dtype}")
    y.flags.writeable = False
    return y


class Frozen:
    """Attributes are set once, so the hypotheses that were checked on them cannot be undone."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):
            raise AttributeError(f"{name} cannot be changed: make a new {type(self).__name__}")
        super().__setattr__(name, value)


class Problem(Frozen):
    """Features X, labels y, fixed targets and the weight mu: all that defines the objective F.

    A row (i, j) of `targets` says that j is in N_i. The arrays are copied and cannot be changed.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, targets: ArrayLike, mu: ArrayLike) -> None:
        self.X = real_array("X", X, 2)
        self.n: int = self.X.shape[0]
        self.d: int = self.X.shape[1]
        if self.n == 0 or self.d == 0:
            raise InputError(f"X needs at least one row and one column, but its shape is {self.X.shape}")
        limits.require("rows", self.n, limits.ROWS)
        limits.require("features", self.d, limits.FEATURES)
        self.y = label_array(y, self.n)
        #: The labels as 0, 1, 2, ...
        self.labels: Indices = np.unique(self.y, return_inverse=True)[1].astype(np.int64)
        self.mu = float(real_array("mu", mu, 0))
        if not 0 <= self.mu <= 1:
            raise InputError(f"mu is {self.mu}, but the theorem needs 0 <= mu <= 1")
        self.targets = index_array("targets", targets, 2, self.n)
        limits.require("target pairs", len(self.targets), limits.TARGETS)
        i, j = self.targets.T
        for bad, cause in (
            (i == j, "no row may be its own target"),
            (self.labels[i] != self.labels[j], "a target must have the same label as its row"),
            (_repeats(self.targets), "it is listed twice, and N_i is a set"),
        ):
            if bad.any():
                raise InputError(f"targets[{bad.argmax()}] is {self.targets[bad.argmax()].tolist()}: {cause}")

    def triples(self, name: str, value: ArrayLike) -> Indices:
        """Rows (i, j, l) from an untrusted source, checked to be distinct hinges of F."""
        table = index_array(name, value, 3, self.n)
        i, j, l = table.T
        for bad, cause in (
            (~np.isin(i * self.n + j, self.targets @ [self.n, 1]), "j is not a target of i"),
            (self.labels[i] == self.labels[l], "l has the same label as i"),
            (_repeats(table), "it is listed twice"),
        ):
            if bad.any():
                raise InputError(f"{name}[{bad.argmax()}] is {table[bad.argmax()].tolist()}: {cause}")
        return table


def _repeats(table: Indices) -> NDArray[np.bool_]:
    """Marks each row that equals an earlier one."""
    order = np.lexsort(table.T)
    repeated = np.zeros(len(table), dtype=bool)
    repeated[order[1:]] = (table[order[1:]] == table[order[:-1]]).all(axis=1)
    return repeated
