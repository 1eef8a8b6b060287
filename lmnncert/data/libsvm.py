"""LIBSVM and SVMlight files: a label, then index:value for each feature that is not zero.

scikit-learn's load_svmlight_file cannot be used: scikit-learn is only an optional extra, and that reader
names no row in its errors, fails on text labels and lets nan through.
"""

import re
from array import array

import numpy as np

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from .cells import number
from .labels import read_labels
from .model import Data, quote, require_shape
from .source import PREAMBLE, Text

_ROW = re.compile(r"[^\s:;]++(\s++(qid|[0-9]++):[^\s,;:]++)++\s*+(#.*)?")
_ENTRY = re.compile(r"([0-9]{1,30}):([^,']*)")


def is_libsvm(start: list[str]) -> bool:
    rows = [line for line in start if not line.startswith("#")][:50]
    return any(_ROW.fullmatch(line) for line in rows[-5:] + rows[:1])


def read_libsvm(text: Text, notes: list[str]) -> Data:
    lines, ends, indices, values = array("q"), array("q"), array("H"), array("d")
    labels: list[str] = []
    highest, queries = 0, False
    for line, content in enumerate(text.lines(), 1):
        if not (words := content.partition("#")[0].split()):
            continue
        label, *entries = words
        if ":" in label or "," in label:
            raise InputError(f"row {line} must start with one label, but it starts with {quote(label)}")
        if entries and entries[0].startswith("qid:"):
            queries, entries = True, entries[1:]
        row = _entries(line, entries)
        if row and max(row) > highest:
            highest = max(row)
            limits.require(f"features (by the index in row {line})", highest, limits.FEATURES)
            require_shape(max(text.filled - PREAMBLE, 0), highest)
        indices.extend(row)
        values.extend(row.values())
        ends.append(len(values))
        lines.append(line)
        labels.append(label)
    if not values:
        raise InputError("it has no index:value entries")
    first = min(min(indices), 1)
    n, d = len(labels), highest + 1 - first
    require_shape(n, d)
    notes.append(f"LIBSVM, with indices {first} to {highest}; an entry that is left out is 0")
    if queries:
        notes.append("skipped the qid entries")
    y = read_labels(labels, lambda i: f"row {lines[i]}", notes, chosen=True)
    X = np.zeros((n, d))
    rows = np.repeat(np.arange(n, dtype=np.int32), np.diff(ends, prepend=0))
    X[rows, np.asarray(indices) - first] = values
    return Data(X, y, tuple(f"feature {first + c}" for c in range(d)), "label", tuple(notes))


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
