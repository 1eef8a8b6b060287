"""What the commands share: their input, their output and their progress."""

import json
from typing import Any

import click

from lmnn_verify.input.archive import Archive
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Problem
from lmnn_verify.stored import read_problem

from ..api.problems import named_problem
from ..data.matlab import mat_names
from ..io.models import refuse_model
from ..io.storage import is_matlab, load
from ..presentation.summary import summary
from ..results import Audit, Bracket, Gate, Result
from ..text import plain
from .reading import Command, given, read_from_options, reader_options
from .status import EXIT

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")


def data_options(command: Command) -> Command:
    """Adds -k, --mu and the reader's flags to a command."""
    k = click.option("-k", type=click.IntRange(min=1), help="Targets for each row.  [default: 3]")
    mu = click.option("--mu", type=float, help="Weight of the hinges, from 0 to 1.  [default: 0.5]")
    return k(mu(reader_options(command)))


def problem_from(path: str, options: dict[str, Any], targets: Any = None) -> Problem:
    """The problem in a data file, a run or a proof. Takes the flags of `data_options` out of `options`."""
    return named_problem_from(path, options, targets)[0]


def named_problem_from(
    path: str, options: dict[str, Any], targets: Any = None
) -> tuple[Problem, tuple[str, ...]]:
    """The same, with the names of its features, if they have any."""
    chosen = {name: value for name in ("k", "mu") if (value := options.pop(name, None)) is not None}
    refuse_model(path)
    stored = _stored_problem(path)
    if stored is None:
        data = read_from_options(path, options)
        note(data.describe(), safe=True)
        return named_problem(data, targets=targets, workers=options.get("workers") or 1, **chosen)
    flags = [{"k": "-k", "mu": "--mu"}[name] for name in chosen] + given(options)
    if flags or targets is not None:
        flag = flags[0] if flags else "--targets"
        raise InputError(f"{path} has its own X, y, targets and mu, so {flag} does not apply")
    note(
        f"Read {path}: {stored.n:,} rows, {stored.d:,} features, with its own targets and mu = {stored.mu:g}"
    )
    return stored, ()


def _stored_problem(path: str) -> Problem | None:
    if is_matlab(path):
        names = mat_names(path)
        return load(path).problem if "targets" in names and "mu" in names else None
    try:
        archive = Archive(path)
    except InputError:
        return None  # the data reader names the cause
    with archive:
        return read_problem(archive) if "targets" in archive and "mu" in archive else None


def show(result: Result | Bracket | Audit | Gate, as_json: bool) -> int:
    """Print a result, and give its exit status."""
    if as_json:
        emit_json(result.to_json())
    else:
        click.echo(summary(result))
    return EXIT[result.verdict]


def emit_json(item: dict[str, Any]) -> None:
    click.echo(json.dumps(item, indent=2, allow_nan=False))


def note(text: str, *, safe: bool = False) -> None:
    click.echo(text if safe else plain(text), err=True)
