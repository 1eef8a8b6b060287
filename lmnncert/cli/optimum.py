"""The commands that bracket the optimum and audit a model against it."""

import signal
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from lmnn_verify.input.arrays import nonnegative
from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.results import Bracket

from ..api.bracketing import find_and_prove
from ..api.optimum import GAP, audit_model, read_model
from ..data import read_matrix
from ..data.model import about
from ..execution import parallel
from ..execution.stopping import Stop
from ..io.files import require_writable
from ..io.storage import require_output, save
from .options import data_options, json_option, note, problem_from, show
from .reading import Command
from .status import INTERRUPTED


def _shared(command: Command) -> Command:
    gap = click.option(
        "--gap", type=float, default=GAP, show_default=True, help="The bracket's relative width."
    )
    time_limit = click.option(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="End the search after this long, and prove the best bracket so far. Ctrl-C does the same.",
    )
    workers = click.option(
        "--workers",
        type=click.IntRange(min=1),
        default=1,
        help="Scan the pairs of rows in this many threads.",
    )
    output = click.option("-o", "--output", metavar="PROOF.npz", help="Save a proof for `lmnncert verify`.")
    targets = click.option(
        "--targets",
        metavar="FILE",
        help="Your own targets, in place of -k, counted from 0: pairs (i, j), or an n x k table.",
    )
    return gap(time_limit(workers(output(targets(data_options(json_option(command)))))))


@click.command("optimum")
@click.argument("data")
@_shared
def optimum_command(
    data: str,
    gap: float,
    time_limit: float | None,
    workers: int,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Prove a bracket on the least objective of any metric.

    DATA is a data file, or a run whose problem is used. Exits 3 if the bracket is wider than --gap.
    """
    stop = _stop(time_limit, workers)
    problem = _problem(data, gap, output, options)
    prove = partial(find_and_prove, problem, gap, stop, workers=workers, verbose=True)
    return _run(prove, stop, output, as_json)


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
    time_limit: float | None,
    workers: int,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Prove how far a model from any trainer is from the optimum.

    DATA is the training data, or a run whose problem is used. Exit status 0 says that the gap is known
    precisely, not that it is small. An indefinite M exits 1, and a bracket wider than --gap exits 3.
    """
    stop = _stop(time_limit, workers)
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
    prove = partial(audit_model, problem, model, gap, stop, workers=workers, verbose=True)
    return _run(prove, stop, output, as_json)


def _stop(time_limit: float | None, workers: int) -> Stop:
    """The clock starts here, before the data is read."""
    parallel.require(workers, None)
    return Stop(time_limit)


def _problem(data: str, gap: float, output: str | None, options: dict[str, Any]) -> Problem:
    path = options.pop("targets")
    nonnegative("gap", gap)
    require_output(output, data, path)
    if path is not None and options["k"] is not None:
        raise InputError("--targets lists every target, so -k cannot be given as well")
    return problem_from(data, options, path)


def _run(prove: Callable[[], Bracket | Audit], stop: Stop, output: str | None, as_json: bool) -> int:
    """An interrupted command gives its result too, but its status lets a script know to go no further."""
    with stop.on_interrupt(signal.SIGTERM):
        status = _finish(prove(), output, as_json)
    return INTERRUPTED if stop.interrupted else status


def _finish(result: Bracket | Audit, output: str | None, as_json: bool) -> int:
    # The result comes first, so that a full disk does not lose it.
    try:
        return show(result, as_json)
    finally:
        if output is not None:
            save(result, output)
            note(f"Saved the proof in {output}. `lmnncert verify` checks it again.")
