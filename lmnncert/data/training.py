"""From a table to Data: which columns to use, and how to prepare them. Every kind of table ends here."""

from dataclasses import replace

import numpy as np

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from ..text import count
from .categories import find_categories, require_no_stray_word
from .columns import Roles
from .encoding import encode, find_medians, without_gaps
from .gaps import literal_in, note_literal
from .labels import FEW_ROWS, SUMMARIES, read_labels
from .lookalikes import find_lookalikes
from .model import Data, Options, listed, quote
from .preparation import GAP, Preparation
from .sheet import Request, Sheet
from .transform import fit_projection, fit_scaling


def read_sheet(sheet: Sheet, options: Options, roles: Roles | None = None) -> Data:
    columns, notes = sheet.columns, sheet.notes
    roles = roles or columns.roles(options, notes)
    inputs, label = roles.features, roles.label
    worded = [c for c in inputs if options.one_hot and (c in columns.nominal or sheet.has_words(c))]
    numeric = sorted(set(inputs) - set(worded))
    gaps = options.missing != "refuse"
    names = [0] if 0 in roles.index else []
    cells = sheet.read(Request(numeric, [*worded, label, *names], gaps, options.one_hot, roles.empty))
    if names and (last := cells.text[0][-1]).strip().lower() in SUMMARIES:
        raise InputError(
            f"row {sheet.row(len(cells.numbers) - 1)} is named {quote(last)}, "
            "like a summary of the others: delete it"
        )
    counting = cells.numeric[:1] == inputs[:1] and len(inputs) > 1 and counts_rows(cells.numbers)
    worded = [c for c in inputs if c in cells.text]
    for c in worded:
        require_no_stray_word(sheet, cells.text[c], c)
    cells = replace(cells, literal={c: literal_in(sheet, cells.text[c], c) for c in [*worded, label]})
    for c, words in cells.literal.items():
        note_literal(words, columns.place(c), notes)
    cells = without_gaps(sheet, cells, worded, options.missing, label)
    y = read_labels(
        cells.text[label],
        lambda i: sheet.place(cells.rows[i], label),
        notes,
        chosen=options.label is not None,
        mark=sheet.mark,
        literal=cells.literal[label],
    )
    if counting and options.index is None:
        columns.doubt_counter(inputs[0], notes)
    categories = {c: find_categories(sheet, cells.text[c], c, cells.literal[c]) for c in worded}
    _note_categories(sheet, categories, len(cells.numeric), options)
    preparation = Preparation(
        header=tuple(columns.names),
        inputs=tuple(inputs),
        categories=tuple(categories.get(c, ()) for c in inputs),
        label_at=label,
        label=columns.name(label),
        classes=np.unique(y),
        mark=sheet.mark,
        missing=options.missing,
        medians=find_medians(cells, columns) if options.missing == "median" else None,
    )
    X = encode(sheet, cells, inputs, preparation)
    lookalikes = find_lookalikes(X, preparation.classes, (inputs[0] in worded, inputs[-1] in worded))
    preparation = replace(preparation, lookalikes=lookalikes)
    return Data(X, y, preparation.features, preparation.label, tuple(notes), _preparation=preparation)


def counts_rows(X: Floats) -> bool:
    return len(X) >= FEW_ROWS and X[0, 0] in (0, 1) and bool((np.diff(X[:, 0]) == 1).all())


def _note_categories(
    sheet: Sheet, categories: dict[int, tuple[str, ...]], others: int, options: Options
) -> None:
    columns = sheet.columns
    d = others + sum(map(len, categories.values()))
    if d > limits.FEATURES:
        c = max(categories, key=lambda c: len(categories[c]))
        raise InputError(
            f"{option('--one-hot')} would make {d:,} features, and the limit is {limits.FEATURES:,}: "
            f"{columns.place(c)} has {len(categories[c]):,} categories, "
            f"so pass {columns.argument('--drop', c)}"
        )
    for c, names in categories.items():
        shown = listed((quote(name) for name in names if name != GAP), 5)
        gap = ", and one for a missing value" if GAP in names else ""
        sheet.notes.append(
            f"{columns.place(c)} became {count(len(names), 'feature')} of 0 or 1: {shown}{gap}"
        )
    if options.one_hot and not categories:
        sheet.notes.append(f"{option('--one-hot')} changed nothing: every feature holds numbers")


def standardized(data: Data) -> Data:
    scaling, X = fit_scaling(data.X)
    constant = int((~X.any(axis=0)).sum())
    note = "standardized each feature to mean 0 and variance 1"
    note += f" ({count(constant, 'constant feature')} became 0)" if constant else ""
    return replace(
        data, X=X, notes=(*data.notes, note), _preparation=replace(data.preparation, scaling=scaling)
    )


def projected(data: Data, D: int) -> Data:
    projection, X = fit_projection(data.X, D)
    flat = int((~X.any(axis=0)).sum())
    note = f"replaced the {count(len(data.features), 'feature')} by {count(D, 'principal component')}"
    note += f" ({flat:,} of them 0: the data vary in fewer directions)" if flat else ""
    preparation = replace(data.preparation, projection=projection)
    return replace(
        data, X=X, features=preparation.features, notes=(*data.notes, note), _preparation=preparation
    )
