"""The multiple of a metric that has the least F. Every multiple has the same neighbours."""

import numpy as np

from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.problem import Problem

from .kinks.scan import blocks, forms

#: Past so many triples a sample of the target pairs stands for all, but never one of fewer pairs than this.
TRIPLES, PAIRS = 1 << 21, 512
DIGITS = 4  # so that the multiple which is printed is the one that was proved


def best_multiple(problem: Problem, M: Floats) -> float:
    """With g = q_il − q_ij, F(cM) has the slope (1 − μ) Σ q_ij − μ Σ g, over the hinges with g < 1/c."""
    pairs = np.random.default_rng(0).permutation(problem.targets)[: max(TRIPLES // problem.n, PAIRS)]
    sample, (i, j) = Problem(problem.X, problem.labels, pairs, problem.mu), pairs.T
    near = forms(M, problem.X[i] - problem.X[j])
    unit = near.mean() if near.any() else 1.0  # beside the margin of 1, a tiny metric would be rounded away
    g = np.concatenate([(1 - block.hinges()).ravel() for block in blocks(sample, M / unit)] or [np.zeros(0)])
    pull = (1 - problem.mu) * near.sum() / unit - problem.mu * g[g < 0].sum()
    g = np.sort(g[g > 0])
    if not len(g):
        return 1.0
    # If the slope never turns, F falls all the way to c = 0. The last kink still keeps the neighbours.
    turn = min(int(np.searchsorted(problem.mu * np.cumsum(g), pull)), len(g) - 1)
    return float(f"{1 / (g[turn] * unit):.{DIGITS}g}")
