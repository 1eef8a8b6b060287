"""LMNN as people write it in numpy, sharing no code with the product: the honest runs of the tests."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from lmnncert import Run, read_data
from lmnncert.data import bundled


@cache
def dataset(name):
    """A bundled set, or "tie_free": three overlapping Gaussian classes with a column of pure noise."""
    if name != "tie_free":
        data = read_data(bundled(name))
        return data.X, data.y
    rng, y = np.random.default_rng(0), np.arange(45) % 3
    return rng.normal(size=(45, 4)) * [1, 1, 1, 2] + 1.5 * np.eye(4)[y], y


def standardised(X):
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


def float_targets(X, y, k=3):
    pairs = []
    for i in range(len(X)):
        same = np.flatnonzero((y == y[i]) & (np.arange(len(X)) != i))
        order = np.argsort(((X[same] - X[i]) ** 2).sum(axis=1), kind="stable")
        pairs += [(i, j) for j in same[order[:k]]]
    return np.array(pairs, dtype=int).reshape(-1, 2)


@cache
def _targets_of(name):
    return float_targets(*dataset(name))


def by_differences(X, M):
    parts = (rows[:, None] - X for rows in np.array_split(X, len(X) // 16 + 1))
    return np.concatenate([np.einsum("ijk,ijk->ij", W @ M, W) for W in parts])


def by_gram(X, M):
    K = X @ M @ X.T
    return np.diag(K)[:, None] + np.diag(K) - 2 * K


def by_factor(X, M):
    values, U = np.linalg.eigh(M)
    return by_gram(X @ (U * np.sqrt(np.maximum(values, 0))), np.eye(len(M), dtype=M.dtype))


def clip(Y):
    values, U = np.linalg.eigh(Y)
    return U @ np.diag(np.maximum(values, 0)) @ U.T


@dataclass
class Loop:
    """One solver. `weight` maps hinges to γ, and `laplacian` sums G as XᵀLX rather than by differences."""

    X: np.ndarray
    y: np.ndarray
    targets: np.ndarray
    mu: float = 0.5
    distances: object = by_differences
    weight: object = staticmethod(lambda h: h > 0)
    laplacian: bool = False

    @staticmethod
    def on(name, dtype="float64", **settings):
        X, y = dataset(name)
        return Loop(X.astype(dtype), y, _targets_of(name), **settings)

    def hinges(self, M, margin=1):
        """h for each target pair and each row; −inf where the row is of the pair's class."""
        q, (i, j) = self.distances(self.X, M), self.targets.T
        return np.where(self.y[i, None] != self.y, margin + q[i, j, None] - q[i], -np.inf)

    def scatter(self, W):
        """Σ W_ab C_ab."""
        if self.laplacian:
            return self.X.T @ (np.diag(W.sum(axis=0) + W.sum(axis=1)) - W - W.T) @ self.X
        a, b = np.nonzero(W)
        D = self.X[a] - self.X[b]
        return (D * W[a, b, None]).T @ D

    def combine(self, gamma, pull, push):
        """pull · Σ C_ij + push · Σ γ (C_ij − C_il)."""
        (i, j), W = self.targets.T, np.zeros((len(self.X),) * 2, self.X.dtype)
        gamma = gamma.astype(W.dtype)
        for pair, row in enumerate(i):
            W[row] -= push * gamma[pair]
        W[i, j] = pull + push * gamma.sum(axis=1)
        return self.scatter(W)

    def gradient(self, M):
        return self.combine(self.weight(self.hinges(M)), 1 - self.mu, self.mu)

    def run(self, steps, *, M0=None, size=0.3, step=None, adjust=None):
        """Steps of length size·‖M_0‖/√(t+1).

        `adjust(t, M, eta, G)` may change a step size, and `step(t, iterates, eta, G)` replace the update.
        """
        iterates = [np.asarray(np.eye(self.X.shape[1]) if M0 is None else M0, self.X.dtype)]
        length, etas = size * (float(np.linalg.norm(iterates[0])) or 1), []
        for t in range(steps):
            G = self.gradient(iterates[-1])
            eta = float(self.X.dtype.type(length / (float(np.linalg.norm(G)) or 1) / (t + 1) ** 0.5))
            eta = adjust(t, iterates[-1], eta, G) if adjust else eta
            iterates.append(step(t, iterates, eta, G) if step else clip(iterates[-1] - eta * G))
            etas.append(eta)
        return Run(self.X, self.y, self.targets, self.mu, etas, np.array(iterates))
