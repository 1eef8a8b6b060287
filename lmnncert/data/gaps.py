"""When a word such as NA is a value and no gap, and how a note shows those that were gaps."""

from collections.abc import Collection, Iterable, Sequence

from .cells import UNCOMPUTED, is_missing, is_number, is_word
from .labels import is_no_number, key
from .model import listed, quote
from .sheet import Sheet


def literal_words(cells: Iterable[str], *, nominal: bool = False) -> set[str]:
    """The cells that only look like gaps, in a format with a null. Among numbers, a word is still a gap."""
    distinct = set(cells)
    words = {cell for cell in distinct if cell.strip() and (is_missing(cell) or is_no_number(cell))}
    rest = distinct - words
    if words and not nominal and any(map(is_number, rest)) and not any(map(is_word, rest)):
        return set()
    return words


def literal_in(sheet: Sheet, cells: Sequence[str], c: int, known: Collection[str] = ()) -> set[str]:
    """As `literal_words`, for column c. A model's `known` categories or classes are values in any format."""
    columns, distinct = sheet.columns, set(cells)
    words = {cell for cell in literal_words(distinct, nominal=True) if key(cell) in known}
    if c in columns.typed:
        words |= literal_words([*distinct, *known], nominal=c in columns.nominal) - set(columns.nulls)
    return words & distinct


def note_literal(words: Iterable[str], place: str, notes: list[str]) -> None:
    if shown := sorted(map(quote, filter(is_missing, words))):
        notes.append(f"took {listed(shown, 3)} in {place} as text: only a null or an empty text is missing")


def written(gaps: Iterable[str]) -> str:
    """The words among some gaps, to follow their count in a note."""
    words = sorted({cell.strip() for cell in gaps} - {"", UNCOMPUTED})
    return f" written {listed(map(quote, words))}" if words else ""
