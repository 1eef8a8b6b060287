"""The search for witnesses that bracket inf F. Nothing here is trusted: the checker proves both ends.

`frame` removes the null space of S and whitens the rest; `search` runs the first-order rounds of `smooth`
on the working sets of `hinges`, and finishes with the Newton steps of `interior` where they fit in memory.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Indices
from .frame import Frame, frames
from .hinges import Scene, distances
from .search import Search

__all__ = ["Witnesses", "find"]

Dual = tuple[Indices, Floats]  #: rows (i, j, l), and a weight in [0, mu] for each


@dataclass(frozen=True)
class Witnesses:
    components: Floats  #: (d, d); LᵀL is close to optimal
    duals: tuple[Dual, ...]  #: to be tried in order: each later one proves less, and is safer
    collinear: tuple[int, ...] = ()  #: columns that are collinear only up to rounding
    sampled: bool = False  #: whether the active hinges were too many to hold


def find(
    X: Floats,
    labels: Indices,
    targets: Indices,
    mu: float,
    gap: float,
    report: Callable[[float], None] = lambda width: None,
) -> Witnesses:
    """Witnesses for a bracket of relative width `gap`, or the best found. `report` hears each estimate."""
    d = X.shape[1]
    L = np.zeros((d, d))
    if mu == 0 or not len(targets) or (labels == labels[0]).all():
        return Witnesses(L, ())  # F(0) = 0
    pull = (1 - mu) / max(mu, 1e-60)

    def solve(frame: Frame, pairs: Indices) -> Search:
        return Search(Scene(frame.points, labels, frame.groups, pairs), pull, gap, report).run()

    with np.errstate(all="ignore"):
        views = frames(X, targets)
        dual = primal = solve(views.dual, targets)
        if views.primal is not views.dual:
            primal = solve(views.primal, targets)
        rows = _components(views.primal, primal)[:d]
        L[: len(rows)] = np.nan_to_num(rows, posinf=0, neginf=0)
        searches = [dual]
        while pull < 1e-6 and len(searches) < 5 and primal.upper - dual.lower > gap * max(dual.lower, 1e-6):
            # With no pull the dual matrix may have to be singular. Without the targets that
            # carry no weight it is definite on a smaller range, where rounding cannot tip it.
            used = np.unique(dual.scene.triples(dual.hinges.keys[dual.last > 1e-4])[:, :2], axis=0)
            if not 0 < len(used) < len(dual.scene.i):
                break
            searches.append(dual := solve(frames(X, used).dual, used))
    return Witnesses(L, _duals(searches, mu), views.collinear, dual.stride > 1)


def _components(frame: Frame, search: Search) -> Floats:
    """The search's factor in the data's own coordinates, with the free directions stretched."""
    scene = search.scene
    _, sizes, axes = np.linalg.svd(search.factor)
    factor = sizes[:, None] * axes
    margin = 1 + distances(scene.points @ factor.T, scene.i, scene.j).max()
    return np.vstack([np.sqrt(2 * margin) * frame.free, factor @ frame.basis])


def _duals(searches: list[Search], mu: float) -> tuple[Dual, ...]:
    best = max(searches, key=lambda search: search.lower)
    # The checker's estimate of the least eigenvalue is exact, and ours is not. Shrinking adds a share of S.
    shares = (1, 1 - 1e-11, 1 - 1e-8, 1 - 1e-5, 0.99) if mu < 1 else (1,)
    triples = best.scene.triples(best.keys)
    duals = [(triples, best.weights * share) for share in shares]
    if best.width > best.enough and best.pull < 1e-6:
        # Ties can force terms to cancel exactly, and only weights on a coarse grid can do that.
        for search, grid in ((searches[-1], 2**20), (searches[-1], 16), (searches[-1], 1)):
            rounded = np.round(search.last * grid) / grid
            duals.append((search.scene.triples(search.hinges.keys), rounded))
        duals.sort(key=lambda dual: -dual[1].sum())
    kept = [(triples, weights, weights > 2.0**-60) for triples, weights in duals]
    return tuple((rows if used.all() else rows[used], mu * a[used]) for rows, a, used in kept if used.any())
