"""The goals for speed and memory, each measured beside the baseline in one run."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from public_data import Unpublished, load
from versions import BASELINE, CURRENT, Reading, Version, unpack_baseline

MNIST, MNIST_STEPS, MNIST_GAP = "mnist_pca164", 200, 1e-3


class Row(NamedTuple):
    measure: str
    figures: str
    ratio: str = ""
    goal: str = ""


class Invalid(Exception):
    """A result whose timing must not count."""


@dataclass
class Bench:
    """Runs the jobs, and keeps their files and readings, so that no long job runs twice."""

    scratch: Path
    folder: str | None = None
    with_baseline: bool = True
    rows: int | None = None
    repeats: int = 3
    _shapes: dict[str, str] = field(default_factory=dict)
    _readings: dict[tuple[Any, ...], Reading] = field(default_factory=dict)

    @cached_property
    def baseline(self) -> Version | None:
        return unpack_baseline(self.scratch / BASELINE) if self.with_baseline else None

    def data(self, name: str) -> str:
        """The path of a set as arrays, so that no job pays for parsing or for PCA."""
        path = self.scratch / f"{name}.npz"
        if name not in self._shapes:
            X, y = load(name, self.folder, self.rows)
            np.savez(path, X=X, y=y)
            self._shapes[name] = f"{len(X):,} × {X.shape[1]}"
        return str(path)

    def title(self, name: str) -> str:
        self.data(name)
        return f"{name}, {self._shapes[name]}"

    def solve(self, version: Version, name: str, steps: int, turn: int = 0, **options: int) -> Reading:
        """The run is stored under its digest, so equal runs share one check."""
        draft = self.scratch / "draft.npz"
        keywords = {"data": self.data(name), "steps": steps, "output": str(draft)}
        solved = self._once(version, "solve", turn, keywords | options)
        if draft.exists():
            draft.replace(self._run_file(solved))
        return solved

    def check(self, version: Version, solved: Reading, turn: int = 0) -> Reading:
        checked = self._once(version, "check", turn, {"run": str(self._run_file(solved))})
        if checked.verdict != "certified":
            raise Invalid(
                f"a timing counts only for a certified run, and {version.name} says {checked.verdict}"
            )
        return checked

    def optimum(self, version: Version, name: str, gap: float, **options: int) -> Reading:
        """The baseline's bracket may be undecided. Ours may not."""
        found = self._once(version, "optimum", 0, {"data": self.data(name), "gap": gap} | options)
        if version == CURRENT and found.verdict != "certified":
            raise Invalid(
                f"a timing counts only for a certified bracket, and that of {name} at a gap of {gap:g} is "
                f"{found.verdict}: its width is {found.width} after {found.cpu:.0f} s"
            )
        return found

    def _run_file(self, solved: Reading) -> Path:
        return self.scratch / f"{solved.digest}.npz"

    def _once(self, version: Version, job: str, turn: int, keywords: dict[str, Any]) -> Reading:
        key = (version, job, turn, *keywords.items())
        if key not in self._readings:
            self._readings[key] = version.run(job, **keywords)
        return self._readings[key]


def figure(x: float) -> str:
    return f"{x:,.0f}" if x >= 100 else f"{x:.3g}"


def ratio(measure: str, a: float, b: float, unit: str = "s") -> Row:
    return Row(measure, f"{figure(a)} {unit} / {figure(b)} {unit}", figure(a / b))


def judged(row: Row, goal: str, met: bool) -> Row:
    return row._replace(goal=f"{goal}: {'met' if met else 'missed'}")


def faster(measure: str, old: float | None, new: float, times: float) -> Row:
    if old is None:
        return Row(f"time: {measure}", f"{figure(new)} s", goal=f"{times:g} or more: no baseline")
    row = ratio(f"time, {BASELINE} / now: {measure}", old, new)
    return judged(row, f"{times:g} or more", old >= times * new)


def smaller(measure: str, old: Reading | None, new: Reading, limit: int) -> Row:
    row = Row(f"peak memory: {measure}", f"{figure(new.peak)} MB")
    if old:
        row = ratio(f"peak memory, {BASELINE} / now: {measure}", old.peak, new.peak, "MB")
    return judged(row, f"under {limit:,} MB", new.peak < limit)


def require_overlap(what: str, a: Reading, b: Reading) -> None:
    if not a.overlaps(b):
        raise Invalid(f"two proved enclosures of {what} do not overlap: {a.value} and {b.value}")


def checking(bench: Bench) -> Iterator[Row]:
    """Each version checks its own run. The four jobs take turns, and each gets its median."""
    for name, steps in (("breast_cancer", 1000), ("digits", 1000), ("letter", 200)):
        times: dict[Version, list[tuple[float, float]]] = {v: [] for v in (bench.baseline, CURRENT) if v}
        for turn in range(bench.repeats):
            for version, pairs in times.items():
                solved = bench.solve(version, name, steps, turn)
                pairs.append((bench.check(version, solved, turn).cpu, solved.cpu))
        for version, pairs in times.items():
            check, solve = map(statistics.median, zip(*pairs, strict=True))
            yield _check_beside_solve(version, f"{bench.title(name)}, {steps:,} steps", check, solve)


