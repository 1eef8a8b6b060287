"""The rules for a step, written once for any arithmetic. Each evaluates the lemma that it names.

Every quantity has a leading axis over consecutive steps, and no step depends on another.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..input.arrays import Floats
from ..input.witnesses import OFFERS, Factor, Finder, Spectrum, own
from ..numbers.bounds import Bounds, Number, norm
from ..numbers.exact import FALSE, TRUE, UNKNOWN, Exact, Truth
from ..objective.exact import Point
from ..objective.matrices import Convert, Matrix
from .cone import lifts, psd_witness
from .kink_weights import Kinks
from .tolerances import MISS_PARTS

#: Eigenpairs of Y; or, for an exact step, the witnesses that P and P − Y are PSD.
Projection = Spectrum | tuple[Factor, Factor]


@dataclass(frozen=True)
class Setting:
    """What all the steps of a run are checked against."""

    token: str  #: tells this check's summaries from any other's
    tolerance: float
    precision: str
    B_data: Exact  #: or a little more
    ranges: Exact  #: of the columns
    Z: Matrix  #: any PSD matrix that is known beforehand
    F_Z: Exact  #: F(Z), or a little more
    keep_witnesses: bool = False

    @cached_property
    def squared_diameter(self) -> Exact:
        """D². A miss of δ changes no squared distance between rows by more than δ D²."""
        return (self.ranges * self.ranges).sum()


class Steps:
    """Steps from M = M_t to P = M_{t+1}, which should be the projection Π(Y) of Y = M − ηG.

    `stored` and `point` have one entry more than there are steps. Only a single step can have `kinks`.
    """

    def __init__(
        self, of: Convert, start: int, stored: Floats, eta: Floats, point: Point[Any], kinks: Kinks | None
    ) -> None:
        self.of, self.start, self.stored, self.eta, self.kinks = of, start, stored, of(eta), kinks
        iterates, self.point = of(stored).symmetric(), point[:-1]
        self.M, self.P = iterates[:-1], iterates[1:]
        self.F, self.F_next = self.point.F, point.F[1:]
        self.G, self.terms, self.kappa = self.point.G, self.point.terms, of(np.zeros(len(eta)))
        if kinks:
            self.G += of(kinks.G)
            self.terms += of(kinks.terms)
            self.kappa += of(kinks.kappa)
        eta_G, self.change = self.G * self.eta[:, None, None], self.P - self.M
        self.Y, self.N = self.M - eta_G, self.change + eta_G  # N = P − Y
        self.G_squared = self.G.inner(self.G)
        # η²‖G‖² + ‖P‖² − ‖Y‖² + 2ηκ, with ‖P‖² − ‖Y‖² = 2⟨N, P⟩ − ‖N‖².
        clipped = self.N.inner(self.P) * 2 - self.N.inner(self.N)
        self.w = self.eta * self.eta * self.G_squared + clipped + self.eta * self.kappa * 2


@dataclass(frozen=True)
class Distance:
    """From a PSD matrix P′ within `radius` of Π(Y)."""

    witness: Projection
    radius: Exact
    end: Number  #: P′
    off: Number  #: M_{t+1} − P′
    miss: Bounds  #: δ = ‖M_{t+1} − Π(Y)‖, for M_{t+1} as it is stored
    move: Bounds  #: ‖Π(Y) − M‖
    eps: Bounds  #: the ledger's ε: N + εI is PSD
    clipped: Bounds  #: ‖Π(Y) − Y‖


def step_distance(steps: Steps, witness: Spectrum) -> Distance:
    """Lemma step_distance: for any U and λ, P′ = U diag(λ₊) Uᵀ is within r of Π(Y)."""
    U, spectrum = map(steps.of, witness)
    (A, plus), (B, minus) = _positive_part(U, spectrum), _positive_part(U, -spectrum)
    P1, N1, cosines = A.gram(plus), B.gram(minus), A.mT @ B
    overlap = (plus @ (cosines * cosines) @ minus.mT)[:, 0, 0]  # ⟨P′, N′⟩
    r, off = (norm(steps.Y - P1 + N1) + Bounds.of(overlap).root()).high, steps.of(steps.stored[1:]) - P1
    miss, move = norm(off).widened(r), norm(steps.M - P1).widened(r)
    # Π(Y) − Y − N′ = (Π(Y) − P′) − (Y − P′ + N′), and neither part is longer than r.
    return Distance(witness, r, P1, off, miss, move, norm(steps.N - N1), norm(N1).widened(r * 2))


def _positive_part(U: Number, spectrum: Number) -> tuple[Number, Number]:
    """U and λ₊ as a row, without the columns at either end where every λ₊ is zero."""
    plus = spectrum.positive()
    used = np.flatnonzero(~plus.known_zero().all(axis=0))
    columns = slice(used[0], used[-1] + 1) if len(used) else slice(0, 1)
    return U[:, :, columns], plus[:, None, columns]


def exact_step(stored: Floats, N: Exact, finder: Finder) -> tuple[Factor, Factor] | None:
    """Lemma update: the stored P is Π(Y) just when P and N = P − Y are PSD and ⟨P, N⟩ = 0."""
    P = Exact.of(stored)
    if not (P - P.mT).known_zero().all() or P.inner(N).sign() != 0:
        return None
    if isinstance(of_P := psd_witness(P, finder), Factor) and isinstance(
        of_N := psd_witness(N, finder), Factor
    ):
        return of_P, of_N
    return None


def _distance(steps: Steps, allowed: Bounds, finder: Finder) -> Distance:
    """By the first witness that decides whether each miss is allowed."""
    if isinstance(steps.N, Exact) and (exact := exact_step(steps.stored[1], steps.N[0], finder)):
        zero, P = Bounds.of(Exact([0])), steps.P
        return Distance(exact, zero.high, P, P - P, zero, norm(steps.change), zero, norm(steps.N))
    offers = iter(finder.spectra(steps.start, steps.Y.copy()))
    for U, spectrum in chain([next(offers, (None, None))], islice(offers, OFFERS)):
        distance = step_distance(steps, Spectrum(own(U, steps.Y.shape), own(spectrum, steps.Y.shape[:-1])))
        if (distance.miss.at_most(allowed) != UNKNOWN).all():
            break
    return distance


def effect(distance: Distance, setting: Setting, of: Convert) -> Bounds:
    """The most that the miss can change a squared distance between rows."""
    r, blur = of(setting.ranges), distance.radius * setting.squared_diameter
    return Bounds.of(((abs(distance.off) @ r[:, None])[..., 0] * r).sum(-1)).widened(blur)


def _slacks(steps: Steps, setting: Setting, eps: Number) -> dict[str, Number]:
    """Of the lemmas that hold for any run. One that is negative shows a fault in F, G or B_data."""
    Z, F_Z, B_data = setting.Z.under(steps.of), steps.of(setting.F_Z), steps.of(setting.B_data)
    toward, change = Z - steps.M, steps.change
    growth = change.inner(change) - change.inner(toward) * 2  # ‖P − Z‖² − ‖M − Z‖²
    return {
        # ‖G‖² ≤ B_data²
        "gradient_bound": B_data * B_data - steps.G_squared,
        # F(Z) ≥ F(M) + ⟨G, Z − M⟩ − κ (lemma kink_weights), at Z and at the next iterate
        "convexity": F_Z - steps.F - steps.G.inner(toward) + steps.kappa,
        "convexity_next": steps.F_next - steps.F - steps.G.inner(change) + steps.kappa,
        # ‖P − Z‖² ≤ ‖M − Z‖² − 2η (F(M) − F(Z)) + w + 2ε tr Z
        "descent": steps.w + eps * Z.trace() * 2 - steps.eta * (steps.F - F_Z) * 2 - growth,
    }


class Checked:
    """All that is proved of each of some steps."""

    def __init__(self, steps: Steps, setting: Setting, finder: Finder) -> None:
        self.steps, self.setting = steps, setting
        #: s, the size of the numbers that a step adds up, and τ s. A step that misses by more is wrong.
        self.scale = norm(steps.M) + Bounds.of(steps.eta * steps.terms)
        self.allowed = self.scale.scaled(setting.tolerance)
        self.distance = distance = _distance(steps, self.allowed, finder)
        self.update: Truth = distance.miss.at_most(self.allowed)
        #: A negative eigenvalue of M lengthens the move by at most ‖shift·I‖, which is taken off.
        self.shift, root_d = lifts(steps.M, steps.of, finder), Bounds.of(Exact(steps.M.shape[-1])).root().high
        self.length = Bounds((distance.move.low - self.shift.size * root_d).positive(), distance.move.high)
        self.tested: Truth = distance.miss.scaled(MISS_PARTS).at_most(self.length)
        self.effect = effect(distance, setting, steps.of)
        self.slacks = _slacks(steps, setting, steps.of(distance.eps.high))

    @cached_property
    def moved_columns(self) -> NDArray[np.bool_]:
        """For each step and column: whether leaving its diagonal entry alone would have been noticed."""
        of, distance = self.steps.of, self.distance
        moved = abs(distance.end.diagonal() - self.steps.M.diagonal()) * MISS_PARTS
        allowed = self.allowed.high * MISS_PARTS
        # The lesser of the two limits, where both apply.
        noticed = allowed - (allowed - self.length.high).positive() * Exact.of(self.tested == TRUE)
        return np.asarray(
            (of(noticed + distance.radius * MISS_PARTS)[:, None] - moved).nonnegative() == FALSE
        )
