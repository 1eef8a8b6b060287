"""Runs and data saved from MATLAB or Octave, turned from their conventions into numpy's."""

import math
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Problem

from .arrays import feature_matrix
from .model import listed, quote
from .named_arrays import named_arrays
from .source import opened

RUN = ("X", "y", "targets", "mu", "eta", "M")
SAVE = "save('run.mat', 'X', 'y', 'targets', 'mu', 'eta', 'M', '-v7')"
Array = NDArray[Any]


def mat_names(path: str | os.PathLike[str]) -> list[str]:
    with opened(path) as (file, kind), named_arrays(file, _matlab(kind)) as arrays:
        return list(arrays.names)


def _matlab(kind: str) -> str:
    if kind != "MATLAB":
        raise InputError(f"it is not a MATLAB file of version 5 to 7: write it with save -v7, as in {SAVE}")
    return kind


def read_mat_run(path: str | os.PathLike[str]) -> dict[str, Array]:
    """X, y, targets, mu, eta and M in the shapes of a run file. Single precision stays float32.

    The file has the iterates along the last axis of M (or in a cell array), and targets counted from 1.
    """
    with opened(path) as (file, kind), named_arrays(file, _matlab(kind)) as arrays:
        if missing := [name for name in RUN if name not in arrays.names]:
            raise InputError(
                f"it has no variable {listed(missing)}; {arrays.held()}. "
                f"Use these names, as in {SAVE}, or save a struct's fields with -struct"
            )
        limits.require("steps", math.prod(arrays.shape("eta")), limits.STEPS)
        found = dict(zip(RUN, arrays.load(RUN), strict=True))
        X = np.ascontiguousarray(feature_matrix(_numbers("X", found["X"])))
        y = labels_of(X, found["y"])
        targets = _targets(_numbers("targets", found["targets"]), len(X))
        mu = _numbers("mu", found["mu"])
        if mu.size != 1:
            raise InputError(f"mu must be one number, but it is {_size(mu)}")
        eta = _vector("eta", _numbers("eta", found["eta"]))
        if (eta <= 0).any():
            t = (eta <= 0).argmax()
            raise InputError(f"eta({t + 1}) is {eta[t]:g}, but the theorem needs positive step sizes")
        M = _iterates(found["M"], X.shape[1], len(eta))
        Problem(X, y, [], mu.reshape(()))  # so that any error below is about the targets
        try:
            Problem(X, y, targets, mu.reshape(()))
        except InputError as error:
            raise InputError(f"{error} (this counts from 0: add 1 for MATLAB's numbers)") from None
        return {"X": X, "y": y, "targets": targets, "mu": mu.reshape(()), "eta": eta, "M": M}


def _size(array: Array) -> str:
    return "x".join(map(str, array.shape))


def _numbers(name: str, array: Array) -> Array:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not complex ones, text, cells or a struct")
    if (bad := np.argwhere(~np.isfinite(array))).size:
        place = ",".join(map(str, bad[0] + 1))
        raise InputError(f"{name}({place}) is {array[tuple(bad[0])]}: every number must be finite")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _vector(name: str, array: Array) -> Array:
    if array.size not in (0, max(array.shape)):
        raise InputError(f"{name} must be a row or a column, but it is {_size(array)}")
    return array.reshape(-1)


def labels_of(X: Array, given: Array) -> Array:
    """From whole numbers, a char matrix, or a cell array of either."""
    y: Array
    if given.dtype.kind == "U":  # char() pads with blanks, and 'aabb' has one letter for each point
        y = np.array(list(given.item())) if given.size == 1 < len(X) else np.char.rstrip(given.ravel(), " ")
    elif given.dtype.kind == "O":
        cells = list(map(np.asarray, _vector("y", given)))
        if bad := [i for i, cell in enumerate(cells, 1) if cell.size != 1 or cell.dtype.kind not in "biufU"]:
            raise InputError(f"y{{{bad[0]}}} is not one number or one line of text")
        y = np.array([cell.item() for cell in cells])
    else:
        y = _vector("y", _numbers("y", given))
    if len(y) != len(X):
        move = ": save X' so that each point is a row" if len(y) == X.shape[1] else ""
        raise InputError(f"X is {_size(X)}, but y has {len(y):,} labels{move}")
    text = y.dtype.kind == "U"
    if (wrong := np.flatnonzero(y == "" if text else (y != np.floor(y)) | (np.abs(y) >= 2.0**63))).size:
        raise InputError(f"y({wrong[0] + 1}) is {quote(y[wrong[0]])}, but labels are integers or text")
    return y if text else y.astype(np.int64)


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
        cells = [_numbers(f"M{{{t + 1}}}", np.asarray(cell)) for t, cell in enumerate(_vector("M", given))]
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
