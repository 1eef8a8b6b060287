"""Target neighbours: the nearest rows of the same class, by exact Euclidean distance."""

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices

from .arithmetic import TINY, Dyadic, U, blocks, centred, squares, unit_range, without_constants


def nearest(X: Floats, labels: Indices, k: int) -> Indices:
    """Rows (i, j), where j is one of the k rows nearest to row i in its class.

    Ties go to the lower index, no row is its own target, and a class of k rows or fewer gives all it has.
    The pairs are sorted by i, then by nearness.

    >>> nearest(np.array([[0.0], [1.0], [2.0], [9.0]]), np.array([0, 0, 0, 1]), 1).tolist()
    [[0, 1], [1, 0], [2, 1]]
    """
    X = np.asarray(X, dtype=np.float64)
    order = np.argsort(labels, kind="stable")
    found = [np.empty((0, 2), dtype=np.int64)]
    with np.errstate(all="ignore"):
        for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            if k > 0 and len(rows) > 1:
                found.append(rows[_within_class(X[rows], min(k, len(rows) - 1))])
    pairs = np.concatenate(found)
    return pairs[np.argsort(pairs[:, 0], kind="stable")]


def _within_class(X: Floats, k: int) -> Indices:
    """Three sieves, each slower and sharper than the last: inner products, differences, integers."""
    n, d = X.shape
    exact = Dyadic(without_constants(X))
    Z, _ = unit_range(X)
    C = centred(Z)
    norms = squares(C)
    # |a|² + |b|² − 2 a·b is off by under (2d + 10) U (|a|² + |b|²), the rounding of the centring included.
    slack = 4 * (d + 8) * U * norms + TINY
    eligible = _first_copies(X, k + 1)
    others = -2 * C[eligible].T
    found = []
    for part in blocks(n, len(eligible)):
        rows = np.arange(n)[part]
        # Distances are taken less |a|², which is the same along a row.
        high = C[part] @ others + (norms + slack)[eligible]
        high[rows[:, None] == eligible] = np.inf
        cut = np.partition(high, k - 1, axis=1)[:, k - 1] + 2 * slack[part]
        a, b = np.nonzero(high - 2 * slack[eligible] <= cut[:, None])
        found.append(_closest(Z, exact, rows[a], eligible[b], k))
    return np.concatenate(found)


def _first_copies(X: Floats, copies: int) -> Indices:
    """The rows with fewer than `copies` equal rows before them. A later copy loses every tie."""
    whole_rows = np.ascontiguousarray(X).view(np.dtype((np.void, 8 * X.shape[1]))).ravel()
    kind = np.unique(whole_rows, return_inverse=True)[1]
    order = np.argsort(kind, kind="stable")
    return np.sort(order[_places(kind[order]) < copies])


def _places(groups: Indices) -> Indices:
    """The place of each entry of a sorted array among its equals: 0, 1, 2, 0, 1, ..."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def _closest(Z: Floats, exact: Dyadic, i: Indices, j: Indices, k: int) -> Indices:
    """The k closest of each row's candidate pairs (i, j), in order."""
    d = Z.shape[1]
    distance = np.concatenate([squares(Z[i[part]] - Z[j[part]]) for part in blocks(len(i), d)])
    order = np.lexsort((distance, i))
    i, j, distance = i[order], j[order], distance[order]

    # A sum of squared differences is off by under (d + 3) U of itself. So floats order the pairs into runs
    # of near-ties, and integers need only order each run that reaches into the first k places.
    places = _places(i)
    starts = places == 0
    starts[1:] |= distance[1:] > distance[:-1] * (1 + 4 * (d + 4) * U) + TINY
    run = np.cumsum(starts) - 1
    tied = np.flatnonzero(((np.bincount(run) > 1) & (places[starts] < k))[run])
    rank = np.zeros(len(i), dtype=np.int64)
    if len(tied):
        small = 2 * (exact.bits + 1) + d.bit_length() < 63
        exact_distance = [
            (exact.differences(i[tied[part]], j[tied[part]], small=small) ** 2).sum(axis=1)
            for part in blocks(len(tied), d)
        ]
        rank[tied] = np.unique(np.concatenate(exact_distance), return_inverse=True)[1]
    chosen = np.lexsort((j, rank, run))[places < k]
    return np.column_stack([i[chosen], j[chosen]])
