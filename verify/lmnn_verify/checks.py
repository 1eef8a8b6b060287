"""The checks on a step, written once for any arithmetic. Each evaluates the lemma that it names.

Every quantity has a leading axis over consecutive steps. Squares are compared and divisors multiplied
through, so each check is the sign of a polynomial in dyadic numbers, and equality is decidable.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import definite
from .congruence import is_psd_with
from .input.arrays import Floats
from .numbers.exact import TRUE, Exact, Truth, truth


class Number(Protocol):
    """Arrays of real numbers, known exactly or enclosed."""

    def __add__(self, other: Self | float, /) -> Self: ...
    def __sub__(self, other: Self | float, /) -> Self: ...
    def __mul__(self, other: Self | float, /) -> Self: ...
    def __matmul__(self, other: Self, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def __getitem__(self, index: Any, /) -> Self: ...
    def symmetric(self) -> Self: ...
    def sum(self, axis: int, /) -> Self: ...
    def inner(self, other: Self, /) -> Self: ...
    def trace(self) -> Self: ...
    def root(self) -> Self: ...
    def nonnegative(self) -> Truth: ...
    def bounds(self) -> tuple[Exact, Exact]: ...
    def floats(self) -> Floats: ...


Real = TypeVar("Real", bound=Number)


@dataclass(frozen=True)
class Arithmetic(Generic[Real]):
    of: Callable[[Exact | ArrayLike], Real]
    psd: Callable[[Real], Truth]  # of each matrix in a stack
    shift: Callable[[Real], Real]  # for each matrix A, a proved ε ≥ 0 with A + εI PSD
    skew: Callable[[Real], Real]  # for each matrix A, ‖A − Aᵀ‖²


def _psd(stack: Exact) -> Truth:
    return truth([is_psd_with(stack[t].symmetric()) for t in range(len(stack.ints))])


def _shift(stack: Exact) -> Exact:
    shifts = [definite.shift(stack[t]) for t in range(len(stack.ints))]
    exp = min(eps.exp for eps in shifts)
    return Exact(np.array([Exact(eps.under(exp)).ints.item() for eps in shifts], dtype=object), exp)


def _skew(stack: Exact) -> Exact:
    difference = stack - stack.mT
    return difference.inner(difference)


EXACT = Arithmetic(Exact.of, _psd, _shift, _skew)


@dataclass
class Steps(Generic[Real]):
    """Steps from M = M_t to P = M_{t+1}. The step's target is Y = M − ηG, and N = P − Y."""

    arithmetic: Arithmetic[Real]
    stored: Real  # the iterates as they were given, one more than there are steps
    eta: Real
    F: Real
    G: Real
    terms: Real  # the sum of the norms of G's terms
    kappa: Real  # the price of kink weights
    F_next: Callable[[], Real]

    def __post_init__(self) -> None:
        self.iterates = self.stored.symmetric()
        self.M, self.P = self.iterates[:-1], self.iterates[1:]
        self.move = self.P - self.M

    @cached_property
    def N(self) -> Real:
        return self.move + self.G * self.eta[:, None, None]

    @cached_property
    def eps(self) -> Real:
        """The ledger's ε_t: N + εI is PSD. It owes nothing to the tolerance."""
        return self.arithmetic.shift(self.N)

    @cached_property
    def lift(self) -> Real:
        """P + lift·I is PSD."""
        return self.arithmetic.shift(self.P)

    @cached_property
    def G_squared(self) -> Real:
        return self.G.inner(self.G)

    @cached_property
    def w(self) -> Real:
        """The step's share of W: η²‖G‖² + ‖P‖² − ‖Y‖² + 2ηκ, with ‖P‖² − ‖Y‖² = 2⟨N, P⟩ − ‖N‖²."""
        projection = self.N.inner(self.P) * 2 - self.N_squared
        return self.eta * self.eta * self.G_squared + projection + self.eta * self.kappa * 2

    @cached_property
    def N_squared(self) -> Real:
        return self.N.inner(self.N)

    @cached_property
    def scales(self) -> tuple[Real, Real]:
        """What the tolerance multiplies: s for eigenvalues and asymmetry, and s (‖P‖ + ‖N‖) for ‖PN‖."""
        norms = self.iterates.inner(self.iterates).root()
        s = norms[:-1] + self.eta * self.terms
        return s, s * (norms[1:] + self.N_squared.root())

    @cached_property
    def skew_squared(self) -> Real:
        return self.arithmetic.skew(self.stored[1:])

    @cached_property
    def PN_squared(self) -> Real:
        product = self.P @ self.N
        return product.inner(product)

    def psd(self, tolerance: float) -> Truth:
        """Lemma psd: P is PSD, once tolerance·s·I is added."""
        return self._psd(self.P, self.lift, tolerance)

    def update(self, tolerance: float) -> Truth:
        """Lemma update: P is Y with its eigenvalues clipped when P and N are PSD and PN = 0."""
        s, t = (scale * tolerance for scale in self.scales)
        holds = np.minimum((s * s - self.skew_squared).nonnegative(), (t * t - self.PN_squared).nonnegative())
        if (holds < 0).all():
            return holds
        return np.minimum(holds, np.minimum(self.psd(tolerance), self._psd(self.N, self.eps, tolerance)))

    def _psd(self, A: Real, enough: Real, tolerance: float) -> Truth:
        holds = (-enough).nonnegative()
        if (holds == TRUE).all():
            return holds
        allowed = self.scales[0] * tolerance
        holds = (allowed - enough).nonnegative()
        rest = np.flatnonzero(holds != TRUE)
        if len(rest):
            eye = self.arithmetic.of(np.eye(A[0].floats().shape[0]))
            holds[rest] = self.arithmetic.psd(A[rest] + eye * allowed[rest, None, None])
        return holds

    def gradient_bound(self, B: Exact) -> Truth:
        """Lemma gradient_bound: ‖G‖² ≤ B_data²."""
        return (self.arithmetic.of(B * B) - self.G_squared).nonnegative()

    def convexity_slack(self, direction: Real, F_Z: Real) -> Real:
        """Lemmas convexity and kink_weights: F(Z) ≥ F(M) + ⟨G, Z − M⟩ − κ, at Z = M + direction."""
        return F_Z - self.F - self.G.inner(direction) + self.kappa

    @cached_property
    def convexity_next(self) -> Real:
        return self.convexity_slack(self.move, self.F_next())

    def descent_slack(self, Z: Real, F_Z: Real) -> Real:
        """Lemma descent: ‖P − Z‖² ≤ ‖M − Z‖² − 2η (F(M) − F(Z)) + w + 2ε tr Z, for PSD Z."""
        away = self.iterates - Z
        growth = self.move.inner(away[:-1] + away[1:])  # ‖P − Z‖² − ‖M − Z‖²
        return self.w + self.eps * Z.trace() * 2 - self.eta * (self.F - F_Z) * 2 - growth
