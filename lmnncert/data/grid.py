"""A file that holds one array of numbers and no labels, as other programs save it."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.archive import Archive, read_body, read_header
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import OTHER_MARK, SPREADSHEET_ERROR, decimal_mark, is_missing, is_number, number
from .delimited import split
from .formats import is_zip, refuse_foreign, unzipped
from .layout import filled
from .matfile import is_mat, read_variables
from .model import FlagError, Options, Row, cut, listed, quote
from .source import CHUNK, Text, head, unpacked_size
from .workbook import sheet_rows


@dataclass(frozen=True)
class Content:
    """What a file should hold."""

    noun: str
    entries: int  #: the most that it may have
    require: Callable[[str, tuple[int, ...]], None]  #: may refuse a shape, before the numbers are read
    names: tuple[str, ...]  #: what it may be called in an .npz file that holds other arrays too


@dataclass(frozen=True)
class Grid:
    values: NDArray[Any]
    row_names: Sequence[str] = ()
    counting: int | None = None  #: the line of a first row that reads 0, 1, ..., as pandas' header does
    decimals: bool = False  #: whether the rows below that one have decimal points
    column_names: Sequence[str] = ()


def read_grid(file: IO[bytes], content: Content) -> Grid:
    """From .npy, .npz, text, .xlsx, or the M or L in a .mat file."""
    try:
        return _read(file, content)
    except FlagError as error:
        raise InputError(f"{error.cause}: mend the file, or write {content.noun} with numpy.save") from None


def _read(file: IO[bytes], content: Content) -> Grid:
    start = head(file)
    if start.startswith(b"\x93NUMPY"):
        header = read_header(file, content.noun, unpacked_size(file, 16 * content.entries + CHUNK))
        content.require("the array", header.shape)
        return Grid(read_body(file, content.noun, header))
    if is_zip(start):
        with unzipped(file) as package:
            if isinstance(package, Archive):
                name = package.names[0] if len(package.names) == 1 else _one_of(content.names, package.names)
                content.require(name, package.header(name).shape)
                return Grid(package.array(name))
            with sheet_rows(package, None, []) as rows:
                return _from_rows(rows, None, content)
    if is_mat(start):
        found, names = read_variables(file, ("M", "L"), content.require)
        return Grid(found[_one_of(("M", "L"), names)])
    refuse_foreign(start)
    return _from_rows(*split(Text(file, None, []), Options(), []), content)


def _one_of(wanted: tuple[str, ...], names: Iterable[str]) -> str:
    held = list(names)
    found = [name for name in wanted if name in held]
    if len(found) != 1:
        choice = f"{', '.join(wanted[:-1])} and {wanted[-1]}"
        raise InputError(
            f"it must hold just one of {choice}, but it holds {listed(map(cut, held)) or 'nothing'}"
        )
    return found[0]


def _from_rows(rows: Iterable[Row], separator: str | None, content: Content) -> Grid:
    """Comments, a row of names, and row names under an empty corner are not part of the numbers."""
    rest = (row for row in rows if filled(row[1]) and not _is_comment(row[1][0]))
    sample = list(islice(rest, 20))
    if not sample:
        raise InputError("there is nothing in it")
    first = _first_column(sample)
    counting, header = None, []
    if _is_header(sample, first):
        top = sample.pop(0)[1]
        header = [cell.strip() for cell in top[: filled(top)]]
    elif len(sample) > 1 and _counts(sample[0][1][: filled(sample[0][1])]):
        counting = sample[0][0]
    width = filled(sample[0][1])
    if width <= first:
        raise InputError(f"row {sample[0][0]} has a name, but no numbers")
    mark = decimal_mark(sample, list(range(first, width)), separator)
    values, names = array("d"), []
    for done, (line, cells) in enumerate(chain(sample, rest)):
        content.require(content.noun, (done + 1, width - first))
        if filled(cells) != width:
            raise InputError(
                f"row {line} has {count(filled(cells), 'cell')}, but row {sample[0][0]} has {width}"
            )
        names += cells[:first]
        for c in range(first, width):
            try:
                if OTHER_MARK[mark] in cells[c]:
                    raise ValueError(f"{quote(cells[c])} does not have the decimal mark '{mark}' alone")
                values.append(number(cells[c], mark))
            except FlagError as error:
                raise error.at(f"row {line}, column {c + 1}") from None
            except ValueError as error:
                raise InputError(f"row {line}, column {c + 1}: {error}") from None
    decimals = any("." in cell for _, cells in sample[1:] for cell in cells)
    d = width - first
    return Grid(np.frombuffer(values).reshape(-1, d), names, counting, decimals, header[-d:])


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
