"""From the text of a cell to a number, correctly rounded, or to the reason why it is none."""

import math
import re
import unicodedata
from collections.abc import Iterable

from lmnn_solver.advice import option

from .model import FlagError, Row, quote

#: Stands for a formula whose result a workbook does not hold.
UNCOMPUTED = "=uncomputed"
MISSING = {UNCOMPUTED, "", "?", "na", "n/a", "nan", "-nan", "null", "<na>", "#n/a", "nat", "\\n"}
TRUTH = {"true": 1.0, "false": 0.0}
OTHER_MARK = {".": ",", ",": "."}
#: 1,234 or 1.234: a number near one, or above a thousand.
TWO_WAYS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#{3,}|Err:[0-9]+")

_SPELLING = {
    mark: re.compile(
        rf"([+-]?)(?=[{mark}]?[0-9])"
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{gap}' ])(?:[0-9]{{3}}(?P=gap))*[0-9]{{3}})"
        rf"(?:[{mark}]([0-9]*))?(?:[eE]([+-]?[0-9]+)|[dD]([+-][0-9]+))?"
    )
    for mark, gap in OTHER_MARK.items()
}
# Not NFKC, which would turn 10² into 102.
_ASCII = {0x2212: "-", 0x2019: "'", 0xA0: " ", 0x2009: " ", 0x202F: " "} | {
    0xFEE0 + c: chr(c) for c in b"+,-.eE"
}


class MissingValue(FlagError):
    """A gap where a value is needed."""


class NotNumber(FlagError):
    """A word where a number is needed."""


def ascii_digits(cell: str) -> str:
    if not cell.isascii():
        cell = "".join(str(unicodedata.decimal(c, c)) for c in cell.translate(_ASCII))
    return cell.strip()


def canonical(cell: str, mark: str) -> str | None:
    """The number in `cell` as Python spells it, given the decimal mark; None if there is none."""
    match = _SPELLING[mark].fullmatch(ascii_digits(cell))
    if not match:
        return None
    sign, whole, gap, fraction, power, fortran = match.groups("")
    return f"{sign}{whole.replace(gap, '') or 0}.{fraction}e{power or fortran or 0}"


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    return bool(canonical(cell, ".") or canonical(cell, ",")) or cell.strip().lower() in TRUTH


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_gap(cell: str) -> bool:
    """Whether a cell among numbers is missing. Among words, "none" and "-" may be categories."""
    return is_missing(cell) or cell.strip().lower() in ("none", "-", "--", ".", "–", "—")


def gap_in_words(cell: str) -> str:
    if cell == UNCOMPUTED:
        return "a formula that was never computed; recalculate the workbook and save it"
    return quote(cell.strip()) if cell.strip() else "the cell is empty"


def missing_value(cell: str) -> MissingValue:
    return MissingValue(
        f"missing value ({gap_in_words(cell)})",
        f"fill it in, {option('--drop')} the column, or pass {gap_rules()}",
    )


def gap_rules() -> str:
    median, drop = option("--missing", "median"), option("--missing", "drop")
    return f"{median} to fill gaps or {drop} to leave out their rows"


def number(cell: str, mark: str) -> float:
    """The finite float64 nearest to `cell`. Raises ValueError with the cause and the next move."""
    text = cell.strip()
    if spelled := canonical(text, mark):
        if math.isinf(value := float(spelled)):
            raise ValueError(f"{quote(text)} is too large for float64: rescale the column")
        return value
    if text.lower() in TRUTH:
        return TRUTH[text.lower()]
    if is_gap(text):
        raise missing_value(text)
    if text.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        raise ValueError(f"{quote(text)} is infinite, and every number must be finite")
    if SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(f"{quote(text)} is a spreadsheet error, not a number: mend the cell")
    if canonical(text, OTHER_MARK[mark]):
        raise FlagError(
            f"{quote(text)} is not a number when the decimal mark is '{mark}'",
            f"use one mark throughout, or pass {option('--decimal', OTHER_MARK[mark])}",
        )
    if any(c.isdigit() for c in text):
        raise NotNumber(
            f"{quote(text)} is not a plain number",
            f"remove any unit, sign or word, {option('--drop')} the column, "
            f"or pass {option('--one-hot')} if it holds categories",
        )
    raise not_number(text)


def not_number(text: str) -> NotNumber:
    return NotNumber(
        f"{quote(text)} is text, not a number",
        f"mend the cell, pass {option('--one-hot')} if the column holds categories, "
        f"name it with {option('--label')} if it holds the classes, or leave it out with {option('--drop')}",
    )


def is_word(cell: str) -> bool:
    """Whether a cell is no number of any kind: not even a missing, infinite or faulty one."""
    try:
        number(cell, ".")
    except ValueError as error:
        return isinstance(error, NotNumber)
    return False


def decimal_mark(rows: Iterable[Row], columns: list[int], separator: str | None, usual: str = ".") -> str:
    """The mark that most cells prove. Refuses to choose when no cell proves one and it matters.

    `usual` is the mark of the training table, if these are new rows.
    """
    votes = {".": 0, ",": 0}
    doubts: dict[str, tuple[int, int, str]] = {}
    dotted, hundreds = set(), set()  # the columns with a cell like 1.234, and like 987
    for line, row in rows:
        for column in columns:
            cell = ascii_digits(row[column]) if column < len(row) else ""
            if TWO_WAYS.fullmatch(cell):
                doubts.setdefault(cell[-4], (line, column, cell))
                dotted.add(column)
            elif len(cell) == 3 and cell.isdigit():
                hundreds.add(column)
            elif "." in cell or "," in cell:
                for mark in votes:
                    votes[mark] += canonical(cell, mark) is not None
    if any(votes.values()):
        return "," if votes[","] > votes["."] else "."
    if usual == "," and separator != "," and list(doubts) == [","]:
        return ","
    # Semicolons come from the places where 1.234 is a thousand and more. So may 1.234 next to 987.
    grouping = separator == ";" or usual == "," or (separator != "," and dotted & hundreds)
    doubt = doubts.get(",") or (doubts.get(".") if grouping else None)
    if doubt:
        raise two_ways(doubt[2]).at(f"row {doubt[0]}, column {doubt[1] + 1}")
    return "."


def two_ways(cell: str) -> FlagError:
    mark = cell[-4]
    return FlagError(
        f"{quote(cell)} can be read two ways",
        f"pass {option('--decimal', mark)} for {cell.replace(',', '.')} "
        f"or {option('--decimal', OTHER_MARK[mark])} for {cell.replace(mark, '')}",
    )
