"""Witnesses for a bracket among metrics of bounded trace.

Weights that were found without the redundant directions leave the dual matrix short of PSD there, by a
shift e of the order of the squared rounding errors. The limit ρ is then as high as the width lets e·ρ be.
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import floor, inf, log10, nextafter

import numpy as np
from scipy.linalg import solve_triangular

from ..threads import one_blas_thread
from .arrays import Floats, Indices, blocks
from .compensated import compensated_product
from .frame import Frames
from .search import Search
from .watch import Watch

#: Past this many columns the least limit is taken, since its larger shift is much quicker to check.
WIDE = 100
#: Otherwise the limit is up to this many times the least.
HIGHEST = 1e8


@dataclass(frozen=True)
class Shifted:
    limit: float
    triples: Indices  #: rows (i, j, l)
    weights: Floats  #: one in [0, mu] for each
    shift: float  #: their dual matrix is PSD once this multiple of I is added


@np.errstate(all="ignore")
def least_limit(X: Floats, L: Floats, room: int) -> float | None:
    """A power of ten that leaves the room which the checker asks for, or None if floats hold none."""
    spread = np.ptp(X, axis=0)
    trace = max(np.vdot(L, L), (spread[spread > 0] ** -2.0).max(initial=0), 1e-290)
    return _power_below(10.1 * room * trace) if trace < 1e290 else None


@np.errstate(all="ignore")
@one_blas_thread()
def shifted(X: Floats, views: Frames, primal: Search, mu: float, gap: float, least: float) -> list[Shifted]:
    """Candidates from the search in the primal frame, with limits from `least` up. The boldest is first."""
    ends = primal.ends
    used = ends.weights > 2.0**-60
    if not used.any():
        return []
    triples, found = primal.scene.triples(ends.keys[used]), []
    # Each of the two costs, shrinking the weights and e·ρ, may take this share of the lower end.
    share = min(max((gap - ends.width) / 10, ends.width / 100, 1e-13), 1e-3)
    for cut, caution in ((share, 4), (min(3 * share, 0.5), 1e3)):
        a = mu * (1 - cut) * ends.weights[used]
        with suppress(np.linalg.LinAlgError):
            needed, budget = caution * _shortfall(X, views, primal, triples, a, mu), share * a.sum()
            highest = least * (1 if X.shape[1] > WIDE else HIGHEST)
            affordable = min(budget / max(needed, 1e-300), highest)
            limit = max(_power_below(affordable), least) if 0 < affordable < inf else least
            if np.isfinite(shift := max(needed, budget / limit)):
                found.append(Shifted(limit, triples, a, float(shift)))
    return found


def _power_below(x: float) -> float:
    """A power of ten, rounded up to a float, since a limit is printed rounded down."""
    exact = Fraction(10) ** floor(log10(x))
    return float(exact) if float(exact) >= exact else nextafter(float(exact), inf)


def _shortfall(X: Floats, views: Frames, primal: Search, triples: Indices, a: Floats, mu: float) -> float:
    """An estimate of how far the least eigenvalue of the dual matrix lies below 0.

    In the whitened points and the residuals X v of the relations, floats can form the matrix well. Its
    Schur complement on the residuals is what the shift must make up.
    """
    if views.relations is None:
        return 0.0
    scene, r = primal.scene, primal.scene.r
    powers = np.frexp(np.abs(X).max(axis=0))[1]
    scaled, relations = np.ldexp(X, -powers), np.ldexp(views.relations, powers)
    head, tail = compensated_product(scaled, np.zeros_like(X), relations.T, Watch())
    i, j, l = triples.T
    first, second = np.concatenate([scene.i, i, i]), np.concatenate([scene.j, j, l])
    weights = np.concatenate([np.full(len(scene.i), 1 - mu), a, -a])
    matrix = np.zeros((r + len(relations),) * 2)
    for block in blocks(len(first), 4096):
        p, q = first[block], second[block]
        rows = np.hstack([scene.points[p] - scene.points[q], (head[p] - head[q]) + (tail[p] - tail[q])])
        matrix += rows.T @ (weights[block, None] * rows)
    cross = matrix[:r, r:]
    lack = cross.T @ np.linalg.solve(matrix[:r, :r], cross) - matrix[r:, r:]
    inverse = solve_triangular(np.linalg.qr(views.relations.T, mode="r"), np.eye(len(relations)))
    return float(np.abs(np.linalg.eigvalsh(inverse.T @ lack @ inverse)).max())
