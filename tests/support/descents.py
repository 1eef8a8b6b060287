"""Runs of our solver on the bundled sets, and their objective in plain floats."""

from importlib.resources import files

import numpy as np

from lmnn_solver.descent.procedure import descend
from lmnn_solver.descent.targets import nearest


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
