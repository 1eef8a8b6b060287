"""One step of a run in floats, with its subgradient taken apart so that mistakes can be tried on it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmnn_solver.witnesses.kinks.formulas import usual_weights
from lmnn_solver.witnesses.kinks.near import Near, near_zero
from lmnn_solver.witnesses.kinks.scan import blocks, centred, clip, norm, scatter, symmetric
from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.results import Result
from lmnn_verify.kernel.tolerances import TOLERANCES


def spectral(Y: Floats, change: Callable[[Floats], Floats]) -> Floats:
    if not np.isfinite(Y).all():
        return Y
    values, U = np.linalg.eigh(Y)
    return np.asarray((U * change(values)) @ U.T)


@dataclass(frozen=True)
class Push:
    """Σ g (C_ij − C_il) over the triples, the sum of the norms of its terms, and Σ g."""

    H: Floats
    terms: float
    count: float


def push(
    problem: Problem, M: Floats, floor: float = 0.0, *, squared: bool = False, skip: Indices | None = None
) -> Push:
    """The sum over the triples with h > floor, but for `skip`. Each has weight 1, or h if `squared`."""
    X, n = centred(problem.X), problem.n
    plus, cross, degree, count = np.zeros_like(M), np.zeros_like(M), np.zeros(n), 0.0
    for whole in blocks(problem, M):
        block = whole.above(floor)
        h = block.hinges()
        g = np.where(h > floor, h if squared else 1.0, 0.0)
        if skip is not None:
            mine = skip[np.isin(skip[:, 0], block.i)]
            mine = mine[np.isin(mine[:, 2], block.l)]
            triple, pair = np.nonzero((mine[:, :1] == block.i) & (mine[:, 1:2] == block.j))
            g[pair, np.searchsorted(block.l, mine[triple, 2])] = 0
        plus += scatter(problem.X[block.i] - problem.X[block.j], g.sum(axis=1))
        rows, g = block.i[block.first], np.add.reduceat(g, block.first)
        cross += X[rows].T @ (g @ X[block.l])
        degree[rows] += g.sum(axis=1)
        degree[block.l] += g.sum(axis=0)
        count += float(g.sum())
    minus = scatter(X, degree) - cross - cross.T
    return Push(plus - minus, float(plus.trace() + minus.trace()), count)


@dataclass(frozen=True)
class Step:
    """From M to P, which should be the clipping of M − η ((1 − μ) S + μ H)."""

    result: Result
    t: int
    problem: Problem
    M: Floats
    P: Floats
    eta: float
    precision: str

    @staticmethod
    def at(result: Result, t: int) -> "Step":
        run, P = result.run, result.run.M[t + 1]
        # Numbers that fill a float32 exactly, though they need more than a few bits, were made by one.
        single = (P.astype(np.float32) == P).all() and (np.frexp(P)[0] * 2**16 % 1).any()
        precision = "float32" if single else result.precision
        return Step(result, t, run.problem, symmetric(run.M[t]), P, float(run.eta[t]), precision)

    @cached_property
    def S(self) -> Floats:
        i, j = self.problem.targets.T
        return scatter(self.problem.X[i] - self.problem.X[j], np.ones(len(i)))

    @cached_property
    def near(self) -> Near | None:
        return near_zero(self.problem, self.result.run.M[self.t], self.precision)

    @cached_property
    def pushes(self) -> list[Push]:
        """The hinges' sum under the theorem's γ, then under each usual way of rounding at the kinks."""
        near = self.near
        rest = push(self.problem, self.M, skip=near.triples if near else None)
        if near is None:
            return [rest]
        found = []
        for g in usual_weights(self.problem, self.M, near, self.precision):
            weights = np.asarray(np.bincount(near.group, g), dtype=float)
            plus, minus = scatter(near.a, weights), scatter(near.b, weights)
            terms = rest.terms + plus.trace() + minus.trace()
            found.append(Push(rest.H + plus - minus, terms, rest.count + g.sum()))
        return found

    def G(self, H: Floats) -> Floats:
        return (1 - self.problem.mu) * self.S + self.problem.mu * H

    def after(self, G: Floats) -> Floats:
        return clip(self.M - self.eta * G)

    def miss(self, predicted: Floats) -> float:
        size = norm(predicted - self.P)
        return size if np.isfinite(size) else np.inf

    def fit(self, fixed: Floats, *directions: Floats) -> tuple[list[float], Floats]:
        """The c that best explain P as the clipping of M − η (fixed + Σ c·direction), and that clipping."""
        # Clipping Y gives P only if P (P − Y) = 0, which is linear in c.
        P = symmetric(self.P)
        unit = P / (norm(P) or 1)
        sizes = np.array([norm(D) or 1 for D in directions])
        columns = np.column_stack([(unit @ D).ravel() for D in directions]) / sizes
        wanted = (unit @ ((self.M - P) / self.eta - fixed)).ravel()
        if not (np.isfinite(columns).all() and np.isfinite(wanted).all()):
            return [np.nan] * len(directions), P * np.nan
        c = (np.linalg.lstsq(columns, wanted)[0] / sizes).tolist()
        return c, self.after(fixed + sum(x * D for x, D in zip(c, directions, strict=True)))

    @cached_property
    def terms(self) -> float:
        """The size of all that ηG adds up. Rounding in G is a part of this, however large M is."""
        mu = self.problem.mu
        return self.eta * float((1 - mu) * self.S.trace() + mu * self.pushes[0].terms)

    @cached_property
    def scale(self) -> float:
        """What the checker's tolerance multiplies."""
        return norm(self.M) + self.terms

    @cached_property
    def noise(self) -> float:
        """A miss that rounding can account for."""
        return TOLERANCES[self.precision] * self.scale

    @cached_property
    def blur(self) -> float:
        """A miss that kinks can account for."""
        near = self.near
        if near is None:
            return 0.0
        return self.eta * self.problem.mu * float((near.a**2 + near.b**2).sum(axis=1) @ near.count)

    @cached_property
    def cancellation(self) -> float:
        """The relative error of a distance between targets, if it is computed from inner products of rows."""
        lengths = norm(self.problem.X[self.problem.targets]) / np.sqrt(self.S.trace())
        return float(np.finfo(self.precision).eps * lengths**2) if np.isfinite(lengths) else 0.0

    @cached_property
    def baseline(self) -> float:
        """What the theorem's own step misses by."""
        return min(self.miss(self.after(self.G(variant.H))) for variant in self.pushes)

    @cached_property
    def previous_G(self) -> Floats:
        """The subgradient that the solver used one step earlier."""
        before, kinks = Step.at(self.result, self.t - 1), self.result.kink_weights.get(self.t - 1)
        return before.G(before.pushes[0].H) + (kinks.G.floats() if kinks else 0)
