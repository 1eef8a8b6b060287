"""Witnesses for and against an exact matrix being PSD, the cheapest first. The last always decides.

A dual matrix at the optimum is nearly singular, and is singular with S. Elimination would decide it, but at
a cost that grows as d⁵, so changes of basis that floats can guess come before it.
"""

from collections.abc import Iterator

import numpy as np

from lmnn_verify.input.witnesses import Direction, Factor
from lmnn_verify.numbers.exact import Exact, identity

from .factors import of_definite
from .rounding import balanced, fixed, unit

FEW = 12  # eigenvectors
ROUNDS = 4  # each gains about 10 digits of conditioning
CLEAR = 2.0**-36  # a balanced matrix with this least eigenvalue has a float witness


def by_floats(A: Exact) -> Iterator[Factor | Direction]:
    d = A.shape[0]
    yield of_definite(A) or Factor(np.zeros((d, d)), np.ones(d))
    yield Direction(fixed(np.linalg.eigh(unit(A)[0])[1][:, 0]))
    B, D, _ = balanced(A)
    yield Direction(fixed(np.linalg.eigh(B)[1][:, 0]) * D)


def witnesses(A: Exact, relations: Exact | None) -> Iterator[Factor | Direction]:
    yield from by_floats(A)
    if relations is None:  # a dual matrix, which comes with relations, is seldom indefinite
        yield from _among_the_least(A)
    T, B = _cleared(A, relations)
    for number in range(ROUNDS + 1):
        if factor := of_definite(B):
            yield factor._replace(T=T)
        floats, D, _ = balanced(B)
        values, vectors = np.linalg.eigh(floats)
        if values[0] < -2 * CLEAR:
            yield Direction(T @ (fixed(vectors[:, 0]) * D))
        if abs(values[0]) > 2 * CLEAR or number == ROUNDS:
            break
        R = np.linalg.cholesky(floats + 4 * CLEAR * np.eye(len(floats)))
        whitening = Exact(np.rint(np.triu(np.linalg.inv(R.T)) * 2.0**40).astype(np.int64), -40) * D[:, None]
        T, B = T @ whitening, whitening.mT @ B @ whitening
    yield eliminated(A)


def _among_the_least(A: Exact) -> Iterator[Direction]:
    """Floats cannot order eigenvalues of rounding size, so look again inside their eigenspace.

    Rounding gives them either sign, so on wide data a few of them nearly always show a negative one.
    """
    B, D, _ = balanced(A)
    values, vectors = np.linalg.eigh(B)
    small = max(int((values < 2.0**-30).sum()), 1)
    for count in sorted({min(small, FEW), small}):
        V = fixed(vectors[:, :count]) * D[:, None]
        yield Direction(V @ fixed(np.linalg.eigh(unit(V.mT @ A @ V)[0])[1][:, 0]))


def _cleared(A: Exact, relations: Exact | None) -> tuple[Exact, Exact]:
    """T and TᵀAT. A v with Av = 0 becomes column c of T, where v ends, which clears row and column c."""
    T, B = identity(A.shape[0]).ints, A.ints.copy()
    for v in () if relations is None else relations.ints:
        support = np.flatnonzero(v != 0)
        if len(support) and (A.ints[:, support] @ v[support] == 0).all():
            T[:, support[-1]] = v
            B[support[-1]] = B[:, support[-1]] = 0
    return Exact(T), Exact(B, A.exp)


def eliminated(A: Exact) -> Factor | Direction:
    """Lemma psd_elimination, free of fractions: each division by the last pivot is exact (Bareiss).

    The rows of V follow the row operations, so that V A Vᵀ is a positive multiple of what is left of A.
    The rows that are done make A diagonal.
    """
    d = A.shape[0]
    rest, V, last, done = A.ints, identity(d).ints, 1, []
    while len(rest):
        pivot, b = rest[0, 0], rest[0, 1:]
        done.append(V[0])
        if pivot < 0:
            return Direction(Exact(V[0]))
        if pivot > 0:
            rest = (pivot * rest[1:, 1:] - np.outer(b, b)) // last
            V = (pivot * V[1:] - np.outer(b, V[0])) // last
            last = pivot
        elif (b != 0).any():
            j = 1 + int(np.flatnonzero(b != 0)[0])
            return Direction(Exact(V[j] - V[0] * rest[0, j] * (abs(rest[j, j]) + 1)))
        else:
            rest, V = rest[1:, 1:], V[1:]
    return Factor(np.zeros((d, d)), np.ones(d), Exact(np.array(done, dtype=object)).mT)
