"""The LMNN problem with every triple, for cvxpy and Clarabel: an oracle for the optimum."""

import cvxpy as cp
import numpy as np


def optimum(X, y, targets, mu):
    X, y, (i, j) = np.asarray(X, dtype=float), np.asarray(y), np.asarray(targets).T

    def outer(rows):
        return (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), X.shape[1] ** 2)

    pair, l = np.nonzero(y[i, None] != y)
    C, M = outer(X[i] - X[j]), cp.Variable((X.shape[1],) * 2, PSD=True)
    m = cp.vec(M, order="C")
    hinges = cp.sum(cp.pos(1 + (C[pair] - outer(X[i[pair]] - X[l])) @ m))
    problem = cp.Problem(cp.Minimize((1 - mu) * C.sum(axis=0) @ m + mu * hinges))
    value = problem.solve(solver=cp.CLARABEL, max_threads=1)
    assert problem.status == cp.OPTIMAL, problem.status
    return float(value)
