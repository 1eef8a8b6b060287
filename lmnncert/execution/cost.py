"""Rough seconds for a job on one core. They choose defaults and warn of long jobs, and prove nothing.

benchmarks/estimates.py sets them beside measured times.

They were fitted to some of those times, and came within 0.4 to 2.4 times of each job over 0.1 s. They assume
the default M_0 and step rule, and leave out the choice of targets. Steps that wake most hinges, a stalled
search and exact arithmetic can take far longer, so a job that was not announced still speaks up later.
"""

import math
import os

import numpy as np

from lmnn_verify.filter.objective import HELD
from lmnn_verify.input.arrays import Indices
from lmnn_verify.input.problem import Problem, Run

from .traits import Traits, traits

LONG = 300  # seconds: a job that will take more is announced
SERIAL = 0.25  # the share of a job that workers do not shorten


def class_sizes(labels: Indices) -> list[int]:
    return [int(size) for size in np.bincount(labels)]


def _pairs(problem: Problem) -> int:
    """Ordered pairs of rows with different labels."""
    return problem.n**2 - sum(size**2 for size in class_sizes(problem.labels)) if problem.mu else 0


def _step(problem: Problem, hinges: float) -> float:
    """Without a scan: overhead, target pairs, active hinges, products with M, and eigenvalues."""
    n, d = problem.n, problem.d
    pairs = len(problem.targets) * (1.5e-7 + 2e-9 * d) + hinges * (7e-8 + 1e-9 * d)
    return 1e-3 + pairs + 1e-10 * n * d * d + 3e-10 * d**3


def _scan(problem: Problem) -> float:
    return _pairs(problem) * (7e-10 + 1e-11 * problem.d)


def _descent(problem: Problem, steps: int, seen: Traits, sharing: float) -> float:
    """Each of the first steps scans all pairs. Then steps shrink, until `sharing` of them share a scan."""
    scans = min(steps, 2 + 1.3 * math.log2(1 + steps) + steps / sharing)
    return steps * _step(problem, seen.later) + scans * _scan(problem)


def solving(problem: Problem, steps: int) -> float:
    """Typical steps in the midst of a descent, judged by size alone."""
    return steps * (_step(problem, len(problem.targets)) + _scan(problem) / 16)


def whole_solve(problem: Problem, steps: int) -> float:
    """The default M_0, the crowd of hinges that the first step clears, and the steps."""
    from lmnn_solver.descent.screening import MOST
    from lmnn_solver.descent.start import LEAST_STEPS, MOST_STEPS, WORK

    n, d, seen = problem.n, problem.d, traits(problem)
    sharing = 64 if seen.later < MOST / 2 else 1  # or else the close pairs are too many to list
    fit = int(np.clip(WORK / (n * n * (d + 50) + 20 * n * d * d), LEAST_STEPS, MOST_STEPS))
    start = _descent(problem, fit, seen, sharing) if seen.uneven else 0
    return start + 0.6 * _step(problem, seen.first) + _descent(problem, steps, seen, sharing)


def checking(problem: Problem, steps: int, replay: str) -> float:
    n, d, k = problem.n, problem.d, len(problem.targets) / problem.n
    if replay == "fast":
        seen = traits(problem)
        cleared = seen.first * (5e-7 + 5e-9 * d)  # the crowd of hinges that the first steps clear
        proofs = (steps + 2) * 6e-10 * d**3  # eigenvectors, and PSD tests in enclosures
        sharing = float(np.clip(HELD / (n + len(problem.targets)), 1, 128))
        return 0.04 + cleared + proofs + 0.65 * _descent(problem, steps + 1, seen, sharing)
    # mpmath and the checker from Coq both visit every pair: at each step, and twice more for the bounds.
    exact = 4e-8 * n * d * d + 2e-7 * d**3  # G and the PSD tests
    return (steps + 2) * (2e-3 + _pairs(problem) * (4e-7 + 2e-7 * k + 8e-8 * d) + exact)


def diagnosing(problem: Problem) -> float:
    """When no mistake fits: some thirty plain passes over the pairs, and as many eigendecompositions."""
    return _pairs(problem) * (5e-8 + 1e-9 * problem.d) + 3e-8 * problem.d**3


def optimum(problem: Problem, gap: float) -> float:
    """The search and its proof."""
    from lmnn_solver.optimum.effort import seconds

    seen = traits(problem)
    return seconds(problem.n, problem.d, seen.rank, len(problem.targets), seen.later, problem.mu, gap)


def optimum_is_cheap(run: Run, gap: float) -> bool:
    return optimum(run.problem, gap) <= max(5, 4 * whole_solve(run.problem, run.T))


def shared(seconds: float, workers: int) -> float:
    """The time on the clock. Workers beyond the machine's cores add nothing."""
    return seconds * (SERIAL + (1 - SERIAL) / min(workers, os.cpu_count() or 1))


def duration(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"