def _check_beside_solve(version: Version, title: str, check: float, solve: float) -> Row:
    if version != CURRENT:
        return ratio(f"check / solve at {BASELINE}: {title}", check, solve)
    return judged(ratio(f"check / solve: {title}", check, solve), "0.5 or less", check <= 0.5 * solve)


def wide_check(bench: Bench) -> Iterator[Row]:
    """Both versions check the same run."""
    solved, title = bench.solve(CURRENT, "mnist500", 10), f"check 10 steps, {bench.title('mnist500')}"
    new = bench.check(CURRENT, solved)
    old = bench.check(bench.baseline, solved) if bench.baseline else None
    if old:
        require_overlap("F at the best iterate", old, new)
    yield faster(title, old.cpu if old else None, new.cpu, 5)
    yield smaller(title, old, new, 500)


def _optimum(
    bench: Bench, name: str, gap: float, times: float, old_gap: float | None = None, limit: int | None = None
) -> Iterator[Row]:
    title = f"optimum to {gap:g}, {bench.title(name)}"
    new = bench.optimum(CURRENT, name, gap)
    yield _bracket(f"inf F: {title}", new)
    old = bench.optimum(bench.baseline, name, old_gap or gap) if bench.baseline else None
    if old:
        require_overlap(f"inf F for {name}", old, new)
        if old_gap:
            title += f" ({BASELINE}: to {old_gap:g})"
        else:
            yield _bracket(f"inf F at {BASELINE}: {title}", old)
        if old.verdict != "certified":
            title += f" ({BASELINE}: {old.verdict})"
    yield faster(title, old.cpu if old else None, new.cpu, times)
    if limit:
        yield smaller(title, old, new, limit)


def _bracket(measure: str, found: Reading) -> Row:
    assert found.value
    low, high = found.value
    return Row(measure, f"{low} to {high}, width {found.width}, {found.verdict}")


def embeddings(bench: Bench) -> Iterator[Row]:
    try:
        bench.data("embeddings_train")
    except Unpublished as reason:
        yield Row("optimum of the embeddings", f"skipped: {reason}")
        return
    yield from _optimum(bench, "embeddings_train", 1e-2, times=5)
    yield from _optimum(bench, "embeddings_train", 1e-4, times=1, old_gap=1e-2)


def mnist_steps(bench: Bench) -> Iterator[Row]:
    """Each version checks its own run."""
    title = f"{bench.title(MNIST)}, {MNIST_STEPS} steps"
    solved = bench.solve(CURRENT, MNIST, MNIST_STEPS)
    checked = bench.check(CURRENT, solved)
    yield _check_beside_solve(CURRENT, title, checked.cpu, solved.cpu)
    old_step, old_checked = None, None
    if bench.baseline:
        old_solved = bench.solve(bench.baseline, MNIST, MNIST_STEPS)
        old_step, old_checked = old_solved.cpu / MNIST_STEPS, bench.check(bench.baseline, old_solved)
        yield _check_beside_solve(bench.baseline, title, old_checked.cpu, old_solved.cpu)
    yield faster(f"a step of the solver, {title}", old_step, solved.cpu / MNIST_STEPS, 3)
    yield smaller(f"check, {title}", old_checked, checked, 1500)


def mnist_solver_workers(bench: Bench) -> Iterator[Row]:
    one = bench.solve(CURRENT, MNIST, MNIST_STEPS)
    two = bench.solve(CURRENT, MNIST, MNIST_STEPS, workers=2)
    for solved in (one, two):
        bench.check(CURRENT, solved)
    yield _two_workers(f"solve, {bench.title(MNIST)}, {MNIST_STEPS} steps", one.wall, two.wall)


def mnist_search_workers(bench: Bench) -> Iterator[Row]:
    one = bench.optimum(CURRENT, MNIST, MNIST_GAP)
    two = bench.optimum(CURRENT, MNIST, MNIST_GAP, workers=2)
    require_overlap(f"inf F for {MNIST}", one, two)
    assert one.search and two.search
    title = f"optimum to {MNIST_GAP:g}, {bench.title(MNIST)}"
    yield _two_workers(f"search for the {title}", one.search, two.search)
    yield _two_workers(f"search and proof of the {title}", one.wall, two.wall)


def _two_workers(title: str, one: float, two: float) -> Row:
    row = ratio(f"one worker / two, wall time: {title}", one, two)
    return judged(row, "1.6 or more", one >= 1.6 * two)


Job = Callable[[Bench], Iterator[Row]]
WIDE: dict[str, Job] = {
    "wide-check": wide_check,
    "wide-embeddings": embeddings,
    "wide-noise": partial(_optimum, name="noise122", gap=1e-6, times=5),
}
LARGE: dict[str, Job] = {
    "mnist-steps": mnist_steps,
    "mnist-optimum": partial(_optimum, name=MNIST, gap=MNIST_GAP, times=3, limit=2000),
    "mnist-solver-workers": mnist_solver_workers,
    "mnist-search-workers": mnist_search_workers,
}
