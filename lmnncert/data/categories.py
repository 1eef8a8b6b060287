"""From a column of text to categories, unless it only looks like one: names of rows, or spoilt numbers."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import SPREADSHEET_ERROR, is_gap, is_missing, is_number
from .labels import FEW_ROWS, LONGEST, bare, has_fraction, key
from .model import listed, quote
from .preparation import GAP
from .sheet import Sheet

#: The most values that a column of categories may have among those that start like a number.
NUMERALS = 20
_NUMERAL = re.compile(r"[-+−<>~$€£¥( ]*[.,]?\d")


def category(cell: str, mark: str, literal: Collection[str]) -> str:
    return GAP if is_missing(cell) and cell not in literal else key(cell, mark)


def require_no_stray_word(sheet: Sheet, cells: Sequence[str], c: int) -> None:
    """One slip of the keyboard must not turn a column of numbers into categories."""
    sizes = Counter(cells)
    for cell in sizes:
        if SPREADSHEET_ERROR.fullmatch(cell.strip()) and not is_missing(cell):
            raise InputError(
                f"{sheet.place(cells.index(cell), c)}: {quote(cell)} is a spreadsheet error: mend the cell"
            )
    word = _stray_word({cell: size for cell, size in sizes.items() if not is_gap(cell)})
    if word and c not in sheet.columns.nominal:
        raise InputError(
            f"{sheet.place(cells.index(word), c)}: {quote(word)} is text in a column of numbers, which "
            f"{option('--one-hot')} does not turn into categories: mend the cell, empty it, "
            f"or pass {sheet.columns.argument('--drop', c)}"
        )


def find_categories(sheet: Sheet, cells: Sequence[str], c: int, literal: Collection[str]) -> tuple[str, ...]:
    """The categories of column c, in order of name."""
    column, drop = sheet.columns.place(c), sheet.columns.argument("--drop", c)
    sizes = Counter(cells)
    if (longest := max(map(len, sizes))) > LONGEST:
        raise InputError(
            f"{column} has a text of {longest:,} characters, and a category may have {LONGEST:,}: pass {drop}"
        )
    spellings: dict[str, list[str]] = {}
    for cell in sizes:
        spellings.setdefault(category(cell, sheet.mark, literal), []).append(cell)
    names = [name for name in spellings if name != GAP]
    if not names:
        raise InputError(f"{column} has no values: pass {drop}")
    numerals = [name for name in names if _NUMERAL.match(name)]
    measured = len(numerals) > NUMERALS or (all(map(is_number, names)) and any(map(has_fraction, names)))
    if measured and 2 * len(numerals) > len(names) and c not in sheet.columns.nominal:
        raise InputError(
            f"{column} has {count(len(numerals), 'text')} such as {quote(numerals[0])}, like measurements, "
            f"dates or identifiers and not like categories: make them plain numbers, or pass {drop}"
        )
    rows = len(cells) - sum(sizes[cell] for cell in spellings.get(GAP, ()))
    if (rows >= FEW_ROWS and 2 * len(names) > rows) or len(names) == len(cells) > 5:
        raise InputError(
            f"{column} has {count(len(names), 'different value')} in {count(rows, 'row')}, "
            f"like an identifier and not like categories: pass {drop}"
        )
    _note_doubts(spellings, column, sheet.notes)
    return tuple(sorted(names)) + (GAP,) * (GAP in spellings)


def _stray_word(values: dict[str, int]) -> str | None:
    """A word that spoils a column of numbers. "5more" beside 2, 3 and 4 is a category, if it recurs."""
    numbers = [name for name in values if is_number(name)]
    words = sorted((name for name in values if not is_number(name)), key=values.__getitem__)
    if not numbers or not words:
        return None
    measured = len(numbers) > NUMERALS or any(map(has_fraction, numbers))
    if measured and len(numbers) > len(words):
        return words[0]
    mostly = sum(values[name] for name in numbers) > sum(values[name] for name in words)
    return words[0] if mostly and values[words[-1]] == 1 else None


def _note_doubts(spellings: dict[str, list[str]], column: str, notes: list[str]) -> None:
    names = [name for name in spellings if name != GAP]
    if merged := [" = ".join(map(quote, spellings[name][:3])) for name in names if len(spellings[name]) > 1]:
        notes.append(f"took different spellings as one category in {column}: {listed(merged, 3)}")
    if 0 < sum(map(is_number, names)) < len(names):
        notes.append(f"warning: {column} mixes numbers and words, and each number is a category")
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(bare(name), name)
        if other != name and len(name) > 1 and not (is_number(name) or is_gap(name)):
            notes.append(f"warning: {quote(other)} and {quote(name)} are two categories of {column}")
            break
