"""The forecasts of time, beside the CPU time that the jobs take.

python benchmarks/estimates.py [--data FOLDER] [PART ...]
"""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

import click
import numpy as np
from public_data import Unpublished, load
from threadpoolctl import threadpool_limits

import lmnncert
from lmnn_verify.input.problem import Problem
from lmnncert.api.problems import make_problem
from lmnncert.execution import jobs

T = TypeVar("T")


class Blobs(NamedTuple):
    """Gaussian classes of unit variance, whose centres lie about `apart` from each other."""

    n: int
    d: int
    classes: int
    apart: float

    def __str__(self) -> str:
        return f"{self.classes} blobs, {self.apart:g} apart"

    def arrays(self) -> tuple[Any, Any]:
        random, y = np.random.default_rng(0), np.arange(self.n) % self.classes
        centres = self.apart / np.sqrt(2 * self.d) * random.normal(size=(self.classes, self.d))
        return centres[y] + random.normal(size=(self.n, self.d)), y


class Row(NamedTuple):
    job: str
    forecast: float
    measured: float


def timed(job: Callable[[], T]) -> tuple[T, float]:
    """A job's result and CPU seconds, with those of the programs that it ran."""

    def clock() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    start = clock()
    return job(), clock() - start


def descent(problem: Problem, steps: int, replay: str = "fast") -> Iterator[Row]:
    run, seconds = timed(partial(lmnncert.solve, problem, steps=steps))
    if replay == "fast":
        yield Row(f"solve, T = {steps:,}", jobs.solving(problem, steps).seconds, seconds)
    result, seconds = timed(partial(lmnncert.verify, run, replay=replay))
    if not result.certified:  # then the check may have ended early
        raise click.ClickException(f"a timing counts only for a certified run, and this is {result.verdict}")
    forecast = jobs.checking(problem, steps, replay, 1, None).seconds
    yield Row(f"check, T = {steps:,}, {replay}", forecast, seconds)


def optimum(problem: Problem, gap: float) -> Iterator[Row]:
    bracket, seconds = timed(partial(lmnncert.optimum, problem, gap=gap))
    yield Row(f"optimum to {gap:g}, {bracket.verdict}", jobs.optimum(problem, gap, None).seconds, seconds)


Case = tuple[str | Blobs, Callable[[Problem], Iterator[Row]]]


def _descents(*cases: tuple[str | Blobs, int], replay: str = "fast") -> list[Case]:
    return [(data, partial(descent, steps=steps, replay=replay)) for data, steps in cases]


def _optima(*cases: tuple[str | Blobs, float]) -> list[Case]:
    return [(data, partial(optimum, gap=gap)) for data, gap in cases]


USUAL = {
    "descent": _descents(
        ("iris", 1000),
        ("breast_cancer", 10),
        ("digits", 200),
        ("letter", 10),
        ("mnist5k_pca50", 100),
        (Blobs(300, 200, 3, 12), 30),
        (Blobs(800, 24, 40, 3), 50),
        (Blobs(10_000, 6, 2, 1), 30),
        (Blobs(10_000, 12, 10, 12), 200),
    ),
    "mpmath": _descents(("iris", 30), ("ionosphere", 5), replay="mpmath"),
    "optimum": _optima(
        ("iris", 1e-6),
        ("breast_cancer", 1e-6),
        ("digits", 1e-6),
        ("letter5k", 1e-3),
        ("noise122", 1e-2),
        (Blobs(300, 200, 3, 12), 1e-4),
        (Blobs(800, 24, 40, 3), 1e-6),
        (Blobs(10_000, 6, 2, 1), 1e-4),
    ),
}
#: These need the extracted checker, or take many minutes.
NAMED = {
    "coq": _descents(("iris", 30), ("ionosphere", 5), replay="coq"),
    "wide": _descents(("noise122", 100), ("mnist500", 10))
    + _optima(("noise122", 1e-6), ("embeddings_train", 1e-2), ("embeddings_train", 1e-4)),
    "tall": _descents((Blobs(200_000, 4, 10, 12), 1)) + _optima((Blobs(200_000, 4, 10, 12), 1e-2)),
    "mnist": _descents(("mnist_pca164", 200)) + _optima(("mnist_pca164", 1e-3)),
}
PARTS = USUAL | NAMED


def lines(cases: list[Case], folder: str | None) -> Iterator[str]:
    for data, measure in cases:
        try:
            problem = make_problem(*(data.arrays() if isinstance(data, Blobs) else load(data, folder)))
        except Unpublished as reason:
            click.echo(f"Skipped {data}: {reason}", err=True)
            continue
        for job, forecast, measured in measure(problem):
            figures = f"{forecast:,.2f} | {measured:,.2f} | {forecast / measured:.2f}"
            yield f"| {data}, {problem.n:,} × {problem.d} | {job} | {figures} |"


@click.command(help=f"Print a table, as Markdown. The parts {', '.join(NAMED)} run only when named.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PART]...")
@click.option("--data", type=click.Path(exists=True, file_okay=False), help="A folder of NAME.csv files.")
def main(parts: tuple[str, ...], data: str | None) -> None:
    lmnncert.certify(*load("iris"), steps=2)  # so that no timing includes an import
    click.echo("| Data | Job | Forecast, s | CPU, s | Ratio |\n|---|---|--:|--:|--:|")
    with threadpool_limits(1):
        try:
            for line in lines([case for part in parts or USUAL for case in PARTS[part]], data):
                click.echo(line)
        except (lmnncert.InputError, OSError) as error:
            raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
