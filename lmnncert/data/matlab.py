"""Runs and data saved from MATLAB or Octave, turned from their conventions into numpy's."""

import math
import os
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Problem

from .cells import gap_rules
from .matfile import SAVE, Shape, read_variables
from .model import about, cut, listed, require_shape
from .source import opened

RUN = ("X", "y", "targets", "mu", "eta", "M")
Array = NDArray[Any]


def read_mat_run(path: str | os.PathLike[str]) -> dict[str, Array]:
    """X, y, targets, mu, eta and M in the shapes of a run file. Single precision stays float32.

    The file has the iterates along the last axis of M (or in a cell array), and targets counted from 1.
    """
    with about(path), opened(path) as file:
        found = _load(file, RUN)
        X = _points(found["X"])
        y = _labels_of(X, found["y"])
        targets = _targets(_numbers("targets", found["targets"]), len(X))
        mu = _numbers("mu", found["mu"])
        if mu.size != 1:
            raise InputError(f"mu must be one number, but it is {_size(mu)}")
        eta = _vector("eta", _numbers("eta", found["eta"]))
        if (eta <= 0).any():
            t = (eta <= 0).argmax()
            raise InputError(f"eta({t + 1}) is {eta[t]:g}, but the theorem needs positive step sizes")
        if not eta.size:
            raise InputError("eta is empty, but the theorem needs at least one step")
        M = _iterates(found["M"], X.shape[1], len(eta))
        Problem(X, y, [], mu.reshape(()))  # so that any error below is about the targets
        try:
            Problem(X, y, targets, mu.reshape(()))
        except InputError as error:
            raise InputError(f"{error} (this counts from 0: add 1 for MATLAB's numbers)") from None
        return {"X": X, "y": y, "targets": targets, "mu": mu.reshape(()), "eta": eta, "M": M}


def read_mat_arrays(file: IO[bytes], *, labelled: bool, gaps: bool) -> tuple[Array, Array | None]:
    found = _load(file, ("X", "y"), optional=() if labelled else ("y",))
    X = _points(found["X"], gaps=True)
    if not gaps and np.isnan(X).any():
        row, column = np.argwhere(np.isnan(X))[0] + 1
        raise InputError(f"X({row},{column}) is nan, a missing value: fill it in, or pass {gap_rules()}")
    return X, _labels_of(X, found["y"]) if "y" in found else None


def _load(file: IO[bytes], wanted: tuple[str, ...], optional: tuple[str, ...] = ()) -> dict[str, Array]:
    found, names = read_variables(file, wanted, _require)
    if missing := [name for name in wanted if name not in (*found, *optional)]:
        raise InputError(
            f"it has no variable {listed(missing)}; it holds {listed(map(cut, names)) or 'none'}. "
            f"Use these names, as in {SAVE}, or save a struct's fields with -struct"
        )
    return found


