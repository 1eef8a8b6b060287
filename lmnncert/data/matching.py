"""Finding a model's columns among those of new rows: by name, or else by position."""

from collections.abc import Sequence
from difflib import get_close_matches
from unicodedata import normalize

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from ..text import count
from .columns import Columns
from .model import Options, listed, quote
from .positions import Match, by_position
from .preparation import Preparation


def match_columns(columns: Columns, preparation: Preparation, options: Options, notes: list[str]) -> Match:
    label = None if options.label is None else columns.find(options.label, "--label")
    if columns.headed and preparation.named:
        found = _by_name(columns, preparation, notes)
    else:
        found = by_position(columns, preparation, options, label, notes)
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
