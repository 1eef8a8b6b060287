"""Telling a file's format from its contents, and handing it to the right reader."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

from lmnn_verify.input import limits
from lmnn_verify.input.archive import Archive
from lmnn_verify.input.errors import InputError

from .arff import is_arff, read_arff
from .arrays import from_arrays
from .delimited import split
from .libsvm import is_libsvm, read_libsvm
from .matfile import is_mat
from .matlab import read_mat_data
from .model import Data, Options, about, cut, listed, require_shape
from .source import Text, head, opened, spooled
from .table import Table, read_table
from .workbook import require_modest, sheet_rows

#: Files that are given by mistake, by their first bytes.
FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password: save it as .xlsx or CSV",
    b"PAR1\x15": "Parquet: save it as CSV, or pass a DataFrame to the Python API",
    b"\x89HDF": "HDF5: save it as CSV or .npz",
    b"\x93NUMPY": "one array with no labels: write numpy.savez(path, X=X, y=y)",
    b"\x80\x04\x95": "a pickle, which is never loaded: save it as CSV or .npz",
    b"\x80\x05\x95": "a pickle, which is never loaded: save it as CSV or .npz",
    b"\x28\xb5\x2f\xfd": "packed with zstd: unpack it first",
    b"%PDF-": "a PDF: give the table as CSV",
    b"<!DOCTYPE": "a web page, as a failed download leaves: give the table as CSV",
    b"<html": "a web page, as a failed download leaves: give the table as CSV",
    b"<?xml": "XML: save it as .xlsx or CSV",
    b'{"': "JSON: save it as CSV",
    b"[{": "JSON: save it as CSV",
    b"version https://git-lfs": "a Git LFS pointer: run git lfs pull",
}
_SHEET_OPTIONS = ("label", "drop", "header", "index", "skip_rows", "decimal", "sheet")


def read_file(path: str | os.PathLike[str], options: Options) -> Data:
    with about(path), opened(path) as file:
        return replace(_read(file, options), source=Path(path).name)


def _read(file: IO[bytes], options: Options) -> Data:
    notes: list[str] = []
    start = head(file)
    if is_zip(start):
        with unzipped(file) as package:
            if isinstance(package, Archive):
                options.refuse("an .npz file, which holds X and y")
                return _read_npz(package)
            options.refuse("a workbook", but=_SHEET_OPTIONS)
            with sheet_rows(package, options.sheet, notes) as rows:
                _note_skip(options, notes)
                return read_table(Table(islice(rows, options.skip_rows, None), options, notes))
    refuse_foreign(start)
    if is_mat(start):
        options.refuse("a .mat file, which holds X and y")
        return read_mat_data(file)
    text = Text(file, options.encoding, notes)
    lines = list(islice(filter(None, (line.strip() for line in text.lines() if line[0] not in "%#")), 50))
    if is_arff(lines):
        options.refuse("an ARFF file", but=("label", "drop", "index", "encoding"))
        names, rows = read_arff(text, notes)
        return read_table(Table(rows, replace(options, decimal="."), notes, names=names), text.filled)
    if is_libsvm(lines) and options.separator is None:
        options.refuse("a LIBSVM file, whose label comes first", but=("encoding",))
        return read_libsvm(text, notes)
    options.refuse("a text file", but=[name for name in vars(options) if name != "sheet"])
    _note_skip(options, notes)
    rows, separator = split(text, options, notes)
    return read_table(Table(rows, options, notes, separator), text.filled - options.skip_rows)


def _note_skip(options: Options, notes: list[str]) -> None:
    if options.skip_rows:
        notes.append(f"skipped up to row {options.skip_rows:,}, as asked")


def refuse_foreign(start: bytes) -> None:
    for mark, what in FOREIGN.items():
        if start.startswith(mark):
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


def _read_npz(archive: Archive) -> Data:
    if "X" not in archive or "y" not in archive:
        held = listed(map(cut, archive.names))
        raise InputError(
            f"it needs arrays named X and y, but holds {held}: write numpy.savez(path, X=X, y=y)"
        )
    shape = archive.header("X").shape
    if len(shape) != 2:
        raise InputError(f"X must have one row for each point, but its shape is {shape}")
    require_shape(*shape)
    labels = archive.header("y").shape
    limits.require("labels", max(labels, default=0), limits.ROWS)
    others = [cut(name) for name in archive.names if name not in ("X", "y")]
    notes = [f"used the arrays X and y, not {listed(others)}"] if others else []
    return from_arrays(archive.array("X"), archive.array("y"), notes)
