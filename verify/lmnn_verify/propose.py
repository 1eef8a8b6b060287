"""Float guesses at witnesses for `definite`, which checks each one. A bad guess only costs time."""

from collections.abc import Iterator

import numpy as np

from .input.arrays import Floats
from .numbers.exact import Exact

U = 2.0**-53


def balanced(A: Exact) -> tuple[Exact, Exact]:
    """DAD and the diagonal of D: powers of two, which bring a positive diagonal into [1/2, 2)."""
    halves = [(x.bit_length() + A.exp) // 2 for x in A.ints.diagonal()]
    top = max(halves, default=0)
    D = Exact(np.array([1 << (top - half) for half in halves], dtype=object), -top)
    return A * D * D[:, None], D


def factor(B: Exact) -> Exact:
    """An R that leaves a small dominant diagonal in B − RRᵀ, or zeros."""
    d = len(B.ints)
    try:
        with np.errstate(all="ignore"):
            R = np.linalg.cholesky(B.floats() - 8 * (d + 1) * U * np.eye(d))
    except np.linalg.LinAlgError:
        R = np.zeros((d, d))
    return _fixed(np.asarray(R, np.float64))


def directions(A: Exact) -> Iterator[Exact]:
    """Vectors on which A may be negative."""
    B, D = balanced(A)
    values, vectors = np.linalg.eigh(_unit(B)[0])
    yield _fixed(vectors[:, 0]) * D
    # Floats cannot order eigenvalues of rounding size, so look again inside their eigenspace.
    V = _fixed(vectors[:, : max(int((values < 2.0**-30).sum()), 1)])
    yield (V @ _fixed(np.linalg.eigh(_unit(V.mT @ B @ V)[0])[1][:, 0])) * D


def shift(A: Exact) -> Exact:
    """A positive number a little above −λ_min(A), for A ≠ 0."""
    unit, exp = _unit(A)
    values = np.linalg.eigvalsh(unit)
    eps = Exact.of(max(-values[0], 0.0) + 32 * (len(unit) + 1) * U * np.abs(values).max())
    return Exact(eps.ints, eps.exp + exp)


def _unit(A: Exact) -> tuple[Floats, int]:
    """A as floats of size at most 1, and the power of two that was taken out."""
    return Exact(A.ints, -A.bits()).floats(), A.exp + A.bits()


def _fixed(values: Floats) -> Exact:
    """Numbers of size about 1, cut to 60 bits after the point so that exact products stay short."""
    return Exact((np.clip(np.nan_to_num(values), -2, 2) * 2.0**60).astype(np.int64), -60)
