"""Data that is already in memory, for the functions that take X and y."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from .arrow import ArrowTable
from .columns import Columns, Roles
from .frames import GAPS_AS_TEXT, Frame, array_sheet, exactly, frame_sheet, label_column, matrix, spelled
from .gaps import literal_words
from .labels import FEW_ROWS, fill_or_drop, read_labels
from .lookalikes import find_lookalikes
from .model import Data, Options, quote, require_shape
from .preparation import Preparation
from .sheet import Request
from .training import read_sheet


class _ColumnsInPassing(Columns):
    """Those of a DataFrame that was given to a function without the reader's options."""

    def aside(self, advice: str) -> str:
        return "(pass X and y apart to choose the columns yourself)"

    def doubt_counter(self, c: int, notes: list[str]) -> None:
        notes.append(f"warning: {self.place(c)} counts the rows, and is used as a feature")


def sheet_of(frame: Any) -> Frame:
    """A DataFrame of pandas or polars, or a Table of pyarrow."""
    return ArrowTable(frame) if type(frame).__module__.startswith("pyarrow") else frame_sheet(frame)


def from_arrays(X: Any, y: Any, notes: list[str] | None = None, missing: str = "refuse") -> Data:
    notes = [] if notes is None else notes
    if missing != "refuse":
        sheet = array_sheet(X, y)
        sheet.notes, d = notes, len(sheet.columns.names) - 1
        options = Options(label=d + 1, index=False, missing=missing)
        data = read_sheet(sheet, options, Roles(d, list(range(d)), [], []))
        return replace(data, label="y", _preparation=replace(data.preparation, label="y"))
    features = exactly(matrix(X), lambda *at: f"X{list(at)}")
    return _plain(features, y, [""] * features.shape[1], notes)


def from_frame(frame: Any, y: Any, label: Any) -> Data:
    """With `y`, every column is a feature. Otherwise the columns are judged as a file's are."""
    sheet = sheet_of(frame)
    names = sheet.columns.names
    require_shape(sheet.n, len(names) - (y is None))
    if y is not None:
        _require_aligned(frame, y)
        return _plain(sheet.read(Request(list(range(len(names))), [])).numbers, y, names, [])
    if label is not None and not isinstance(label, str) and label not in list(frame.columns):
        raise InputError(f"label={label!r} is not a column of the DataFrame: give its name")
    declared, sheet.columns = sheet.columns, _ColumnsInPassing(names, len(names), sheet.columns.sample)
    sheet.columns.row_names, sheet.columns.typed = declared.row_names, declared.typed
    sheet.columns.nominal = declared.nominal
    options = Options(label=None if label is None else str(label))
    try:
        roles = sheet.columns.roles(options, sheet.notes)
    except InputError as error:
        raise InputError(
            f"{error}. With a DataFrame, give the label column's name as y, or pass X and y apart"
        ) from None
    return read_sheet(sheet, options, roles)


def _plain(X: Floats, y: Any, names: list[str], notes: list[str]) -> Data:
    labels = _labels(y, len(X), notes)
    preparation = Preparation.plain(names, _name(y), labels)
    preparation = replace(preparation, lookalikes=find_lookalikes(X, preparation.classes))
    return Data(X, labels, preparation.features, preparation.label, tuple(notes), _preparation=preparation)


def _require_aligned(frame: Any, y: Any) -> None:
    """pandas users expect rows to be matched by index, and numpy users by position."""
    ours, theirs = getattr(frame, "index", None), getattr(y, "index", None)
    if not (hasattr(ours, "equals") and hasattr(theirs, "equals")):
        return
    if len(frame) == len(y) and not frame.index.equals(theirs) and set(frame.index) == set(y.index):
        raise InputError(
            "X and y have the same index in different orders: pass y.loc[X.index] to match rows by index, "
            "or y.to_numpy() to match them by position"
        )


def _labels(y: Any, n: int, notes: list[str]) -> NDArray[Any]:
    given = label_column(y, n)
    if given.dtype.kind in "iuU":
        return _as_given(given.copy(), notes)
    if given.dtype.kind not in "bfSOT":
        raise InputError(f"y must hold integers or strings, but its type is {given.dtype}")
    items = [v.item() if isinstance(v, np.generic) else v for v in given.tolist()]
    if all(isinstance(v, str | bytes) for v in items):
        return _as_given(np.array([spelled(v) for v in items]), notes)
    if all(isinstance(v, bool) for v in items):
        return np.array(items, dtype=np.int64)
    cells = [spelled(v) for v in items]
    literal = literal_words(cells) - set(GAPS_AS_TEXT)
    return read_labels(cells, lambda i: f"y[{i}]", notes, chosen=True, literal=literal)


def _as_given(y: NDArray[Any], notes: list[str]) -> NDArray[Any]:
    """Integers and strings are the classes as they stand, but for what astype(str) makes of a gap."""
    if y.dtype.kind == "U" and (gaps := np.isin(y, GAPS_AS_TEXT)).any():
        at = gaps.argmax()
        raise InputError(f"y[{at}]: missing label ({quote(y[at])}): {fill_or_drop()}")
    distinct = len(np.unique(y))
    if len(y) >= FEW_ROWS and 2 * distinct > len(y):
        notes.append(f"warning: y does not look like classes: {distinct:,} values in {len(y):,} rows")
    return y


def _name(y: Any) -> str:
    name = getattr(y, "name", None)
    return "y" if name is None else str(name)
