"""From the cells of a table to X: gaps are dropped or filled, and each category becomes a column."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from lmnn_solver.advice import option
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from ..text import count
from .categories import category
from .cells import is_missing, missing_value
from .columns import Columns
from .gaps import written
from .labels import unlabelled
from .model import listed, quote, require_shape
from .preparation import GAP, Preparation
from .sheet import Cells, Sheet


def _gap_words(cells: Cells, c: int) -> Collection[str]:
    if c not in cells.text:
        return cells.gaps.get(c, ())
    return set(filter(is_missing, set(cells.text[c]))) - cells.literal[c]


def _gaps_in(cells: Cells, c: int) -> NDArray[np.bool_]:
    gaps = _gap_words(cells, c)
    return np.array([cell in gaps for cell in cells.text[c]], dtype=bool)


def _counted(size: int, sheet: Sheet, cells: Cells, c: int) -> str:
    return f"{size:,}{written(_gap_words(cells, c))} in {sheet.columns.place(c)}"


def without_gaps(sheet: Sheet, cells: Cells, worded: Sequence[int], rule: str, label: int | None) -> Cells:
    """The rows that `rule` keeps. `worded` are the columns of categories. Each row needs any `label`."""
    lost = np.zeros(len(cells.numbers), bool)
    if label is not None and rule != "refuse":
        lost = unlabelled(cells.text[label], cells.literal[label])
        words = written(compress(cells.text[label], lost))
        _note_lost(sheet, lost, f"with no label ({words.strip()})" if words else "with no label")
    if rule != "median":
        gaps = {c: _gaps_in(cells, c) for c in worded}
        if rule == "drop":
            gaps |= dict(zip(cells.numeric, np.isnan(cells.numbers).T, strict=True))
        gaps = {c: rows & ~lost for c, rows in sorted(gaps.items()) if (rows & ~lost).any()}
        if gaps and rule == "refuse":
            i, c = min((int(rows.argmax()), c) for c, rows in gaps.items())
            raise missing_value(cells.text[c][i]).at(sheet.place(i, c))
        if gaps:
            gapped = np.logical_or.reduce(list(gaps.values()))
            worst = sorted(gaps, key=lambda c: -gaps[c].sum())
            where = listed((_counted(gaps[c].sum(), sheet, cells, c) for c in worst), 3)
            if (lost | gapped).all():
                raise InputError(f"every row has a missing value, so none would be left: {where}")
            _note_lost(sheet, gapped, f"with missing values ({where})")
            lost = lost | gapped
    if lost.all():
        raise InputError("no row has a label")
    return cells.only(np.flatnonzero(~lost).tolist()) if lost.any() else cells


def _note_lost(sheet: Sheet, lost: NDArray[np.bool_], why: str) -> None:
    if rows := np.flatnonzero(lost).tolist():
        sheet.notes.append(f"skipped {count(len(rows), 'row')} {why}: {listed(map(sheet.row, rows), 5)}")


def find_medians(cells: Cells, columns: Columns) -> Floats:
    medians = np.empty(len(cells.numeric))
    for at, (c, column) in enumerate(zip(cells.numeric, cells.numbers.T, strict=True)):
        known = column[~np.isnan(column)]
        if not known.size:
            raise InputError(
                f"{columns.place(c)} has no values, so no median: pass {columns.argument('--drop', c)}"
            )
        with np.errstate(over="ignore"):
            median = np.median(known)
        medians[at] = median if np.isfinite(median) else 2 * np.median(known / 2)
    return medians


def encode(sheet: Sheet, cells: Cells, inputs: Sequence[int], preparation: Preparation) -> Floats:
    """X before any scaling. `inputs` are the sheet's columns, in the order of the preparation's."""
    numbers = cells.numbers
    if preparation.medians is not None and (gaps := np.isnan(numbers)).any():
        numbers = np.where(gaps, preparation.medians, numbers)
        filled = [
            f"{_counted(size, sheet, cells, c)} with {median:.6g}"
            for c, size, median in zip(cells.numeric, gaps.sum(axis=0), preparation.medians, strict=True)
            if size
        ]
        sheet.notes.append(
            f"filled {count(int(gaps.sum()), 'missing value')} by the median: {listed(filled, 5)}"
        )
    if not any(preparation.categories):
        return numbers
    n, d = len(numbers), sum(len(names) or 1 for names in preparation.categories)
    require_shape(n, d)
    X = np.zeros((n, d))
    at, next_numbers = 0, iter(numbers.T)
    for c, names in zip(inputs, preparation.categories, strict=True):
        if names:
            X[np.arange(n), at + _codes(sheet, cells, c, names)] = 1
        else:
            X[:, at] = next(next_numbers)
        at += len(names) or 1
    return X


def _codes(sheet: Sheet, cells: Cells, c: int, names: Sequence[str]) -> NDArray[np.intp]:
    known = {name: code for code, name in enumerate(names)}
    column, codes = cells.text[c], {}
    for cell in dict.fromkeys(column):
        name = category(cell, sheet.mark, cells.literal[c])
        if name not in known:
            found, move = f"the category {quote(cell.strip())}", "mend the cell"
            place = sheet.place(cells.rows[column.index(cell)], c)
            if name == GAP:
                found, move = "a missing value", f"fill it in, pass {option('--missing', 'drop')}"
            raise InputError(
                f"{place}: the model never saw {found} in this column, only "
                f"{listed(quote(name) for name in names if name != GAP)}: {move}, or fit again with such rows"
            )
        codes[cell] = known[name]
    if words := written(_gap_words(cells, c)):
        sheet.notes.append(f"gaps{words} in {sheet.columns.place(c)} became the category '(missing)'")
    return np.array([codes[cell] for cell in column], dtype=np.intp)
