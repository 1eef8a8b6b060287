"""How far a step is from passing `update`, as a convex function of the kink weights.

With N = P − M + ηG(g), the check wants PN = 0 and N PSD. N is affine in the weights, so the squared misfit
‖PN‖² / (‖P‖ + ‖N‖)² + ‖N₋‖² is convex in them. N₋ is the negative part, and the divisor is held fixed.
"""

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices

from .near import Near
from .scan import forms, norm, scatter, symmetric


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
                a, b = self._a[sample, :, None], self._b[sample, :, None]
                moves = self._P @ (a * a.mT - b * b.mT)
                spread = np.linalg.svd(moves.reshape(len(sample), -1), compute_uv=False)
                return bool(np.count_nonzero(spread > spread[0] / 10) >= 3)
        return False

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
