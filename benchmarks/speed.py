"""The tables of docs/benchmarks.md: speed and memory, beside commit a8cf07d and metric-learn.

Name parts or single jobs. Without a name, every part runs but mnist, which takes hours.

The two sides of a ratio take turns in one run. The solver's time leaves out its choice of targets and of
M_0. A check's time is all of `verify`, with the best iterate as comparator. metric-learn's is its whole fit,
divided by its iterations. A bracket counts only if it overlaps the baseline's.

\b
memory, checking, solver, replays, workers
wide:  wide-check, wide-embeddings, wide-noise
mnist: mnist-steps, mnist-optimum, mnist-solver-workers, mnist-search-workers
"""

import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import goals
import peer
from goals import Invalid, Row, ratio
from job import cpu_time, peak_megabytes
from public_data import load
from threadpoolctl import threadpool_limits

import lmnncert
from lmnncert import InputError, Run


def seconds(job: Callable[[], object], clock: Callable[[], float] = cpu_time) -> float:
    start = clock()
    job()
    return clock() - start


@dataclass(frozen=True)
class Setup:
    folder: str | None
    python: str | None
    repeats: int

    def start(self, name: str) -> Callable[..., Run]:
        """The solver with its targets and M_0 already chosen, so that only its steps are timed."""
        first = lmnncert.solve(*load(name, self.folder), steps=1)
        return partial(lmnncert.solve, first, M0=first.M[0])

    def race(self, *jobs: Callable[[], object], clock: Callable[[], float] = cpu_time) -> list[float]:
        """Median seconds of each job. They take turns, so that a drift of the machine hits all alike."""
        rounds = [[seconds(job, clock) for job in jobs] for _ in range(self.repeats)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]


def check(run: Run, replay: str = "fast", workers: int = 1) -> None:
    require(lmnncert.verify(run, replay=replay, workers=workers), replay)


def require(result: lmnncert.Result, replay: str) -> None:
    if not result.certified or result.replay != replay:
        raise Invalid(f"a timing counts only for a certified run:\n{lmnncert.summary(result)}")


def solver(setup: Setup) -> Iterator[Row]:
    if setup.python is None:
        raise InputError("give --peer, the Python of an environment with metric-learn")
    for name, steps in (("digits", 1000), ("digits", 200), ("letter5k", 100)):
        data, solve, theirs, ours = load(name, setup.folder), setup.start(name), [], []
        for _ in range(setup.repeats):
            fit = peer.fit(setup.python, *data, max_iter=steps, min_iter=steps)
            theirs.append(1000 * fit.seconds / fit.iterations)
            ours.append(1000 * seconds(partial(solve, steps=steps)) / steps)
        title = f"metric-learn {fit.version} iteration / our step: {name}, first {steps:,}"
        yield ratio(title, statistics.median(theirs), statistics.median(ours), "ms")


def replays(setup: Setup) -> Iterator[Row]:
    for name, steps in (("iris", 100), ("breast_cancer", 50)):
        run = setup.start(name)(steps=steps)
        slow, fast = setup.race(partial(check, run, "mpmath"), partial(check, run))
        yield ratio(
            f"mpmath / fast replay, per step: {name}, {steps} steps",
            *(1000 * s / steps for s in (slow, fast)),
            "ms",
        )
    for name, steps in (("iris", 100), ("wine", 100), ("breast_cancer", 20)):
        run = setup.start(name)(steps=steps)
        times = setup.race(partial(check, run, "coq"), partial(check, run, "mpmath"))
        title = f"coq / mpmath replay, per step: {name}, {steps} steps"
        yield ratio(title, *(1000 * s / steps for s in times), "ms")


def workers(setup: Setup) -> Iterator[Row]:
    solve = setup.start("letter")
    for steps in (200, 1000):
        run = solve(steps=steps)
        times = setup.race(partial(check, run), partial(check, run, workers=2), clock=time.perf_counter)
        yield ratio(f"one worker / two, wall time: letter, {steps:,} steps", *times)


def memory(setup: Setup) -> Iterator[Row]:
    for name in ("letter", "mnist5k_pca164"):
        yield Row(
            f"peak memory to certify: {name}, 200 steps", f"{_alone(name, setup.folder, 200)[1]:.0f} MB"
        )
    short, long = (_alone("digits", setup.folder, steps) for steps in (500, 5000))
    yield ratio("time to certify: digits, 5,000 / 500 steps", long[0], short[0])
    yield ratio("peak memory to certify: digits, 5,000 / 500 steps", long[1], short[1], "MB")


def _alone(name: str, folder: str | None, steps: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_certify, name, folder, steps).result()


def _certify(name: str, folder: str | None, steps: int) -> tuple[float, float]:
    """CPU seconds to certify, and the peak MB of a process that also read the data."""
    with threadpool_limits(1):
        X, y = load(name, folder)
        start = time.process_time()
        require(lmnncert.certify(X, y, steps=steps, comparator="best"), "fast")
    return time.process_time() - start, peak_megabytes()


ON_SETUP = {job.__name__: job for job in (memory, solver, replays, workers)}
ON_BENCH = {"checking": goals.checking, **goals.WIDE, **goals.LARGE}
GROUPS = {"wide": list(goals.WIDE), "mnist": list(goals.LARGE)}
DEFAULT = ("memory", "checking", "solver", "replays", "workers", "wide")
NAME = click.Choice([*ON_SETUP, *ON_BENCH, *GROUPS])


def jobs_of(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(job for name in names for job in GROUPS.get(name, [name])))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=NAME, metavar="[NAME]...")
@click.option("--skip", multiple=True, type=NAME, metavar="NAME", help="Leave out a part or a job.")
@click.option("--baseline/--no-baseline", default=True, help="Whether commit a8cf07d runs its side.")
@click.option("--peer", "python", metavar="PYTHON", help="The Python of an environment with metric-learn.")
@click.option(
    "--data", "folder", type=click.Path(exists=True, file_okay=False), help="Read the sets from here."
)
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    help="Readings for a median. The parts memory, wide and mnist take one.",
)
@click.option(
    "--rows", type=click.IntRange(min=200), help="A trial of checking, wide or mnist on fewer rows."
)
def main(
    names: tuple[str, ...],
    skip: tuple[str, ...],
    baseline: bool,
    python: str | None,
    folder: str | None,
    repeats: int,
    rows: int | None,
) -> None:
    click.echo("| Measure | Figures | Ratio | Goal |\n|---|---|---|---|")
    failed = []
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        setup = Setup(folder, python, repeats)
        bench = goals.Bench(Path(scratch).resolve(), folder, baseline, rows, repeats)
        for job in jobs_of(names or DEFAULT):
            if job in jobs_of(skip):
                continue
            try:
                for row in ON_SETUP[job](setup) if job in ON_SETUP else ON_BENCH[job](bench):
                    cells = row._replace(goal="") if rows else row  # the goals are for the whole sets
                    click.echo(f"| {' | '.join(cells)} |")
            except (InputError, ChildProcessError, Invalid) as error:
                click.echo(f"{job} failed: {error}", err=True)
                failed.append(job)
    if failed:
        raise click.ClickException(f"these jobs failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
