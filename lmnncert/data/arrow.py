"""Parquet, and Arrow's own files and streams (also called Feather), decoded by pyarrow."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from ..text import count
from .frames import Frame, time_error
from .model import cut, quote
from .source import PREAMBLE, spooled

COLUMNS = limits.FEATURES + PREAMBLE
_MARKS = {b"PAR1\x15": "Parquet", b"ARROW1\0\0": "Arrow", b"\xff\xff\xff\xff": "Arrow", b"FEA1": "Feather"}


def arrow_kind(start: bytes) -> str | None:
    binary = b"\0" in start  # FEA1 may well be the name of a column
    return next((kind for mark, kind in _MARKS.items() if binary and start.startswith(mark)), None)


def read_arrow(file: IO[bytes], start: bytes) -> "ArrowTable":
    if not isinstance(file, io.BufferedReader | io.BufferedRandom):  # pyarrow seeks, and gzip is slow to
        with spooled(file) as copy:
            return read_arrow(copy, start)
    kind = arrow_kind(start)
    try:
        import pyarrow
    except ImportError:
        raise InputError(
            f"it is {kind}, which needs pyarrow: run pip install 'lmnncert[arrow]', or save it as CSV"
        ) from None
    # Its own handle, since pyarrow's threads can outlive the interpreter while they hold a Python file.
    with _damage(), pyarrow.OSFile(str(file.name)) as source:
        table, declared = _parquet(source) if kind == "Parquet" else _arrow(source, start)
        table.validate(full=True)
        sheet = ArrowTable(table, declared)
    sheet.notes.insert(0, str(kind))
    return sheet


@contextmanager
def _damage() -> Iterator[None]:
    import pyarrow

    try:
        yield
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"it is damaged or cut short, or pyarrow cannot read it: {cut(error, 120)}"
        ) from None


def _parquet(source: Any) -> tuple[Any, Any]:
    """The table, and its schema as declared."""
    from pyarrow import parquet

    file = parquet.ParquetFile(source)
    about = file.metadata
    limits.require("rows", about.num_rows, limits.ROWS)
    limits.require("columns", about.num_columns, COLUMNS)
    groups = [about.row_group(g) for g in range(about.num_row_groups)]
    chunks = [group.column(c) for group in groups for c in range(group.num_columns)]
    size = sum(max(8 * chunk.num_values, chunk.total_uncompressed_size) for chunk in chunks)
    limits.require("unpacked bytes", size, limits.ARRAY_BYTES)
    # As dictionaries, texts take no more room than they do in the file, however often they recur.
    texts = [c for c in range(about.num_columns) if about.schema.column(c).physical_type == "BYTE_ARRAY"]
    table = parquet.ParquetFile(source, metadata=about, read_dictionary=texts).read(use_threads=False)
    return table, file.schema_arrow


def _arrow(source: Any, start: bytes) -> tuple[Any, Any]:
    import pyarrow

    if start.startswith(b"FEA1"):
        raise InputError(
            "it is Feather of version 1: write it again with pandas or arrow, which use version 2"
        )
    if start.startswith(b"ARROW1"):
        reader = pyarrow.ipc.open_file(source)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    else:
        batches = reader = pyarrow.ipc.open_stream(source)
    limits.require("columns", len(reader.schema), COLUMNS)
    kept, rows, size = [], 0, 0
    for batch in batches:
        rows, size = rows + batch.num_rows, size + batch.get_total_buffer_size()
        limits.require("rows", rows, limits.ROWS)
        limits.require("unpacked bytes", size, limits.ARRAY_BYTES)
        kept.append(batch)
    return pyarrow.Table.from_batches(kept, reader.schema), reader.schema


class ArrowTable(Frame):
    """pandas' index comes first, as in its CSV files. A column of vectors is one column for each entry."""

    def __init__(self, table: Any, declared: Any = None) -> None:
        import pyarrow

        if not table.num_rows or not table.num_columns:
            raise InputError(f"it is empty: it has {table.num_rows} rows and {table.num_columns} columns")
        fields = list(table.schema if declared is None else declared)
        index, categoricals = _from_pandas(table.schema if declared is None else declared)
        stored = list(table.columns)
        if counter := _range_index(index, table.num_rows):
            fields.append(pyarrow.field(counter[0], pyarrow.int64()))
            stored.append(pyarrow.chunked_array([pyarrow.array(counter[1], pyarrow.int64())]))
            index.append(counter[0])
        names: list[str] = []
        self._arrays: list[Any] = []
        nominal, vectors = set(), []
        for c in sorted(range(len(fields)), key=lambda c: fields[c].name not in index):
            field, column = fields[c], pyarrow.chunked_array(stored[c])
            name = "" if field.name in index and field.name.startswith("__index_level_") else field.name
            if pyarrow.types.is_dictionary(field.type) or field.name in categoricals:
                nominal.add(len(names))
            if entries := _entries(column, COLUMNS - len(names)):
                vectors.append(f"{quote(name)} holds vectors, and became {count(len(entries), 'column')}")
            names += [f"{name}[{at}]" for at in range(len(entries))] or [name]
            self._arrays += entries or [column]
        super().__init__(names, (table.num_rows, len(names)), self._values)
        self.notes += vectors
        self.columns.nominal = nominal
        self.columns.row_names = range(sum(field.name in index for field in fields))

    def _values(self, c: int) -> NDArray[Any]:
        with _damage():
            return np.concatenate([_numpy(chunk) for chunk in self._arrays[c].chunks if len(chunk)])

    def _is_time(self, c: int) -> bool:
        import pyarrow

        return bool(pyarrow.types.is_temporal(self._arrays[c].type))

    def has_words(self, c: int) -> bool:
        return not self._is_time(c) and super().has_words(c)

    def numbers(self, c: int) -> NDArray[Any]:
        import pyarrow

        if self._is_time(c):
            raise time_error(self.columns.place(c))
        values = self.values(c)
        if pyarrow.types.is_boolean(self._arrays[c].type):
            self.notes.append(f"read true as 1 and false as 0 in {self.columns.place(c)}")
        if pyarrow.types.is_decimal(self._arrays[c].type):
            self.notes.append(f"read the decimals in {self.columns.place(c)} as the nearest floats")
            # Python rounds them correctly, and pyarrow's cast does not.
            return np.array([np.nan if value is None else float(value) for value in values])
        return values


