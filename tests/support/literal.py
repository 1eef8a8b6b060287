"""The theorem's definitions as literal triple loops over Fractions: the oracle for the checker."""

from fractions import Fraction
from itertools import combinations

import numpy as np


def fractions(array):
    array = np.asarray(array)
    return np.array([Fraction(x) for x in array.ravel().tolist()], dtype=object).reshape(array.shape)


def from_exact(exact):
    return exact.ints * Fraction(2) ** exact.exp


def symmetric(M):
    M = fractions(M)
    return (M + M.T) / 2


def hinges(X, y, targets):
    """Each triple's two differences."""
    X = fractions(X)
    for i, j in targets:
        for l in range(len(X)):
            if y[l] != y[i]:
                yield X[i] - X[j], X[i] - X[l]


def F(X, y, targets, mu, M):
    rows, mu = fractions(X), Fraction(mu)
    pull = sum((rows[i] - rows[j]) @ M @ (rows[i] - rows[j]) for i, j in targets)
    push = sum(max(1 + a @ M @ a - b @ M @ b, 0) for a, b in hinges(X, y, targets))
    return (1 - mu) * pull + mu * push


def G(X, y, targets, mu, M):
    rows, mu = fractions(X), Fraction(mu)
    total = M * 0
    for i, j in targets:
        total = total + (1 - mu) * np.outer(rows[i] - rows[j], rows[i] - rows[j])
    for a, b in hinges(X, y, targets):
        if 1 + a @ M @ a - b @ M @ b > 0:
            total = total + mu * (np.outer(a, a) - np.outer(b, b))
    return total


def B_data(X, y, targets, mu):
    rows, mu = fractions(X), Fraction(mu)
    pull = sum((rows[i] - rows[j]) @ (rows[i] - rows[j]) for i, j in targets)
    return (1 - mu) * pull + mu * sum(a @ a + b @ b for a, b in hinges(X, y, targets))


def determinant(A):
    if len(A) == 0:
        return 1
    return sum((-1) ** c * A[0, c] * determinant(np.delete(A[1:], c, axis=1)) for c in range(len(A)))


def is_psd(A):
    """Sylvester: every principal minor is non-negative."""
    subsets = (s for size in range(1, len(A) + 1) for s in combinations(range(len(A)), size))
    return all(determinant(A[np.ix_(s, s)]) >= 0 for s in subsets)
