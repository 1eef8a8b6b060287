"""What a job's time depends on beyond the size of its data, judging by a small sample of the rows."""

from typing import NamedTuple

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.input.problem import Problem

TARGETS, ROWS = 256, 2048  #: the most target pairs and impostors whose hinges are looked at
SCALES = 2.0 ** np.arange(-6, 5)  #: multiples of a metric that puts targets 1 apart on average
UNEVEN = 300  #: as in the solver's choice of M_0, which a check must not import


class Traits(NamedTuple):
    first: float = 0  #: about how many hinges are active at the default M_0
    later: float = 0  #: and near the optimum
    rank: int = 0  #: of the differences between targets
    uneven: bool = False  #: whether the data are so badly scaled that M_0 is a rough fit


@np.errstate(all="ignore")
def traits(problem: Problem) -> Traits:
    """The same on every call."""
    if not problem.mu or not len(problem.targets) or (problem.labels == problem.labels[0]).all():
        return Traits()
    random = np.random.default_rng(0)
    pairs = problem.targets[random.permutation(len(problem.targets))]
    others = random.permutation(problem.n)[: np.clip(problem.n // 4, 128, ROWS)]
    first, later = _active_hinges(problem, pairs[: np.clip(len(pairs) // 16, 32, TARGETS)], others)
    variances = _variances(problem.X, pairs[: TARGETS + 2 * problem.d])
    uneven = len(variances) > 0 and bool(variances[-1] > UNEVEN * variances[(len(variances) - 1) // 4])
    return Traits(later if uneven else first, later, len(variances), uneven)


def _normalised(X: Floats) -> Floats:
    """Centred, and of a size whose squares neither overflow nor vanish."""
    X = X / (np.abs(X).max() or 1)
    X -= X.mean(axis=0)
    return np.asarray(X / (np.abs(X).max() or 1))


def _variances(X: Floats, pairs: Indices) -> Floats:
    """Of the pairs' differences, along those principal axes where they are not negligible. Least first."""
    left, right = np.split(_normalised(X[pairs.T.ravel()]), 2)
    differences = left - right
    variances = np.linalg.eigvalsh(differences.T @ differences)
    return np.asarray(variances[variances > 1e-11 * variances[-1]])


def _active_hinges(problem: Problem, pairs: Indices, others: Indices) -> tuple[float, float]:
    """Under the isotropic M_0, and under the best multiple of the Euclidean or of a diagonal metric."""
    labels, mu, count = problem.labels, problem.mu, len(problem.targets)
    share = count / len(pairs) * problem.n / len(others)  # how many hinges each of the sample stands for
    differ = labels[pairs[:, :1]] != labels[others]
    X = _normalised(problem.X[np.append(pairs.T, others)])
    parts = [len(pairs), 2 * len(pairs)]

    def tried(Y: Floats) -> tuple[Floats, Floats]:
        """F, and the number of active hinges, at each of the scales."""
        i, j, l = np.split(Y, parts)
        near = np.vecdot(i - j, i - j)[:, None]
        far = np.vecdot(i, i)[:, None] + np.vecdot(l, l) - 2 * i @ l.T
        lead = (far - near)[differ] / max(near.mean(), 1e-12)  # at the scale s, a hinge is 1 − s·lead
        lead = np.sort(lead[lead < 1 / SCALES[0]])
        active = np.searchsorted(lead, 1 / SCALES)
        pushes = active - SCALES * np.append(0, np.cumsum(lead))[active]
        return (1 - mu) * count * SCALES + mu * share * pushes, share * active.astype(np.float64)

    # A column's spread among targets, eased by its whole spread so that a rare value does not rule.
    i, j, _ = np.split(X, parts)
    spread = np.sqrt(np.square(i - j).mean(axis=0)) + 0.1 * X.std(axis=0)
    F, active = np.hstack([tried(X), tried(X / np.maximum(spread, 1e-300))])
    return float(active[np.searchsorted(SCALES, 1)]), float(active[F.argmin()])
