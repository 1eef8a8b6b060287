"""Kink weights by bounded least squares, for a solver whose formula we do not know.

With N = P − M + ηG(g), the `update` check wants PN = 0 and N PSD. N is affine in the weights, so the misfit
‖PN‖² / (‖P‖ + ‖N‖)² + ‖N₋‖² is convex in them, where N₋ is the negative part. Newton's method minimises it
over a small working set of groups, which grows by those that promise most. That keeps the answer sparse, and
no matrix has a column for every kink.
"""

from collections.abc import Iterator

import numpy as np

from lmnn_verify.problem import Floats, Indices

from .near import Near
from .scan import forms, norm, scatter, symmetric

ROUNDS = 200
#: The most entries in the matrix of one least-squares problem, and the most groups that join in one round.
ENTRIES = 1 << 24
BATCH = 512


class Misfit:
    """How far a step is from passing, as a function of each group's flips. The unit is ‖M‖ + η‖G‖."""

    def __init__(self, near: Near, M: Floats, P: Floats, eta_G: Floats, eta_mu: float) -> None:
        self.near = near
        unit = norm(M) + norm(eta_G) or 1.0
        self._P, self._N = symmetric(P) / unit, symmetric(P - M + eta_G) / unit
        self._step = eta_G / unit
        self._a, self._b = (rows * (np.sqrt(eta_mu) / np.sqrt(unit)) for rows in (near.a, near.b))
        #: An upper bound on what one flip in each group moves N by.
        self.effect: Floats = (self._a**2).sum(axis=1) + (self._b**2).sum(axis=1)
        self._P = self._P / (norm(self._P) + norm(self._N) or 1.0)
        self.initial = self.size(np.zeros(len(near.count)))

    def within_reach(self) -> bool:
        """False for most faulty steps: all the kinks together could not move N far enough."""
        return bool(0 < self.initial <= 8 * (self.effect @ self.near.count) < np.inf)

    def N(self, flips: Floats) -> Floats:
        change = flips * self.near.direction
        return self._N + scatter(self._a, change) - scatter(self._b, change)

    def size(self, flips: Floats) -> float:
        return self._size(self.N(flips))

    def other_step_size(self, usual: list[Floats], tolerance: float) -> bool:
        """Whether another η, with one of the `usual` flips, explains the step too well for chance."""
        explained = min(tolerance, 1e-4 * min(map(self.size, usual)))
        for flips in usual:
            N = self.N(flips)
            step = self._step + (N - self._N)
            (c,) = np.linalg.lstsq((self._P @ step).reshape(-1, 1), (self._P @ N).ravel())[0]
            if self._size(N - c * step) < explained:
                # If the kinks move PN in few directions, as when d = 1, it may be chance after all.
                sample = np.arange(0, len(flips), len(flips) // 64 + 1)
                moves = [
                    (self._P @ (np.outer(a, a) - np.outer(b, b))).ravel() for a, b in self._pairs(sample)
                ]
                spread = np.linalg.svd(moves, compute_uv=False)
                return bool(np.count_nonzero(spread > spread[0] / 10) >= 3)
        return False

    def _pairs(self, groups: Indices) -> Iterator[tuple[Floats, Floats]]:
        return zip(self._a[groups], self._b[groups], strict=True)

    def _size(self, N: Floats) -> float:
        if not np.isfinite(N + self._P).all():
            return np.inf
        return float(np.hypot(norm(self._P @ N), norm(np.minimum(np.linalg.eigvalsh(N), 0))))

    def slopes(self, flips: Floats) -> Floats:
        """The gradient of half the squared misfit."""
        N = self.N(flips)
        values, Q = np.linalg.eigh(N)
        R = self._P @ self._P @ N + (Q * np.minimum(values, 0)) @ Q.T
        return (forms(R, self._a) - forms(R, self._b)) * self.near.direction

    def model(self, flips: Floats, groups: Indices) -> tuple[Floats, Floats]:
        """J and r such that the misfit is about ‖r + Jδ‖ after adding δ to the flips of these groups."""
        N = self.N(flips)
        p, U = np.linalg.eigh(self._P)
        n, Q = np.linalg.eigh(N)
        r, c = np.triu_indices(len(N))
        twice = np.where(r == c, 1.0, 2.0)
        # The derivative of N₋ scales each entry, in N's own basis, by a divided difference of min(·, 0).
        negative = np.where(n[c] <= 0, 1.0, np.where(n[r] < 0, n[r] / np.minimum(n[r] - n[c], -1e-300), 0.0))
        J, residual = [], []
        for basis, squares in ((U, (p[r] ** 2 + p[c] ** 2) / 2), (Q, negative)):
            used = squares > 0
            rows, columns, weight = r[used], c[used], np.sqrt((twice * squares)[used])
            a, b = (self._a[groups] @ basis).T, (self._b[groups] @ basis).T
            J.append((a[rows] * a[columns] - b[rows] * b[columns]) * weight[:, None])
            residual.append((basis.T @ N @ basis)[rows, columns] * weight)
        return np.concatenate(J) * self.near.direction[groups], np.concatenate(residual)


def fits(misfit: Misfit, tolerance: float) -> Iterator[Floats]:
    """Flips for each group, ever closer to a fit. Whole numbers come first, being what solvers do."""
    count, d = misfit.near.count, misfit.near.a.shape[1]
    room = max(ENTRIES // (d * (d + 1)), 16)
    flips, size = np.zeros(len(count)), misfit.initial
    offered, batch, stalls = size, 1, 0
    for _ in range(ROUNDS):
        groups = _working_set(misfit, flips, batch)[-room:]
        if not len(groups):
            break
        before = size
        flips, size = _newton(misfit, flips, size, groups)
        whole = np.round(flips)
        if (rounded := misfit.size(whole)) < min(offered / 4, max(4 * size, tolerance)):
            offered = rounded
            yield whole
        if size < min(offered, tolerance) / 4:
            offered = size
            yield flips
        stalls = stalls + 1 if size > 0.999 * before else 0
        if stalls == 3 or size < 2.0**-52:
            break
        batch = min(2 * batch, BATCH)
    if size < 0.9 * offered:
        yield flips


def _working_set(misfit: Misfit, flips: Floats, batch: int) -> Indices:
    """The groups strictly between their bounds, then the `batch` others that gain most by leaving theirs."""
    count, slopes = misfit.near.count, misfit.slopes(flips)
    gain = np.where(flips <= 0, -slopes, np.where(flips >= count, slopes, 0.0)) / (misfit.effect + 1e-300)
    best = np.argsort(gain, kind="stable")[-batch:]
    return np.concatenate([np.flatnonzero((flips > 0) & (flips < count)), best[gain[best] > 0]])


def _newton(misfit: Misfit, flips: Floats, size: float, groups: Indices) -> tuple[Floats, float]:
    from scipy.optimize import lsq_linear

    J, r = misfit.model(flips, groups)
    if len(J) > len(groups) + 1:  # the same problem, with no more equations than unknowns
        R = np.linalg.qr(np.column_stack([J, r]), mode="r")
        J, r = R[:, :-1], R[:, -1]
    now, count = flips[groups], misfit.near.count[groups]
    # The solver's stopping rule is absolute, so the residual and each column are scaled to about 1.
    unit = size / np.maximum(np.linalg.norm(J, axis=0), size * 1e-12)
    fit = lsq_linear(J * (unit / size), -r / size, (-now / unit, (count - now) / unit), "bvls", tol=1e-12)
    goal = np.where(fit.active_mask < 0, 0.0, np.where(fit.active_mask > 0, count, now + fit.x * unit))
    for _ in range(8):
        trial = flips.copy()
        # A weight that is whole but for rounding must not be counted as one more kink.
        trial[groups] = np.clip(
            np.where(np.abs(goal - np.round(goal)) < 1e-12, np.round(goal), goal), 0, count
        )
        if (smaller := misfit.size(trial)) < size:
            return trial, smaller
        goal = (now + goal) / 2
    return flips, size
