"""The best map to a few dimensions that a local search finds. With a limit on the rank, F is not convex.

Several starts race for a few rounds, and the leaders are finished. The objective is F divided by mu.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from ..blas import one_blas_thread
from ..optimum.arrays import Floats, Indices
from ..optimum.scene import Scene
from ..optimum.watch import Stopped, Watch
from .axes import by_weight
from .refinement import Refinement

#: Rows of the optimum whose outputs spread less than this, in margins, count for nothing.
IDLE = 1e-5
#: Directions this much narrower than the widest, once the columns are alike, are rounding errors.
ROUNDING = 1e-12
#: The share of all rows' scatter that is added to the targets', which may be singular, before whitening.
RIDGE = 1e-2
#: Rounds before the field is halved, rounds for the winner, and the active hinges that each may hold.
HEAT, FINAL = 3, 30
HEAT_BUDGET, FINAL_BUDGET = 50_000, 400_000


@np.errstate(all="ignore")
@one_blas_thread()
def reduce(
    X: Floats,
    labels: Indices,
    targets: Indices,
    mu: float,
    optimum: Floats,
    rank: int,
    *,
    seed: int = 0,
    report: Callable[[float], None] = lambda F: None,
    stop: Callable[[], bool] = lambda: False,
    workers: int = 1,
) -> Floats:
    """L with `rank` rows in order of weight, from a factor of the `optimum`.

    `report` hears estimates of the least F so far. Once `stop` is true, the best L so far is returned.
    """
    optimum = by_weight(optimum, X)
    Y = (X - np.median(X, axis=0)) @ optimum.T
    if not Y[:, rank:].std(axis=0).max(initial=0) > IDLE or not np.isfinite(Y).all() or mu == 0:
        return optimum[:rank]
    points, basis = _frame(X, targets)
    field: list[Refinement] = []
    with suppress(Stopped, np.linalg.LinAlgError):
        watch = Watch(stop=stop, workers=workers)
        scene = Scene(points, labels, np.zeros_like(labels), targets, watch)
        full = np.linalg.lstsq(points, Y - Y.mean(axis=0))[0].T
        for start in _starts(scene, full, min(rank, scene.r), seed):
            field.append(Refinement(scene, (1 - mu) / max(mu, 1e-60), start, HEAT_BUDGET))
        while len(field) > 1:
            for runner in field:
                runner.advance(HEAT, HEAT_BUDGET)
                report(mu * min(runner.value for runner in field))
            field = sorted(field, key=lambda runner: runner.value)[: (len(field) + 1) // 2]
        for _ in range(FINAL):
            field[0].advance(1, FINAL_BUDGET)
            report(mu * field[0].value)
    if not field or not np.isfinite(L := min(field, key=lambda runner: runner.value).best @ basis).all():
        return optimum[:rank]
    return np.vstack([by_weight(L, X), np.zeros((rank - len(L), X.shape[1]))])


def _frame(X: Floats, targets: Indices) -> tuple[Floats, Floats]:
    """Centred points in which target pairs differ about equally every way, and the map from X to them."""
    centred = X - np.median(X, axis=0)
    powers = -np.frexp(np.abs(centred).max(axis=0))[1]
    centred = np.ldexp(centred, powers)
    U, sizes, axes = np.linalg.svd(centred - centred.mean(axis=0), full_matrices=False)
    # Rounding is relative to the numbers as stored, which may lie far from the origin.
    noise = 2.0**-48 * np.ldexp(np.abs(X).max(axis=0), powers)[centred.any(axis=0)].max()
    kept = sizes > np.clip(noise, ROUNDING, 1e-7) * sizes[0]
    U, basis = U[:, kept] * np.sqrt(len(X)), axes[kept] / sizes[kept, None] * np.sqrt(len(X))
    i, j = targets[:: len(targets) // 50_000 + 1].T
    differences = U[i] - U[j]
    variances, turn = np.linalg.eigh(differences.T @ differences / len(i))
    whitening = turn / np.sqrt((np.maximum(variances, 0) + RIDGE) * len(turn))
    return U @ whitening, np.ldexp(whitening.T @ basis, powers)


def _starts(scene: Scene, full: Floats, rank: int, seed: int) -> Iterator[Floats]:
    """The optimum's widest outputs; the directions that part targets least; mixtures of its rows."""
    yield full[:rank]
    yield np.eye(scene.r)[:rank]
    random = np.random.default_rng(seed)
    for _ in range(14 if scene.n <= 500 else 6 if scene.n <= 5000 else 2):
        yield np.linalg.qr(random.normal(size=(len(full), rank)))[0].T @ full
