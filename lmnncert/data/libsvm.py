"""LIBSVM and SVMlight files: a label, then index:value for each feature that is not zero.

scikit-learn's load_svmlight_file cannot be used: scikit-learn is only an optional extra, and that reader
names no row in its errors, needs a number as every row's label, and lets nan through.
"""

import re
from dataclasses import replace

import numpy as np

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from .frames import array_table
from .model import SPARE, Guess, quote, require_shape
from .preparation import Preparation
from .source import Text, count_byte, lines_of
from .table import Table

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
#: The label, which new rows may lack, and the entries.
_ROW = re.compile(rf"(?:([^\s:,;]++)(?!\S)\s*+)?(?:qid:\d++\s*+)?((?:\d++:{_NUMBER}(?!\S)\s*+)*+)", re.ASCII)
_BASE = re.compile(r"#.*\bind(?:ices|exes) (?:are )?(zero|one|0|1)[- ]based", re.IGNORECASE)


def is_libsvm(start: list[str], model: Preparation | None) -> bool:
    """Rows without labels look like times of day, so they count only for a model of a LIBSVM file."""
    rows = [row for row in map(_ROW.fullmatch, start[:1] + start[-5:]) if row and row[2]]
    return any(row[1] or (model and model.first_index is not None) for row in rows)


def read_libsvm(content: Text, model: Preparation | None, notes: list[str]) -> Table:
    """New rows may lack the first and the last features, so their `model` says which indices there are."""
    labels, lines, entries, declared, highest = [], list[int](), [], None, 0
    least = count_byte(content, b"\n") - SPARE  # of rows
    for line, whole in enumerate(lines_of(content), 1):
        if not (text := whole.partition("#")[0].strip()):
            if not lines and (base := _BASE.match(whole.strip())):  # as scikit-learn writes
                declared = int(base[1].lower() in ("one", "1"))
            continue
        if not (row := _ROW.fullmatch(text)):
            raise InputError(
                f"row {line} is not one label, then index:number for each feature: {quote(text)}"
            )
        pairs = np.array(row[2].replace(":", " ").split(), float).reshape(-1, 2)
        if len(set(pairs[:, 0].tolist())) < len(pairs) or not np.isfinite(pairs).all():
            raise InputError(f"row {line} has an index twice, or a number that is too large for float64")
        highest = max(highest, int(pairs[:, 0].max(initial=0)))
        limits.require(f"features (by an index in row {line})", highest, limits.FEATURES)
        require_shape(least, highest)
        labels.append(row[1] or "")
        lines.append(line)
        entries.append(pairs)
    indices, values = np.concatenate(entries).T
    first = model.first_index if model and model.first_index is not None else declared
    if declared not in (None, first):
        raise InputError(
            f"its indices start at {declared}, but the training file's at {first}: write both alike"
        )
    if first is None and model and 0 not in indices and highest < len(model.inputs):
        raise InputError(
            "its indices may start at 0 or at 1, and the model was not fitted on a LIBSVM file: "
            "add the first line '# Column indices are one-based', or zero-based"
        )
    first = int(0 not in indices) if first is None else first
    d = len(model.inputs) if model else highest + 1 - first
    rows = np.repeat(np.arange(len(lines)), list(map(len, entries)))
    if (outside := np.flatnonzero((indices < first) | (indices >= first + d))).size:
        line, index = lines[rows[outside[0]]], int(indices[outside[0]])
        raise InputError(f"row {line} has the index {index}, but the features are {first} to {first + d - 1}")
    require_shape(len(lines), d)
    X = np.zeros((len(lines), d))
    X[rows, indices.astype(int) - first] = values
    notes.append(f"LIBSVM, with indices {first} to {first + d - 1}; an entry that is left out is 0")
    if content.find(b" qid:") >= 0:
        notes.append(Guess("skipped the qid entries"))
    table = array_table(X, labels if any(labels) else None, notes)
    return replace(table, rows=np.array(lines), origin="", typed=(), first_index=first)
