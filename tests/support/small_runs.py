"""Seeded runs of a few points and steps, honest or not, with the options to check them by."""

import numpy as np

import lmnncert
from lmnncert import Run

from .cases import all_targets
from .textbook import Loop, clip

GRIDS = ((0.0, 1.0), (0.0, 0.5, 1.0, 2.0, -1.0), (0.1, 0.2, 0.3, -0.7, 1.3))
AT_ZERO = (lambda h: h > 0, lambda h: h >= 0, lambda h: (1 + np.sign(h)) / 2)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def small_problem(rng):
    """Few values, so that ties, kinks, twins, rows with no target and exact steps are all common."""
    n, d = rng.integers(2, 7), rng.integers(1, 4)
    X = rng.choice(pick(rng, *GRIDS), (n, d)) if rng.random() < 0.8 else rng.normal(size=(n, d))
    y = rng.integers(0, 2, n)
    targets = np.array([pair for pair in all_targets(y) if rng.random() < 0.7], dtype=int).reshape(-1, 2)
    return X, y, targets, pick(rng, 0.5, 0.5, 0.3, 0.0, 1.0)


def small_run(seed):
    """A run and its options. In about a third, one step is off, by anything from a rounding to a blunder."""
    rng = np.random.default_rng(seed)
    X, y, targets, mu = small_problem(rng)
    dtype, d, T = pick(rng, "float64", "float64", "float32"), X.shape[1], int(rng.integers(1, 5))
    loop, L = Loop(X.astype(dtype), y, targets, mu, weight=pick(rng, *AT_ZERO)), rng.normal(size=(d, d))
    M0 = pick(
        rng, np.eye(d), np.eye(d), np.zeros((d, d)), np.eye(d) / 4, np.eye(d) * 3.3, L.T @ L + np.eye(d) / 99
    )
    sizes = [pick(rng, 0.125, 1.0, 0.01, 0.3, 0.125, 1.0, 1e-7, 1e-15) for _ in range(T)]
    wrong, noise = rng.integers(3 * T), rng.normal(size=(d, d)) * 10.0 ** rng.integers(-14, 0)

    def step(t, iterates, eta, G):
        return (clip(iterates[-1] - eta * G) + noise * (t == wrong)).astype(dtype)

    run = loop.run(T, M0=M0, step=step, adjust=lambda t, *_: sizes[t])
    options = {"tolerance": pick(rng, None, None, None, None, 0.0, 1e-16, 1e-3)}
    if (choice := rng.random()) < 0.3:
        v = L[0] if options["tolerance"] is None else L[0].round()  # v vᵀ in floats may not be quite PSD
        options["comparator"] = lmnncert.optimum(run) if choice < 0.08 else np.outer(v, v)
    return run, options


def with_kinks():
    """From M_0 = I a hinge is exactly 0, and the solver counts it. The features make later steps round."""
    X, y = np.array([[0, 0], [1, 1], [1, 0], [2, 1], [0.3, 1.7], [0, 1]]), np.array([0, 1, 0, 1, 1, 0])
    return Loop(X, y, np.array(all_targets(y)), 0.5, weight=AT_ZERO[1]).run(3)


def exact_steps():
    """Both steps are the theorem's with no rounding at all, and the second one clips."""
    M = [[[0.0]], [[0.15625]], [[0.0]]]
    return Run([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0.25, [0.125, 1.0], M)
