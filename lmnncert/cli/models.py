"""The commands that save a model and apply it to new rows."""

import os
import shlex
import signal
from dataclasses import asdict
from typing import Any

import click

from lmnn_verify.input.arrays import nonnegative
from lmnn_verify.input.problem import Problem

from ..api import cautions, fitting, models
from ..api.optimum import GAP
from ..api.problems import named_problem
from ..data import Data
from ..data.model import about, listed, quote
from ..data.training import projected, standardized
from ..execution import parallel
from ..execution.stopping import Stop
from ..fits import Fit
from ..io.endings import ROWS, ending
from ..io.files import require_writable
from ..io.models import load_model, refuse_model, save_model
from ..io.rows import looks_like_formula, write_array, write_table
from ..io.storage import require_output
from ..model import Model
from ..presentation import fit_words
from ..text import count, plain
from .options import data_options, emit_json, json_option, note
from .reading import read_from_options, row_options, rows_from_options
from .status import EXIT, INTERRUPTED

#: The reader's flags that describe a file, and so hold for the test file too.
FILE_FLAGS = ("header", "index", "skip_rows", "separator", "decimal", "encoding", "sheet")


@click.command("fit")
@click.argument("data")
@click.option("-o", "--output", metavar="MODEL.npz", required=True, help="Where to save the model.")
@click.option("--dimensions", metavar="D", type=click.IntRange(min=1), help="Map the rows to D dimensions.")
@click.option(
    "--early-stopping",
    is_flag=True,
    help="Keep the iterate that does best on held-out rows, in place of the optimum. For wide data.",
)
@click.option(
    "--test", metavar="FILE", help="Measure k-NN error on these labelled rows, laid out as DATA is."
)
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="End the search after this long, and keep the best model so far. Ctrl-C does the same.",
)
@click.option("--gap", type=float, help=f"How near the optimum must be proved.  [default: {GAP:g}]")
@click.option(
    "--workers", type=click.IntRange(min=1), default=1, help="Share the work among this many threads."
)
@data_options
@json_option
def fit_command(
    data: str,
    output: str,
    dimensions: int | None,
    early_stopping: bool,
    test: str | None,
    time_limit: float | None,
    gap: float | None,
    workers: int,
    as_json: bool,
    **options: Any,
) -> int:
    """Learn a metric from DATA, and save it as a model.

    The model is the proved optimum, unless you ask for another. Its file also holds the preparation of the
    columns, for `lmnncert transform`. Exits 3, with the model saved, if its proof is undecided.
    """
    stop = Stop(time_limit)
    parallel.require(workers, None)
    if gap is not None and early_stopping:
        raise click.UsageError("--early-stopping does not seek the optimum, so --gap does not apply")
    gap = nonnegative("gap", GAP if gap is None else gap)
    require_output(output, data, test)
    k, mu = options.pop("k") or 3, options.pop("mu")
    layout = {key: options[key] for key in FILE_FLAGS}
    raw, whole, train = _training_rows(data, options)
    if dimensions is not None:
        fitting.require_dimensions("--dimensions", dimensions, train.X.shape[1])
    held = None if test is None else _test_rows(test, whole, layout)
    problem, names = named_problem(train, k=k, mu=0.5 if mu is None else mu, workers=workers)
    warnings = _warn(cautions.of_data(train.X, train.y, early_stopping))
    with stop.on_interrupt(signal.SIGTERM):
        fit = fitting.fit(
            problem,
            gap=gap,
            stop=stop,
            dimensions=dimensions,
            early_stopping=early_stopping,
            workers=workers,
            names=names,
        )
        model = Model(fit.components, train.preparation, k, problem.mu)
        save_model(model, output)
    try:
        error = None if held is None or stop.interrupted else models.held_out(model, whole, held)
        _show(fit, model, error, warnings, models.cautions_of(model, raw), output if as_json else None)
    finally:
        note(f"Saved the model in {output}. To apply it to new rows:")
        note(f"  lmnncert transform {shlex.quote(output)} NEW.csv -o OUT.csv")
    return INTERRUPTED if stop.interrupted else EXIT[fit.verdict]


def _training_rows(path: str, options: dict[str, Any]) -> tuple[Data, Data, Data]:
    """The rows before --standardize, which would hide a dead column, then before --pca, and after."""
    refuse_model(path)
    scale, D = options.pop("standardize"), options.pop("pca")
    raw = read_from_options(path, options)
    whole = standardized(raw) if scale else raw
    data = whole if D is None else projected(whole, D)
    note(data.describe(), safe=True)
    return raw, whole, data


