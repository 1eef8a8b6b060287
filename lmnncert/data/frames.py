"""Columns whose values already have types: those of arrays, lists, sparse matrices and DataFrames."""

import numbers
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.arrays import Floats, as_array, real_array
from lmnn_verify.input.errors import InputError

from .cells import MissingValue, NotNumber, gap_rules
from .columns import Columns
from .model import quote, require_shape
from .sheet import Cells, Request, Sheet
from .table import SAMPLE_ROWS

#: An array of strings has no null, and these are what astype(str) makes of one.
GAPS_AS_TEXT = ("", "nan", "<NA>")


class Frame(Sheet):
    """Columns whose values already have types. `values(c)` gives column c."""

    def __init__(
        self, names: Sequence[str] | None, shape: tuple[int, int], values: Callable[[int], NDArray[Any]]
    ) -> None:
        self.n, width = shape
        limits.require("rows", self.n, limits.ROWS)
        self.values, self.notes = values, []
        #: The rows' numbers, if they came from a file.
        self.lines: Sequence[int] = ()
        tidy = None if names is None else [" ".join(name.split()) for name in names]
        self.columns = Columns(tidy, width, lambda c: list(map(spelled, values(c)[:SAMPLE_ROWS].tolist())))
        self.columns.typed = range(width)

    def row(self, i: int) -> str:
        return str(self.lines[i]) if self.lines else f"{i} (from 0)"

    def has_words(self, c: int) -> bool:
        values = self.values(c)
        return values.dtype.kind in "OUST" and any(isinstance(v, str | bytes) for v in values.tolist())

    def numbers(self, c: int) -> NDArray[Any]:
        """Column c, when it is to be a feature."""
        return self.values(c)

    def read(self, request: Request) -> Cells:
        require_shape(self.n, len(request.numeric))
        X = np.empty((self.n, len(request.numeric)))
        for at, c in enumerate(request.numeric):
            X[:, at] = exactly(self.numbers(c), partial(self.place, c=c), request.gaps)
        text = {c: list(map(spelled, _items(self.values(c)))) for c in request.text}
        return Cells(request.numeric, X, text, range(self.n))


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "__getitem__") and not isinstance(value, np.ndarray)


def frame_sheet(frame: Any) -> Frame:
    keys = list(frame.columns)
    if not keys or not len(frame):
        raise InputError(f"the DataFrame is empty: it has {len(frame)} rows and {len(keys)} columns")

    def series(c: int) -> Any:
        return frame.iloc[:, c] if hasattr(frame, "iloc") else frame[keys[c]]

    def values(c: int) -> NDArray[Any]:
        column = series(c)
        # Beside a gap, pandas would round long integers to floats.
        if getattr(column, "hasnans", False) and not isinstance(column.dtype, np.dtype):
            column = column.astype(object).where(column.notna(), None)
        return np.asarray(column)

    sheet = Frame(list(map(str, keys)), (len(frame), len(keys)), values)
    kinds = (str(kind).lower() for kind in getattr(frame, "dtypes", ()))
    sheet.columns.nominal = {
        c for c, kind in enumerate(kinds) if kind.startswith(("categor", "enum", "dict"))
    }
    return sheet


def array_sheet(X: Any, y: Any = None) -> Frame:
    given = matrix(X)
    n, d = given.shape
    labels = [] if y is None else [label_column(y, n)]
    sheet = Frame(None, (n, d + len(labels)), lambda c: given[:, c] if c < d else labels[0])
    sheet.inputs, sheet.columns.nulls = d, GAPS_AS_TEXT
    return sheet


def _first_look(name: str, value: Any) -> NDArray[Any]:
    """As `as_array`, but a list of mixed types passes, so that the caller can name the entry at fault."""
    if isinstance(value, list | tuple):
        with suppress(TypeError, ValueError, RuntimeError):
            return np.asarray(value)
    return as_array(name, value)


