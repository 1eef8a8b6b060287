"""For docs/benchmarks.md: proved brackets, and the race with the peers.

python benchmarks/optimum.py brackets [--data FOLDER] [SET ...]
python benchmarks/optimum.py race --peer PYTHON [--data FOLDER] [SET ...]
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
import numpy as np
import peer
from numpy.typing import NDArray
from public_data import NAMES, load
from threadpoolctl import threadpool_limits

import lmnncert
from lmnncert.presentation.rounding import at_least, at_most, enclosure

# The formulation for cvxpy is the tests' oracle.
sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

T = TypeVar("T")
Array = NDArray[Any]
SMALL = ("iris", "wine", "zoo", "balance_scale", "ionosphere", "breast_cancer")
LARGE = ("digits", "segment", "letter5k", "mnist5k_pca50")
RACE = ("iris", "wine", "breast_cancer", "digits", "letter5k")


def timed(job: Callable[[], T]) -> tuple[T, float]:
    """A job's result and CPU seconds. A job of under a second gets the median of five runs."""
    times: list[float] = []
    while len(times) < (5 if max(times, default=0) < 1 else 1):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return result, statistics.median(times)


def brackets(name: str, X: Array, y: Array, python: str) -> Iterator[tuple[str, str]]:
    proof, seconds = timed(partial(lmnncert.optimum, X, y))
    yield "n × d", f"{len(X):,} × {X.shape[1]}"
    yield "inf F", enclosure(proof.values["F_star"], 12)
    yield "relative width", at_most(proof.values["width"], 2)
    yield "CPU s", f"{seconds:.2f}"


def race(name: str, X: Array, y: Array, python: str) -> Iterator[tuple[str, str]]:
    proof, seconds = timed(partial(lmnncert.optimum, X, y))
    if proof.verdict != "certified":
        raise click.ClickException(f"the bracket for {name} is too wide to count: {proof}")
    fit = peer.fit(python, X, y)
    audit = lmnncert.audit(X, y, components=fit.components, targets=fit.targets)
    excess = at_least(audit.values["relative_gap"] * 100) if "relative_gap" in audit.values else "?"
    yield "solve and proof, s", f"{seconds:.2f}"
    yield "metric-learn, s", f"{fit.seconds:.2f} ({fit.seconds / seconds:.0f}×)"
    yield "its excess, at least", f"{excess}%" + ", reported converged" * fit.converged
    yield "cvxpy + Clarabel, s", _conic(proof, seconds) if name == "iris" else ""


def _conic(proof: lmnncert.Bracket, ours: float) -> str:
    from support import conic

    problem = proof.problem
    value, seconds = timed(partial(conic.optimum, problem.X, problem.labels, problem.targets, problem.mu))
    if not np.isclose(value, float(proof.values["F_star"]), rtol=1e-6):
        raise click.ClickException(f"Clarabel's optimum, {value}, is not in {proof}")
    return f"{seconds:.1f} ({seconds / ours:.0f}×)"


TABLES = {
    "brackets": (brackets, (*SMALL, *LARGE, "letter")),
    "race": (race, RACE),
}


@click.command(help="Print one table, as Markdown. All times are CPU seconds on one core.")
@click.argument("table", type=click.Choice(list(TABLES)))
@click.argument("sets", nargs=-1, type=click.Choice(NAMES), metavar="[SET]...")
@click.option("--data", type=click.Path(exists=True, file_okay=False), help="A folder of NAME.csv files.")
@click.option("--peer", "python", metavar="PYTHON", default="", help="A Python that has metric-learn.")
def main(table: str, sets: tuple[str, ...], data: str | None, python: str) -> None:
    measure, default = TABLES[table]
    if table != "brackets" and not python:
        raise click.UsageError("this table needs --peer: benchmarks/peer.py says how to set it up")
    lmnncert.optimum(*load("iris"))  # so that no timing includes an import
    with threadpool_limits(1):
        for done, name in enumerate(sets or default):
            try:
                row = {"set": name, **dict(measure(name, *load(name, data), python))}
            except (lmnncert.InputError, OSError) as error:
                raise click.ClickException(str(error)) from None
            if not done:
                click.echo(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
            click.echo(f"| {' | '.join(row.values())} |")


if __name__ == "__main__":
    main()
