"""The theorem's step in Fractions, by a literal triple loop: what the solver's tests compare with."""

from fractions import Fraction
from importlib.resources import files

import numpy as np

from lmnn_solver.descent.procedure import descend
from lmnn_solver.descent.targets import nearest


def fractions(A):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(A, dtype=float))


def literal(X, labels, targets, mu, M):
    """F(M), G and the sum of the norms of G's terms."""
    X, M, mu = fractions(X), fractions(M), Fraction(mu)
    F, G, size = Fraction(0), M * 0, Fraction(0)
    for i, j in targets:
        u = X[i] - X[j]
        near, C = u @ M @ u, np.outer(u, u)
        F, G, size = F + (1 - mu) * near, G + (1 - mu) * C, size + (1 - mu) * (u @ u)
        for l in np.flatnonzero(labels != labels[i]):
            w = X[i] - X[l]
            h = 1 + near - w @ M @ w
            if h > 0:
                F, G, size = F + mu * h, G + mu * (C - np.outer(w, w)), size + mu * (u @ u + w @ w)
    return F, G, size


def is_psd(M):
    """Symmetric elimination."""
    A = fractions(M)
    if (A != A.T).any():
        return False
    while len(A):
        pivot, row = A[0, 0], A[0, 1:]
        if pivot < 0 or (pivot == 0 and row.any()):
            return False
        A = A[1:, 1:] - np.outer(row, row) / pivot if pivot else A[1:, 1:]
    return True


def dense_hinges(X, labels, targets, M):
    """h for every target pair and row in plain floats, and 0 where the row is of the same class."""
    i, j = targets.T
    W = X[:, None] - X
    q = ((W @ M) * W).sum(axis=2)
    return (1 + q[i, j][:, None] - q[i]) * (labels[i][:, None] != labels), q[i, j]


def bundled(name, every=1):
    table = np.loadtxt(str(files("lmnncert") / "datasets" / f"{name}.csv"), str, delimiter=",", skiprows=1)
    X, labels = table[::every, :-1].astype(float), np.unique(table[::every, -1], return_inverse=True)[1]
    return X, labels, nearest(X, labels, 3)


def run(*problem, **options):
    M0, steps = descend(*problem, **options)
    eta, M = zip(*steps, strict=True)
    return np.array(eta), np.array([M0, *M])


def objective(X, labels, targets, M):
    h, pull = dense_hinges(X, labels, targets, M)
    return (pull.sum() + np.maximum(h, 0).sum()) / 2
