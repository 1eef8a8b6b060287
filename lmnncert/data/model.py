"""What a reader is told, and what it gives back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import FileError, InputError

from ..text import count, plain
from .preparation import Preparation

#: A row's number as an editor or a spreadsheet shows it, and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Options:
    """The user's answers to what a file leaves open. None means: see what the file says."""

    label: str | int | None = None
    drop: Sequence[str | int] = ()
    header: bool | None = None
    index: bool | None = None
    skip_rows: int = 0
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    one_hot: bool = False
    missing: str = "refuse"

    def refuse(self, kind: str, *, but: Sequence[str] = ()) -> None:
        """An option that cannot apply is an error, since the user expects it to do something."""
        for name, value in vars(self).items():
            if name not in but and value != getattr(Options, name):
                flag = "--" + name.replace("_", "-")
                raise InputError(f"{option(flag)} does not apply to {kind}")


@dataclass(frozen=True, eq=False)
class Data:
    """Features and labels, with a note of everything that was skipped or inferred to get them."""

    X: Floats
    y: NDArray[Any]
    features: tuple[str, ...]
    label: str
    notes: tuple[str, ...] = ()
    source: str = ""
    _preparation: Preparation | None = field(default=None, repr=False, kw_only=True)

    @property
    def preparation(self) -> Preparation:
        """How the table's columns became X."""
        return self._preparation or Preparation.plain(self.features, self.label, self.y)

    def describe(self) -> str:
        """What was read, then one line for each note. Safe to print on a terminal."""
        n, d = self.X.shape
        names, sizes = np.unique(self.y, return_counts=True)
        classes = listed(f"{cut(name)} ({size:,})" for name, size in zip(names, sizes, strict=True))
        lines = [
            f"Read {self.source or 'the data'}: {count(n, 'row')}, {count(d, 'feature')}, "
            f"label column {quote(self.label)}",
            f"  {count(len(names), 'class', 'classes')}: {classes}",
            *(f"  {note}" for note in self.notes),
        ]
        if len(names) == 1:
            lines.append("  warning: with one class there are no impostors; check the label column")
        elif alone := [quote(name) for name in names[sizes == 1]]:
            lines.append(f"  classes of one row, which has no target but is an impostor: {listed(alone, 5)}")
        return "\n".join(map(plain, lines))


def require_shape(n: int, d: int) -> None:
    limits.require("rows", n, limits.ROWS)
    limits.require("features", d, limits.FEATURES)
    limits.require(f"bytes in {n:,} rows of {d:,} features", 8 * n * d, limits.ARRAY_BYTES)


class FlagError(InputError):
    """An error whose advice names a flag of the data reader. Other files have no such flags."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause}: {self.advice}"

    def at(self, place: str) -> Self:
        return type(self)(f"{place}: {self.cause}", self.advice)


@contextmanager
def about(path: object) -> Iterator[None]:
    """Puts the file's name before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise FileError(plain(error if isinstance(error, FileError) else f"{path}: {error}")) from None


def cut(text: object, width: int = 40) -> str:
    whole = str(text)
    return plain(whole if len(whole) <= width else whole[: width - 3] + "...")


def quote(text: object) -> str:
    return f"'{cut(text)}'"


def listed(items: Iterable[object], most: int = 8) -> str:
    every = list(items)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(str, every[:most])) + more
