"""Every planted fault on every kind of data, with its miss measured apart from the checker."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np

import lmnncert
from lmnn_solver.witnesses import Finder
from lmnn_verify.replays import fast
from support.checker import check_run

from .faults import FAULTS, State, floor
from .textbook import Loop, by_gram, clip, float_targets, standardised

STEPS = {name: step for name, (step, _) in FAULTS.items()} | {
    f"floor_{level:g}": partial(floor, level=level) for level in (1e-3, 1e-4, 1e-7)
}
SCALINGS = {
    "raw": lambda X: X,
    "standardised": standardised,
    "badly scaled": lambda X: X * np.logspace(-2, 3, X.shape[1]),
}
#: A run with a step that misses by more than this part of the longest move so far must not be certified.
PLAINLY_WRONG = 0.05


@dataclass(frozen=True)
class Setting:
    scaling: str
    dtype: str
    start: str
    loop: Loop = field(repr=False)
    M0: np.ndarray = field(repr=False)
    eta: np.ndarray | None = field(repr=False)  # None for steps of length 0.3 ‖M_0‖/√(t+1)

    def run(self, fault, steps, strikes):
        """The run with the fault in the steps `strikes`. A step that would overflow is left honest."""

        def step(t, iterates, eta, G):
            state = State(self.loop, iterates[t], eta, G, iterates[max(t - 1, 0)])
            with np.errstate(all="ignore"):
                made = STEPS[fault](state) if t in strikes else clip(state.Y)
            return made if np.abs(made).max() < 1e9 * np.abs(self.M0).max() else clip(state.Y)

        adjust = None if self.eta is None else lambda t, *_: float(self.eta[t])
        return self.loop.run(steps, M0=self.M0, step=step, adjust=adjust)


def settings(X, y, steps):
    """Each scaling and precision, from the identity and from our own start with our own step sizes."""
    for scaling, scale in SCALINGS.items():
        Z = scale(X)
        targets = float_targets(Z, y)
        own = lmnncert.solve(Z, y, targets=targets, mu=0.375, steps=steps)
        starts = {"I": (np.eye(X.shape[1]), None), "own": (own.M[0], own.eta)}
        for dtype, start in product(("float64", "float32"), starts):
            loop = Loop(Z.astype(dtype), y, targets, 0.375, by_gram)
            yield Setting(scaling, dtype, start, loop, *starts[start])


def worst_miss(run, solver):
    """The largest miss of a step, as a part of the longest exact move so far, in float64.

    True kinks are allowed for. A step may use the theorem's γ or the signs that the `solver`'s own floats
    give, and it is forgiven all that any weights on the tied hinges could do.
    """
    exact = replace(solver, X=run.X - np.median(run.X, axis=0))
    (i, j), longest, worst = run.targets.T, 0.0, 0.0
    for t, eta in enumerate(run.eta):
        M, P = (run.M[t] + run.M[t].T) / 2, run.M[t + 1]
        h, own = exact.hinges(M), solver.hinges(run.M[t].astype(solver.X.dtype))
        right, rounded = (clip(M - eta * exact.combine(x > 0, 1 - run.mu, run.mu)) for x in (h, own))
        pair, l = np.nonzero(abs(h) < 1e-11)
        sides = np.concatenate([run.X[i[pair]] - run.X[j[pair]], run.X[i[pair]] - run.X[l]])
        miss = min(np.linalg.norm(P - right), np.linalg.norm(P - rounded)) - eta * run.mu * (sides**2).sum()
        longest = max(longest, np.linalg.norm(right - M))
        worst = max(worst, miss / longest)
    return worst


def verdict(run):
    """That of `lmnncert.verify`, without the time that a diagnosis takes."""
    return check_run(run, fast, partial(Finder, run.problem)).verdict
