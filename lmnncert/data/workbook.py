"""One sheet of an .xlsx workbook, as rows of cells."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice
from typing import IO, Any

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from .cells import TWO_WAYS, is_number
from .formulas import awaits_calculation, without_stand_ins
from .layout import filled
from .model import FlagError, Row, listed, quote

SHEET_ROWS = 1 << 20  # Excel's own limit
UNPACKED_BYTES = 1 << 30
PACKING = 200  # every cell carries its own address, so real sheets pack about tenfold


def require_modest(parts: list[zipfile.ZipInfo]) -> None:
    """zipfile never unpacks more than a part declares, so the declared sizes are enough to judge by."""
    size = sum(part.file_size for part in parts)
    limits.require("unpacked bytes in the workbook", size, UNPACKED_BYTES)
    packed = sum(part.compress_size for part in parts)
    limits.require(f"bytes unpacked from {packed:,}", size, max(PACKING * packed, 8 << 20))


@contextmanager
def sheet_rows(
    file: IO[bytes], sheet: str | int | None, notes: list[str], least: int = 2
) -> Iterator[Iterator[Row]]:
    """A sheet can be chosen unasked if it alone has `least` rows with numbers."""
    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, not values
        sheets = stack.enter_context(_book(file, results=True)).worksheets
        chosen = _choose(sheets, sheet, least)
        others = [quote(other.title) for other in sheets if other is not chosen]
        notes.append(f"sheet {quote(chosen.title)}" + (f", not {listed(others)}" if others else ""))
        values = _values(chosen)
        with _damage():
            doubtful = awaits_calculation(file)
        if doubtful:
            formulas = stack.enter_context(_book(file, results=False)).worksheets[sheets.index(chosen)]
            values = without_stand_ins(values, _values(formulas), notes)
        yield _padded(_rows(values))


def _book(file: IO[bytes], *, results: bool) -> closing[Any]:
    """The workbook, with the stored result of each formula or else the formula itself."""
    import openpyxl

    with _damage():
        return closing(openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False))


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile, XML parsing and its own models raise
        raise InputError(f"the workbook is damaged ({quote(error)}): save it again, or as CSV") from None


def _choose(sheets: list[Any], wanted: str | int | None, least: int) -> Any:
    names = listed(quote(sheet.title) for sheet in sheets)
    if not sheets:
        raise InputError("the workbook has no sheet of cells")
    if wanted is not None:
        by_name = [s for s in sheets if isinstance(wanted, str) and s.title.casefold() == wanted.casefold()]
        by_number = [s for i, s in enumerate(sheets, 1) if str(i) == str(wanted)]
        if not by_name + by_number:
            raise InputError(
                f"{option('--sheet')} {quote(wanted)} is not in the workbook: choose from {names}"
            )
        return (by_name + by_number)[0]
    tables = [sheet for sheet in sheets if len(sheets) == 1 or _numbered_rows(sheet) >= least]
    if len(tables) != 1:
        found = f"{len(tables)} sheets hold numbers" if tables else "no sheet starts with a table of numbers"
        raise FlagError(found, f"choose one of {names} with {option('--sheet')}")
    return tables[0]


def _numbered_rows(sheet: Any) -> int:
    return sum(any(map(is_number, cells)) for _, cells in islice(_rows(_values(sheet)), 200))


def _values(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs declare too few rows, and openpyxl would stop there
    yield from sheet.iter_rows(values_only=True)


def _rows(rows: Iterator[Sequence[Any]]) -> Iterator[Row]:
    with _damage():
        for line, values in enumerate(rows, 1):
            limits.require("rows in the sheet", line, SHEET_ROWS)
            cells = list(map(_text, values))
            yield line, cells[: filled(cells)]


def _padded(rows: Iterator[Row]) -> Iterator[Row]:
    """A sheet does not store the empty cells that end a row."""
    start = list(islice(rows, 200))
    width = max((len(cells) for _, cells in start), default=0)
    for line, cells in chain(start, rows):
        yield line, cells and cells + [""] * (width - len(cells))


def _text(value: object) -> str:
    text = "" if value is None else str(value)
    # A float's text reads back as the same float. One more 0 shows that 1.234 has no thousands in it.
    return text + "0" if isinstance(value, float) and TWO_WAYS.fullmatch(text) else text
