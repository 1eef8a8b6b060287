"""Small problems and runs for the checker's property tests."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from lmnn_verify.input.problem import Problem, Run
from support import literal

seeds = st.integers(0, 2**32 - 1)


def all_targets(y):
    return [(i, j) for i in range(len(y)) for j in range(len(y)) if i != j and y[i] == y[j]]


@st.composite
def problems(draw):
    """Few values, so that ties, duplicates, empty target sets, one class and d = 1 are all common."""
    n, d = draw(st.integers(1, 6)), draw(st.integers(1, 3))
    values = draw(st.sampled_from([(0.0, 1.0), (0.0, 0.5, 1.0, 2.0, -1.0), (0.1, 0.2, 0.3, -0.7, 1.3)]))
    X = draw(st.lists(st.lists(st.sampled_from(values), min_size=d, max_size=d), min_size=n, max_size=n))
    y = draw(st.lists(st.integers(0, 2), min_size=n, max_size=n))
    targets = [pair for pair in all_targets(y) if draw(st.integers(0, 3))]
    return Problem(X, y, targets, draw(st.sampled_from([0.5, 0.0, 1.0, 0.3])))


def parts(problem):
    return problem.X, problem.y, problem.targets, problem.mu


def clip(Y):
    values, U = np.linalg.eigh(Y)
    return (U * np.maximum(values, 0)) @ U.T


def honest(problem, M0, eta):
    """The theorem's procedure, with G from the literal loop."""
    M = [np.asarray(M0, dtype=float)]
    for size in eta:
        exact = literal.symmetric(M[-1])
        M.append(clip((exact - Fraction(size) * literal.G(*parts(problem), exact)).astype(float)))
    return Run(*parts(problem), eta, M)


@st.composite
def honest_runs(draw):
    problem = draw(problems())
    M0 = np.eye(problem.d) * draw(st.sampled_from([1.0, 0.0, 0.25, 3.3]))
    eta = draw(st.lists(st.sampled_from([0.125, 1.0, 0.01, 0.3]), min_size=1, max_size=4))
    return honest(problem, M0, eta)


def blobs(rng, n=24, d=3, classes=3, k=2, mu=0.5):
    y = rng.permutation(n) % classes
    X = rng.normal(size=(n, d)) + rng.normal(size=(classes, d))[y]
    targets = [
        (i, j) for i in range(n) for j in [j for j in rng.permutation(n) if j != i and y[j] == y[i]][:k]
    ]
    return Problem(X, y, targets, mu)


def psd_matrix(rng, d, rank=None):
    L = rng.normal(size=(d if rank is None else rank, d))
    return L.T @ L


def holds(interval, value):
    """Whether the enclosure and its printed form both hold an exact value."""
    low, high = interval.fractions()
    printed_low, printed_high = map(Fraction, interval.decimals())
    return printed_low <= low <= value <= high <= printed_high


def changed(run, **arrays):
    given = {"X": run.X, "y": run.y, "targets": run.targets, "mu": run.mu, "eta": run.eta, "M": run.M}
    return Run(**given | arrays)


def arrays_in(value):
    """Every array among the attributes, and among theirs."""
    if isinstance(value, np.ndarray):
        yield value
    for inner in getattr(value, "__dict__", {}).values():
        yield from arrays_in(inner)


def outcome(result):
    """All that the two replays must agree on."""
    failure = result.first_failure
    return result.verdict, result.checks, failure and (failure.step, failure.check), result.best_index
