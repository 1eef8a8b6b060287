"""New rows for a model: read, matched with its columns, and prepared as in training."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_solver.advice import option
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from ..text import count
from .cells import MissingValue, NotNumber
from .encoding import encode, without_gaps
from .gaps import literal_in
from .labels import fill_or_drop, key, known_labels, unlabelled
from .matching import match_columns
from .model import Options, cut, listed, quote
from .positions import Match
from .preparation import Preparation
from .sheet import Request, Sheet


@dataclass(frozen=True, eq=False)
class Rows:
    X: Floats
    #: None unless every row has a label. Classes are spelled as in training.
    y: NDArray[Any] | None
    #: The name and the cells of each column that the model does not use. A column may have the name "".
    carried: list[tuple[str, list[str]]]
    notes: tuple[str, ...]


def prepare_rows(sheet: Sheet, preparation: Preparation, options: Options, labelled: bool) -> Rows:
    columns = sheet.columns
    if options.missing == "median" and preparation.medians is None:
        raise InputError(f"the model has no medians: fit it again with {option('--missing', 'median')}")
    if sheet.inputs is None:
        match = match_columns(columns, preparation, options, sheet.notes)
    else:
        match = _as_given(sheet.inputs, len(columns.names), preparation)
    if labelled and match.label is None:
        raise InputError(
            f"it has no label column {quote(preparation.label)}: add it, or name it with {option('--label')}"
        )
    known = {c: set(names) for c, names in zip(match.inputs, preparation.categories, strict=True) if names}
    worded = list(known)
    if match.label is not None:
        known[match.label] = {key(str(name)) for name in preparation.classes.tolist()}
    numeric = [c for c, names in zip(match.inputs, preparation.categories, strict=True) if not names]
    others = sorted(set(range(len(columns.names))) - set(match.inputs))
    gaps = options.missing != "refuse"
    try:
        cells = sheet.read(Request(numeric, worded + others, gaps))
        cells = replace(cells, literal={c: literal_in(sheet, cells.text[c], c, known[c]) for c in known})
        cells = without_gaps(sheet, cells, worded, options.missing, match.label if labelled else None)
    except MissingValue as error:
        refit = "" if preparation.medians is not None else "fit the model again with "
        raise InputError(
            f"{error.cause}: fill it in, pass {option('--missing', 'drop')} to leave out such rows, "
            f"or {refit}{option('--missing', 'median')}"
        ) from None
    except NotNumber as error:
        raise InputError(f"{error.cause}, and the model needs a number there: mend the cell") from None
    X = encode(sheet, cells, match.inputs, preparation)
    X = preparation.as_in_training(X) if labelled else preparation.transformed(X)
    if not (finite := np.isfinite(X).all(axis=1)).all():
        row = sheet.row(cells.rows[int(finite.argmin())])
        raise InputError(
            f"row {row} is so far from the training rows that float64 cannot hold it once scaled"
        )
    y = None
    names = list(columns.names)
    if (label := match.label) is not None:
        if not (absent := unlabelled(cells.text[label], cells.literal[label])).any():
            y = known_labels(cells.text[label], preparation.classes, sheet.mark)
        elif labelled:
            raise InputError(
                f"{sheet.place(cells.rows[int(absent.argmax())], label)}: missing label: {fill_or_drop()}"
            )
        names[label] = names[label] or preparation.label
    carried = [(names[c], cells.text[c]) for c in others if columns.names[c] or any(cells.text[c])]
    return Rows(X, y, carried, tuple(sheet.notes))


def _as_given(d: int, width: int, preparation: Preparation) -> Match:
    """An array X, and perhaps y beside it."""
    if d != len(preparation.inputs):
        raise InputError(
            f"X has {count(d, 'column')}, and the model needs {len(preparation.inputs):,}: "
            f"{listed(map(cut, preparation.columns))}"
        )
    return Match(list(range(d)), d if width > d else None)