def matrix(X: Any) -> NDArray[Any]:
    if len(shape := getattr(X, "shape", ())) == 2:
        require_shape(*shape)
    given = _first_look("X", X.toarray() if hasattr(X, "toarray") else X)
    if given.ndim != 2 or not given.size:
        hint = ": for one feature, pass X.reshape(-1, 1)" if given.ndim == 1 and given.size else ""
        raise InputError(f"X must have one row for each point, but its shape is {given.shape}{hint}")
    require_shape(*given.shape)
    if isinstance(X, list | tuple) and (given.dtype.kind != "f" or (abs(given) >= 2**53).any()):
        given = np.array(X, dtype=object)  # numpy would round a long integer, or turn numbers into text
    return given


def exactly(given: NDArray[Any], place: Callable[..., str], gaps: bool = False) -> Floats:
    """`given` as float64, with no number changed. `place` takes the indices of an entry."""
    if given.dtype.kind in "biuf":
        with suppress(InputError):  # the fault is found again below, to be named by its place
            if gaps and (absent := np.isnan(given)).any():
                return np.where(absent, np.nan, real_array("X", np.where(absent, 0, given), given.ndim))
            return real_array("X", given, given.ndim)
    elif given.dtype.kind in "mM":
        raise time_error(place(*[0] * given.ndim))
    elif given.dtype.kind == "O" and set(map(type, given.flat)) <= {int, float, bool, type(None)}:
        with suppress(OverflowError):
            quick = given.astype(np.float64)  # None becomes NaN
            if ((abs(quick) < 2**53) | (np.isnan(quick) & gaps)).all():
                return quick
    result = np.empty(given.shape)
    for at, item in np.ndenumerate(given):
        value = item.item() if isinstance(item, np.generic) else item
        if spelled(value) == "":
            if not gaps:
                raise MissingValue(
                    f"{place(*at)}: missing value ({value})", f"fill it in, or pass {gap_rules()}"
                )
            result[at] = np.nan
            continue
        if isinstance(value, str | bytes):
            raise NotNumber(
                f"{place(*at)}: {quote(value)} is not a real number",
                f"convert it, leave it out with {option('--drop')}, "
                f"or pass {option('--one-hot')} if the column holds categories",
            )
        if not _is_real(value):
            raise NotNumber(
                f"{place(*at)}: {quote(value)} is not a real number",
                f"convert it, or leave it out with {option('--drop')}",
            )
        try:
            result[at] = nearest = float(value)
        except (OverflowError, ValueError, TypeError):
            nearest = np.inf
        if not np.isfinite(nearest):
            raise InputError(f"{place(*at)}: every number must be finite, and within float64's range")
        if nearest != value:
            raise InputError(f"{place(*at)}: float64 cannot hold {quote(value)} exactly: round it first")
    return result


def time_error(place: str) -> NotNumber:
    return NotNumber(
        f"{place} is a time, not a number", f"convert it, or leave it out with {option('--drop')}"
    )


def _is_real(value: object) -> bool:
    return isinstance(value, numbers.Number) and not isinstance(value, complex)  # Decimal is no numbers.Real


def label_column(y: Any, n: int) -> NDArray[Any]:
    given = _first_look("y", y)
    if isinstance(y, list | tuple) and given.dtype.kind in "USf":
        given = np.array(y, dtype=object)  # numpy would turn a NaN among strings into "nan"
    if given.shape == (n, 1):
        given = given[:, 0]
    if given.shape != (n,):
        raise InputError(f"y must have one label for each of the {n:,} rows, but its shape is {given.shape}")
    return given


def _items(values: NDArray[Any]) -> list[Any]:
    return list(values) if values.dtype.kind in "mM" else values.tolist()  # which makes integers of times


def spelled(value: object) -> str:
    """A value as a file would hold it; "" for each of the ways that libraries mark a missing one."""
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, np.datetime64 | np.timedelta64 | Decimal) and str(value) in ("NaT", "NaN"):
        return ""
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return ""
        return str(int(value)) if float(value).is_integer() else str(value)
    return hex(value) if isinstance(value, int) and value.bit_length() > 10_000 else str(value)
