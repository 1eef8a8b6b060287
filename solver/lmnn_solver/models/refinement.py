"""Descent on F among factors of one height, by the optimum's augmented Lagrangian on a pool of hinges."""

import numpy as np

from ..optimum.arrays import Floats, Reals, among
from ..optimum.hinges import Hinges
from ..optimum.lbfgs import minimise
from ..optimum.pool import Pool
from ..optimum.scene import Scene

SCALES = 2.0 ** np.arange(-12, 12.5, 0.5)  #: of M, which a start is tried at
SETTLED = 1e-5  #: a round that changes the objective by a smaller share of it ends the descent


class Refinement:
    """`best` is the best factor so far. Its `value` is an estimate where the hinges had to be sampled."""

    def __init__(self, scene: Scene, pull: float, L: Floats, budget: float) -> None:
        self._scene, self._C, self._pool = scene, pull * scene.S, Pool(scene)
        self._L = self.best = self._scaled(L)
        self._tau, self._rough, self._calm = 0.5, True, 0
        self._last = self.value = self._scan(budget)
        self._stride = self._pool.stride  #: of the sample that gave `value`

    def advance(self, rounds: int, budget: float) -> None:
        """Descend with about `budget` active hinges, or a sample of that size, unless it has settled."""
        pool = self._pool
        for _ in range(rounds):
            if self._calm >= 2:
                return
            chosen = pool.working_set(self._spare())
            working = pool.hinges.subset(chosen)
            self._L, pool.weights[chosen] = self._descend(working, pool.weights[chosen])
            value = self._scan(budget)
            missed = pool.stride * np.maximum(pool.h[~among(pool.hinges.keys, working.keys)], 0).sum()
            self._rough = bool(missed > 0.02 * value)
            if not self._rough:
                self._tau = max(0.7 * self._tau, 0.02)
            self._calm = self._calm + 1 if abs(value - self._last) <= SETTLED * value else 0
            self._last = value
            if pool.stride < self._stride and not value < self.value:
                # A small sample flatters the factor that was fitted to it, so that is judged afresh.
                self.value, self._stride = self._judged(self.best, budget), pool.stride
            if value < self.value:
                self.best, self.value, self._stride = self._L, value, pool.stride

    def _spare(self) -> float:
        """How many hinges that are nearly active join the others."""
        return max(int(np.count_nonzero(self._pool.h > 0)), 5 * len(self._scene.i), 5_000)

    def _scan(self, budget: float) -> float:
        self._pool.rescan(self._L, budget, self._spare())
        return self._value(self._L, self._pool)

    def _judged(self, L: Floats, budget: float) -> float:
        pool = Pool(self._scene)
        pool.rescan(L, budget, 0)
        return self._value(L, pool)

    def _value(self, L: Floats, pool: Pool) -> float:
        return float(np.vdot(L @ self._C, L) + pool.stride * np.maximum(pool.h, 0).sum())

    def _scaled(self, L: Floats) -> Floats:
        """The best multiple of L, on a sample of the hinges."""
        margin, distance, share = self._scene.sample(self._scene.image(L))
        lead = np.sort(distance - margin + 1)
        active = np.searchsorted(lead, 1 / SCALES)  # under s·LᵀL, a hinge is 1 − s·lead
        pushes = active - SCALES * np.append(0, np.cumsum(lead))[active]
        values = np.vdot(L @ self._C, L) * SCALES + share * pushes
        scaled: Floats = np.sqrt(SCALES[values.argmin()]) * L
        return scaled

    def _descend(self, hinges: Hinges, last: Floats) -> tuple[Floats, Floats]:
        """A better factor on these hinges, and their next weights."""
        scene, start, tau = self._scene, self._L, self._tau
        C = self._C / self._pool.stride
        # In this unit the first trial step changes L by some percent.
        unit = np.sqrt(0.1 * np.vdot(start, start) * self._pool.stride / max(self._last, 1e-6))

        def smoothed(Y: Reals) -> tuple[float, Floats]:
            margin, distance = hinges.sides(Y)
            h = margin - distance
            t = np.clip(last + h / tau, 0, 1)
            return float((t * h - tau / 2 * (t - last) ** 2).sum()), t

        def objective(x: Reals) -> tuple[float, Reals]:
            L = start + unit * x.reshape(start.shape)
            Y, pull = scene.product(scene.points, L), L @ C
            push, t = smoothed(Y)
            gradient = 2 * unit * (pull + hinges.gradient(t, Y, scene.points))
            return float(np.vdot(pull, L)) + push, gradient.ravel()

        # A working set that is far from right is soon outrun.
        x = minimise(objective, np.zeros(start.size), 6 if self._rough else 20, 1e-2)
        L = start + unit * x.reshape(start.shape)
        return L, smoothed(scene.product(scene.points, L))[1]
