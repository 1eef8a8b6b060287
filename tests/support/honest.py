"""A census of honest runs: the textbook loop and our own solver, over formulas, weights, starts and rules."""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

import lmnncert

from .textbook import Loop, by_differences, by_factor, by_gram, float_targets, standardised

DISTANCES = {"differences": by_differences, "Gram": by_gram, "factor": by_factor}
AT_ZERO = {"h>0": lambda h: h > 0, "h>=0": lambda h: h >= 0, "half": lambda h: (1 + np.sign(h)) / 2}
RULES = ("normalised", "sqrt", "constant", "theorem")
MUS, STARTS = (0.0, 0.25, 0.5, 1.0), ("I", "0", "own")


@dataclass(frozen=True)
class Trial:
    """`solver` is one of our step rules, or the textbook loop's way to compute distances.

    The loop takes our solver's step sizes from our own start, and else steps of length 0.3 ‖M_0‖/√(t+1).
    """

    X: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)
    solver: str
    mu: float
    start: str
    dtype: str = "float64"
    laplacian: bool = False
    at_zero: str = "h>0"
    stretch: float = 1.0

    def __str__(self):
        formula = f"{'XLX' if self.laplacian else 'sum'} {self.at_zero} " * (self.solver in DISTANCES)
        return f"{self.dtype} {self.solver} {formula}mu={self.mu:g} M0={self.start}"

    def run(self, steps):
        d = self.X.shape[1]
        M0 = {"I": np.eye(d), "0": np.zeros((d, d)), "own": None}[self.start]
        if self.solver in RULES:
            radius = 10.0 if self.solver == "theorem" else None
            return lmnncert.solve(
                self.X, self.y, mu=self.mu, M0=M0, steps=steps, rule=self.solver, radius=radius
            )
        targets, formula = float_targets(self.X, self.y), (DISTANCES[self.solver], AT_ZERO[self.at_zero])
        loop = Loop(self.X.astype(self.dtype), self.y, targets, self.mu, *formula, self.laplacian)
        if M0 is not None:
            return loop.run(steps, M0=M0, size=0.3 * self.stretch)
        own = lmnncert.solve(self.X, self.y, targets=targets, mu=self.mu, steps=steps)
        return loop.run(steps, M0=own.M[0], adjust=lambda t, *_: float(own.eta[t]) * self.stretch)

    def remedies(self):
        """The same trial under each remedy that a reason can name."""
        return {
            "float64": replace(self, dtype="float64"),
            "standardise": replace(self, X=standardised(self.X)),
            "longer steps": replace(self, stretch=100.0),
        }


def trials(X, y, dtype):
    """Every combination, with the three conventions at h = 0 taken in turn. Our solver is only float64."""
    rng = np.random.default_rng(0)
    found = [
        Trial(X, y, distances, mu, start, dtype, laplacian, str(rng.choice(list(AT_ZERO))))
        for distances, laplacian, mu, start in product(DISTANCES, (False, True), MUS, STARTS)
    ]
    if dtype == "float64":
        found += [Trial(X, y, *settings) for settings in product(RULES, MUS, STARTS)]
    return found


def sample(items, count, seed=0):
    return [items[k] for k in sorted(np.random.default_rng(seed).permutation(len(items))[:count])]
