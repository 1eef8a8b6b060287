"""Mistakes in which triples are active: another margin, or one triple lost or gained.

Clipping gives P only if P N = 0, so ⟨B, N⟩ = 0 for every B = P R P. A few such probes give each triple a
short signature, and the triples that went wrong are those whose signatures cancel that of N.
"""

from collections.abc import Iterator

import numpy as np

from lmnn_solver.witnesses.kinks.scan import Least, blocks, differences, forms, norm, symmetric
from lmnn_verify.input.arrays import Floats, Indices

from .guess import Guess, Mistake
from .step import Step, push

PROBES = 3
#: Of the triples, only those nearest to their margin are looked at: so many, times the number of features.
MOST = 1 << 21
USUAL_MARGINS = (0.0, 0.5, 2.0)
#: Hinges closer than this are taken as tied.
TIE = 1e-9


def guesses(step: Step) -> Iterator[Guess]:
    if not step.problem.mu:
        return
    for margin in USUAL_MARGINS:
        yield _with_margin(step, margin, -1)
    yield from _fitted(step)
    for margin in USUAL_MARGINS:
        yield _with_margin(step, margin, 1)


def _fitted(step: Step) -> Iterator[Guess]:
    triples = _nearest(step)
    if not len(triples) or not step.P.any():
        return
    a, b = differences(step.problem, triples)
    h = 1 + forms(step.M, a) - forms(step.M, b)
    P = symmetric(step.P) / norm(step.P)
    probes = P @ np.random.default_rng(0).normal(size=(PROBES, *P.shape)) @ P
    # What turning a triple on adds to the signature of G.
    signatures = step.problem.mu * np.column_stack([forms(B, a) - forms(B, b) for B in probes])

    def excess(H: Floats) -> Floats:
        return np.asarray(np.tensordot(probes, (step.P - step.M) / step.eta + step.G(H), 2))

    # Start from a margin just under 1, where the kinks are all off.
    margin = _margin(1 - h, signatures, excess(_push(step, 1, -1)))
    if margin != 1:
        yield _with_margin(step, margin, -1)
    for kind, sign, what in (
        (Mistake.LOST_TRIPLE, -1, "a lost triple"),
        (Mistake.EXTRA_TRIPLE, 1, "one triple too many"),
    ):
        able = np.flatnonzero(sign * h < -TIE)
        if not len(able):
            continue
        for variant in step.pushes:
            k = able[np.abs(excess(variant.H) + sign * signatures[able]).sum(axis=1).argmin()]
            H = variant.H + sign * (np.outer(a[k], a[k]) - np.outer(b[k], b[k]))
            where = f"(i, j, l) = {tuple(triples[k].tolist())}, counted from 0, or one with the same terms"
            yield Guess(kind, step.after(step.G(H)), f"{what}: {where}. Its hinge is {h[k]:.3g}")


def _push(step: Step, margin: float, side: int) -> Floats:
    """The hinges' sum for this margin, with its own kinks all on (side 1) or all off (side −1)."""
    return push(step.problem, step.M, 1 - margin - side * TIE).H


def _with_margin(step: Step, margin: float, side: int) -> Guess:
    predicted = step.after(step.G(_push(step, margin, side)))
    return Guess(Mistake.OTHER_MARGIN, predicted, f"another margin: {margin:.10g}, not 1")


def _nearest(step: Step) -> Indices:
    found = Least(MOST // max(step.problem.d, 8))
    for block in blocks(step.problem, step.M):
        triples, h = block.within(np.full(len(block.i), found.ceiling))
        found.add(triples, np.abs(h))
    return found.triples()


def _margin(thresholds: Floats, signatures: Floats, excess: Floats) -> float:
    """The roundest margin that cancels `excess`. A triple is active when the margin is over its threshold."""
    order = np.argsort(thresholds)
    edges = np.concatenate([[-np.inf], thresholds[order], [np.inf]])
    sums = np.cumsum(np.concatenate([0 * signatures[:1], signatures[order]]), axis=0)
    left = np.abs(excess + sums - sums[np.count_nonzero(thresholds < 1 - TIE)]).sum(axis=1)
    cut = int(np.where(np.diff(edges) > TIE, left, np.inf).argmin())
    low, high = edges[cut : cut + 2]
    if np.isfinite(low + high):
        inside = (low + high) / 2
    elif high == np.inf:
        inside = low + 1
    else:
        inside = high - 1
    rounded = (float(f"{x:.{digits}g}") for digits in range(1, 11) for x in (inside, high))
    return next((x for x in rounded if low + TIE < x <= high + TIE and x < np.inf), float(inside))
