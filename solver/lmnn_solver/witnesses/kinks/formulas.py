"""The weights that the usual ways of coding a hinge would give. A match recovers the solver's own choices."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.problem import Problem

from .near import Near

#: The weight at h = 0: `h > 0` and relu give 0, `h >= 0` and clamp give 1, and some autodiffs give a half.
AT_ZERO = (0.0, 1.0, 0.5)


def usual_weights(problem: Problem, M: Floats, near: Near, precision: str) -> Iterator[Floats]:
    """Distinct weights for the near-zero hinges, those of exact arithmetic first."""
    seen = set()
    exact = np.where(near.exact_kink, 0, 2 * near.gamma - 1)
    for h in (exact, *_hinges(problem.X.astype(precision), M.astype(precision), near)):
        for weight in AT_ZERO:
            g = np.where(h == 0, weight, h > 0)
            if (key := hash(g.tobytes())) not in seen:
                seen.add(key)
                yield g


def _hinges(X: NDArray[Any], M: NDArray[Any], near: Near) -> Iterator[NDArray[Any]]:
    i, j, l = near.triples.T
    for q_ij, q_il in zip(_distances(X[i], X[j], M), _distances(X[i], X[l], M), strict=True):
        yield np.sign(1 + q_ij - q_il)
        yield np.sign(1 + (q_ij - q_il))


def _distances(x: NDArray[Any], z: NDArray[Any], M: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """q_M(x, z) for each row. The order of a sum decides its last bit, so each order is a formula."""
    w = x - z
    wM, xM, zM = w @ M, x @ M, z @ M
    yield (wM * w).sum(axis=1)
    yield np.einsum("ij,ij->i", wM, w)
    yield np.vecdot(wM, w)
    yield np.cumsum(wM * w, axis=1)[:, -1]
    xz = _as_in_a_product(xM, z)
    for dot in (lambda u, v: (u * v).sum(axis=1), _as_in_a_product):
        xx, zz = dot(xM, x), dot(zM, z)
        yield xx + zz - 2 * xz
        yield xx - 2 * xz + zz


def _as_in_a_product(u: NDArray[Any], v: NDArray[Any]) -> NDArray[Any]:
    """The inner products of matching rows, rounded as the entries of a large matrix product are."""
    parts = (slice(start, start + 32) for start in range(0, len(u), 32))
    return np.concatenate([(u[part] @ v[part].T).diagonal() for part in parts])
