"""LIBSVM and SVMlight files: a label, then index:value for each feature that is not zero.

scikit-learn's load_svmlight_file cannot be used: scikit-learn is only an optional extra, and that reader
names no row in its errors, fails on text labels and lets nan through.
"""

import re
from array import array
from dataclasses import replace

import numpy as np

from lmnn_verify.input import limits
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from .cells import number
from .frames import Frame, array_sheet
from .labels import read_labels
from .lookalikes import find_lookalikes
from .model import Data, quote, require_shape
from .preparation import Preparation
from .source import PREAMBLE, Text

_ROW = re.compile(r"[^\s:;]++(\s++(qid|[0-9]++):[^\s,;:]++)++\s*+(#.*)?")
_ENTRY = re.compile(r"([0-9]{1,30}):([^,']*)")
_BASE = re.compile(r"#.*\bind(?:ices|exes) (?:are )?(zero|one|0|1)[- ]based", re.IGNORECASE)


def is_libsvm(start: list[str], *, labelled: bool = True) -> bool:
    rows = [line for line in start if not line.startswith("#")][:50]
    return any(
        _ROW.fullmatch(line) or (not labelled and _ROW.fullmatch(f"0 {line}"))
        for line in rows[-5:] + rows[:1]
    )


class _Entries:
    """All that a file holds. A row without a label has "" for one, if labels are optional."""

    def __init__(self, text: Text, notes: list[str], *, labelled: bool) -> None:
        self.lines, self.ends, self.indices, self.values = array("q"), array("q"), array("H"), array("d")
        self.labels: list[str] = []
        #: The first index, if a comment above the rows gives it, as scikit-learn's does.
        self.declared: int | None = None
        self.highest, queries = 0, False
        for line, content in enumerate(text.lines(), 1):
            if not (entries := content.partition("#")[0].split()):
                if not self.lines and (base := _BASE.match(content.strip())):
                    self.declared = int(base[1].lower() in ("one", "1"))
                continue
            label = entries.pop(0) if labelled or ":" not in entries[0] else ""
            if ":" in label or "," in label:
                raise InputError(f"row {line} must start with one label, but it starts with {quote(label)}")
            if entries and entries[0].startswith("qid:"):
                queries, entries = True, entries[1:]
            row = _entries(line, entries)
            if row and max(row) > self.highest:
                self.highest = max(row)
                limits.require(f"features (by the index in row {line})", self.highest, limits.FEATURES)
                require_shape(max(text.filled - PREAMBLE, 0), self.highest)
            if self.declared == 1 and 0 in row:
                raise InputError(f"row {line} has the index 0, but the header says that indices start at 1")
            self.indices.extend(row)
            self.values.extend(row.values())
            self.ends.append(len(self.values))
            self.lines.append(line)
            self.labels.append(label)
        if queries:
            notes.append("skipped the qid entries")

    def dense(self, first: int, d: int) -> Floats:
        n = len(self.labels)
        require_shape(n, d)
        rows = np.repeat(np.arange(n, dtype=np.int32), np.diff(self.ends, prepend=0))
        columns = np.asarray(self.indices).astype(np.int32) - first
        if (outside := (columns < 0) | (columns >= d)).any():
            at = outside.argmax()
            raise InputError(
                f"row {self.lines[rows[at]]} has the index {self.indices[at]}, "
                f"but the model's features are {first} to {first + d - 1}"
            )
        X = np.zeros((n, d))
        X[rows, columns] = self.values
        return X


def read_libsvm(text: Text, notes: list[str]) -> Data:
    file = _Entries(text, notes, labelled=True)
    if not file.values:
        raise InputError("it has no index:value entries")
    first = min(min(file.indices), 1) if file.declared is None else file.declared
    X = file.dense(first, file.highest + 1 - first)
    notes.append(f"LIBSVM, with indices {first} to {file.highest}; an entry that is left out is 0")
    y = read_labels(file.labels, lambda i: f"row {file.lines[i]}", notes, chosen=True)
    preparation = Preparation.plain([""] * X.shape[1], "label", y)
    preparation = replace(preparation, first_index=first, lookalikes=find_lookalikes(X, preparation.classes))
    return Data(X, y, preparation.features, preparation.label, tuple(notes), _preparation=preparation)


def libsvm_rows(text: Text, notes: list[str], preparation: Preparation) -> Frame:
    """New rows may lack the first and the last features, so the model says which indices there are."""
    file = _Entries(text, notes, labelled=False)
    d, first = len(preparation.inputs), preparation.first_index
    if first is not None and file.declared not in (None, first):
        raise InputError(
            f"its header says that indices start at {file.declared}, "
            f"but the training file's started at {first}: write both files in the same way"
        )
    if first is None:
        first = file.declared
    if first is None:
        if 0 not in file.indices and file.highest < d:
            raise InputError(
                "its indices may start at 0 or at 1, and the model was not fitted on a LIBSVM file: "
                "add the first line '# Column indices are one-based', or zero-based"
            )
        first = int(0 not in file.indices)
    sheet = array_sheet(file.dense(first, d), file.labels if any(file.labels) else None)
    sheet.notes, sheet.lines = notes, file.lines
    sheet.columns.typed = ()
    notes.append(f"LIBSVM, with indices {first} to {first + d - 1}; an entry that is left out is 0")
    return sheet


def _entries(line: int, entries: list[str]) -> dict[int, float]:
    row: dict[int, float] = {}
    for entry in entries:
        if not (match := _ENTRY.fullmatch(entry)):
            raise InputError(f"row {line}: {quote(entry)} is not index:value, with a decimal point")
        index = int(match[1])
        if index in row:
            raise InputError(f"row {line}: the index {index} comes twice")
        try:
            row[index] = number(match[2], ".")
        except ValueError:
            raise InputError(f"row {line}, index {index}: {quote(match[2])} is not a finite number") from None
    return row
