"""One timed job, as a script, under whichever version of lmnncert it finds. It prints its figures as JSON.

python benchmarks/job.py solve|check|optimum KEYWORDS_AS_JSON

It runs under the baseline too, so it uses only names that both versions have.
"""

import hashlib
import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import lmnncert

T = TypeVar("T")
Figures = dict[str, Any]


def cpu_time() -> float:
    """Of this process, and of the programs that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peak_megabytes() -> float:
    """The peak resident size of this process."""
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss would start at the size of the parent
        line = next(line for line in status.read_text().splitlines() if line.startswith("VmHWM"))
        return int(line.split()[1]) * 1024 / 1e6
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def timed(work: Callable[[], T]) -> tuple[T, Figures]:
    cpu, wall = cpu_time(), time.perf_counter()
    result = work()
    return result, {"cpu": cpu_time() - cpu, "wall": time.perf_counter() - wall, "peak": peak_megabytes()}


def solve(data: str, steps: int, output: str, **options: Any) -> Figures:
    """Only the steps are timed: the targets and M_0 are chosen beforehand."""
    with np.load(data) as saved:
        first = lmnncert.solve(saved["X"], saved["y"], steps=1, **options)
    run, figures = timed(lambda: lmnncert.solve(first, M0=first.M[0], steps=steps, **options))
    lmnncert.save(run, output)
    digest = hashlib.sha256(run.targets.tobytes() + run.eta.tobytes())
    for t in range(steps + 1):
        digest.update(run.M[t].tobytes())
    return figures | {"digest": digest.hexdigest()}


def check(run: str) -> Figures:
    result, figures = timed(lambda: lmnncert.verify(run, comparator="best"))
    value = result.values["F_best"].decimals(15) if result.certified else None
    return figures | {"verdict": str(result.verdict), "value": value}


def optimum(data: str, gap: float, **options: Any) -> Figures:
    with np.load(data) as saved:
        X, y = saved["X"], saved["y"]
    reports = [time.perf_counter()]
    options["progress"] = lambda done, total: reports.append(time.perf_counter())
    proof, figures = timed(lambda: lmnncert.optimum(X, y, gap=gap, **options))
    return figures | {
        "search": reports[-2] - reports[0],  # the last report comes after the proof
        "verdict": str(proof.verdict),
        "value": proof.values["F_star"].decimals(12),
        "width": proof.values["width"].decimals(2)[1],
    }


def warm_up() -> None:
    """So that no timing includes the import of the solver or the checker."""
    X, y = np.random.default_rng(0).normal(size=(12, 2)), np.arange(12) % 2
    lmnncert.verify(lmnncert.solve(X, y, steps=2), comparator="optimum")


if __name__ == "__main__":
    job: Any = {"solve": solve, "check": check, "optimum": optimum}[sys.argv[1]]
    warm_up()
    packages = [sys.modules[name].__file__ for name in ("lmnncert", "lmnn_solver", "lmnn_verify")]
    print(json.dumps(job(**json.loads(sys.argv[2])) | {"packages": packages}))
