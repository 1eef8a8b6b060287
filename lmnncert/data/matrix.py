"""A model's matrix, M or L, as other programs save it."""

import os
from array import array
from collections.abc import Iterable
from itertools import chain, islice
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input import limits
from lmnn_verify.input.archive import Archive, read_body, read_header
from lmnn_verify.input.arrays import Floats, real_array
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import OTHER_MARK, SPREADSHEET_ERROR, decimal_mark, is_missing, is_number, number
from .delimited import split
from .formats import is_zip, refuse_foreign, unzipped
from .layout import filled
from .matfile import is_mat, read_variables
from .model import FlagError, Options, Row, about, cut, listed, quote
from .source import CHUNK, Text, head, opened, unpacked_size
from .workbook import sheet_rows

NAMES = ("M", "L")


def read_matrix(path: str | os.PathLike[str]) -> NDArray[Any]:
    """A finite matrix from .npy, text or .xlsx, or the M or L in an .npz or .mat file.

    Single and half precision keep their type, since it tells how much rounding to expect.
    """
    with about(path), opened(path) as file:
        try:
            given = _read(file)
        except FlagError as error:
            raise InputError(f"{error.cause}: mend the file, or write the matrix with numpy.save") from None
        if given.ndim == 1:
            raise InputError(
                f"it holds a vector of {given.size:,}, not a matrix: "
                "save numpy.diag(v) for a diagonal, or v[None, :] for one component"
            )
        matrix = real_array("the matrix", given, 2)
        if not matrix.size:
            raise InputError(f"the matrix is empty: its shape is {matrix.shape}")
        narrow = given.dtype.kind == "f" and given.dtype.itemsize < 8
        return matrix.astype(given.dtype.newbyteorder("=") if narrow else np.float64)


def _require(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) > 2:
        raise InputError(f"{name} has the shape {shape}, not a matrix's: save one iterate, such as the last")
    limits.require(f"rows or columns in {name}", max(shape, default=0), limits.FEATURES)


def _read(file: IO[bytes]) -> NDArray[Any]:
    start = head(file)
    if start.startswith(b"\x93NUMPY"):
        size = unpacked_size(file, 16 * limits.FEATURES**2 + CHUNK)
        header = read_header(file, "the matrix", size)
        _require("the array", header.shape)
        return read_body(file, "the matrix", header)
    if is_zip(start):
        with unzipped(file) as package:
            if isinstance(package, Archive):
                name = package.names[0] if len(package.names) == 1 else _one_of(package.names)
                _require(name, package.header(name).shape)
                return package.array(name)
            with sheet_rows(package, None, []) as rows:
                return _from_rows(rows, None)
    if is_mat(start):
        found, names = read_variables(file, NAMES, _require)
        return found[_one_of(names)]
    refuse_foreign(start)
    return _from_rows(*split(Text(file, None, []), Options(), []))


def _one_of(names: Iterable[str]) -> str:
    held = list(names)
    found = [name for name in NAMES if name in held]
    if len(found) != 1:
        raise InputError(
            f"it must hold just one of M and L, but it holds {listed(map(cut, held)) or 'nothing'}"
        )
    return found[0]


def _from_rows(rows: Iterable[Row], separator: str | None) -> Floats:
    """Comments, a row of names, and row names under an empty corner are not part of the matrix."""
    rest = (row for row in rows if filled(row[1]) and not _is_comment(row[1][0]))
    sample = list(islice(rest, 20))
    if not sample:
        raise InputError("there is nothing in it")
    first = _first_column(sample)
    if _is_header(sample, first):
        del sample[0]
    width = filled(sample[0][1])
    _require("the matrix", (width - first,))
    if width <= first:
        raise InputError(f"row {sample[0][0]} has a name, but no numbers")
    mark = decimal_mark(sample, list(range(first, width)), separator)
    values = array("d")
    for done, (line, cells) in enumerate(chain(sample, rest)):
        _require("the matrix", (done + 1,))
        if filled(cells) != width:
            raise InputError(
                f"row {line} has {count(filled(cells), 'cell')}, but row {sample[0][0]} has {width}"
            )
        for c in range(first, width):
            try:
                if OTHER_MARK[mark] in cells[c]:
                    raise ValueError(f"{quote(cells[c])} does not have the decimal mark '{mark}' alone")
                values.append(number(cells[c], mark))
            except FlagError as error:
                raise error.at(f"row {line}, column {c + 1}") from None
            except ValueError as error:
                raise InputError(f"row {line}, column {c + 1}: {error}") from None
    return np.frombuffer(values).reshape(-1, width - first)


def _is_comment(cell: str) -> bool:
    return cell.startswith(("#", "%", "```")) and not (SPREADSHEET_ERROR.fullmatch(cell) or is_missing(cell))


def _first_column(sample: list[Row]) -> int:
    """1 if the rows start with their names, as pandas and R write them."""
    top, below = sample[0][1], [cells for _, cells in sample[1:]]
    if not below or len(below[0]) < 2:
        return 0
    if not top[0].strip():
        return int(_are_names(top[1:]) or _counts(top[1:]))
    named_rows = _are_names([cells[0] for cells in below])
    return int(_are_names(top) and (named_rows or len(top) == len(below[0]) - 1))


def _is_header(sample: list[Row], first: int) -> bool:
    line, top = sample[0]
    if len(sample) > 1 and (first or _are_names(top)):
        if filled(top) + first < filled(sample[1][1]):
            raise InputError(
                f"row {line} is text, but does not name every column: start it with # or delete it"
            )
        return True
    # pandas writes 0,1,2 above its floats. Above whole numbers, a mere 0,1 is taken for a row.
    floats = any("." in cell for _, cells in sample[1:] for cell in cells)
    if len(sample) > 1 and len(top) > (1 if floats else 2) and _counts(top):
        raise InputError(
            f"row {line} counts from 0, so it may be a header: delete it, or else write 0 as 0.0"
        )
    return False


def _are_names(cells: list[str]) -> bool:
    cells = cells[: filled(cells)]
    return bool(cells) and all(
        cell.strip()[:1].isalpha()
        and not (is_number(cell) or is_missing(cell) or cell.strip().lower() == "inf")
        for cell in cells
    )


def _counts(cells: list[str]) -> bool:
    return all(cell.strip() == str(c) for c, cell in enumerate(cells))
