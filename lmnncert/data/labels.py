"""From a column of cells to classes: whole numbers if they all are, and otherwise text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import OTHER_MARK, SPREADSHEET_ERROR, TRUTH, canonical, gap_in_words, is_missing
from .model import listed, quote

#: Below this many rows, any number of classes is believable.
FEW_ROWS = 20
LONGEST = 1_000
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
_MARKUP = re.compile(r"</?[a-z]+>|&[a-z]+;|\x1b\[[0-9;]*m")


def _value(cell: str, mark: str = ".") -> Decimal | None:
    """Exact, so that long codes which differ in the last digit stay different classes."""
    spelled = canonical(cell, mark) or canonical(cell, OTHER_MARK[mark])
    try:
        value = Decimal(spelled) if spelled else None
    except InvalidOperation:
        return None
    return value if value is not None and abs(value.adjusted()) < 400 else None


def has_fraction(cell: str) -> bool:
    value = _value(cell)
    return value is not None and value != int(value)


def unlike_classes(cells: Sequence[str]) -> bool:
    """Whether a column holds measurements or names of rows."""
    distinct = set(cells)
    return any(map(has_fraction, distinct)) or (len(cells) >= FEW_ROWS and 2 * len(distinct) > len(cells))


def key(cell: str, mark: str = ".") -> str:
    """One spelling for all that mean the same: 1 and 1.0, True and TRUE, or text but for its spaces."""
    value = _value(cell, mark)
    if value is not None:
        return str(int(value)) if value == int(value) else f"{value:f}".rstrip("0")
    text = _tidy(cell)
    return text.lower() if text.lower() in TRUTH else text


def fill_or_drop() -> str:
    return f"fill it in, delete the row, or pass {option('--missing', 'drop')}"


def _is_no_label(cell: str) -> bool:
    return is_missing(cell) or bool(SPREADSHEET_ERROR.fullmatch(cell.strip()))


def is_no_number(cell: str) -> bool:
    """What stands for a gap among labels that are numbers."""
    return cell.strip().lower().lstrip("+-") in ("inf", "infinity", "none", "", ".")


def unlabelled(cells: Sequence[str], literal: Collection[str]) -> NDArray[np.bool_]:
    """The rows whose label is missing. The `literal` words are classes, however they look."""
    sizes = Counter(cells)
    gaps = set(filter(_is_no_label, sizes)) - set(literal)
    words = [cell for cell in sizes if cell not in gaps and _value(cell) is None]
    if 2 * sum(sizes[cell] for cell in words) < len(cells) - sum(sizes[cell] for cell in gaps):
        gaps.update(cell for cell in words if is_no_number(cell) and cell not in literal)
    return np.array([cell in gaps for cell in cells], dtype=bool)


def known_labels(cells: Sequence[str], classes: NDArray[Any], mark: str) -> NDArray[Any]:
    """The labels of new rows, with each of `classes` spelled as it is there."""
    exact = {str(name): name for name in classes.tolist()}
    known = {key(text): name for text, name in exact.items()}
    names = {cell: exact.get(cell, known.get(key(cell, mark), key(cell, mark))) for cell in set(cells)}
    if classes.dtype.kind != "U" and all(re.fullmatch(r"-?[0-9]{1,18}", str(v)) for v in names.values()):
        return np.array([int(names[cell]) for cell in cells], dtype=np.int64)
    longest = max(len(str(name)) for name in names.values())
    limits.require("bytes of labels", 4 * longest * len(cells), limits.ARRAY_BYTES)
    return np.array([str(names[cell]) for cell in cells])


def read_labels(
    cells: Sequence[str],
    place: Callable[[int], str],
    notes: list[str],
    *,
    chosen: bool,
    mark: str = ".",
    literal: Collection[str] = (),
) -> NDArray[Any]:
    """`place(i)` says where cell i is. A column that the user has `chosen` gets the benefit of a doubt."""
    sizes = Counter(cells)

    def fault(cell: str, cause: str) -> InputError:
        return InputError(f"{place(cells.index(cell))}: {cause}")

    def doubt(cell: str, cause: str) -> None:
        if not chosen:
            raise fault(
                cell,
                f"{cause}. Mend that, or name the label column with {option('--label')} to use it as it is",
            )
        notes.append(f"warning: {place(cells.index(cell))}: {cause}")

    for cell in sizes:
        if len(cell) > LONGEST:
            raise fault(cell, f"the label has {len(cell):,} characters, and the limit is {LONGEST:,}")
        if "\n" in cell.strip() and sizes[cell] == 1:
            raise fault(cell, f"the label {quote(cell)} spans rows: look for a stray quotation mark")
    values = {cell: _value(cell, mark) for cell in sizes}
    words = [cell for cell, value in values.items() if value is None]
    for cell in words:
        text = cell.strip()
        if _is_no_label(text) and cell not in literal:
            found = gap_in_words(text)
            rename = ", or rename the class if that is its name" if text.isalpha() else ""
            raise fault(cell, f"missing label ({found}): {fill_or_drop()}{rename}")
    numeric = 2 * sum(sizes[cell] for cell in words) < len(cells)
    for cell, value in values.items():
        if numeric and value is not None and value != int(value):
            raise fault(
                cell,
                f"the label {quote(cell.strip())} is not a whole number, so the column looks continuous, "
                f"and LMNN needs classes: name the column that holds them with {option('--label')}",
            )
    for cell in words if numeric else ():
        if is_no_number(cell) and cell not in literal:
            raise fault(cell, f"missing label ({quote(cell.strip())}): {fill_or_drop()}")
        if sizes[cell] == 1 and len(cells) >= FEW_ROWS:
            doubt(cell, f"the label {quote(cell.strip())} is text, and most others are numbers")

    # Spellings of one number, or of one text but for spaces and the way accents are coded, are one class.
    spellings: dict[object, list[str]] = {}
    for cell, value in values.items():
        whole = value is not None and value == int(value)
        spellings.setdefault(value if whole else _tidy(cell), []).append(cell)
    integers = all(isinstance(key, Decimal) and abs(key) < 2**63 for key in spellings)
    classes: dict[str, int | str] = {}
    for key, same in spellings.items():
        classes |= dict.fromkeys(same, int(key) if integers and isinstance(key, Decimal) else _tidy(same[0]))
    merged = [" = ".join(map(quote, same[:3])) for same in spellings.values() if len(same) > 1]
    if merged:
        notes.append(f"took different spellings as one class: {listed(merged, 3)}")

    seen: dict[str, str] = {}
    for cell, *_ in spellings.values():
        other = seen.setdefault(bare(cell), cell)
        if other != cell and len(bare(cell)) > 1 and values[cell] is None:  # handwriting has both "a" and "A"
            how = "case" if _tidy(other).casefold() == _tidy(cell).casefold() else "punctuation or formatting"
            doubt(cell, f"the labels {quote(other)} and {quote(cell)} differ only in {how}")
    if cells[-1].strip().lower() in SUMMARIES and sizes[cells[-1]] == 1:
        doubt(cells[-1], f"the last row is labelled {quote(cells[-1])}, like a summary of the others")
    if len(cells) >= FEW_ROWS and 2 * len(spellings) > len(cells):
        like = "continuous" if numeric else "like names of rows"
        doubt(cells[0], f"the labels look {like}: {count(len(spellings), 'value')} in {len(cells):,} rows")
    if not integers:
        longest = max(len(str(name)) for name in classes.values())
        limits.require("bytes of labels", 4 * longest * len(cells), limits.ARRAY_BYTES)
    return np.array([classes[cell] for cell in cells], dtype=np.int64 if integers else str)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell.replace("\u200b", "")).split())


def bare(cell: str) -> str:
    """A label without what typing and pasting add to it. Signs stay: AB+ and AB- are two classes."""
    text = _MARKUP.sub("", unicodedata.normalize("NFKC", _tidy(cell)).casefold())
    return text.strip(" .,;:!*_`'\"“”‘’")