def _require(name: str, shape: Shape) -> None:
    size = math.prod(shape)
    if name == "X" and len(shape) == 2:
        try:
            require_shape(*shape)
        except InputError as error:
            raise InputError(f"{error} (X must have one row for each point)") from None
    elif name == "y":
        limits.require("labels", max(shape, default=0), limits.ROWS)
    elif name == "targets":
        limits.require("target pairs", size // 2, limits.TARGETS)
    elif name == "eta":
        limits.require("steps", size, limits.STEPS)
    elif name == "M":
        limits.require("steps", max(shape, default=0) - 1, limits.STEPS)


def _size(array: Array) -> str:
    return "x".join(map(str, array.shape))


def _numbers(name: str, array: Array, *, gaps: bool = False) -> Array:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, not text or cells")
    if (bad := np.isinf(array) if gaps else ~np.isfinite(array)).any():
        at = np.unravel_index(bad.argmax(), array.shape)
        place = ",".join(str(i + 1) for i in at)
        raise InputError(f"{name}({place}) is {array[at]}: every number must be finite")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _vector(name: str, array: Array) -> Array:
    if array.size not in (0, max(array.shape)):
        raise InputError(f"{name} must be a row or a column, but it is {_size(array)}")
    return array.reshape(-1)


def _points(given: Array, *, gaps: bool = False) -> Array:
    X = _numbers("X", given, gaps=gaps)
    if X.ndim != 2 or not X.size:
        raise InputError(f"X must have one row for each point, but it is {_size(X)}")
    return np.ascontiguousarray(X)


def _labels_of(X: Array, given: Array) -> Array:
    y = _labels(given, len(X))
    if len(y) != len(X):
        move = ": save X' so that each point is a row" if len(y) == X.shape[1] else ""
        raise InputError(f"X is {_size(X)}, but y has {len(y):,} labels{move}")
    return y


def _labels(y: Array, n: int) -> Array:
    if y.dtype.kind == "U" and y.ndim == 2:
        rows = y.T if len(y) == 1 and n > 1 else y  # 'aabb' has one letter for each point
        texts = ["".join(row).rstrip(" ") for row in rows.tolist()]  # char() pads with blanks
    elif y.dtype.kind == "O":
        cells = _vector("y", y)
        if all(cell.size == 1 and cell.dtype.kind in "biuf" for cell in cells):
            return _labels(np.array([cell.item() for cell in cells]).reshape(-1, 1), n)
        for i, cell in enumerate(cells):
            if cell.size and (cell.dtype.kind != "U" or cell.size != max(cell.shape)):
                raise InputError(f"y{{{i + 1}}} is not one line of text: use all text or all numbers")
        texts = ["".join(cell.ravel().tolist()) for cell in cells]
    else:
        values = _vector("y", _numbers("y", y))
        if values.dtype.kind != "f":
            return values
        if (bad := (values != np.floor(values)) | (abs(values) >= 2.0**63)).any():
            at = bad.argmax()
            raise InputError(
                f"y({at + 1}) is {values[at]}, which looks continuous: labels are integers or text"
            )
        return values.astype(np.int64)
    if "" in texts:
        raise InputError(f"label {texts.index('') + 1} of y is empty")
    limits.require("bytes of labels", 4 * len(texts) * max(map(len, texts), default=0), limits.ARRAY_BYTES)
    return np.array(texts)


def _targets(given: Array, n: int) -> Array:
    if not given.size:
        return np.empty((0, 2), dtype=np.int64)
    if given.ndim != 2 or given.shape[1] != 2:
        move = ""
        if given.ndim == 2 and len(given) == 2:
            move = ": save targets'"
        elif given.ndim == 2 and len(given) == n:
            move = ": for a table N of neighbours, save [repmat((1:n)', size(N, 2), 1), N(:)]"
        raise InputError(f"targets must have one row [i j] for each pair, but it is {_size(given)}{move}")
    for bad, cause in (
        (given == 0, "a .mat file counts rows from 1, so add 1 if these count from 0, or remove the padding"),
        ((given < 1) | (given > n) | (given % 1 != 0), f"rows are numbered 1 to {n}"),
    ):
        if bad.any():
            row, column = np.argwhere(bad)[0]
            raise InputError(f"targets({row + 1},{column + 1}) is {given[row, column]:g}: {cause}")
    return np.ascontiguousarray(given, dtype=np.int64) - 1


def _iterates(given: Array, d: int, T: int) -> Array:
    if given.dtype.kind == "O":
        cells = [_numbers(f"M{{{t + 1}}}", cell) for t, cell in enumerate(_vector("M", given))]
        for t, cell in enumerate(cells):
            if cell.shape != (d, d):
                raise InputError(
                    f"M{{{t + 1}}} is {_size(cell)}, but X has {d} columns, so it must be {d}x{d}"
                )
        given = np.stack(cells, axis=-1) if cells else np.empty((d, d, 0))
    M = _numbers("M", given)
    if d == 1 and M.size == max(M.shape):
        M = M.reshape(1, 1, -1)
    elif M.ndim == 2:
        M = M[:, :, None]  # MATLAB drops a last axis of length 1
    if M.shape != (d, d, T + 1):
        move = ""
        if M.shape == (T + 1, d, d):
            move = ": save permute(M, [2 3 1])"
        elif M.shape == (d, d, 1):
            move = ": keep every iterate, with M(:,:,t+1) = M_t"
        elif M.shape == (d, d, T):
            move = ": M(:,:,1) must be the starting matrix, and the last page the result of the last step"
        elif T == 1 and M.ndim == 3 and M.shape[:2] == (d, d):
            move = ": for a constant step, save repmat(eta, size(M, 3) - 1, 1)"
        raise InputError(
            f"M is {_size(given)}, but X has {d} columns and eta has {T:,} steps, "
            f"so it must be {d}x{d}x{T + 1}{move}"
        )
    return np.ascontiguousarray(np.moveaxis(M, -1, 0))