def _test_rows(path: str, train: Data, layout: dict[str, Any]) -> Data:
    refuse_model(path)
    rows = rows_from_options(path, train.preparation, layout, labelled=True)
    test = models.labelled_data(rows, train.preparation, path)
    with about(path):
        doubts = models.doubts_about(test, train)
    _note_rows(path, len(test.X), (*test.notes, *(f"warning: {doubt}" for doubt in doubts)))
    return test


def _show(
    fit: Fit, model: Model, error: models.HeldOut | None, said: list[str], more: list[str], path: str | None
) -> None:
    """As JSON if there is a `path` to report."""
    if path is not None:
        finding, test = fit_words.headline(fit), error and asdict(error)
        emit_json(
            {"finding": finding} | fit.to_json() | {"path": path, "test": test, "warnings": said + more}
        )
    else:
        click.echo("\n\n".join([fit_words.summary(fit), *([_measured(error, fit, model)] if error else [])]))
    _warn(more)


def _measured(held: models.HeldOut, fit: Fit, model: Model) -> str:
    lines = [f"Measured, not proved, on {count(held.rows, 'test row')}:"]
    for name, error in (("Euclidean", held.euclidean_error), ("this model", held.error)):
        wrong = count(round(error * held.rows), "row")
        lines.append(f"  {f'{held.k}-NN error, {name}':<27}{error:.1%} ({wrong})")
    if model.preparation.scaling or model.preparation.projection:
        scaled = "standardized" if model.preparation.scaling else "original"
        before = ", before --pca" if model.preparation.projection else ""
        lines.append(f"Euclidean distance is that of the {scaled} columns{before}.")
    if held.error > held.euclidean_error:
        cure = "" if fit.validation else " --early-stopping may do better."
        if model.restriction == "principal_components":
            cure = " A larger --pca may do better."
        lines.append(f"On these rows, the model does worse than no learning.{cure}")
    return "\n".join(lines)


def _warn(texts: list[str]) -> list[str]:
    for text in texts:
        note(f"lmnncert: warning: {text}")
    return texts


def _note_rows(path: str, rows: int, notes: tuple[str, ...]) -> None:
    note(f"Read {os.path.basename(path)}: {count(rows, 'row')}")
    for text in notes:
        note(f"  {text}")


@click.command("transform")
@click.argument("model_file", metavar="MODEL.npz")
@click.argument("data")
@click.option("-o", "--output", metavar="OUT.csv|OUT.npy", required=True, help="Where to write the rows.")
@row_options
def transform_command(model_file: str, data: str, output: str, **options: Any) -> int:
    """Apply a model from `fit` to the rows of DATA.

    Euclidean distance between the new coordinates is the learned metric. Columns are matched by name, and
    need no label. A table keeps the columns that the model does not use; an .npy file has only coordinates.
    """
    require_writable(output, model_file, data)
    ROWS.require(output)
    model = load_model(model_file)
    refuse_model(data)
    rows = rows_from_options(data, model.preparation, options)
    _note_rows(data, len(rows.X), rows.notes)
    with about(data):
        Z = model.mapped(rows.X)
    kept = ""
    if ending(output) == ".npy":
        write_array(output, Z)
    else:
        # The label comes last, where our reader looks for it.
        label = [column for column in rows.carried if column[0] == model.preparation.label]
        others = [column for column in rows.carried if column[0] != model.preparation.label]
        write_table(output, Z, others, label)
        if names := listed(quote(name) if name else "the row names" for name, _ in rows.carried):
            kept = f", with {names}"
        if marked := sum(looks_like_formula(cell) for name, cells in rows.carried for cell in (name, *cells)):
            note(
                f"Put an apostrophe before {count(marked, 'cell')} that a spreadsheet would run as a formula."
            )
    click.echo(plain(f"Saved {count(len(Z), 'row')} of {count(Z.shape[1], 'coordinate')} in {output}{kept}."))
    return 0


def problem_for(model: Model, path: str, options: dict[str, Any], targets: Any = None) -> Problem:
    """As `problem_from`, with the columns prepared as the model's were, and its k and mu unless given."""
    k, mu = options.pop("k") or model.k, options.pop("mu")
    refuse_model(path)
    rows = rows_from_options(path, model.preparation, options, labelled=True)
    data = models.labelled_data(rows, model.preparation, path)
    note(data.describe(), safe=True)
    workers = options.get("workers") or 1
    return named_problem(data, k=k, mu=model.mu if mu is None else mu, targets=targets, workers=workers)[0]
