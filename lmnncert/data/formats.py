"""Telling a file's format from its contents, and handing it to the right reader."""

import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from lmnn_verify.input import limits
from lmnn_verify.input.archive import Archive, read_body, read_header
from lmnn_verify.input.errors import InputError

from .arff import is_arff, read_arff
from .arrays import from_arrays
from .arrow import arrow_kind, read_arrow
from .delimited import split
from .frames import array_sheet
from .layout import Layout, find_layout
from .libsvm import is_libsvm, libsvm_rows, read_libsvm
from .matfile import is_mat
from .matlab import read_mat_arrays
from .model import Data, Options, Row, about, cut, listed, require_shape
from .preparation import Preparation
from .row_layout import known_layout, names_among
from .rows import Rows, prepare_rows
from .sheet import Sheet
from .source import Text, head, opened, spooled, unpacked_size
from .table import Table
from .training import read_sheet
from .workbook import require_modest, sheet_rows

#: Files that are given by mistake, by their first bytes.
FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password: save it as .xlsx or CSV",
    b"PAR1\x15": "Parquet, which is read only as a table of data: save it as CSV",
    b"ARROW1\0": "Arrow, which is read only as a table of data: save it as CSV",
    b"\x89HDF": "HDF5: save it as CSV or .npz",
    b"\x93NUMPY": "one array with no labels: write numpy.savez(path, X=X, y=y)",
    b"\x80\x04\x95": "a pickle, which is never loaded: save it as CSV or .npz",
    b"\x80\x05\x95": "a pickle, which is never loaded: save it as CSV or .npz",
    b"\x28\xb5\x2f\xfd": "packed with zstd: unpack it first",
    b"%PDF-": "a PDF: give the table as CSV",
    b"version https://git-lfs": "a Git LFS pointer: run git lfs pull",
}
#: The same for text, which may be indented, or in UTF-16.
FOREIGN_TEXT = {
    rb"(?i)<(!doctype|html)": "a web page, as a failed download leaves: give the table as CSV",
    rb"<\?xml": "XML: save it as .xlsx or CSV",
    rb'\{\s*"|\[\s*\{|\[\s*\[\s*(?:"|[^\s,]+,)|\[[ \t]*[\r\n]': "JSON: save it as CSV",
}
#: The options that apply to any table with named columns, and those for rows of cells besides.
TABLE_OPTIONS = ("label", "drop", "index", "one_hot", "missing")
_CELL_OPTIONS = (*TABLE_OPTIONS, "header", "skip_rows", "decimal")


def read_file(path: str | os.PathLike[str], options: Options) -> Data:
    with about(path), opened(path) as file, _contents(file, options, None) as found:
        data = found if isinstance(found, Data) else read_sheet(found, options)
        return replace(data, source=Path(path).name)


def read_file_rows(
    path: str | os.PathLike[str], preparation: Preparation, options: Options, labelled: bool
) -> Rows:
    with about(path), opened(path) as file, _contents(file, options, preparation) as found:
        assert isinstance(found, Sheet)
        return prepare_rows(found, preparation, options, labelled)


@contextmanager
def _contents(file: IO[bytes], options: Options, model: Preparation | None) -> Iterator[Sheet | Data]:
    """A table to be read, or the Data of a format that leaves nothing to choose. New rows are a table."""
    notes: list[str] = []
    start = head(file)
    if is_zip(start):
        with unzipped(file) as package:
            if isinstance(package, Archive):
                options.refuse("an .npz file, which holds X and y", but=("missing",))
                yield _arrays(*_npz_arrays(package, notes, labelled=not model), options, model, notes)
                return
            options.refuse("a workbook", but=(*_CELL_OPTIONS, "sheet"))
            with sheet_rows(package, options.sheet, notes, least=1 if model else 2) as rows:
                _note_skip(options, notes)
                yield _table(islice(rows, options.skip_rows, None), options, model, notes)
    elif kind := arrow_kind(start):
        options.refuse(f"{'an' if kind == 'Arrow' else 'a'} {kind} file", but=TABLE_OPTIONS)
        yield read_arrow(file, start)
    elif model and start.startswith(b"\x93NUMPY"):
        options.refuse("an .npy file", but=("missing",))
        header = read_header(file, "X", unpacked_size(file, limits.ARRAY_BYTES))
        yield array_sheet(read_body(file, "X", header))
    else:
        refuse_foreign(start)
        if is_mat(start):
            options.refuse("a .mat file, which holds X and y", but=("missing",))
            X, y = read_mat_arrays(file, labelled=not model, gaps=bool(model) or options.missing != "refuse")
            yield _arrays(
                X, y, options, model, ["MATLAB variable X" if y is None else "MATLAB variables X and y"]
            )
        else:
            yield _text(Text(file, options.encoding, notes), options, model, notes)


