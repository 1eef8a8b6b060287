"""Finding a model's columns among those of new rows.

A few new rows prove little about their own layout, so nothing here is guessed from how the cells look
down a column. The training table is the guide, and what it leaves open is refused.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import normalize

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from ..text import count
from .categories import category
from .cells import is_gap, is_number
from .columns import Columns
from .labels import key
from .layout import Layout, are_units, either_header, filled, is_comment, is_remark, named, shown
from .model import Options, Row, cut, listed, quote
from .preparation import Preparation


@dataclass(frozen=True)
class Match:
    inputs: list[int]
    label: int | None


def match_columns(columns: Columns, preparation: Preparation, options: Options, notes: list[str]) -> Match:
    label = None if options.label is None else columns.find(options.label, "--label")
    if columns.headed and preparation.named:
        found = _by_name(columns, preparation, notes)
    else:
        found = _by_position(columns, preparation, options, label, notes)
    if label in found.inputs:
        raise InputError(
            f"{option('--label')} names {columns.place(label)}, which the model uses as a feature"
        )
    return found if label is None else Match(found.inputs, label)


def _places(names: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for c, name in enumerate(names):
        places.setdefault(normalize("NFC", name), []).append(c)
    return places


def _by_name(columns: Columns, preparation: Preparation, notes: list[str]) -> Match:
    ours, theirs = _places(preparation.header), _places(columns.names)
    wanted = [normalize("NFC", preparation.header[c]) for c in preparation.inputs]
    if absent := [name for name in dict.fromkeys(wanted) if name and name not in theirs]:
        raise _absent(absent, [name for name in theirs if name and name not in ours])
    for name in dict.fromkeys(wanted):
        called = f"named {quote(name)}" if name else "with no name"
        if len(theirs.get(name, ())) != len(ours[name]):
            raise InputError(
                f"it has {count(len(theirs.get(name, ())), 'column')} {called}, and the training table had "
                f"{len(ours[name])}, so they cannot be matched: give each column a name of its own"
            )
        if len(ours[name]) > 1:
            notes.append(
                f"took the {len(ours[name])} columns {called} in the order that they had in training"
            )
    inputs = [theirs[name][ours[name].index(c)] for name, c in zip(wanted, preparation.inputs, strict=True)]
    at = preparation.label_at
    name = normalize("NFC", preparation.label if at is None else preparation.header[at])
    labels = [c for c in theirs.get(name, ()) if c not in inputs]
    if at is not None and len(theirs.get(name, ())) == len(ours[name]):
        labels = [theirs[name][ours[name].index(at)]]
    elif not name:
        labels = []
    return Match(inputs, labels[0] if len(labels) == 1 else None)


def _absent(names: list[str], spare: list[str]) -> InputError:
    folded = {name.casefold(): name for name in spare}
    near = get_close_matches(names[0].casefold(), folded, n=1)
    move = f"rename {quote(folded[near[0]])} if that is {quote(names[0])}" if near else "check the header"
    return InputError(
        f"it lacks the {'column' if len(names) == 1 else 'columns'} {listed(map(quote, names))}, "
        f"which the model needs: {move}"
    )


def _by_position(
    columns: Columns, preparation: Preparation, options: Options, label: int | None, notes: list[str]
) -> Match:
    """The columns are those of the training table, with or without its label, or else just its inputs."""
    unnamed = columns.headed and not columns.names[0] and options.index is None
    free = [c for c in range(len(columns.names)) if c != label and c not in columns.row_names]
    whole, inputs, at = range(len(preparation.header)), preparation.inputs, preparation.label_at
    if options.index or unnamed:
        free = [c for c in free if c]
        whole = whole if 0 in (inputs[0], at) else whole[1:]
    # Each layout lists, for every free column, its place in the training table. The label may be at -1.
    layouts = [list(inputs), [c for c in whole if c != at]]
    if label is None:
        layouts += [[*inputs, -1]] if at is None else [list(whole), sorted([*inputs, at])]
    fitting = [list(layout) for layout in dict.fromkeys(map(tuple, layouts)) if len(layout) == len(free)]
    if not fitting:
        beside = " beside the row names and the label" if len(free) < len(columns.names) else ""
        raise InputError(
            f"it has {count(len(free), 'column')}{beside}, and the model needs {len(inputs):,}"
            f" ({listed(map(cut, preparation.columns), 4)}). {_why_by_position(preparation)}"
        )
    classes = {key(str(name)) for name in preparation.classes.tolist()}
    matches = []
    for layout in fitting:
        column = dict(zip(layout, free, strict=True))
        found = Match([column[c] for c in inputs], column.get(-1 if at is None else at))
        labels = [] if found.label is None else [v for v in columns.sample(found.label) if not is_gap(v)]
        if 2 * sum(key(cell) in classes for cell in labels) >= len(labels):
            matches.append(found)
    if not matches:
        raise InputError(
            f"it has one column more than the model needs, and {columns.place(found.label or 0)} "
            f"does not hold the classes of the training table: pass {option('--index')} if the first column "
            f"names the rows, or name the label column with {option('--label')}"
        )
    if len({tuple(found.inputs) for found in matches}) > 1:
        raise InputError(
            f"its {len(free):,} columns fit the training table in two ways, with the label and without: "
            f"name the label column with {option('--label')}, "
            f"or pass {option('--index')} if the first names the rows"
        )
    if preparation.named or columns.headed:
        notes.append(f"took the columns by position, as {listed(map(cut, preparation.columns), 4)}")
    return matches[0]


def _why_by_position(preparation: Preparation) -> str:
    if preparation.named:
        return "It has no header with those names, so its columns go by position"
    return "The training data had no column names, so columns go by position"


def known_layout(
    rows: list[Row], preparation: Preparation, options: Options, separator: str | None, notes: list[str]
) -> Layout:
    """As `find_layout`, for new rows."""
    if not rows:
        raise InputError("there is nothing in it")
    at = None if options.header is False else _header_by_names(rows, preparation)
    start = at
    if start is None:
        titles = len(preparation.inputs) > 1
        start = next((i for i, (_, cells) in enumerate(rows) if not _is_title(cells, titles)), 0)
        if options.header or (options.header is None and _is_other_header(rows[start], preparation)):
            at = start
    notes += (f"skipped {shown(row)}, above the table" for row in rows[:start])
    if at is None:
        cells = rows[start][1]
        # Empty cells at the end of every row are gaps if the model needs them, and else stray separators.
        used = max(filled(cells) for _, cells in rows[start:] if not is_remark(cells, len(rows[start][1])))
        enough = len(cells) in (len(preparation.inputs), len(preparation.header))
        return Layout(None, len(cells) if enough else used, rows[start:])
    header, body = rows[at], rows[at + 1 :]
    width = len(_names(header[1]))
    data = [cells for _, cells in body if not is_comment(cells)]
    # R leaves out the header's cell above the row names, but so does a decimal comma add a cell.
    like_r = options.index or separator != "," or not preparation.header[0]
    if like_r and data and all(filled(cells) == width + 1 for cells in data):
        width += 1
    layout = named(header, width, body)
    wanted = {
        preparation.header[c]
        for c, words in zip(preparation.inputs, preparation.categories, strict=True)
        if not words
    }
    numeric = [c for c, name in enumerate(layout.names or ()) if name in wanted]
    for _ in range(2):
        if len(body) > 1 and are_units(body[0][1], numeric) and not any(v[:1].isdigit() for v in body[0][1]):
            notes.append(f"skipped {shown(body.pop(0))}, a second header row")
    return layout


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
    known = {name for names in preparation.categories for name in names}
    known |= {key(str(name)) for name in preparation.classes.tolist()}
    values = [cell for cell in cells if not is_gap(cell)]
    strange = [cell for cell in values if not is_number(cell) and category(cell, ".") not in known]
    numbers = [cell.strip() for cell in values if is_number(cell)]
    if names_among(["", *strange], preparation) or (
        strange == values and len(values) > 1 - preparation.named
    ):
        return True
    counting = len(numbers) > 1 and numbers == [str(c) for c in range(len(numbers))]
    if counting or any(is_number(preparation.header[c]) for c in preparation.inputs):
        raise InputError(f"row {line} may be a header of numbers, but not the model's: {either_header()}")
    return False
