"""The one PSD test: a factor whose remainder is diagonally dominant. A negative direction refutes.

`numpy.linalg.cholesky` accepts some indefinite matrices, so only the checked remainder of a factor counts.
"""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ..findings import Status, not_psd
from ..input.arrays import Floats
from ..input.errors import InputError
from ..numbers.bounds import Bounds, Number, norm
from ..numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from ..numbers.interval import Interval
from .matrices import Convert, Lifted, Matrix, Stored
from .tolerances import UNDERCUT
from .witnesses import OFFERS, Direction, Finder, own


def _slack(E: Number, weights: Number) -> Number:
    """E_rr w_r − Σ_{c≠r} |E_rc| w_c, for each row r."""
    diagonal = E.diagonal()
    return (diagonal + abs(diagonal)) * weights - (abs(E) @ weights[..., None])[..., 0]


def _psd_witness(A: Number, R: Number, E: Number, weights: Number) -> NDArray[np.bool_]:
    """Lemma psd_witness: a symmetric A is PSD if E = A − RRᵀ has no negative slack, for weights > 0."""
    positive = (-weights).nonnegative() == FALSE
    empty = A.known_zero().all(axis=-1) & R.known_zero().all(axis=-1)  # a slack of 0, whatever its enclosure
    return np.asarray((positive & (empty | (_slack(E, weights).nonnegative() == TRUE))).all(axis=-1))


def lifts(A: Number, of: Convert, finder: Finder) -> Exact:
    """For each of a stack of symmetric matrices, an ε ≥ 0 that makes A + εI PSD."""
    factor, scale = finder.factors(A.copy())
    R, weights = of(own(factor, A.shape)), of(own(scale, A.shape[:-1]))
    E = A - R.gram()
    failed = ~_psd_witness(A, R, E, weights)
    if not failed.any():
        return Exact(np.zeros(len(failed), dtype=np.int64))
    # Adding the greatest shortfall to the diagonal makes every row dominant.
    least = Bounds.of(_slack(E, of(np.ones(A.shape[:-1])))).low
    return (-Exact(least.ints.min(axis=-1), least.exp)).positive() * Exact.of(failed)


def is_psd(A: Exact, finder: Finder, relations: Exact | None = None) -> tuple[int, Exact | None]:
    """TRUE, FALSE or UNKNOWN for a symmetric A, and with FALSE a vector v that has vᵀAv < 0."""
    for witness in islice(finder.definite(A.copy(), None if relations is None else relations.copy()), OFFERS):
        if isinstance(witness, Direction):
            v = Exact.of(own(witness.v, A.shape[:1]))
            if (v @ A @ v).sign() < 0:
                return FALSE, v
            continue
        B, R, weights = A, Exact.of(own(witness.R, A.shape)), Exact.of(own(witness.weights, A.shape[:1]))
        if witness.T is not None:  # lemma psd_congruence
            T = Exact.of(own(witness.T, A.shape))
            if np.tril(~T.known_zero(), -1).any() or T.diagonal().known_zero().any():
                continue
            B = T.mT @ A @ T
        if _psd_witness(B, R, B - R.gram(), weights):
            return TRUE, None
    return UNKNOWN, None


@dataclass(frozen=True)
class Standing:
    """How near a symmetric M is to being PSD."""

    M: Matrix
    status: Status
    shift: Exact  #: M + shift·I is PSD
    direction: Exact | None = None  #: if it is refuted, a v with vᵀMv < 0

    @property
    def lifted(self) -> Matrix:
        return Lifted(self.M, self.shift)

    @property
    def eigenvalue(self) -> Interval | None:
        """If it is refuted: vᵀMv / vᵀv, which the least eigenvalue does not exceed."""
        v = self.direction
        return None if v is None else Interval.of(v @ self.M.exact @ v) / (v @ v)


def lift(M: Matrix, of: Convert, finder: Finder) -> Exact:
    """An ε ≥ 0 that makes M + εI PSD."""
    if of is not Exact.of:
        with suppress(OverflowError):
            enclosed = M.under(of)
            shift = lifts(enclosed[None], of, finder)[0]
            # Radii have a floor, which would dwarf a tiny matrix.
            if shift.sign() == 0 or norm(enclosed).low.sign() > 0:
                return shift
    return lifts(M.exact[None], Exact.of, finder)[0]


def standing(
    given: Floats | Exact, allowed: Bounds | None, finder: Finder, of: Convert = Exact.of
) -> Standing:
    """Proved PSD, or within tolerance if adding `allowed`·I makes it so. None allows any shift."""
    M = Stored(given)
    shift = lift(M, of, finder)
    if shift.sign() == 0 or is_psd(M.exact, finder)[0] == TRUE:
        return Standing(M, Status.PROVED, Exact(0))
    if allowed is None or (allowed.low - shift).sign() >= 0:
        return Standing(M, Status.WITHIN_TOLERANCE, shift)
    answer, direction = is_psd(Lifted(M, allowed.high).exact, finder)
    if answer == FALSE:
        return Standing(M, Status.REFUTED, shift, direction)
    if is_psd(Lifted(M, allowed.low).exact, finder)[0] == TRUE:
        return Standing(M, Status.WITHIN_TOLERANCE, allowed.low)
    return Standing(M, Status.UNDECIDED, shift)


def standing_of_stored(matrix: Floats, tolerance: float, finder: Finder, of: Convert) -> Standing | None:
    """Of a matrix's symmetric part M, to within tolerance·‖M‖. None if the rest is larger than that."""
    bits = matrix.view(np.int64)
    if of is not Exact.of and (bits == bits.T).all() and lift(Stored(matrix), of, finder).sign() == 0:
        return Standing(Stored(matrix), Status.PROVED, Exact(0))
    stored = Exact.of(matrix)
    M = stored.symmetric()
    skew, allowed = stored - M, Exact.of(tolerance)
    if (skew.inner(skew) - M.inner(M) * allowed * allowed).sign() > 0:
        return None
    return standing(matrix, norm(M).scaled(allowed), finder, of)


def undercuts(F: Interval, lower: Interval) -> bool:
    """Whether a matrix with this F is too far below a `lower` bound on the optimum to pass for PSD."""
    return (F + lower.max(1) * UNDERCUT - lower).nonnegative() == FALSE


def require_psd(
    name: str, matrix: Floats, tolerance: float, finder: Finder, of: Convert = Exact.of
) -> Standing:
    found = standing_of_stored(matrix, tolerance, finder, of)
    if found is None:
        raise InputError(f"{name} is not symmetric, but the theorem needs a symmetric PSD matrix")
    if found.eigenvalue is not None:
        raise InputError(f"{not_psd(name, found.eigenvalue)}, but the theorem needs a PSD matrix")
    return found
