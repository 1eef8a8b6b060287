"""A model's matrix, M or L, as other programs save it."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input import limits
from lmnn_verify.input.arrays import real_array
from lmnn_verify.input.errors import InputError

from .grid import Content, read_grid
from .model import about
from .source import opened


def read_matrix(path: str | os.PathLike[str]) -> NDArray[Any]:
    """A finite matrix from .npy, text or .xlsx, or the M or L in an .npz or .mat file.

    Single and half precision keep their type, since it tells how much rounding to expect.
    """
    return read_named_matrix(path)[0]


def read_named_matrix(path: str | os.PathLike[str]) -> tuple[NDArray[Any], Sequence[str]]:
    """The same, with the names of its columns, if it has any."""
    with about(path), opened(path) as file:
        grid = read_grid(file, Content("the matrix", limits.FEATURES**2, _require, ("M", "L")))
        given = grid.values
        # pandas writes 0,1,2 above its floats. Above whole numbers, a mere 0,1 is taken for a row.
        if grid.counting and given.shape[1] > (1 if grid.decimals else 2):
            raise InputError(
                f"row {grid.counting} counts from 0, so it may be a header: delete it, or else write 0 as 0.0"
            )
        if given.ndim == 1:
            raise InputError(
                f"it holds a vector of {given.size:,}, not a matrix: "
                "save numpy.diag(v) for a diagonal, or v[None, :] for one component"
            )
        matrix = real_array("the matrix", given, 2)
        if not matrix.size:
            raise InputError(f"the matrix is empty: its shape is {matrix.shape}")
        narrow = given.dtype.kind == "f" and given.dtype.itemsize < 8
        return matrix.astype(given.dtype.newbyteorder("=") if narrow else np.float64), grid.column_names


def _require(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) > 2:
        raise InputError(f"{name} has the shape {shape}, not a matrix's: save one iterate, such as the last")
    limits.require(f"rows or columns in {name}", max(shape, default=0), limits.FEATURES)
