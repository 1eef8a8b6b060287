"""Finding a model's columns among those of new rows: by name, or else by position."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import normalize

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import is_gap
from .columns import Columns
from .labels import key
from .model import Options, cut, listed, quote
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
    for name in sorted(set(wanted) - set(theirs)):
        # One letter is too little to go by: R calls a column of row names X.
        recased = [other for other in theirs if other.casefold() == name.casefold() and other not in ours]
        if len(recased) == 1 and len(name) > 1:
            theirs[name] = theirs.pop(recased[0])
            notes.append(f"took the column {quote(recased[0])} as {quote(name)}")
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
    alike = [c for other, places in theirs.items() if other.casefold() == name.casefold() for c in places]
    labels = [c for c in theirs.get(name, alike) if c not in inputs]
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
