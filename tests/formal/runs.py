"""Small seeded runs for the tie, from a textbook numpy loop that shares nothing with the checker."""

from dataclasses import dataclass

import numpy as np

from lmnn_verify.run import Run


@dataclass(frozen=True)
class Case:
    run: Run
    #: For each iterate's bytes, the hinges that the loop took as kinks, and the weights that it gave them.
    chosen: dict

    def search(self, problem, M, *_):
        """The checker's kink search. The loop remembers its choices, so there is nothing to guess."""
        if kinks := self.chosen[M.tobytes()]:
            yield list(kinks), list(kinks.values())


def descend(X, y, mu, eta, *, k=1, at_kinks=None, dtype=np.float64):
    """From M_0 = I. `at_kinks` gives the weights of hinges within rounding of 0, in turn."""
    X, y = np.asarray(X, dtype=dtype), np.asarray(y)
    rows = range(len(y))
    targets = [(i, j) for i in rows for j in [j for j in rows if j != i and y[j] == y[i]][:k]]
    iterates, chosen = [np.eye(X.shape[1], dtype=dtype)], {}
    for size in eta:
        M = iterates[-1]
        G, kinks = np.zeros_like(M), chosen.setdefault(M.astype(float).tobytes(), {})
        for i, j in targets:
            a = X[i] - X[j]
            G += (1 - mu) * np.outer(a, a)
            for l in np.flatnonzero(y != y[i]).tolist():
                b = X[i] - X[l]
                h = 1 + a @ M @ a - b @ M @ b
                g = float(h > 0)
                if at_kinks and abs(h) < 1e-14:
                    g = kinks.setdefault((i, j, l), at_kinks[len(kinks) % len(at_kinks)])
                G += mu * g * (np.outer(a, a) - np.outer(b, b))
        values, U = np.linalg.eigh(M - size * G)
        iterates.append(U @ np.diag(np.maximum(values, 0)) @ U.T)
    return Case(Run(X, y, targets, mu, eta, np.array(iterates)), chosen)


def cloud(seed, n, d):
    return np.random.default_rng(seed).normal(size=(n, d))


def lattice(seed, n, d):
    """Under M_0 = I, small integer points put many hinges exactly at the kink."""
    return np.random.default_rng(seed).integers(0, 3, size=(n, d))


TWO, THREE = [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]

CASES = {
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
    "a class of one": descend(cloud(7, 4, 2), [0, 0, 0, 1], 0.5, [0.2], k=2),
    "one class": descend(cloud(8, 3, 2), [0, 0, 0], 0.5, [0.2]),
    "no targets": descend(cloud(9, 3, 2), [0, 1, 2], 0.5, [0.2]),
}
