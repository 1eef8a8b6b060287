"""Where new rows start, and whether they have a header.

A few rows prove little about their own layout, so nothing here is guessed from how the cells look down a
column. The training table is the guide, and what it leaves open is refused.
"""

from unicodedata import normalize

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from .cells import is_gap, is_number
from .labels import key
from .layout import Layout, are_units, either_header, filled, is_comment, is_remark, named, shown
from .model import Options, Row
from .preparation import GAP, Preparation


def known_layout(rows: list[Row], preparation: Preparation, options: Options, notes: list[str]) -> Layout:
    """As `find_layout`, for new rows."""
    if not rows:
        raise InputError("there is nothing in it")
    start = None if options.header is False else _header_by_names(rows, preparation)
    headed = start is not None or options.header
    if start is None:
        several = len(preparation.inputs) > 1
        start = next((i for i, (_, cells) in enumerate(rows) if not _is_title(cells, several)), 0)
    notes += (f"skipped {shown(row)}, above the table" for row in rows[:start])
    if headed is None and (headed := _is_other_header(rows[start], preparation)):
        notes.append(f"took {shown(rows[start])} as a header")
    if headed:
        return _with_header(rows[start], rows[start + 1 :], preparation, options, notes)
    width = len(rows[start][1])
    # Empty cells at the end of every row are gaps if the model needs them, and else stray separators.
    if width not in (len(preparation.inputs), len(preparation.header)):
        width = max(
            (filled(cells) for _, cells in rows[start:] if not is_remark(cells, width)), default=width
        )
    return Layout(None, width, rows[start:])


def _with_header(
    header: Row, body: list[Row], preparation: Preparation, options: Options, notes: list[str]
) -> Layout:
    line, cells = header
    widths = {filled(row) for _, row in body if not is_comment(row)}
    width = max(filled(_names(cells)), min(max(widths, default=0), len(cells)))
    if widths == {len(_names(cells)) + 1} and width < max(widths):
        # R leaves out the cell above the row names. But a decimal comma, or a nameless label, adds one too.
        if not (options.index or not preparation.header[0]):
            raise InputError(
                f"the header in row {line} has one cell fewer than the rows: pass {option('--index')} if "
                f"they start with their names, or else name every column and check {option('--separator')}"
            )
        width += 1
    layout = named(header, width, body)
    inputs = zip(preparation.inputs, preparation.categories, strict=True)
    wanted = {preparation.header[c] for c, categories in inputs if not categories}
    numeric = [c for c, name in enumerate(layout.names or ()) if name in wanted]
    known = _known_words(preparation)
    for _, row in body[:-1][:2]:
        units = [row[c] for c in numeric if c < len(row)]
        like_data = (
            all(map(is_gap, units)) or any(map(_starts_as_number, units)) or known & set(map(key, row))
        )
        if like_data or not are_units(row, numeric):
            break
        notes.append(f"skipped {shown(body.pop(0))}, a second header row")
    return layout


def _known_words(preparation: Preparation) -> set[str]:
    categories = {name for names in preparation.categories for name in names} - {GAP}
    return categories | {key(str(name)) for name in preparation.classes.tolist()}


def _starts_as_number(cell: str) -> bool:
    return cell.strip(" +-.$€£")[:1].isdigit()


def _names(cells: list[str]) -> list[str]:
    if is_comment(cells):  # as numpy.savetxt writes a header
        cells = cells[1:] if cells[0] == "#" else [cells[0].lstrip("# "), *cells[1:]]
    return [normalize("NFC", " ".join(cell.split())) for cell in cells]


def names_among(cells: list[str], preparation: Preparation) -> int:
    """How many of the model's column names are among `cells`."""
    found = {*_names(cells), normalize("NFC", cells[0].strip())} if cells else set()
    return len(found & {normalize("NFC", preparation.header[c]) for c in preparation.inputs} - {""})


def _header_by_names(rows: list[Row], preparation: Preparation) -> int | None:
    """The first row with all of the names, if no data is above it."""
    wanted = len({normalize("NFC", preparation.header[c]) for c in preparation.inputs} - {""})
    for i, (_, cells) in enumerate(rows if wanted else ()):
        if names_among(cells, preparation) == wanted:
            return i
        numbers = sum(map(is_number, cells))
        if not is_comment(cells) and numbers and 2 * numbers >= len(preparation.inputs) + 1:
            break
    return None


def _is_title(cells: list[str], several_columns: bool) -> bool:
    if is_comment(cells):
        return not any(map(is_number, cells[1:2]))
    return several_columns and len(cells) == 1 and not is_number(cells[0])


def _is_other_header(row: Row, preparation: Preparation) -> bool:
    """Whether a first row that lacks some of the model's names is a header all the same."""
    line, cells = row
    known = _known_words(preparation)
    strange = [v for v in cells if not (is_gap(v) or is_number(v) or key(v) in known)]
    if names_among(["", *strange], preparation):
        return True
    words = len(strange) >= max(filled(cells) - (not cells[0].strip()), 1)
    # Unseen categories would pass for names, so it takes a word where only a number can be.
    if words and not any(map(_starts_as_number, strange)) and not all(preparation.categories):
        if len(cells) > 1 or preparation.named:
            return True
        raise InputError(f"{shown(row)} is not a number: mend it, or pass {option('--header')}")
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    counting = len(numbers) > 1 and numbers == [str(c) for c in range(len(numbers))]
    if counting or any(is_number(preparation.header[c]) for c in preparation.inputs):
        raise InputError(f"row {line} may be a header of numbers, but not the model's: {either_header()}")
    return False
