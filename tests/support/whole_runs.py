"""Runs in which no step is wrong, and only a rule on the whole run can object."""

import numpy as np

from lmnncert import Run

from .cases import clip


def missing(moves, misses, start=2.0**12, span=0.0):
    """Step t should lower M[0, 0] by moves[t], and misses by misses[t] at a right angle to that.

    G is 2⁻⁴⁰ in that entry, and D² is 2⁻⁴⁰ + span². A far row in a third column makes B_data huge, so that
    W is of no concern, and adds 2⁻²⁰ to D².
    """
    first, second = start - np.cumsum([0, *moves]), 2.0**22 + np.cumsum([0, *misses])
    X = [[0, 0, 0], [2.0**-20, 0, 0], [0, span, 2.0**-10]]
    M = [np.diag([a, b, 2.0**22]) for a, b in zip(first, second, strict=True)]
    return Run(X, [0, 0, 1], [(0, 1)], 0.5, np.multiply(moves, 2.0**41), M)


def drifting(miss, span=0.0):
    """A move of 1, then ten of 2⁻¹⁰ that each miss by `miss`, and so are untested."""
    return missing([1] + [2.0**-10] * 10, [0] + [miss] * 10, span=span)


#: The misses of `drifting` at which each sum reaches its limit: that of the moves, and with a span of 4 that
#: of the margin.
WITHIN_MOVES, WITHIN_MARGIN = (1 + 10 * 2.0**-10) / 100 / 10, 1 / 16 / 100 / 10


def uphill():
    """One true step, and then many the wrong way. F(m) = m/2, so the run ends above its start."""
    M = np.float32([1, *(0.997 + 9e-6 * np.arange(1000))])[:, None, None]
    return Run([[0], [1], [30]], [0, 0, 1], [(0, 1)], 0.5, [0.006] + [18e-6] * 999, M)


def resting(span=1.0):
    """With no targets G is 0, and the solver only rounds M again. The misses add up to 3 · 2⁻⁴⁰."""
    M = [np.diag([1 + t * 2.0**-40, 1]) for t in range(4)]
    return Run([[0, 0], [span, 0]], [0, 1], [], 0.5, [1] * 3, M)


def dipping(F, rise):
    """One true step from an M_0 with this F. Its eigenvalue is so little below 0 that it passes for rounding,
    but lifting it adds `rise` to F."""
    M0, a = np.diag([(F + rise) * 2.0**-4, -rise * 2.0**-60]), np.array([4, 2.0**30])
    return Run([[0, 0], a], [0, 0], [(0, 1)], 0, [2.0**-66], [M0, clip(M0 - 2.0**-66 * np.outer(a, a))])


def _beside(M, corner):
    return np.block([[M, np.zeros((len(M), 1))], [np.zeros((1, len(M))), corner]])


def held(loop, model):
    """Long honest steps, and then the `model` is pasted in and held. A huge entry of M inflates s."""
    M, eta = [1e5 * np.diag([1.0, 11, 1, 1])], []
    while np.linalg.norm(M[-1]) > 1e3:
        G = loop.gradient(M[-1])
        eta.append(0.7 * np.linalg.norm(M[-1]) / np.linalg.norm(G))
        M.append(clip(M[-1] - eta[-1] * G))
    M, X = [_beside(matrix, 1e14) for matrix in M + [model] * 20], np.c_[loop.X, np.zeros(len(loop.X))]
    return Run(X, loop.y, loop.targets, loop.mu, eta + [0.5] * 20, M)


def landed(loop, model):
    """One step, so long that it is clipped to 0, lands on the `model` instead. The rest are honest."""
    rest, X = loop.run(2, M0=model, size=1e-3), np.c_[loop.X, np.zeros(len(loop.X))]
    M = [_beside(matrix, 1e3) for matrix in (1e12 * np.eye(len(model)), *rest.M)]
    return Run(X, loop.y, loop.targets, loop.mu, [1e14, *rest.eta], M)


def sprung(loop, model):
    """The first move is long only because M_0 has a negative eigenvalue, which a huge entry excuses."""
    X = np.c_[loop.X, np.zeros((len(loop.X), 2))]
    start, end = _beside(_beside(np.eye(len(model)), -1e3), 1e14), _beside(_beside(model, 0), 1e14)
    return Run(X, loop.y, loop.targets, loop.mu, [1e-6], [start, end])


PASTES = (held, landed, sprung)
