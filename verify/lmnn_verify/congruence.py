"""Changes of basis that make a hard PSD test easy.

Lemma psd_congruence: for an upper triangular T with no zero on its diagonal, A is PSD just when TᵀAT is.
A dual matrix at the optimum is nearly singular, and is singular with S. Elimination would decide it, but at
a cost that grows as d⁵. Any such T is sound, so a poor one only costs time.
"""

import numpy as np

from . import propose
from .definite import is_psd, witnessed
from .numbers.exact import Exact

ROUNDS = 4  # each gains about 10 digits of conditioning
CLEAR = 2.0**-36  # a balanced matrix with this least eigenvalue has a float witness


def is_psd_with(A: Exact, relations: Exact | None = None) -> bool:
    """Whether the symmetric A is PSD. Rows of `relations` that lie in its null space speed that up."""
    A = simpler = A if relations is None else _cleared(A, relations)
    if witnessed(A):
        return True
    for _ in range(ROUNDS):
        used = (simpler.ints != 0).any(axis=1)
        simpler = propose.balanced(simpler[np.ix_(used, used)])[0]
        if (T := _whitening(simpler)) is None:
            return is_psd(simpler)
        simpler = transformed(simpler, T)
    return is_psd(A)


def transformed(A: Exact, T: Exact) -> Exact:
    """TᵀAT, for a T that meets the lemma's hypothesis."""
    if np.tril(T.ints != 0, -1).any() or (T.ints.diagonal() == 0).any():
        raise ValueError("a change of basis must be upper triangular, with no zero on its diagonal")
    return T.mT @ A @ T


def _cleared(A: Exact, relations: Exact) -> Exact:
    """For each v with Av = 0, T is I with v as column c, where v ends. That clears row and column c."""
    ints = A.ints.copy()
    for v in relations.ints:
        support = np.flatnonzero(v != 0)
        if len(support) and (ints[:, support] @ v[support] == 0).all():
            ints[support[-1]] = ints[:, support[-1]] = 0
    return Exact(ints, A.exp)


def _whitening(B: Exact) -> Exact | None:
    """A float guess at a T that conditions a balanced B better, or None if floats can decide B as it is."""
    floats = np.clip(B.floats(), -4, 4)
    if abs(np.linalg.eigvalsh(floats).min(initial=1)) > 2 * CLEAR:
        return None
    T = np.triu(np.linalg.inv(np.linalg.cholesky(floats + 4 * CLEAR * np.eye(len(floats))).T))
    return Exact(np.rint(T * 2.0**40).astype(np.int64), -40)
