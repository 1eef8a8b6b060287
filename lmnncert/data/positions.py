"""Finding a model's columns by position. A label or row numbers in another place must not shift them."""

from dataclasses import dataclass

import numpy as np

from lmnn_solver.advice import option
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import is_gap
from .columns import Columns, index_or_not, is_identifier_name
from .labels import FEW_ROWS, key
from .lookalikes import is_chance
from .model import Options, cut, listed
from .preparation import Preparation
from .training import counts_rows

#: Neighbouring rows are often alike, so only this many count as evidence that a column holds labels.
_INDEPENDENT = 5


@dataclass(frozen=True)
class Match:
    inputs: list[int]
    label: int | None


def by_position(
    columns: Columns, preparation: Preparation, options: Options, label: int | None, notes: list[str]
) -> Match:
    """The columns are those of the training table, with or without its label, or else just its inputs."""
    free = [c for c in range(len(columns.names)) if c != label and c not in columns.row_names]
    whole, inputs, at = range(len(preparation.header)), preparation.inputs, preparation.label_at
    unnamed = columns.headed and not columns.names[0]
    guessed = options.index is None and not unnamed and 0 in free and _is_index(columns, preparation, free)
    if guessed:
        notes.append(f"skipped {columns.place(0)}, an index ({option('--no-index')} keeps it)")
    if options.index or guessed or (unnamed and options.index is None):
        free = [c for c in free if c]
        whole = whole if 0 in (inputs[0], at) else whole[1:]
    if label is None and (label := _named_label(columns, preparation, free, notes)) is not None:
        free.remove(label)
    # Each layout lists, for every free column, its place in the training table. The label may be at -1.
    layouts = [list(inputs), [c for c in whole if c != at]]
    if label is None:
        layouts += [[*inputs, -1]] if at is None else [list(whole), sorted([*inputs, at])]
    fitting = [list(layout) for layout in dict.fromkeys(map(tuple, layouts)) if len(layout) == len(free)]
    if not fitting:
        beside = " beside the row names and the label" if len(free) < len(columns.names) else ""
        keep = f". Pass {option('--no-index')} if {columns.place(0)} is a feature" if guessed else ""
        raise InputError(
            f"it has {count(len(free), 'column')}{beside}, and the model needs {len(inputs):,}"
            f" ({listed(map(cut, preparation.columns), 4)}). {_why_by_position(preparation)}{keep}"
        )
    matches = []
    for layout in fitting:
        column = dict(zip(layout, free, strict=True))
        found = Match([column[c] for c in inputs], column.get(-1 if at is None else at))
        if found.label is None or _holds_classes(columns, preparation, found.label):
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
    found = matches[0]
    if label is None and (spare := [c for c in free if c not in found.inputs]):
        if options.index is None and found.inputs[0] == 0:
            _require_no_index(columns, preparation)
        if found.label is not None or len(spare) == 1:
            _require_one_label(
                columns, preparation, found.inputs, spare[0] if found.label is None else found.label
            )
    if preparation.named or columns.headed:
        notes.append(f"took the columns by position, as {listed(map(cut, preparation.columns), 4)}")
    return found if label is None else Match(found.inputs, label)


def _is_index(columns: Columns, preparation: Preparation, free: list[int]) -> bool:
    """Whether the first column's name shows it to be an index, or its numbers do and it can be spared."""
    if columns.headed and columns.is_index(0, first=True, asked=None):
        return True
    # The training table's own index and label have their places in the layouts.
    spare = preparation.inputs[0] == 0 and len(free) > len(preparation.inputs)
    # Only the lookalikes show that the first feature did not count the rows in training too.
    sure = preparation.lookalikes is not None and counts_rows(_first_numbers(columns)[:, None])
    return spare and sure and _counts_anew(columns, preparation)


def _first_numbers(columns: Columns) -> Floats:
    """The first column, with NaN for all but whole numbers."""
    return np.array([float(cell) if cell.isdecimal() else np.nan for cell in map(key, columns.sample(0))])


def _counts_anew(columns: Columns, preparation: Preparation) -> bool:
    """Whether the first column goes up in ones, as the first feature in training did not."""
    numbers = _first_numbers(columns)
    share = preparation.lookalikes.counting if preparation.lookalikes else 0
    return bool((numbers[1:] == numbers[:-1] + 1).all()) and not is_chance(share, min(len(numbers), FEW_ROWS))


def _require_no_index(columns: Columns, preparation: Preparation) -> None:
    if _counts_anew(columns, preparation):
        raise InputError(f"{columns.place(0)} counts the rows, like an index: {index_or_not()}")
    if is_identifier_name(columns.names[0]):
        raise InputError(f"{columns.place(0)} is named like an identifier: {index_or_not()}")


def _named_label(columns: Columns, preparation: Preparation, free: list[int], notes: list[str]) -> int | None:
    """The one column that is named like a label and holds the classes, if it can be spared."""
    named = columns.named_like_labels(free) if len(free) > len(preparation.inputs) else []
    holding = [c for c in named if _holds_classes(columns, preparation, c)]
    if len(holding) != 1:
        return None
    if holding[0] != free[-1]:
        notes.append(f"took {columns.place(holding[0])} as the label ({option('--label')} chooses another)")
    return holding[0]


def _holds_classes(columns: Columns, preparation: Preparation, c: int) -> bool:
    """Most of its values are classes: new rows may bring a new one."""
    hits = _are_classes(columns, preparation, c)
    return 2 * sum(hits) >= len(hits)


def _are_classes(columns: Columns, preparation: Preparation, c: int) -> list[bool]:
    classes = {key(str(name)) for name in preparation.classes.tolist()}
    return [key(cell) in classes for cell in columns.sample(c) if not is_gap(cell)]


def _require_one_label(columns: Columns, preparation: Preparation, inputs: list[int], label: int) -> None:
    """Refuses if a column that would be a feature may as well be the label."""
    rivals = dict.fromkeys(columns.named_like_labels(inputs), "is named like one")
    _, first, last = preparation.lookalikes or (1, 1, 1)
    for c, share, outer in ((inputs[0], first, inputs[0] < label), (inputs[-1], last, inputs[-1] > label)):
        hits = _are_classes(columns, preparation, c)
        rows = min(len(hits), _INDEPENDENT)
        # If the labels had no place in training, the last column may as well be the last feature.
        odd = not is_chance(share, rows) or (preparation.label_at is None and is_chance(last, rows))
        if outer and odd and hits and all(hits):
            rivals.setdefault(c, "holds nothing but classes too")
    if rivals:
        c, why = min(rivals.items())
        raise InputError(
            f"{columns.place(label)} may be the label, but {columns.place(c)} {why}, and columns go by "
            f"position: pass {option('--label', c + 1)} or {option('--label', label + 1)}"
        )


def _why_by_position(preparation: Preparation) -> str:
    if preparation.named:
        return "It has no header with those names, so its columns go by position"
    return "The training data had no column names, so columns go by position"
