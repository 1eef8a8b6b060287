"""Scalar enclosures in mpmath. Sums and products are exact; quotients, roots and printing round outward.

`mpmath.iv` is avoided, and so are `-x`, `abs(x)` and `mpf(x)`: they round to a global precision.
"""

import decimal
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from mpmath import fadd, fdiv, fmul, fneg, libmp, mp

from .exact import FALSE, TRUE, UNKNOWN, Exact

BITS = 128  # of quotients and roots


def _mpf(x: Exact) -> Any:
    return mp.make_mpf(libmp.from_man_exp(x.ints.item(), x.exp))


def _exact(x: Any) -> Exact:
    numerator, power_of_two = libmp.to_rational(x._mpf_)
    return Exact(int(numerator), 1 - int(power_of_two).bit_length())


def _decimal(x: Fraction, digits: int, rounding: str) -> str:
    context = decimal.Context(digits, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])
    value = context.normalize(context.divide(x.numerator, x.denominator))
    return f"{value:f}" if -5 < value.adjusted() < digits else f"{value:e}"


@dataclass(frozen=True)
class Interval:
    """A real number that is proved to lie between `low` and `high`, two mpmath numbers."""

    low: Any
    high: Any

    @staticmethod
    def of(value: "Interval | Exact | float") -> "Interval":
        return value if isinstance(value, Interval) else Interval.between(*Exact.of(value).bounds())

    @staticmethod
    def between(low: Exact, high: Exact) -> "Interval":
        return Interval(_mpf(low), _mpf(high))

    def __reduce__(self) -> tuple[Any, ...]:
        """As integers, because some versions of mpmath round a number when they unpickle it."""
        return Interval.between, self.ends()

    def __add__(self, other: "Interval | Exact | float") -> "Interval":
        other = Interval.of(other)
        return Interval(fadd(self.low, other.low, exact=True), fadd(self.high, other.high, exact=True))

    def __neg__(self) -> "Interval":
        return Interval(fneg(self.high, exact=True), fneg(self.low, exact=True))

    def __sub__(self, other: "Interval | Exact | float") -> "Interval":
        return self + -Interval.of(other)

    def __mul__(self, other: "Interval | Exact | float") -> "Interval":
        products = [fmul(a, b, exact=True) for a, b in self._corners(Interval.of(other))]
        return Interval(min(products), max(products))

    def __truediv__(self, other: "Interval | Exact | float") -> "Interval":
        other = Interval.of(other)
        if other.low <= 0 <= other.high:
            raise ZeroDivisionError("the divisor may be zero")
        return Interval(
            min(fdiv(a, b, prec=BITS, rounding="f") for a, b in self._corners(other)),
            max(fdiv(a, b, prec=BITS, rounding="c") for a, b in self._corners(other)),
        )

    def _corners(self, other: "Interval") -> list[tuple[Any, Any]]:
        return [(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]

    def __bool__(self) -> bool:
        raise TypeError("an enclosure has no truth value: compare its ends")

    def __float__(self) -> float:
        """A nearby float, for display."""
        return float(fmul(fadd(self.low, self.high, exact=True), 0.5, exact=True))

    def __repr__(self) -> str:
        return "[{}, {}]".format(*self.decimals())

    def sqrt(self) -> "Interval":
        low, high = libmp.mpf_sqrt(self.low._mpf_, BITS, "f"), libmp.mpf_sqrt(self.high._mpf_, BITS, "c")
        return Interval(mp.make_mpf(low), mp.make_mpf(high))

    def max(self, other: "Interval | Exact | float") -> "Interval":
        other = Interval.of(other)
        return Interval(max(self.low, other.low), max(self.high, other.high))

    def width(self) -> "Interval":
        width = fadd(self.high, fneg(self.low, exact=True), exact=True)
        return Interval(width, width)

    def nonnegative(self) -> int:
        return TRUE if self.low >= 0 else FALSE if self.high < 0 else UNKNOWN

    def ends(self) -> tuple[Exact, Exact]:
        return _exact(self.low), _exact(self.high)

    def fractions(self) -> tuple[Fraction, Fraction]:
        """Both ends, exactly."""
        return _exact(self.low).fraction(), _exact(self.high).fraction()

    def decimals(self, digits: int = 20) -> tuple[str, str]:
        """Two decimal strings that enclose the number."""
        low, high = self.fractions()
        return _decimal(low, digits, decimal.ROUND_FLOOR), _decimal(high, digits, decimal.ROUND_CEILING)

    def short(self) -> str:
        """The upper end to two digits, at any magnitude."""
        return f"{decimal.Decimal(self.decimals(2)[1]):.1e}" if self.high else "0"
