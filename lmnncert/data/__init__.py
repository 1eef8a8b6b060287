"""Reading the data that people have. Nothing is dropped or inferred without a note in `Data.describe()`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from ..text import plain
from ..warning import warn
from .arrays import from_arrays, from_frame, sheet_of
from .columns import Columns
from .formats import TABLE_OPTIONS, read_file, read_file_rows
from .frames import array_sheet, is_frame
from .matlab import read_mat_run
from .matrix import read_matrix
from .model import Data, Options, quote
from .preparation import MISSING_RULES, Preparation
from .rows import Rows, prepare_rows
from .training import read_sheet
from .transform import pca, standardize

__all__ = [
    "BUNDLED",
    "Data",
    "Preparation",
    "Rows",
    "as_data",
    "bundled",
    "pca",
    "read_data",
    "read_mat_run",
    "read_matrix",
    "read_rows",
    "standardize",
]

BUNDLED = ("iris", "wine", "zoo", "balance_scale")

_KEYWORD = re.compile(rf"\b({'|'.join(Options.__annotations__)})[=`]")
_WHOSE_KEYWORDS = (
    "The keywords are those of lmnncert.read_data, which reads a file or a DataFrame, "
    "and whose result can be passed as X."
)


def bundled(name: str) -> Path:
    """The CSV file of a data set that ships with the package."""
    if name not in BUNDLED:
        raise InputError(f"no bundled data set is called {quote(name)}: choose from {', '.join(BUNDLED)}")
    return Path(__file__).parent.parent / "datasets" / f"{name}.csv"


def read_data(
    path: Any,
    *,
    label: str | int | None = None,
    drop: str | int | Sequence[str | int] = (),
    header: bool | None = None,
    index: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    one_hot: bool = False,
    missing: str = "refuse",
) -> Data:
    """Read CSV, TSV, .xlsx, Parquet, Arrow, ARFF, LIBSVM, .npz or .mat, compressed or not, or a DataFrame.

    Columns (`label`, `drop`) and sheets go by name, or by number from 1. The label is the last column
    by default. `one_hot` gives each category of a text column a feature of 0 or 1. `missing` is
    "refuse", "drop" to leave out the rows with gaps, or "median" to fill them.
    The other arguments settle what a file leaves open, and each is also a flag of the
    command line. Whatever cannot be read for sure raises InputError with its row, column and cause.

    >>> read_data(bundled("wine")).X.shape
    (178, 13)
    """
    dropped = (drop,) if isinstance(drop, str | int) else tuple(drop)
    options = _checked(
        Options(
            label, dropped, header, index, skip_rows, separator, decimal, encoding, sheet, one_hot, missing
        )
    )
    if isinstance(path, str | bytes | os.PathLike):
        return read_file(os.fsdecode(path), options)
    if not is_frame(path):
        raise InputError(f"read_data takes a path or a DataFrame, not {quote(type(path).__name__)}")
    options.refuse("a DataFrame", but=TABLE_OPTIONS)
    # A DataFrame's columns may be named by integers, and a name comes before a position.
    named = replace(options, label=None if label is None else str(label), drop=tuple(map(str, dropped)))
    return read_sheet(sheet_of(path), named)


def read_rows(
    source: Any,
    preparation: Preparation,
    *,
    labelled: bool = False,
    missing: str | None = None,
    **keywords: Any,
) -> Rows:
    """New rows from a path, a DataFrame or an array, prepared as the training table was.

    Columns are matched by name, or by position where either table has no names. The keywords are those of
    `read_data`, but for `drop` and `one_hot`. Every row comes back, unless `missing` is "drop".

    `labelled` is for rows that pose a problem, as in an audit or a test. They must have labels, they lose
    the rows that training would have lost, and the training table itself gives the very X of training.
    """
    if missing is None:
        missing = "refuse" if preparation.missing == "drop" and not labelled else preparation.missing
    options = _checked(Options(missing=missing, **keywords))
    options.refuse("new rows", but=[name for name in vars(options) if name not in ("drop", "one_hot")])
    if isinstance(source, str | os.PathLike):
        return read_file_rows(source, preparation, options, labelled)
    if not is_frame(source):
        options.refuse("an array", but=("missing",))
        return prepare_rows(array_sheet(source), preparation, options, labelled)
    options.refuse("a DataFrame", but=TABLE_OPTIONS)
    table = sheet_of(source)
    names = table.columns.names
    if names == [str(c) for c in range(len(names))] and "0" not in preparation.header:
        table.columns = Columns(None, len(names), table.columns.sample)  # pandas' stand-ins for no names
        table.columns.typed = range(len(names))
    return prepare_rows(table, preparation, options, labelled)


def _checked(options: Options) -> Options:
    decimal = {"point": ".", "comma": ","}.get(options.decimal or "", options.decimal)
    if decimal not in (None, ".", ","):
        raise InputError(f"{option('--decimal')} is {quote(decimal)}, but it must be '.' or ','")
    if not isinstance(options.skip_rows, int) or not 0 <= options.skip_rows < 2**31:
        raise InputError(
            f"{option('--skip-rows')} is {quote(options.skip_rows)}, but it must be a number of rows"
        )
    for name, value in (("header", options.header), ("index", options.index)):
        if value is not None and not isinstance(value, bool):  # pandas' header=0 would mean the opposite
            raise InputError(f"{name} must be True, False or None, but it is {value!r}")
    if not isinstance(options.one_hot, bool):
        raise InputError(f"one_hot must be True or False, but it is {quote(options.one_hot)}")
    if options.missing not in MISSING_RULES:
        raise InputError(
            f"{option('--missing')} is {quote(options.missing)}, but it must be refuse, drop or median"
        )
    return replace(options, decimal=decimal)


def as_data(X: Any, y: Any = None, *, label: str | int | None = None) -> Data:
    """Data from a path, a DataFrame, or features X (an array, lists, a sparse matrix) with labels y.

    For a path or a DataFrame, `y` or `label` may name the label column. Numbers are kept exactly.
    The caller may never see the Data, so what was left out or guessed is also raised as a warning.
    """
    if isinstance(y, str | int):
        if label is not None:
            raise InputError("name the label column once: with y or with label")
        y, label = None, y
    if y is not None and label is not None:
        raise InputError("give the labels once: as y, or as the column named by label")
    if isinstance(X, Data):
        if y is not None or label is not None:
            raise InputError("this Data already has its labels: leave out y and label")
        return X
    if isinstance(X, str | os.PathLike):
        if y is not None:
            raise InputError("a file holds its own labels: name their column with label, and leave out y")
        return _read_in_passing(X, label)
    if y is None and not is_frame(X):
        raise InputError("an array has no label column: pass the labels as y, one for each row of X")
    with _whose_keywords():
        if not is_frame(X):
            return from_arrays(X, y)
        data = from_frame(X, y, label)
    _warn_of(data.notes)
    return data


@contextmanager
def _whose_keywords() -> Iterator[None]:
    """The caller's own function lacks the reader's keywords, so advice that names one says who has it."""
    try:
        yield
    except InputError as error:
        if _KEYWORD.search(str(error)):
            error.add_note(_WHOSE_KEYWORDS)
        raise


def _read_in_passing(path: str | os.PathLike[str], label: str | int | None) -> Data:
    with _whose_keywords():
        data = read_data(path, label=label)
    notes = (f"{note}. {_WHOSE_KEYWORDS}" if _KEYWORD.search(note) else note for note in data.notes)
    _warn_of(notes)
    return data


def _warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        if note.startswith(("skipped", "took", "warning")):
            warn(plain(note.removeprefix("warning: ")))