def _text(text: Text, options: Options, model: Preparation | None, notes: list[str]) -> Sheet | Data:
    lines = list(islice(filter(None, (line.strip() for line in text.lines() if line[0] not in "%#")), 50))
    if is_arff(lines):
        options.refuse("an ARFF file", but=(*TABLE_OPTIONS, "encoding"))
        return read_arff(text, notes)
    if is_libsvm(lines, labelled=not model or model.first_index is None) and options.separator is None:
        options.refuse(
            "a LIBSVM file, whose label comes first", but=("encoding", "missing") if model else ("encoding",)
        )
        return libsvm_rows(text, notes, model) if model else read_libsvm(text, notes)
    options.refuse("a text file", but=(*_CELL_OPTIONS, "separator", "encoding"))
    _note_skip(options, notes)
    names = partial(names_among, preparation=model) if model and model.named else None
    rows, separator = split(text, options, notes, names)
    return _table(rows, options, model, notes, separator, text.filled - options.skip_rows)


def _table(
    rows: Iterable[Row],
    options: Options,
    model: Preparation | None,
    notes: list[str],
    separator: str | None = None,
    at_most: int = 0,
) -> Table:
    def judge(sample: list[Row]) -> Layout:
        if model:
            return known_layout(sample, model, options, notes)
        return find_layout(sample, options.header, notes)

    mark = model.mark if model else "."
    return Table(
        rows, judge, notes, separator=separator, decimal=options.decimal, usual_mark=mark, at_most=at_most
    )


def _arrays(X: Any, y: Any, options: Options, model: Preparation | None, notes: list[str]) -> Sheet | Data:
    if not model:
        return from_arrays(X, y, notes, options.missing)
    sheet = array_sheet(X, y)
    sheet.notes = notes
    return sheet


def _note_skip(options: Options, notes: list[str]) -> None:
    if options.skip_rows:
        notes.append(f"skipped up to row {options.skip_rows:,}, as asked")


def refuse_foreign(start: bytes) -> None:
    for mark, what in FOREIGN.items():
        if start.startswith(mark):
            raise InputError(f"it is {what}")
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    for pattern, what in FOREIGN_TEXT.items():
        if re.match(pattern, text):
            raise InputError(f"it is {what}")
    if start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]:
        raise InputError("it is a tar archive: unpack it first")


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\3\4", b"PK\5\6"))


@contextmanager
def unzipped(file: IO[bytes]) -> Iterator[Archive | IO[bytes]]:
    """A zip file as an Archive if numpy wrote it, or as a stream if it is a workbook of modest size."""
    if not isinstance(file, io.BufferedReader | io.BufferedRandom):  # zip needs to seek, and gzip is slow to
        with spooled(file) as copy, unzipped(copy) as package:
            yield package
        return
    try:
        with zipfile.ZipFile(file) as listing:
            parts = listing.infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError("it starts like an .xlsx or .npz file, but is damaged or cut short") from None
    names = [part.filename for part in parts]
    if any(name.endswith(".npy") for name in names):
        with Archive(file.name) as archive:
            archive.path = "it"  # for messages, since `file` may be a temporary copy
            yield archive
    elif "[Content_Types].xml" in names and "xl/workbook.bin" not in names:
        require_modest(parts)
        yield file
    else:
        raise InputError(
            f"it is a zip file of {listed(map(cut, names), 3) or 'nothing'}, not .xlsx or .npz: "
            "unpack it, or save it as .xlsx or CSV"
        )


def _npz_arrays(archive: Archive, notes: list[str], *, labelled: bool) -> tuple[Any, Any]:
    if "X" not in archive or (labelled and "y" not in archive):
        held = listed(map(cut, archive.names))
        raise InputError(
            f"it needs arrays named X and y, but holds {held}: write numpy.savez(path, X=X, y=y)"
        )
    shape = archive.header("X").shape
    if len(shape) != 2:
        raise InputError(f"X must have one row for each point, but its shape is {shape}")
    require_shape(*shape)
    if "y" in archive:
        limits.require("labels", max(archive.header("y").shape, default=0), limits.ROWS)
    if others := [cut(name) for name in archive.names if name not in ("X", "y")]:
        notes.append(
            f"used {'the arrays X and y' if 'y' in archive else 'the array X'}, not {listed(others)}"
        )
    return archive.array("X"), archive.array("y") if "y" in archive else None
