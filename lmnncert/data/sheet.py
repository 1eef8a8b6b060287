"""What every kind of table offers: its columns, and their cells as numbers or as text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lmnn_verify.input.arrays import Floats

from .columns import Columns


@dataclass(frozen=True)
class Request:
    numeric: list[int]
    text: list[int]
    #: Whether a missing number becomes NaN. Otherwise it is an error.
    gaps: bool = False
    #: Whether a word moves its column from `numeric` to `text`. Otherwise it is an error.
    words: bool = False
    #: Columns that must hold nothing.
    empty: Sequence[int] = ()


@dataclass(frozen=True)
class Cells:
    numeric: list[int]
    numbers: Floats  #: a column for each of `numeric`
    text: dict[int, list[str]]
    rows: Sequence[int]  #: which of the sheet's rows these are
    #: For columns of `numeric`, how their gaps were written.
    gaps: dict[int, set[str]] = field(default_factory=dict)
    #: For columns of `text`, the words that look like gaps but are values.
    literal: dict[int, set[str]] = field(default_factory=dict)

    def only(self, rows: list[int]) -> "Cells":
        text = {c: [cells[i] for i in rows] for c, cells in self.text.items()}
        return replace(self, numbers=self.numbers[rows], text=text, rows=[self.rows[i] for i in rows])


class Sheet(ABC):
    columns: Columns
    notes: list[str]
    #: For an array X, its number of columns. One more column, if there is one, is y.
    inputs: int | None = None
    #: The decimal mark, once the cells are read.
    mark = "."

    @abstractmethod
    def read(self, request: Request) -> Cells:
        """May be called once."""

    @abstractmethod
    def has_words(self, c: int) -> bool:
        """Whether column c is seen, without reading it all, to hold more than numbers and gaps."""

    @abstractmethod
    def row(self, i: int) -> str:
        """The number by which the user finds row i."""

    def place(self, i: int, c: int) -> str:
        return f"row {self.row(i)}, {self.columns.place(c)}"
