"""Text with separators, split into rows of cells by the csv module.

csv.Sniffer cannot choose the separator: it goes by how regularly a character recurs, and decimal commas
recur as regularly as semicolons do.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from .cells import is_number
from .model import Options, Row, quote
from .source import Text

# Ties go to the earlier one: a comma is also a decimal mark, and a space is also part of a name.
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
_NAMES = {mark: name for name, mark in SEPARATORS.items()}


def split(
    text: Text, options: Options, notes: list[str], names: Callable[[list[str]], int] | None = None
) -> tuple[Iterator[Row], str]:
    """The rows of `text`, and the separator that made them. `names` counts the expected names in a row."""
    skip = options.skip_rows
    filled = (line for line in islice(text.lines(), skip, None) if line.strip())
    start = list(islice(filled, 100))
    if start and (hint := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n', start[0], re.IGNORECASE)):
        skip = next(i for i, line in enumerate(text.lines(), 1) if i > skip and line == start[0])
        notes.append(f"skipped row {skip}, which names the separator")
        separator = _named(options.separator or hint[1])
    elif options.separator is not None:
        separator = _named(options.separator)
    else:
        separator = _sniff(start)
        if names:
            separator = max(
                (separator, *_NAMES), key=lambda mark: max(map(names, _each(start, mark)), default=0)
            )
    if options.separator is None and separator != ",":
        notes.append(f"separator: {_NAMES.get(separator, separator)}")
    return _rows(islice(text.lines(), skip, None), separator, skip), separator


def _named(given: str) -> str:
    separator = "\t" if given == "\\t" else SEPARATORS.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(f"{option('--separator')} {quote(given)} must be one character, or 'tab' or 'space'")
    return separator


def _rows(lines: Iterable[str], separator: str, before: int = 0) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:
        # Strict quoting finds a quote that never closes, but takes no space after one that does.
        padding = re.compile(f'(?<=[^{re.escape(separator)}" ])" +(?={re.escape(separator)}|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = before + 1
    try:
        for cells in reader:
            yield line, cells
            line = before + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"row {line}: a quotation mark is out of place or never closed, or a cell is too long ({error})"
        ) from None


def _each(lines: list[str], separator: str) -> list[list[str]]:
    """The cells of each line that can be split on its own."""
    rows: list[list[str]] = []
    for line in lines:
        with suppress(InputError):
            rows += (cells for _, cells in _rows([line], separator))
    return rows


def _sniff(lines: list[str]) -> str:
    """The separator that turns the largest share of the cells into numbers."""
    shares = {}
    decimal_commas = set()  # the separators that leave commas only in numbers
    for separator in SEPARATORS.values():
        rows = _each(lines[-30:], separator)
        # A title or a comment may hold any character, so only rows with a number in them vote.
        tables = [row[:50] for row in rows if len(row) > 1 and any(map(is_number, row[:50]))]
        if tables:
            width, agree = Counter(map(len, tables)).most_common(1)[0]
            cells = [cell for row in tables if len(row) == width for cell in row if cell.strip()]
            shares[separator] = len(tables), sum(map(is_number, cells)) / len(cells), agree
            if all(is_number(cell) for cell in cells if "," in cell):
                decimal_commas.add(separator)
    if not shares:
        return max(",\t;", key=lambda mark: sum(mark in line for line in lines))
    most = max(voters for voters, _, _ in shares.values())
    likely = [separator for separator, (voters, _, _) in shares.items() if 2 * voters > most]
    if likely[0] in "\t;|" and " " in likely:
        likely.remove(" ")
    if likely[0] in "\t;|" and likely[0] in decimal_commas and "," in likely:
        likely.remove(",")  # among many words, the halves of 1,5 would be the larger share
    return max(likely, key=lambda separator: shares[separator][1])
