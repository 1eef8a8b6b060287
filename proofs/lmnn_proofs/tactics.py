"""Shorthands for writing proofs. They only call the kernel's rules, so they need no trust."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from .example import EXAMPLE
from .kernel.algebra import over
from .kernel.claim import Claim
from .kernel.rules import Fact, cases, evident, reciprocal, square
from .kernel.terms import Like, Relation, Statement, Term, term

HALF = Fraction(1, 2)
Proof = Callable[..., Fact | Sequence[Fact]]


def claim(
    given: Sequence[Statement], then: Sequence[Statement], example: Mapping[Any, Any] | None = None
) -> Callable[[Proof], Claim]:
    """Makes a claim of the proof below it. `example` adds to the three-point example, or overrides it."""
    return lambda proof: Claim(tuple(given), tuple(then), proof, {**EXAMPLE, **(example or {})})


def positive(number: Like = 1) -> Fact:
    return evident(term(number) > 0)


def absurd(goal: Relation, impossible: Fact) -> Fact:
    """A certificate of any inequality, from −1 ≥ 0: s = 1 + (s + 1)²/2 − (s² + 3)/2."""
    return positive() + HALF * square(goal.slack + 1) + HALF * impossible * (square(goal.slack) + positive(3))


def inverse_positive(z: Term, z_positive: Fact) -> Fact:
    """From z > 0: 1/z > 0."""
    goal, one = over(1, z) > 0, reciprocal(z, z_positive)
    return cases(over(1, z), goal, lambda yes: yes, lambda no: absurd(goal, z_positive * no + one))


def divided(x: Term, z: Term, z_positive: Fact, certificate: Fact) -> Fact:
    """From z > 0 and z x ≤ y: x ≤ y/z. A strict inequality stays strict."""
    return inverse_positive(z, z_positive) * certificate + reciprocal(z, z_positive).scaled(x)
