"""The table of docs/benchmarks.md: what checking costs beside solving, and solving beside metric-learn.

python benchmarks/speed.py [--peer PYTHON] [--data FOLDER] [PART ...]
"""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import click
import peer
from public_data import load
from threadpoolctl import threadpool_limits

import lmnncert
from lmnncert import InputError, Run

Row = tuple[str, str, str]  # what is compared, the two figures, and their ratio


def cpu_time() -> float:
    """Of this process, and of the programs that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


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
        raise click.ClickException(f"a timing counts only for a certified run:\n{lmnncert.summary(result)}")


def row(title: str, a: float, b: float, unit: str = "s") -> Row:
    return title, f"{a:.3g} {unit} / {b:.3g} {unit}", f"{a / b:.3g}"


def checking(setup: Setup) -> Iterator[Row]:
    for name, steps in (("breast_cancer", 1000), ("digits", 1000), ("letter", 200)):
        solve = partial(setup.start(name), steps=steps)
        yield row(f"check / solve: {name}, {steps:,} steps", *setup.race(partial(check, solve()), solve))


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
        yield row(title, statistics.median(theirs), statistics.median(ours), "ms")


def replays(setup: Setup) -> Iterator[Row]:
    for name, steps in (("iris", 100), ("breast_cancer", 50)):
        run = setup.start(name)(steps=steps)
        slow, fast = setup.race(partial(check, run, "mpmath"), partial(check, run))
        yield row(
            f"mpmath / fast replay, per step: {name}, {steps} steps",
            *(1000 * s / steps for s in (slow, fast)),
            "ms",
        )
    for name, steps in (("iris", 100), ("wine", 100), ("breast_cancer", 20)):
        run = setup.start(name)(steps=steps)
        times = setup.race(partial(check, run, "coq"), partial(check, run, "mpmath"))
        title = f"coq / mpmath replay, per step: {name}, {steps} steps"
        yield row(title, *(1000 * s / steps for s in times), "ms")


def workers(setup: Setup) -> Iterator[Row]:
    solve = setup.start("letter")
    for steps in (200, 1000):
        run = solve(steps=steps)
        times = setup.race(partial(check, run), partial(check, run, workers=2), clock=time.perf_counter)
        yield row(f"one worker / two, wall time: letter, {steps:,} steps", *times)


def memory(setup: Setup) -> Iterator[Row]:
    for name in ("letter", "mnist5k_pca164"):
        yield f"peak memory to certify: {name}, 200 steps", f"{_alone(name, setup.folder, 200)[1]:.0f} MB", ""
    short, long = (_alone("digits", setup.folder, steps) for steps in (500, 5000))
    yield row("time to certify: digits, 5,000 / 500 steps", long[0], short[0])
    yield row("peak memory to certify: digits, 5,000 / 500 steps", long[1], short[1], "MB")


def _alone(name: str, folder: str | None, steps: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_certify, name, folder, steps).result()


def _certify(name: str, folder: str | None, steps: int) -> tuple[float, float]:
    """CPU seconds to certify, and the peak MB of a process that also read the data."""
    with threadpool_limits(1):
        X, y = load(name, folder)
        start = time.process_time()
        require(lmnncert.certify(X, y, steps=steps, comparator="best"), "fast")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time() - start, peak / 1e6


PARTS = {part.__name__: part for part in (memory, checking, solver, replays, workers)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--peer", "python", metavar="PYTHON", help="The Python of an environment with metric-learn.")
@click.option(
    "--data", "folder", type=click.Path(exists=True, file_okay=False), help="Read the sets from here."
)
@click.option("--repeats", type=click.IntRange(min=1), default=3, show_default=True)
def main(parts: tuple[str, ...], python: str | None, folder: str | None, repeats: int) -> None:
    click.echo("| Measure | Figures | Ratio |\n|---|---|---|")
    missing = []
    with threadpool_limits(1):
        for name in parts or PARTS:
            try:
                for cells in PARTS[name](Setup(folder, python, repeats)):
                    click.echo(f"| {' | '.join(cells)} |")
            except (InputError, ChildProcessError) as error:
                missing.append(f"{name} is incomplete: {error}")
    if missing:
        raise click.ClickException("\n".join(missing))


if __name__ == "__main__":
    main()
