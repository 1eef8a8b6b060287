"""The commands that bracket the optimum and audit a model against it."""

from typing import Any

import click

from lmnn_verify.input.arrays import nonnegative
from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.results import Bracket

from ..api.optimum import GAP, audit_model, optimum, read_model
from ..data import read_matrix
from ..data.model import about
from ..execution import cost
from ..io.files import require_writable
from ..io.storage import is_matlab, save
from .options import (
    announce,
    data_options,
    json_option,
    note,
    problem_from,
    progress,
    show,
)
from .reading import Command


def _shared(command: Command) -> Command:
    gap = click.option(
        "--gap", type=float, default=GAP, show_default=True, help="The bracket's relative width."
    )
    output = click.option("-o", "--output", metavar="PROOF.npz", help="Save a proof for `lmnncert verify`.")
    targets = click.option(
        "--targets", metavar="FILE", help="Your own targets, in place of -k: rows (i, j), counted from 0."
    )
    return gap(output(targets(data_options(json_option(command)))))


@click.command("optimum")
@click.argument("data")
@_shared
def optimum_command(data: str, gap: float, output: str | None, as_json: bool, **options: Any) -> int:
    """Prove a bracket on the least objective of any metric.

    DATA is a data file, or a run whose problem is used. Exits 3 if the bracket is wider than --gap.
    """
    problem = _problem(data, gap, output, options)
    _announce(problem, gap)
    return _finish(optimum(problem, gap=gap, progress=progress("Proving the optimum")), output, as_json)


@click.command("audit")
@click.argument("data")
@click.option("--metric", metavar="FILE", help="The model as a square matrix M, in .npy or CSV.")
@click.option("--components", metavar="FILE", help="The model as L, with M = L'L as in scikit-learn.")
@click.option(
    "--tolerance",
    type=float,
    help="How far M may be from PSD, relative to its norm.  [default: 1e-10, or 1e-05 for float32]",
)
@_shared
def audit_command(
    data: str,
    metric: str | None,
    components: str | None,
    tolerance: float | None,
    gap: float,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Prove how far a model from any trainer is from the optimum.

    DATA is the training data, or a run whose problem is used. Exit status 0 says that the gap is known
    precisely, not that it is small. An indefinite M exits 1, and a bracket wider than --gap exits 3.
    """
    given = [(form, path) for form, path in (("metric", metric), ("components", components)) if path]
    if len(given) != 1:
        raise InputError("give the model once: as --metric M.npy, or as --components L.npy")
    form, path = given[0]
    require_writable(output, path)
    if tolerance is not None:
        nonnegative("tolerance", tolerance)
    matrix, problem = read_matrix(path), _problem(data, gap, output, options)
    with about(path):
        model = read_model(problem, form, matrix, tolerance)
    _announce(problem, gap)
    return _finish(audit_model(problem, model, gap, progress("Proving the optimum")), output, as_json)


def _problem(data: str, gap: float, output: str | None, options: dict[str, Any]) -> Problem:
    path = options.pop("targets")
    nonnegative("gap", gap)
    require_writable(output, data, path)
    if output is not None and is_matlab(output):
        raise InputError(f"cannot write {output}: a proof is an .npz file, so give it that ending")
    if path is not None and options["k"] is not None:
        raise InputError("--targets lists every target, so -k cannot be given as well")
    return problem_from(data, options, None if path is None else read_matrix(path))


def _announce(problem: Problem, gap: float) -> None:
    seconds = cost.optimum(problem, gap)
    announce("Proving the optimum", seconds, "--pca D, or a larger --gap, would shorten it.")


def _finish(result: Bracket | Audit, output: str | None, as_json: bool) -> int:
    # The result comes first, so that a full disk does not lose it.
    try:
        return show(result, as_json)
    finally:
        if output is not None:
            save(result, output)
            note(f"Saved the proof in {output}. `lmnncert verify` checks it again.")
