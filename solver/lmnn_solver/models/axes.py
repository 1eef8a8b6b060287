"""Factors L whose rows are in order of weight: the variance of each output over the training rows."""

import numpy as np

from ..optimum.arrays import Floats, Indices

#: What the spread of all rows counts for in a cut, beside that of the classes' means.
SPREAD = 0.05


def by_weight(L: Floats, X: Floats) -> Floats:
    """L turned so that its outputs on X are uncorrelated, the widest first. LᵀL changes only by rounding."""
    Y = (X - np.median(X, axis=0)) @ L.T
    if not np.isfinite(Y).all():
        return L
    Y = np.ldexp(Y, -np.frexp(np.abs(Y).max())[1])
    turn = np.linalg.svd(np.linalg.qr(Y - Y.mean(axis=0), mode="r"))[2]
    turned: Floats = turn @ L
    # Either sign would do, so that of each row's largest entry is fixed.
    largest = np.take_along_axis(turned, np.abs(turned).argmax(axis=1)[:, None], axis=1)
    return np.where(largest < 0, -turned, turned)


def cut(L: Floats, X: Floats, labels: Indices, rank: int) -> Floats:
    """L, then a projection on the `rank` directions that set the classes' means farthest apart.

    The means span fewer directions than there are classes. The others are those in which the rows spread.
    """
    if rank >= len(L):
        return L
    Y = (X - X.mean(axis=0)) @ L.T
    sums = np.zeros((labels.max() + 1, len(L)))
    np.add.at(sums, labels, Y)
    between = sums.T @ (sums / np.maximum(np.bincount(labels), 1)[:, None])
    projected: Floats = np.linalg.eigh(between + SPREAD * (Y.T @ Y))[1].T[::-1][:rank] @ L
    return projected


def factor(M: Floats) -> Floats:
    """A square L with LᵀL = M but for rounding, which is relative to each column's own size."""
    sizes = np.sqrt(np.where(M.diagonal() > 0, M.diagonal(), 1))
    values, vectors = np.linalg.eigh(M / sizes / sizes[:, None])
    L: Floats = (vectors * np.sqrt(np.maximum(values, 0))).T[::-1] * np.sqrt(np.maximum(M.diagonal(), 0))
    return L
