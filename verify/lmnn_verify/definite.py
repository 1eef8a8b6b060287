"""Is this matrix PSD? Floats propose witnesses, and only exact arithmetic accepts them."""

import numpy as np

from . import propose
from .numbers.exact import Exact, identity


def negative_direction(A: Exact) -> Exact | None:
    """None if the symmetric part of A is PSD, and otherwise a vector v with vᵀAv < 0."""
    A = A.symmetric()
    if witnessed(A):
        return None
    for v in propose.directions(A):
        if (v @ A @ v).sign() < 0:
            return v
    return _eliminate(A)


def is_psd(A: Exact) -> bool:
    return negative_direction(A) is None


def shift(A: Exact) -> Exact:
    """A small ε ≥ 0 such that the symmetric part of A, plus εI, is PSD."""
    A = A.symmetric()
    d = len(A.ints)
    # Elimination is too slow to spend on a large matrix, only to save an ε of rounding size.
    if witnessed(A) or (d <= 8 and _eliminate(A) is None):
        return Exact(0)
    eps = propose.shift(A)
    while not witnessed(A + identity(d) * eps):
        eps = eps * 2
    return eps


def witnessed(A: Exact) -> bool:
    """Lemma psd_witness: A is PSD if DAD − RRᵀ is diagonally dominant, with D a positive diagonal."""
    used = (A.ints != 0).any(axis=1)
    B = propose.balanced(A[np.ix_(used, used)])[0]
    R = propose.factor(B)
    E = B - R @ R.mT
    return bool(((Exact(E.ints.diagonal(), E.exp) * 2 - abs(E).sum(1)).sign() >= 0).all())


def _eliminate(A: Exact) -> Exact | None:
    """Lemma psd_elimination, free of fractions: each division by the last pivot is exact (Bareiss).

    The rows of V follow the row operations, so that V A Vᵀ is a positive multiple of what is left of A.
    """
    rest, V, last = A.ints, identity(len(A.ints)).ints, 1
    while len(rest):
        pivot, b = rest[0, 0], rest[0, 1:]
        if pivot < 0:
            return Exact(V[0])
        if pivot > 0:
            rest = (pivot * rest[1:, 1:] - np.outer(b, b)) // last
            V = (pivot * V[1:] - np.outer(b, V[0])) // last
            last = pivot
        elif (b != 0).any():
            j = 1 + int(np.flatnonzero(b != 0)[0])
            return Exact(V[j] - V[0] * rest[0, j] * (abs(rest[j, j]) + 1))
        else:
            rest, V = rest[1:, 1:], V[1:]
    return None
