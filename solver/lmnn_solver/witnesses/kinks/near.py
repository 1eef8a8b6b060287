"""The hinges at rounding level: floats narrow them down, and the checker's own rule has the last word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.kinks import hinges
from lmnn_verify.kernel.tolerances import ROUNDING
from lmnn_verify.numbers.exact import Exact

from .scan import BLOCK, Least, blocks, centred, differences, forms, norm, symmetric

#: The most triples considered, times the number of features. Past it, those nearest to zero are kept.
MOST = 1 << 23


@dataclass(frozen=True)
class Near:
    """Hinges at rounding level. Those with the same C_ij and C_il form a group, and count as one unknown."""

    triples: Indices
    gamma: Floats
    exact_kink: NDArray[np.bool_]
    group: Indices
    #: For each group: x_i − x_j, x_i − x_l, its size, and the change in a weight that is flipped, ±1.
    a: Floats
    b: Floats
    count: Floats
    direction: Floats

    def flips(self, g: Floats) -> Floats:
        """How many hinges of each group the weights g take the other way."""
        return np.asarray(np.bincount(self.group, np.abs(g - self.gamma), len(self.count)), dtype=float)

    def spread(self, flips: Floats) -> Floats:
        """Each triple's share of its group's flips, with at most one fraction in a group."""
        order = np.argsort(self.group, kind="stable")
        place = np.empty(len(order))
        place[order] = np.arange(len(order)) - np.searchsorted(self.group[order], self.group[order])
        return np.clip(flips[self.group] - place, 0, 1)

    def proposal(self, g: Floats) -> tuple[Indices, Floats]:
        moved = g != self.gamma
        return self.triples[moved], g[moved]


def near_zero(problem: Problem, stored: Floats, precision: str) -> Near | None:
    triples = _shortlist(problem, symmetric(stored), precision)
    if not len(triples):
        return None
    M, size = Exact.of(stored).symmetric(), max(BLOCK // problem.d, 1)
    signs, allowed = [], []
    for start in range(0, len(triples), size):
        _, _, h, near = hinges(problem, M, triples[start : start + size], precision)
        signs.append(h.sign()[near])
        allowed.append(near)
    triples, sign = triples[np.concatenate(allowed)], np.concatenate(signs)
    if not len(triples):
        return None
    gamma = (sign > 0).astype(float)
    a, b = map(_unsigned, differences(problem, triples))
    keys = np.column_stack([a, b, gamma])
    whole_rows = keys.view(np.dtype((np.void, keys[0].nbytes))).ravel()
    _, first, group, count = np.unique(whole_rows, return_index=True, return_inverse=True, return_counts=True)
    return Near(
        triples, gamma, sign == 0, group, a[first], b[first], count.astype(float), 1 - 2 * gamma[first]
    )


def _shortlist(problem: Problem, M: Floats, precision: str) -> Indices:
    """Triples that may be at rounding level: the checker's two limits, plus this scan's own error."""
    level, cap = ROUNDING[precision]
    noise = (problem.d + 8) * 2.0**-51
    gram = level * (1 / 3 + norm(M) * np.einsum("ij,ij->i", problem.X, problem.X))
    # |M| ≤ diag(its row sums), so |x − x'|ᵀ|M||x − x'| ≤ 2 (size(x) + size(x')).
    sizes = 1 + 4 * (centred(problem.X) ** 2 @ np.abs(M).sum(axis=1))
    found = Least(MOST // problem.d)
    for block in blocks(problem, M):
        wide_gram, wide_size = (x[block.i] + x[block.j] + x[block.l].max() for x in (gram, sizes))
        triples, h = block.within(np.fmin(wide_gram, cap * wide_size) + noise * wide_size)
        own_gram, own_size = gram[triples].sum(axis=1), sizes[triples].sum(axis=1)
        keep = np.abs(h) <= np.fmin(own_gram, cap * own_size) + noise * own_size
        if keep.any():
            a, b = differences(problem, triples[keep])
            h = np.abs(1 + forms(M, a) - forms(M, b))
            local = 1 + forms(np.abs(M), np.abs(a)) + forms(np.abs(M), np.abs(b))
            close = h <= np.fmin(own_gram[keep], cap * local) + noise * local
            found.add(triples[keep][close], (h / local)[close])
    return found.triples()


def _unsigned(rows: Floats) -> Floats:
    """One of w and −w, which give the same wwᵀ. Adding zero turns −0.0 into 0.0."""
    leading = rows[np.arange(len(rows)), (rows != 0).argmax(axis=1)]
    return np.asarray(rows * np.sign(leading)[:, None] + 0.0)
