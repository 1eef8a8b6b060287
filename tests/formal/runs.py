"""Small seeded runs, most from a textbook numpy loop that shares nothing with the checker."""

from itertools import cycle

import numpy as np

from lmnncert import Run, solve


def descend(X, y, mu, eta, *, k=1, at_kinks=(), dtype=np.float64):
    """From M_0 = I. `at_kinks` gives the weights of hinges within rounding of 0, in turn."""
    X, y = np.asarray(X, dtype=dtype), np.asarray(y)
    rows = range(len(y))
    targets = [(i, j) for i in rows for j in [j for j in rows if j != i and y[j] == y[i]][:k]]
    iterates, weights = [np.eye(X.shape[1], dtype=dtype)], cycle(at_kinks)
    for size in eta:
        M = iterates[-1]
        G = np.zeros_like(M)
        for i, j in targets:
            a = X[i] - X[j]
            G += (1 - mu) * np.outer(a, a)
            for l in np.flatnonzero(y != y[i]).tolist():
                b = X[i] - X[l]
                h = 1 + a @ M @ a - b @ M @ b
                g = next(weights) if at_kinks and abs(h) < 1e-14 else float(h > 0)
                G += mu * g * (np.outer(a, a) - np.outer(b, b))
        values, U = np.linalg.eigh(M - size * G)
        iterates.append(U @ np.diag(np.maximum(values, 0)) @ U.T)
    return Run(X, y, targets, mu, eta, np.array(iterates))


def cloud(seed, n, d):
    return np.random.default_rng(seed).normal(size=(n, d))


def lattice(seed, n, d):
    """Under M_0 = I, small integer points put many hinges exactly at the kink."""
    return np.random.default_rng(seed).integers(0, 3, size=(n, d))


TWO, THREE = [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]

RUNS = {
    "our solver": solve(lattice(0, 6, 2), TWO, k=2, steps=3, M0=np.eye(2)),
    "floats": descend(cloud(1, 6, 2), TWO, 0.5, [0.1, 0.07, 0.05], k=2),
    "three classes": descend(cloud(2, 6, 3), THREE, 0.3, [0.1, 0.03]),
    "float32": descend(cloud(3, 6, 3), TWO, 0.75, [0.125, 0.0625], dtype=np.float32),
    "exact kinks": descend(lattice(4, 6, 2), TWO, 0.5, [0.125, 0.25, 0.125], k=2),
    "exact kinks, mu = 1": descend(lattice(5, 6, 3), THREE, 1.0, [0.125, 0.5]),
    "gamma = 1 at exact kinks": descend(lattice(4, 6, 2), TWO, 0.5, [0.125], k=2, at_kinks=[1.0]),
    # A shift by tenths leaves the same hinges a rounding error away from 0, on either side, so κ > 0.
    "kink weights": descend(
        lattice(4, 6, 2) + np.array([0.1, 0.3]), TWO, 0.5, [0.125, 0.1], k=2, at_kinks=[0.25, 1.0, 0.0, 0.7]
    ),
    "mu = 0 on a line": descend(cloud(6, 6, 1), TWO, 0.0, [0.05, 3.0]),
    # Here ‖G‖ = B_data, so rounding tips W over its limit.
    "over the limit": descend([[0], [0.3]], [0, 0], 0.0, [0.1]),
    "a class of one": descend(cloud(7, 4, 2), [0, 0, 0, 1], 0.5, [0.2], k=2),
    "one class": descend(cloud(8, 3, 2), [0, 0, 0], 0.5, [0.2]),
    "no targets": descend(cloud(9, 3, 2), [0, 1, 2], 0.5, [0.2]),
}
