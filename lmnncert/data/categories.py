"""From a column of text to categories, unless it only looks like one: names of rows, or spoilt numbers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import SPREADSHEET_ERROR, is_gap, is_missing, is_number
from .columns import Columns
from .labels import FEW_ROWS, LONGEST, bare, has_fraction, key
from .model import listed, quote
from .preparation import GAP

#: The most values that a column of categories may have among those that start like a number.
NUMERALS = 20
_NUMERAL = re.compile(r"[-+−<>~$€£¥( ]*[.,]?\d")


def category(cell: str, mark: str) -> str:
    return GAP if is_missing(cell) else key(cell, mark)


def find_categories(
    cells: Sequence[str], c: int, columns: Columns, place: Callable[[int], str], notes: list[str], mark: str
) -> tuple[str, ...]:
    """The categories of column c, in order of name. `place(i)` says where cell i is."""
    sizes = Counter(cells)
    drop = columns.argument("--drop", c)
    for cell in sizes:
        if len(cell) > LONGEST:
            raise InputError(
                f"{place(cells.index(cell))}: a category may have {LONGEST:,} characters, "
                f"and this has {len(cell):,}: pass {drop}"
            )
        if SPREADSHEET_ERROR.fullmatch(cell.strip()):
            raise InputError(
                f"{place(cells.index(cell))}: {quote(cell)} is a spreadsheet error: mend the cell"
            )
    spellings: dict[str, list[str]] = {}
    for cell in sizes:
        spellings.setdefault(category(cell, mark), []).append(cell)
    values = {name: sum(sizes[cell] for cell in same) for name, same in spellings.items() if name != GAP}
    if not values:
        raise InputError(f"{columns.place(c)} has no values: pass {drop}")
    if word := _stray_word(values):
        raise InputError(
            f"{place(cells.index(spellings[word][0]))}: {quote(word)} is text in a column of numbers, which "
            f"{option('--one-hot')} does not turn into categories: mend the cell, empty it, or pass {drop}"
        )
    rows = sum(values.values())
    if (rows >= FEW_ROWS and 2 * len(values) > rows) or len(values) == len(cells) > 5:
        raise InputError(
            f"{columns.place(c)} has {count(len(values), 'different value')} in {count(rows, 'row')}, "
            f"like an identifier and not like categories: pass {drop}"
        )
    numerals = [name for name in values if _NUMERAL.match(name)]
    if len(numerals) > NUMERALS and 2 * len(numerals) > len(values) and c not in columns.nominal:
        raise InputError(
            f"{columns.place(c)} has {len(numerals):,} values such as {quote(numerals[0])}, "
            f"like measurements or dates and not like categories: make them plain numbers, or pass {drop}"
        )
    _note_doubts(spellings, columns.place(c), notes)
    return tuple(sorted(values)) + (GAP,) * (GAP in spellings)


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
