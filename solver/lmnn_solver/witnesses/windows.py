"""Guesses at which steps the filter can check with one scan, and under what matrix."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lmnn_verify.input.arrays import Floats, Indices

SAMPLE = 96  # rows whose close pairs are counted, against a fifth of all, or at most 40 times as many


class Window(NamedTuple):
    steps: slice
    Ref: Floats  # a little below each matrix of the window
    cost: float  # in nanoseconds, roughly


def plan(Z: Floats, labels: Indices, M: Floats, reach: Floats) -> list[Window]:
    """Halves the steps for as long as shorter lists of pairs repay another scan."""
    n, d = Z.shape
    pairs = (n**2 - int((np.bincount(labels) ** 2).sum())) / 2
    scan, measure = pairs * (0.9 + d / 36) + n * d * 20 + 3e5, 12 + d / 8
    others = min(max(n // 5, SAMPLE), 40 * SAMPLE)
    a, b = (np.linspace(0, n - 1, min(size, n)).astype(int) for size in (SAMPLE, others))
    left, right, differ = Z[a], Z[b], labels[a, None] != labels[b]

    def window(start: int, stop: int) -> Window:
        Ref, far = below(M[start:stop]), reach[:, start:stop]
        images = right @ Ref
        q = np.vecdot(left @ Ref, left)[:, None] + np.vecdot(images, right) - 2 * left @ images.T
        close = (q < np.maximum(far[a].max(1)[:, None], far[b].max(1))) & differ
        share = int(close.sum()) / max(int(differ.sum()), 1)
        return Window(slice(start, stop), Ref, scan + share * pairs * measure * (stop - start + 8))

    guessing = len(M) * d**3 * 0.4  # what it costs to try both halves
    return _split(window(0, len(M)), window, scan, guessing)


def _split(whole: Window, window: Callable[[int, int], Window], scan: float, guessing: float) -> list[Window]:
    start, stop = whole.steps.start, whole.steps.stop
    if stop - start == 1 or whole.cost < 2.5 * scan + 2 * guessing:
        return [whole]
    middle = (start + stop) // 2
    halves = [window(start, middle), window(middle, stop)]
    if sum(half.cost for half in halves) > whole.cost and whole.cost < 8 * scan:
        return [whole]
    parts = [part for half in halves for part in _split(half, window, scan, guessing / 2)]
    return parts if sum(part.cost for part in parts) < whole.cost else [whole]


def below(M: Floats) -> Floats:
    """A symmetric matrix below every one of the stack: their mean, less a multiple of their spread."""
    mean = M.mean(axis=0)
    away = M - mean
    unit = max(away.max(), -away.min())
    if unit > 0:
        away /= unit
        # With V⁴ = Σ away², each V⁻¹ away V⁻¹ has eigenvalues of one size, so little is given away.
        flat = away.reshape(-1, len(mean))
        values, vectors = np.linalg.eigh(flat.T @ flat)
        roots = np.maximum(values, values[-1] * 1e-14) ** 0.25
        inverse = vectors / roots
        power = (inverse.T @ (flat @ inverse).reshape(M.shape)).astype(np.float32)
        for _ in range(3):
            power = power @ power
        size = float(np.vecdot(power, power).sum(-1).max()) ** (1 / 16)  # a little above the spectral norms
        mean = mean - (vectors * (roots**2 * size * unit)) @ vectors.T
    return np.asarray((mean + mean.T) / 2)
