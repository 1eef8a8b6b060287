"""A run's figures step by step, rounded to floats. The last of each is close to a proved value."""

from functools import cached_property
from typing import Any

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.results import Result

from .geometry import Space, scan_seconds
from .packing import doubles, finite, spread

STEPS = 10_000  # the most steps whose figures the page holds
AVERAGES, AVERAGE_SECONDS = 60, 4.0  # the most evaluations of F at running averages, and their time
TRACED = ("F", "F_next", "G_norm", "w", "epsilon", "kappa", "lift")
SLACKS = ("convexity", "convexity_next", "descent")


class Series:
    """Entry t of a running figure is that of the run cut off after step t."""

    def __init__(self, result: Result) -> None:
        self.result, self.run, self.trace = result, result.run, result.trace
        values, run, Z = result.values, result.run, result.trace["Z"]
        self.F_Z = float(values["F_comparator"])
        #: Gaps are measured from here: the lower end of the optimum if that is known, and otherwise F(Z).
        self.base = float(values["F_star"].low) if "F_star" in values else self.F_Z
        self.A = np.cumsum(run.eta)

        distances, traces = [], []
        for start in range(0, run.T + 1, run.M.block):
            M = run.M[start : start + run.M.block]
            distances.append(np.square(M / 2 + M.mT / 2 - Z).sum(axis=(1, 2)))
            traces.append(np.trace(M, axis1=1, axis2=2))
        self.distance = np.concatenate(distances)  #: ‖M_t − Z‖²
        eps = np.cumsum(self.trace["epsilon"])
        self.W = np.cumsum(self.trace["w"]) + 2 * eps * np.concatenate(traces)[1:] + run.problem.d * eps**2
        self.limit = np.cumsum(np.square(float(values["B_data"]) * run.eta))

    def bound(self, budget: Floats) -> Floats:
        """(‖M_0 − Z‖² + budget) / 2A, a bound on F − F(Z)."""
        return np.asarray((self.distance[0] + budget) / (2 * self.A))

    @cached_property
    def landmarks(self) -> list[int]:
        """The steps that are always shown."""
        result, last = self.result, self.run.T - 1
        steps = {0, last, result.best_index or 0}
        if failure := result.first_failure:
            steps |= {max(failure.step - 1, 0), failure.step, min(failure.step + 1, last)}
        return sorted(steps)

    @cached_property
    def kept(self) -> Indices:
        return np.union1d(spread(self.run.T, STEPS), self.landmarks)

    def averages(self) -> tuple[Indices, Floats]:
        """Some steps, and F at the weighted average up to each. Each costs a scan of all pairs."""
        run = self.run
        affordable = int(AVERAGE_SECONDS / scan_seconds(run.problem, len(run.targets)))
        steps = np.append(spread(run.T, min(affordable, AVERAGES))[:-1], run.T - 1)
        space, total, done, F = Space(run.problem), np.zeros_like(run.M[0]), 0, []
        for t in steps[:-1]:
            for start in range(done, t + 1, run.M.block):
                stop = min(start + run.M.block, t + 1)
                total += np.tensordot(run.eta[start:stop] / self.A[-1], run.M[start:stop], 1)
            done, embedding = t + 1, space.under(total * (self.A[-1] / self.A[t]))
            F.append(embedding.objective() if embedding else np.nan)
        return steps, np.array([*F, float(self.result.values["F_average"])])

    def describe(self) -> dict[str, Any]:
        result, excess = self.result, self.F_Z - self.base
        columns = {name: self.trace[name] for name in TRACED + SLACKS} | {
            "residual": np.nan_to_num(self.trace["miss"] / self.trace["scale"]),
            "step": np.arange(self.run.T),
            "eta": self.run.eta,
            "distance": self.distance[:-1],
            "distance_next": self.distance[1:],
            "W": self.W,
            "limit": self.limit,
            "best": np.minimum.accumulate(self.trace["F"]),
            "ledger": self.bound(self.W) + excess,
        }
        if result.checks["guarantee"] == "proved":
            columns["theorem"] = self.bound(self.limit) + excess
        steps, F = self.averages()
        return {
            "columns": {name: doubles(column[self.kept]) for name, column in columns.items()},
            "average": {"step": doubles(steps), "F": doubles(F)},
            "base": finite(self.base),
            "F_Z": finite(self.F_Z),
            "trace_Z": finite(np.trace(self.trace["Z"])),
            "B": finite(float(result.values["B_data"])),
            "tolerance": result.tolerance,
            "best": result.best_index,
            "failure": result.to_json()["first_failure"],
            "checks": result.checks,
        }
