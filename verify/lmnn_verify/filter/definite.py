"""The PSD test on stacks of enclosed symmetric matrices. LAPACK proposes, and only the residual counts."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..checks import Arithmetic
from ..input.arrays import Floats
from ..numbers.exact import FALSE, TRUE, UNKNOWN, Truth
from .ball import Ball
from .bounds import U

COLUMNS = 128  # of a factor in one product: the error bound grows with them


def psd(A: Ball) -> Truth:
    answers = np.where(_witnessed(A), TRUE, UNKNOWN).astype(np.int8)
    for t in np.flatnonzero(answers != TRUE):
        with suppress(np.linalg.LinAlgError):
            v = Ball(np.linalg.eigh(A.mid[t])[1][:, :1])
            if (v.mT @ A[t] @ v).nonnegative().item() == FALSE:
                answers[t] = FALSE
    return answers


def shift(A: Ball) -> Ball:
    """For each matrix, a small ε ≥ 0 such that A + εI is PSD."""
    eps = np.zeros(len(A.mid))
    rest = np.flatnonzero(~_witnessed(A)) if A.rad is None else np.arange(len(eps))
    if len(rest):
        A = A[rest] if len(rest) < len(eps) else A
        d = A.mid.shape[-1]
        room = (4 * (d + 8) * U * A.size.sum(-1) + A.radius.sum(-1) / 16).max(-1, keepdims=True) + 2.0**-480
        R, failed = _factors(A.mid, room)
        if failed.any():
            with suppress(np.linalg.LinAlgError):
                lowest = np.linalg.eigvalsh(A.mid[failed])[:, :1]
                R[failed] = _factors(A.mid[failed], room[failed] - lowest)[0]
        # Adding the greatest shortfall to the diagonal makes every row dominant.
        dominance = _dominance(A, R, np.ones(A.mid.shape[:2]))
        shortfall = np.nextafter(dominance.radius - dominance.mid, np.inf)
        eps[rest] = np.maximum(shortfall.max(-1), 0)
    return Ball(eps)


def _witnessed(A: Ball) -> NDArray[np.bool_]:
    """Lemma psd_witness: A is PSD if D(A − RRᵀ)D is diagonally dominant, with D a positive diagonal."""
    d = A.mid.shape[-1]
    if A.rad is None and not A.diagonal().mid.all():
        # A row of zeros is a block of its own, so a 1 on its diagonal changes nothing.
        A = Ball(A.mid + np.eye(d) * ~A.mid.any(axis=-1, keepdims=True))
    diagonal = A.diagonal().mid
    D = 1 / np.sqrt(diagonal)
    roundings = min(d, COLUMNS) + d // COLUMNS + 8
    room = (d + 1) * roundings * U * diagonal + 1.01 * np.vecdot(A.radius, D[:, None]) / D
    dominance = _dominance(A, _factors(A.mid, -room)[0], D)
    return np.asarray(((dominance.nonnegative() == TRUE) & (D > 0)).all(axis=-1))


def _dominance(A: Ball, R: Floats, D: Floats) -> Ball:
    """E_rr D_r − Σ_{c≠r} |E_rc| D_c for each row r of E = A − RRᵀ."""
    factor, weights = Ball(R), Ball(D)
    E = A
    for start in range(0, R.shape[-1], COLUMNS):
        part = factor[..., start : start + COLUMNS]
        E = E - part @ part.mT
    diagonal = E.diagonal()
    return (diagonal + abs(diagonal)) * weights - (abs(E) @ weights[..., None])[..., 0]


def _factors(A: Floats, added: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Cholesky factors once the diagonals are raised, with zeros and a mark where there is none."""
    A, failed, diagonal = A.copy(), np.zeros(len(A), dtype=bool), np.arange(A.shape[-1])
    A[:, diagonal, diagonal] += added
    with suppress(np.linalg.LinAlgError):
        return np.asarray(np.linalg.cholesky(A), np.float64), failed
    for t, matrix in enumerate(A):
        try:
            A[t] = np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            A[t], failed[t] = 0, True
    return A, failed


def _skew(stack: Ball) -> Ball:
    if stack.rad is None and stack.is_symmetric():
        return Ball(np.zeros(len(stack.mid)))
    difference = stack - stack.mT
    return difference.inner(difference)


FILTER = Arithmetic(Ball.of, psd, shift, _skew)
