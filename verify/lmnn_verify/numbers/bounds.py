"""Arrays of real numbers, each between two exact ends. Only roots round, and they round outward."""

from dataclasses import dataclass
from math import isqrt
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from .exact import FALSE, TRUE, UNKNOWN, Exact, Truth
from .interval import Interval

ROOT_BITS = 53


class Number(Protocol):
    """What the checks compute with: `Exact` arrays, or the filter's enclosures of them."""

    def __add__(self, other: Self | float, /) -> Self: ...
    def __sub__(self, other: Self | float, /) -> Self: ...
    def __mul__(self, other: Self | float, /) -> Self: ...
    def __matmul__(self, other: Self, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def __abs__(self) -> Self: ...
    def __getitem__(self, index: Any, /) -> Self: ...
    @property
    def mT(self) -> Self: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    def copy(self) -> Self: ...
    def positive(self) -> Self: ...
    def symmetric(self) -> Self: ...
    def gram(self, weights: Self | None = None, /) -> Self: ...
    def diagonal(self) -> Self: ...
    def sum(self, axis: int, /) -> Self: ...
    def inner(self, other: Self, /) -> Self: ...
    def trace(self) -> Self: ...
    def nonnegative(self) -> Truth: ...
    def known_zero(self) -> NDArray[np.bool_]: ...
    def bounds(self) -> tuple[Exact, Exact]: ...
    def floats(self) -> NDArray[np.float64]: ...


@dataclass(frozen=True)
class Bounds:
    low: Exact
    high: Exact

    @staticmethod
    def of(number: Number) -> "Bounds":
        return Bounds(*number.bounds())

    def __add__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low + other.low, self.high + other.high)

    def __getitem__(self, index: Any) -> "Bounds":
        return Bounds(self.low[index], self.high[index])

    def scaled(self, factor: Exact | float) -> "Bounds":
        """The product with a factor that is not negative."""
        return Bounds(self.low * factor, self.high * factor)

    def widened(self, radius: Exact) -> "Bounds":
        """Holds the numbers within `radius` of these that are not negative."""
        return Bounds((self.low - radius).positive(), self.high + radius)

    def root(self) -> "Bounds":
        """For numbers that are known not to be negative."""
        return Bounds(_roots(self.low.positive(), up=False), _roots(self.high, up=True))

    def at_most(self, other: "Bounds") -> Truth:
        cases = [(other.low - self.high).sign() >= 0, (other.high - self.low).sign() < 0]
        return np.select(cases, [TRUE, FALSE], UNKNOWN).astype(np.int8)

    def max(self) -> Interval:
        return Interval.between(*(Exact(end.ints.max(), end.exp) for end in (self.low, self.high)))

    def sum(self) -> Interval:
        return Interval.between(self.low.sum(), self.high.sum())

    def interval(self) -> Interval:
        """Of a single number."""
        return Interval.between(self.low, self.high)


def norm(A: Number) -> Bounds:
    """The Frobenius norm over the last two axes."""
    return Bounds.of(A.inner(A)).root()


def _roots(squares: Exact, *, up: bool) -> Exact:
    """Cut to ROOT_BITS bits, so that a root which fits in them is exact."""
    exp = squares.exp // 2 - ROOT_BITS
    roots = []
    for square in np.ravel(Exact(squares.under(2 * exp)).ints):
        root = isqrt(square)
        cut = max(root.bit_length() - ROOT_BITS, 0)
        root = root >> cut << cut
        roots.append(root + (1 << cut) if up and root * root < square else root)
    return Exact(np.array(roots, dtype=object).reshape(squares.shape), exp)
