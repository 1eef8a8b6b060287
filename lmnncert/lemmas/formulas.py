"""Formulas and statements as a student writes them. They wrap the kernel's terms, and name each slip."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any, NoReturn

from lmnn_proofs.kernel import algebra, terms
from lmnn_proofs.kernel.indices import Index
from lmnn_proofs.kernel.polynomial import identical
from lmnn_proofs.kernel.terms import Array, Named, Number, Term
from lmnn_proofs.language import K, d
from lmnn_proofs.notation import show
from lmnn_verify.input.errors import InputError

HIGHEST_POWER = 20
KINDS: dict[terms.Shape, str] = {
    (): "a number",
    (d,): "a vector",
    (K,): "a vector over the triples",
    (d, d): "a matrix",
}


def rational(value: object) -> int | Fraction:
    if isinstance(value, bool):
        raise InputError(f"{value} is Python's own answer, and no formula: neither side of it holds a letter")
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Fraction):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float):
        raise InputError(
            f"{value!r} is a float, and floats are rounded (Python makes one of 1/3, too). Write x / 3 or "
            "fractions.Fraction(1, 3)"
        )
    raise InputError(f"a formula is needed, not {value!r:.60}")


def term_of(value: object) -> Term:
    return value.term if isinstance(value, Formula) else Number(rational(value))


def kind(term: Term) -> str:
    return KINDS.get(term.shape, "a sequence, or an array of another size")


def _alike(left: Term, right: Term, verb: str) -> tuple[Term, Term]:
    if left.shape != right.shape:
        raise InputError(f"{kind(left)} and {kind(right)} cannot be {verb}: {_both(left, right)}")
    return left, right


def _both(left: Term, right: Term) -> str:
    return f"{show(left).text} and {show(right).text}"


def shaped(value: object, shape: terms.Shape, user: str) -> Term:
    term = term_of(value)
    if term.shape != shape:
        raise InputError(f"{user} takes {kind(terms.Var('x', shape))}, but {show(term).text} is {kind(term)}")
    return term


def index_of(value: object) -> Index:
    if not isinstance(value, Index):
        raise InputError(f"an index is k or r, not {value!r:.60}: a lemma is about every size at once")
    return value


@dataclass(frozen=True, eq=False)
class Statement:
    """An equation, an inequality, or that a matrix is PSD."""

    statement: terms.Statement

    def __bool__(self) -> NoReturn:
        # Python reads 0 <= x <= 1 as `0 <= x and x <= 1`, which would silently lose the first half.
        raise InputError(
            "a statement has no truth value, so a chain such as 0 <= x <= 1, `and`, `or`, `not`, `if` and "
            "`max` cannot be used on it. List each statement by itself"
        )

    def __repr__(self) -> str:
        return show(self.statement).text


def statement_of(value: object) -> terms.Statement:
    if isinstance(value, bool):
        rational(value)
    if not isinstance(value, Statement):
        raise InputError(f"a statement is needed, such as x >= 0 or psd(M), not {value!r:.60}")
    return value.statement


def _ordered(compare: Callable[[Term, Term], terms.Statement]) -> Callable[[Formula, object], Statement]:
    def method(self: Formula, other: object) -> Statement:
        left, right = self.term, term_of(other)
        if left.shape or right.shape:
            raise InputError(
                f"only numbers are ordered, not {_both(left, right)}. For matrices, use psd(A - B)"
            )
        return Statement(compare(left, right))

    return method


@dataclass(frozen=True, eq=False)
class Formula:
    """A number, a vector or a matrix, in letters."""

    term: Term
    #: The v and A of v @ A, so that v @ A @ v can be printed as vᵀ A v.
    row: tuple[Term, Term] | None = None

    def __add__(self, other: object) -> Formula:
        return Formula(operator.add(*_alike(self.term, term_of(other), "added")))

    def __radd__(self, other: object) -> Formula:
        return Formula(term_of(other)) + self

    def __sub__(self, other: object) -> Formula:
        return Formula(operator.sub(*_alike(self.term, term_of(other), "subtracted")))

    def __rsub__(self, other: object) -> Formula:
        return Formula(term_of(other)) - self

    def __neg__(self) -> Formula:
        return Formula(-self.term)

    def __mul__(self, other: Any) -> Any:
        if hasattr(other, "fact"):
            return NotImplemented
        left, right = self.term, term_of(other)
        if left.shape and right.shape:
            raise InputError(f"* needs a number on one side. Multiply {_both(left, right)} with @ or inner")
        return Formula(right * left if left.shape or isinstance(right, Number) else left * right)

    def __rmul__(self, other: object) -> Formula:
        return Formula(term_of(other) * self.term)

    def __truediv__(self, other: object) -> Formula:
        bottom = shaped(other, (), "the bottom of a fraction")
        if not isinstance(bottom, Number):
            return Formula(algebra.over(self.term, bottom))
        if bottom.value == 0:
            raise InputError(f"{self} is divided by 0")
        return Formula(Fraction(1) / bottom.value * self.term)

    def __rtruediv__(self, other: object) -> Formula:
        return Formula(term_of(other)) / self

    def __pow__(self, n: object) -> Formula:
        if type(n) is not int or not 1 <= n <= HIGHEST_POWER:
            raise InputError(f"a power must be a whole number from 1 to {HIGHEST_POWER}, not {n!r:.40}")
        if self.term.shape:
            raise InputError(f"{self} is {kind(self.term)}, and has no powers. Use norm2 or @")
        return Formula(algebra.power(self.term, n))

    def __abs__(self) -> NoReturn:
        raise InputError("there is no abs. Write hinge(x) + hinge(-x), or compare squares")

    def __xor__(self, _: object) -> NoReturn:
        raise InputError("a power is written x**2, not x^2")

    def __matmul__(self, other: object) -> Formula:
        left, right = self.term, term_of(other)
        if not left.shape or not right.shape or left.shape[-1] != right.shape[0]:
            raise InputError(f"@ cannot multiply {kind(left)} and {kind(right)}: {_both(left, right)}")
        if len(left.shape) == 2:
            return Formula(algebra.times(left, right))
        if len(right.shape) == 2:
            return Formula(algebra.times(algebra.transpose(right), left), (left, right))
        if self.row and identical(self.row[0], right):
            return Formula(algebra.form(self.row[1], right))
        return inner(self, other)

    @property
    def T(self) -> Formula:
        return Formula(algebra.transpose(shaped(self, (d, d), ".T")))

    def __getitem__(self, index: object) -> Formula:
        places = tuple(map(index_of, index if isinstance(index, tuple) else [index]))
        if tuple(place.bound for place in places) != self.term.shape[: len(places)]:
            names = ", ".join(place.name for place in places)
            raise InputError(f"{self} is {kind(self.term)}, and has no entry [{names}]")
        return Formula(self.term[places])

    __le__, __lt__, __ge__, __gt__ = map(_ordered, (operator.le, operator.lt, operator.ge, operator.gt))

    def __eq__(self, other: object) -> Statement:  # type: ignore[override]
        right = term_of(other)
        if isinstance(right, Number) and right.value == 0:
            return Statement(algebra.equal(self.term, 0))
        return Statement(algebra.equal(*_alike(self.term, right, "equal")))

    def __ne__(self, _: object) -> NoReturn:
        raise InputError("there is no !=. Write x > 0, x < 0 or x**2 > 0")

    def __hash__(self) -> int:
        return hash(self.term)

    def __bool__(self) -> NoReturn:
        raise InputError(f"{self} has no value yet, so `and`, `or` and `if` cannot be used on it")

    def __repr__(self) -> str:
        return show(self.term).text


def inner(A: object, B: object) -> Formula:
    """⟨A, B⟩: the sum of the products of the entries. inner(I, A) is the trace."""
    return Formula(algebra.inner(*_alike(term_of(A), term_of(B), "multiplied entry by entry")))


def norm2(A: object) -> Formula:
    """‖A‖²: the sum of the squares of the entries."""
    return Formula(algebra.squared(term_of(A)))


def diag(v: object) -> Formula:
    """The diagonal matrix that holds the vector v."""
    return Formula(algebra.diagonal(shaped(v, (d,), "diag")))


def hinge(z: object) -> Formula:
    """[z]₊ = max(z, 0), of a number or of each entry of a vector."""
    return Formula(algebra.hinge(_flat(z, "hinge")))


def gamma(z: object) -> Formula:
    """γ(z), which is 1 for z > 0 and 0 otherwise, of a number or of each entry of a vector."""
    term = _flat(z, "gamma")
    if not term.shape:
        return Formula(algebra.step(term))
    (index,) = algebra.axes(term)
    return Formula(Named("γ ( $0 )", (term,), Array(index, algebra.step(term[index]))))


def _flat(value: object, user: str) -> Term:
    term = term_of(value)
    if len(term.shape) > 1:
        raise InputError(f"{user} takes a number or a vector, but {show(term).text} is a matrix")
    return term
