"""Rows of cells as a table of numbers and text. CSV, .xlsx and ARFF all come here."""

import math
import sys
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain

import numpy as np

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import (
    OTHER_MARK,
    TRUTH,
    TWO_WAYS,
    MissingValue,
    NotNumber,
    ascii_digits,
    decimal_mark,
    is_word,
    not_number,
    number,
    two_ways,
)
from .columns import Columns
from .gaps import literal_words
from .layout import Layout, filled, is_remark
from .model import FlagError, Row, listed, require_shape
from .sheet import Cells, Request, Sheet
from .source import PREAMBLE

SAMPLE_ROWS = 2_000
SAMPLE_CELLS = 100_000


class Table(Sheet):
    """Rows whose layout has been judged from a sample, and which can then be read once."""

    def __init__(
        self,
        rows: Iterable[Row],
        judge: Callable[[list[Row]], Layout],
        notes: list[str],
        *,
        separator: str | None = None,
        decimal: str | None = None,
        usual_mark: str = ".",
        at_most: int = 0,
        typed: Collection[int] = (),
    ) -> None:
        """`at_most` bounds the number of rows, so that too large a table is refused before it is read."""
        self.notes, self.separator, self.decimal = notes, separator, decimal
        self._usual_mark, self._at_most = usual_mark, at_most
        self._blank = array("q")
        self._rest = iter(rows) if typed else self._not_blank(rows)  # a row of nulls is still a row
        sample, cells = [], 0
        for row in self._rest:
            limits.require(f"columns in row {row[0]}", filled(row[1]), limits.FEATURES + PREAMBLE)
            sample.append(row)
            cells += len(row[1])
            if len(sample) >= SAMPLE_ROWS or (cells >= SAMPLE_CELLS and len(sample) >= 60):
                break
        self.layout = judge(sample)
        self.width = self.layout.width
        self._sample = [row for row in self.layout.body if not is_remark(row[1], self.width)]
        if not self._sample:
            raise InputError("it has no rows of data")
        self.columns = Columns(self.layout.names, self.width, self._column)
        self.columns.typed = typed
        #: The number of each row that has been read.
        self.lines = array("q")

    def _not_blank(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if any(map(str.strip, row[1])):
                yield row
            else:
                self._blank.append(row[0])

    def _column(self, c: int) -> list[str]:
        return [cells[c] for _, cells in self._sample if c < len(cells)]

    def rows(self) -> Iterator[Row]:
        """The rows of data, each with exactly `width` cells."""
        remarks = []
        for line, cells in chain(self.layout.body, self._rest):
            if cells[0][:1] in "#`" and is_remark(cells, self.width):
                remarks.append(line)
                continue
            if len(cells) != self.width and not len(cells) > self.width >= filled(cells):
                found = min(len(cells), max(filled(cells), self.width))
                if found < self.width:
                    move = "complete the row, or delete it if it is not data"
                elif self.separator == "\t" and "" in cells:
                    move = f"pass {option('--separator', 'space')} if several tabs are one separator"
                else:
                    move = "put quotes around a cell that holds the separator"
                columns = count(self.width, "column")
                raise InputError(
                    f"row {line} has {count(found, 'cell')}, but the table has {columns}: {move}"
                )
            self.lines.append(line)
            yield line, cells
        for lines, kind in ((self._blank, "blank row"), (remarks, "comment row")):
            if lines:
                self.notes.append(f"skipped {count(len(lines), kind)}: {listed(lines, 5)}")

    def row(self, i: int) -> str:
        return str(self.lines[i])

    def has_words(self, c: int) -> bool:
        cells = set(self._column(c))
        return any(map(is_word, cells)) or (c in self.columns.typed and bool(literal_words(cells)))

    def read(self, request: Request) -> Cells:
        d = len(request.numeric)
        require_shape(max(self._at_most - PREAMBLE, 0), d)
        self.mark = self.decimal or decimal_mark(
            self._sample, request.numeric, self.separator, self._usual_mark
        )
        if self.mark == "," and not self.decimal:
            self.notes.append("decimal mark: comma")
        numbers = Numbers(self, request)
        text: dict[int, list[str]] = {c: [] for c in request.text}
        spellings: dict[str, str] = {}  # one string for each class or category, not one for each row
        for line, cells in self.rows():
            numbers.add(line, cells)
            for c, column in text.items():
                column.append(spellings.setdefault(cells[c], cells[c]))
            for c in request.empty:
                if cells[c].strip():
                    raise InputError(
                        f"row {line}, column {c + 1}: a value in an empty column: "
                        f"delete or {option('--drop')} it"
                    )
            if len(self.lines) % 1024 == 0:
                require_shape(len(self.lines), d)
                limits.require("cells of text", len(self.lines) * len(text), limits.ARRAY_BYTES // 8)
        require_shape(len(self.lines), d)
        X = numbers.finish()
        for c in numbers.worded:
            values, words = X[:, request.numeric.index(c)].tolist(), iter(numbers.others[c])
            text[c] = [next(words) if math.isnan(v) else str(v).replace(".", self.mark) for v in values]
        kept = [at for at, c in enumerate(request.numeric) if c not in numbers.worded]
        numeric, gaps = [request.numeric[at] for at in kept], {c: set(v) for c, v in numbers.others.items()}
        return Cells(numeric, X[:, kept] if numbers.worded else X, text, range(len(X)), gaps)


class Numbers:
    """Gathers some columns of a table as float64, eight bytes a cell."""

    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request, self.columns, self.mark = table, request, request.numeric, table.mark
        #: For each column, the cells that became NaN, in order: its gaps, and any words.
        self.others: dict[int, list[str]] = {}
        #: The columns whose first word came after the sample.
        self.worded: set[int] = set()
        self._values = array("d")
        self._grouped: dict[int, tuple[int, str]] = {}  # the first cell like 1,234 in each column
        self._truth: set[int] = set()

    def add(self, line: int, row: list[str]) -> None:
        cells = [row[c] for c in self.columns]
        text = "".join(cells)
        # float() rounds correctly, but it also takes 1_0, nan and inf. Those go the slow way.
        if "_" not in text and OTHER_MARK[self.mark] not in text:
            try:
                values = list(map(float, cells if self.mark == "." else (c.replace(",", ".") for c in cells)))
                if math.isfinite(sum(values)):
                    self._values.fromlist(values)
                    return
            except ValueError:
                pass
        self._values.fromlist([self._slowly(line, c, row) for c in self.columns])

    def _slowly(self, line: int, c: int, row: list[str]) -> float:
        try:
            if c in self.table.columns.nominal and literal_words([row[c]]):
                raise not_number(row[c])
            value = number(row[c], self.mark)
        except ValueError as error:
            if [cell.strip() for cell in row[: self.table.width]] == self.table.layout.names:
                raise InputError(f"row {line} repeats the header: delete it") from None
            if isinstance(error, NotNumber) and self.request.words:
                self.worded.add(c)
                return self._other(c, row[c])
            if isinstance(error, MissingValue) and self.request.gaps:
                return self._other(c, row[c])
            place = f"row {line}, {self.table.columns.place(c)}"
            raise (
                error.at(place) if isinstance(error, FlagError) else InputError(f"{place}: {error}")
            ) from None
        cell = ascii_digits(row[c])
        if cell.lower() in TRUTH:
            self._truth.add(c)
        elif OTHER_MARK[self.mark] in cell and TWO_WAYS.fullmatch(cell):
            self._grouped.setdefault(c, (line, cell))
        return value

    def _other(self, c: int, cell: str) -> float:
        self.others.setdefault(c, []).append(sys.intern(cell))
        return math.nan

    def finish(self) -> Floats:
        X = np.frombuffer(self._values).reshape(len(self.table.lines), len(self.columns))
        place, notes = self.table.columns.place, self.table.notes
        for c, (line, cell) in self._grouped.items():
            if not self.table.decimal:
                # Among fractions, or far above all the rest, 1,234 may be a slip for 1.234.
                column = abs(X[:, self.columns.index(c)])
                if (column % 1 > 0).any() or not ((column >= 100) & (column < 1000)).any():
                    raise two_ways(cell).at(f"row {line}, {place(c)}")
            notes.append(f"{place(c)} groups thousands: read {cell} as {cell.replace(cell[-4], '')}")
        if self._truth:
            notes.append(f"read true as 1 and false as 0 in {listed(map(place, sorted(self._truth)), 3)}")
        return X
