"""Runs in which each step passes, and only a rule on the whole run can object."""

import numpy as np

from lmnncert import Run

from .cases import clip
from .tiny_runs import roomy


def drifting(miss):
    """A move of 1, then ten of 2**-10 that each miss by `miss`: under 1% of the first, at a right angle."""
    moves = [1] + [2.0**-10] * 10
    first, second = 2.0**12 - np.cumsum([0, *moves]), 1 + np.cumsum([0, 0] + [miss] * 10)
    return roomy([np.diag(pair) for pair in zip(first, second, strict=True)], moves)


ALLOWED = (1 + 10 * 2.0**-10) / 20 / 10


def uphill():
    """One true step, and then many the wrong way. F(m) = m/2, so the run ends above its start."""
    M = np.float32([1, *(0.997 + 9e-6 * np.arange(1000))])[:, None, None]
    return Run([[0], [1], [30]], [0, 0, 1], [(0, 1)], 0.5, [0.006] + [18e-6] * 999, M)


def resting():
    """With no targets G is 0, and the solver only rounds M again."""
    M = [np.diag([1 + t * 2.0**-40, 1]) for t in range(4)]
    return Run([[0, 0], [1, 1]], [0, 1], [], 0.5, [1] * 3, M)


def dipping(F):
    """One true step from an M_0 that is PSD within the tolerance, and has this F. Its inf F is 0."""
    a = np.array([1, 1e7])
    M0 = np.diag([1, (F - 1) / 1e14])
    return Run([[0, 0], a], [0, 0], [(0, 1)], 0, [1e-15], [M0, clip(M0 - 1e-15 * np.outer(a, a))])


def undercutting(by):
    """Four rivals sit on the first row, so F(M) = (1 − μ) q + 4μ (1 + q) with q = aᵀMa, and inf F = 2."""
    a = np.array([1, 1e7])
    X, y = [[0, 0], a, *[[0, 0]] * 4], [0, 0, 1, 1, 1, 1]
    M0 = np.diag([1, (-by / 2.5 - 1) / 1e14])
    return Run(X, y, [(0, 1)], 0.5, [1e-15], [M0, clip(M0 - 2.5e-15 * np.outer(a, a))])


def dipping_at_best(F):
    """M_0 has this F. M_1 has an F of 0, and half the weight in the average."""
    M = [np.diag([1, F / 2**46]), np.diag([1, 0]), np.diag([1, 0])]
    return Run([[0, 0], [0, 2**23]], [0, 0], [(0, 1)], 0, [1, 1], M)


def dipping_on_average(F):
    """The average has this F. A hinge keeps F(M_0) positive, and is off at the average and at M_1."""
    M = [np.diag([0.125, 4 * F / 2**46]), np.diag([2.125, 0]), np.diag([2.125, 0])]
    return Run([[0, 0], [0, 2**23], [2, 0]], [0, 0, 1], [(0, 1)], 0.5, [1, 1], M)
