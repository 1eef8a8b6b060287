"""Where a table starts: its titles, its header and its width, judged from the first rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import is_gap, is_missing, is_number
from .columns import are_resampled, is_label_name
from .model import Row, cut, quote


def either_header() -> str:
    return f"pass {option('--header')} if it holds the column names, or {option('--no-header')} if it is data"


@dataclass(frozen=True)
class Layout:
    names: list[str] | None  # None without a header; an unnamed column has ""
    width: int
    body: list[Row]


def filled(cells: list[str]) -> int:
    """The number of cells up to the last one with something in it."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def is_comment(cells: list[str]) -> bool:
    return cells[0] == "#" or cells[0].startswith(("# ", "## ", "```"))


def is_remark(cells: list[str], width: int) -> bool:
    """A comment that cannot be a row of data, such as one whose label is #."""
    numbers = sum(map(is_number, cells[1:])) if is_comment(cells) else 0
    return is_comment(cells) and not (filled(cells) == width and numbers >= max(width - 2, 1))


def find_layout(rows: list[Row], header: bool | None, notes: list[str]) -> Layout:
    """`rows` are the first rows that are not blank."""
    if not rows:
        raise InputError("there is nothing in it")
    tail = [cells for _, cells in rows if not is_comment(cells)] or [rows[0][1]]
    tail = tail[len(tail) // 2 :]
    widths = Counter(map(filled, tail))
    width = max(widths, key=lambda w: (widths[w], w))
    kinds = _Kinds(tail, width)
    start = next((i for i in range(len(rows)) if kinds.starts_data(rows, i)), None)
    if start is None:
        if len(rows) == 1:
            raise InputError(f"it has no rows of data, only {shown(rows[0])}")
        if width == 1:
            raise InputError(
                f"it is not a table of numbers: see {shown(rows[1])}, or pass {option('--separator')}"
            )
        start = _start_of_words(rows, width, header)
    if start < len(rows) and filled(rows[start][1]) < width:
        _require_one_table(rows[start:], width)
    above = rows[:start]
    wide = [i for i, (_, cells) in enumerate(above) if kinds.can_be_names(cells)]
    if header is False:
        at = None
        start = wide[0] if wide and not is_comment(rows[wide[0]][1]) else start
    elif wide and not _names_by_words(rows[start][1], rows[start + 1 :], width):
        at = max(wide, key=lambda i: (len({cell.strip() for cell in rows[i][1]} - {""}), width > 2 or i))
    elif header or _numeric_header(rows[start:], kinds):
        at, start = start, start + 1
    else:
        at = None

    for i, (line, cells) in enumerate(rows[:start]):
        if i == at:
            continue
        if at is not None and i > at and not is_comment(cells):
            # Only a row of units is skipped here. Anything else is data, and its fault will be named.
            if i > at + 2 or not are_units(cells, kinds.numeric):
                start = i
                break
            notes.append(f"skipped {shown((line, cells))}, a second header row")
        elif at is None and not is_comment(cells) and (filled(cells) > 1 or is_number(cells[0])):
            raise InputError(
                f"row {line} has {count(filled(cells), 'cell')}, but row {rows[start][0]} has "
                f"{filled(rows[start][1])}: check {option('--separator')}, put quotes around decimal commas, "
                f"or pass {option('--skip-rows', line)} if row {line} is a title"
            )
        else:
            notes.append(f"skipped {shown((line, cells))}, above the table")
    body = rows[start:]
    if not body:
        raise InputError("it has a header, but no rows of data")
    if at is None:
        if header is None:
            notes.append(f"no header: row {body[0][0]} is data, and columns are numbered from 1")
        return Layout(None, width, body)
    return named(rows[at], width, body)


def _start_of_words(rows: list[Row], width: int, header: bool | None) -> int:
    """Where the data start if no column holds numbers. Categories recur down a column, and names do not."""
    top = next((i for i, (_, cells) in enumerate(rows) if filled(cells) > 1 and not is_comment(cells)), 0)
    line, cells = rows[top]
    if header is not None:
        return top + header
    words = [c for c in range(min(width, len(cells))) if not is_gap(cells[c])]
    recurring = sum(_recurs(cells, c, rows[top + 1 :]) for c in words)
    if 0 < recurring < len(words) and not any(len(v.strip()) > 1 and is_label_name(v) for v in cells):
        raise InputError(f"only some of the words in row {line} recur below it: {either_header()}")
    return top if 0 < recurring == len(words) else top + 1


def _require_one_table(rows: list[Row], width: int) -> None:
    """Several short rows of data, and then long ones, are two tables rather than one faulty row."""
    if len(rows) > 3 and len({len(cells) for _, cells in rows[:3]}) == 1 and len(rows[0][1]) < width:
        line = next((line for line, cells in rows if filled(cells) >= width), rows[-1][0])
        raise InputError(
            f"row {rows[0][0]} has {count(len(rows[0][1]), 'cell')}, but row {line} has {width}: "
            f"keep one table in the file, or pass {option('--skip-rows', line - 1)}"
        )


def named(header: Row, width: int, body: list[Row]) -> Layout:
    line, cells = header
    if is_comment(cells) and (cells[0] != "#" or len(cells) > width):  # as numpy.savetxt writes it
        cells = cells[1:] if cells[0] == "#" else [cells[0].lstrip("# "), *cells[1:]]
    names = [" ".join(cell.split()) for cell in cells]
    if len(names) == width - 1:
        # R leaves out the header's cell above the row names.
        firsts = [row[0].strip() for _, row in body]
        measured = any(is_number(v) and not v.isdigit() for v in firsts) and not are_resampled(firsts)
        if len(set(firsts)) < len(firsts) or measured:
            raise InputError(
                f"the header in row {line} has {count(len(names), 'cell')}, but row {body[0][0]} has "
                f"{filled(body[0][1])}: name every column, and put quotes around decimal commas"
            )
        names.insert(0, "")
    width = max(width, filled(names))
    return Layout((names + [""] * width)[:width], width, body)


class _Kinds:
    """What the columns hold further down, against which the first rows are judged."""

    def __init__(self, tail: list[list[str]], width: int) -> None:
        self.width = width
        few = tail[-15:]
        self.numeric = [
            c for c in range(width) if 2 * sum(c < len(row) and is_number(row[c]) for row in few) >= len(few)
        ]
        self.used = [c for c in range(width) if any(c < len(row) and row[c].strip() for row in few)]

    def numbers(self, cells: list[str]) -> int:
        return sum(c < len(cells) and is_number(cells[c]) for c in self.numeric)

    def starts_data(self, rows: list[Row], i: int) -> bool:
        """A short row, such as "Rows,150", may be a title. A long one with a number in it never is."""
        cells = rows[i][1]
        if is_remark(cells, self.width) or not self.numeric:
            return False
        if self.numbers(cells):
            return filled(cells) >= self.width or self.numbers(cells) > 1
        # With a gap for every number, a row of data still has the words that others have.
        gaps = len(cells) >= self.width and all(is_gap(cells[c]) for c in self.numeric)
        return gaps and any(
            _recurs(cells, c, rows[i + 1 :]) for c in range(self.width) if not is_gap(cells[c])
        )

    def can_be_names(self, cells: list[str]) -> bool:
        words = sum(not is_missing(cell) for cell in cells)
        if cells[0].startswith("```") or (is_comment(cells) and len(cells) - self.width not in (0, 1)):
            return False
        # One word is a title, unless it is all that the table has room for.
        enough = min(2, len(self.used)) if len(cells) != 2 or cells[0].strip() else 1
        return len(cells) >= self.width - 1 and words >= enough and not self.numbers(cells)


def are_units(cells: list[str], numeric: list[int]) -> bool:
    units = [cells[c].strip() for c in numeric if c < len(cells) and cells[c].strip()]
    if not units or any(is_number(unit) or is_missing(unit) for unit in units):
        return False
    # A lone word under a lone feature is more likely a bad value than a unit.
    return len(units) > 1 or units[0][0] in "(["


def _names_by_words(cells: list[str], below: list[Row], width: int) -> bool:
    """Whether a row with numbers in it has a word such as "class" that its column never repeats."""
    return any(
        is_label_name(cell) and len(cell.strip()) > 1 and not _recurs(cells, c, below)
        for c, cell in enumerate(cells[:width])
    ) and any(_recurs(row, -1, below[i + 1 :]) for i, (_, row) in enumerate(below[:20]))


def _recurs(cells: list[str], column: int, below: list[Row]) -> bool:
    value = cells[column].strip()
    return any(column < len(row) and row[column].strip() == value for _, row in below if row != cells)


def _numeric_header(rows: list[Row], kinds: _Kinds) -> bool:
    """Whether the first row with numbers in it is a header, as with wavelengths or pandas' 0, 1, 2."""
    (line, cells), below = rows[0], rows[1:]
    if not below:
        return False
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    words = [c for c, cell in enumerate(cells) if not is_missing(cell) and not is_number(cell)]
    if any(is_label_name(cells[c]) and not _recurs(cells, c, below) for c in words) and (
        any(len(cells[c].strip()) > 1 for c in words) or set(words) & set(kinds.numeric)
    ):
        return True
    counting = (
        len(numbers) > 1 and numbers[0] in ("0", "1") and all(v.isdigit() and len(v) < 9 for v in numbers)
    )
    counting = counting and all(int(a) + 1 == int(b) for a, b in pairwise(numbers))
    if counting and (len(numbers) > 2 or not cells[0].strip()):
        raise InputError(f"row {line} counts {cut(', '.join(numbers), 20)}: {either_header()}")
    for c in words:
        if c in kinds.numeric:
            raise InputError(
                f"row {line}, column {c + 1}: {quote(cells[c].strip())} is text in a row of numbers: "
                f"mend the cell, or pass {option('--header')} if the row holds the column names, "
                f"or {option('--skip-rows', line)}"
            )
        others = [row[c] for _, row in below if c < len(row)]
        if len(others) >= 5 * len(set(others)) > 0 and not _recurs(cells, c, below):
            raise InputError(
                f"row {line} holds numbers, but no row near it has {quote(cells[c])}: {either_header()}"
            )
    return False


def shown(row: Row) -> str:
    return f"row {row[0]} ({quote(' '.join(cell.strip() for cell in row[1] if cell.strip()))})"