def _from_pandas(schema: Any) -> tuple[list[Any], list[Any]]:
    """The names of pandas' index columns, and of its categoricals: Parquet forgets those of numbers."""
    about = schema.pandas_metadata or {}
    try:
        categoricals = [c.get("field_name") for c in about["columns"] if c["pandas_type"] == "categorical"]
        return list(about["index_columns"]), categoricals
    except (KeyError, TypeError, AttributeError):
        return [], []


def _range_index(index: list[Any], n: int) -> tuple[str, range] | None:
    """An index of evenly spaced numbers is stored only as a range. With a name, it is the user's own."""
    for part in index:
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            numbers = range(part["start"], part["stop"], part["step"])
            if isinstance(part["name"], str) and len(numbers) == n:
                return part["name"], numbers
    return None


def _entries(column: Any, most: int) -> list[Any]:
    """A column for each entry, if `column` holds lists of one length, and that is at most `most`."""
    import pyarrow
    from pyarrow import compute

    if not isinstance(column.type, pyarrow.ListType | pyarrow.LargeListType | pyarrow.FixedSizeListType):
        return []
    lengths = compute.unique(compute.list_value_length(column)).drop_null().to_pylist()
    if len(lengths) != 1 or lengths[0] > most:
        return []
    return [compute.list_element(column, at) for at in range(lengths[0])]


def _numpy(array: Any) -> NDArray[Any]:
    """The values unchanged, with None or NaN for a null, and times as text."""
    import pyarrow

    kind = array.type
    if pyarrow.types.is_dictionary(kind):
        values = np.append(_numpy(array.dictionary).astype(object), np.array([None]))
        codes = array.indices.cast(pyarrow.int64()).fill_null(-1).to_numpy()
        return np.asarray(values[codes])
    if pyarrow.types.is_temporal(kind):
        array = array.cast(pyarrow.string())
    whole = pyarrow.types.is_integer(kind) or pyarrow.types.is_boolean(kind)
    if pyarrow.types.is_floating(kind) or (whole and not array.null_count):
        return np.asarray(array.to_numpy(zero_copy_only=False))
    return np.fromiter(array.to_pylist(), dtype=object, count=len(array))
