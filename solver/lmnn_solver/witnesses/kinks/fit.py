"""Kink weights by bounded least squares, for a solver whose formula we do not know.

The first method frees a few groups at a time, so its answer is sparse, as the truth usually is. If that
stalls or takes too many groups, the second moves them all at once. Neither has a column for every kink.
"""

from collections.abc import Callable, Iterator

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices

from .misfit import Misfit

ROUNDS = 200
#: A misfit that is only rounding.
FLOOR = 2.0**-52
#: The most entries in the matrix of one least-squares problem.
ENTRIES = 1 << 24
#: The most groups that are freed in a round, and the most fractional ones, in the sparse method.
BATCH = 256
CROWD = 64


def fit(misfit: Misfit, goal: float, useful: float) -> Floats:
    """Flips for each group that come within `goal`, or else the closest found.

    Whole numbers come first, being what solvers do. The search ends once it cannot come within `useful`.
    """
    least, best = misfit.initial, 0 * misfit.near.count
    if misfit.cannot_reach(best, useful):
        return best
    for size, flips in _attempts(misfit):
        if misfit.size(whole := np.round(flips)) <= max(goal, FLOOR):
            return whole
        if size < least:
            least, best = size, flips
        if least <= goal / 4 or misfit.cannot_reach(flips, useful):
            break
    return best


def _attempts(misfit: Misfit) -> Iterator[tuple[float, Floats]]:
    count = misfit.near.count
    flips, size, stalls = 0 * count, misfit.initial, 0
    for number in range(ROUNDS):
        inside = np.flatnonzero((flips > 0) & (flips < count))
        groups = np.concatenate([inside, _promising(misfit, flips, min(1 << number, BATCH))])
        if len(inside) > CROWD or not len(groups) or stalls == 3 or size <= FLOOR:
            break
        before = size
        size, flips = _advance(misfit, flips, size, groups, _bounded_step(misfit, flips, size, groups))
        stalls = stalls + 1 if size > 0.999 * before else 0
        yield size, flips
    if size > FLOOR:
        yield from _all_at_once(misfit, flips, size)


def _promising(misfit: Misfit, flips: Floats, batch: int) -> Indices:
    """The groups that gain most by leaving their bounds."""
    count, slopes = misfit.near.count, misfit.squared(flips)[1]
    gain = np.where(flips <= 0, -slopes, np.where(flips >= count, slopes, 0.0)) / (misfit.effect + 1e-300)
    best = np.argsort(gain, kind="stable")[-batch:]
    return best[gain[best] > 0]


def _bounded_step(misfit: Misfit, flips: Floats, size: float, groups: Indices) -> Floats:
    """Newton's step for these groups, within their bounds."""
    from scipy.optimize import lsq_linear

    J, r = misfit.model(flips, groups)
    if not len(J):  # every eigenvalue is clipped
        return np.zeros(len(groups))
    if len(J) > len(groups) + 1:  # the same problem, with no more equations than unknowns
        R = np.asarray(np.linalg.qr(np.column_stack([J, r]), mode="r"))
        J, r = R[:, :-1], R[:, -1]
    now, count = flips[groups], misfit.near.count[groups]
    # The solver's stopping rule is absolute, so the residual and each column are scaled to about 1.
    unit = size / np.maximum(np.linalg.norm(J, axis=0), size * 1e-12)
    fit = lsq_linear(J * (unit / size), -r / size, (-now / unit, (count - now) / unit), "bvls", tol=1e-12)
    return np.where(fit.active_mask < 0, -now, np.where(fit.active_mask > 0, count - now, fit.x * unit))


def _all_at_once(misfit: Misfit, flips: Floats, size: float) -> Iterator[tuple[float, Floats]]:
    """L-BFGS, which needs no matrix, in turns with Newton steps on the freest groups for the last digits."""
    count, d = misfit.near.count, misfit.near.a.shape[1]
    room = max(min(ENTRIES // (d * (d + 1)), 3 * d * (d + 1)), CROWD)
    objective = misfit.squared
    for _ in range(ROUNDS):
        start = size
        size, flips = _descend(misfit, objective, flips, size)
        yield size, flips
        while size > FLOOR and (leeway := np.minimum(flips, count - flips)).any():
            groups, before = np.argsort(leeway)[np.count_nonzero(leeway == 0) :][-room:], size
            J, r = misfit.model(flips, groups)
            # Measured this way, the shortest step moves little a group that is near a bound.
            step = -leeway[groups] * _shortest(J * (leeway[groups] / size), r / size)
            size, flips = _advance(misfit, flips, size, groups, step)
            yield size, flips
            if size > 0.7 * before:
                break
        stalled = size > 0.95 * start
        if size <= FLOOR or (stalled and objective == misfit.convex):
            return
        objective = misfit.convex if stalled else misfit.squared


def _shortest(J: Floats, r: Floats) -> Floats:
    """The least x with Jx nearest to r, by the smaller normal equations. A ridge allows for a low rank."""
    wide = J.shape[0] < J.shape[1]
    gram = J @ J.T if wide else J.T @ J
    gram[np.diag_indices_from(gram)] += 1e-12 * gram.trace() + 1e-300
    return np.asarray(np.linalg.solve(gram, r) @ J if wide else np.linalg.solve(gram, r @ J), dtype=float)


def _descend(
    misfit: Misfit, objective: Callable[[Floats], tuple[float, Floats]], flips: Floats, size: float
) -> tuple[float, Floats]:
    from scipy.optimize import Bounds, minimize

    unit = size / np.maximum(misfit.effect, size * 1e-12)

    def value(x: Floats) -> tuple[float, Floats]:
        height, slopes = objective(x * unit)
        return height / size**2, slopes / size * (unit / size)

    bounds, options = Bounds(0, misfit.near.count / unit), {"maxiter": 150, "ftol": 0, "gtol": 0}
    found = minimize(value, flips / unit, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    flips = _tidy(found.x * unit, misfit.near.count)
    return misfit.size(flips), flips


def _advance(
    misfit: Misfit, flips: Floats, size: float, groups: Indices, step: Floats
) -> tuple[float, Floats]:
    """Takes the step, or a part of it that lowers the misfit."""
    for halvings in range(8):
        trial = flips.copy()
        trial[groups] = _tidy(flips[groups] + step / 2**halvings, misfit.near.count[groups])
        if (smaller := misfit.size(trial)) < size:
            return smaller, trial
    return size, flips


def _tidy(flips: Floats, count: Floats) -> Floats:
    """A weight that is whole but for rounding must not be counted as one more kink."""
    return np.clip(np.where(np.abs(flips - np.round(flips)) < 1e-12, np.round(flips), flips), 0, count)
