"""The exact span of the target differences, found modulo a prime.

Floats cannot tell collinear from nearly collinear, and the optimum depends on the difference.
An unlucky prime costs a certificate at worst: the checker repeats nothing from here.
"""

import numpy as np

from .arrays import Floats, Indices

PRIME = 2**31 - 19  # products of two residues fit in int64, and 2 has a large order


def exact_span(X: Floats, targets: Indices, order: Indices) -> tuple[Indices, Indices]:
    """Columns that are a basis for the target differences, and a group number for each row.

    Earlier columns of `order` are preferred. Two rows share a group when their difference is in the span.
    """
    random = np.random.default_rng(0)
    rows = _residues(X[:, order])
    differences = (rows[targets[:, 0]] - rows[targets[:, 1]]) % PRIME
    d = len(order)
    if len(differences) > d + 40:
        # Random sums keep the span, and leave fewer rows to eliminate. Below 2**53 the floats are exact.
        sums = np.zeros((d + 40, d), dtype=np.int64)
        for start in range(0, len(differences), 4096):
            block = differences[start : start + 4096].astype(np.float64)
            sums += (random.integers(0, 1024, (d + 40, len(block))) @ block).astype(np.int64) % PRIME
        differences = sums % PRIME
    pivots, reduced = _echelon(differences)
    free = np.setdiff1d(np.arange(d), pivots)
    marks = []
    for _ in range(3):
        # A random vector of the null space takes one value on each coset of the span.
        null = np.zeros(d, dtype=np.int64)
        null[free] = random.integers(1, PRIME, len(free))
        for row, pivot in zip(reduced[::-1], pivots[::-1], strict=True):
            null[pivot] = -(row * null % PRIME).sum() % PRIME
        marks.append((rows * null % PRIME).sum(axis=1) % PRIME)
    return order[pivots], np.unique(np.transpose(marks), axis=0, return_inverse=True)[1].ravel()


def _residues(X: Floats) -> Indices:
    """Each float is an integer times a power of two, and 2 is invertible modulo the prime."""
    fractions, exponents = np.frexp(X)
    least = int(exponents.min(initial=0))
    powers = np.array([pow(2, e, PRIME) for e in range(int(exponents.max(initial=0)) - least + 1)])
    residues: Indices = np.ldexp(fractions, 53).astype(np.int64) % PRIME * powers[exponents - least] % PRIME
    return residues


def _echelon(A: Indices) -> tuple[Indices, Indices]:
    """The pivot columns of A and its non-zero rows in echelon form, with unit pivots. Overwrites A."""
    pivots: list[int] = []
    for column in range(A.shape[1]):
        rest = A[len(pivots) :, column:]
        if (nonzero := np.flatnonzero(rest[:, 0])).size:
            rest[[0, nonzero[0]]] = rest[[nonzero[0], 0]]
            rest[0] = rest[0] * pow(int(rest[0, 0]), -1, PRIME) % PRIME
            rest[1:] = (rest[1:] - rest[1:, :1] * rest[0]) % PRIME
            pivots.append(column)
    return np.array(pivots, dtype=np.int64), A[: len(pivots)]
