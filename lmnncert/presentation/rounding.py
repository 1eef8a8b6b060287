"""Enclosures as decimals, rounded in the direction that keeps a sentence true."""

from lmnn_verify.numbers.interval import Interval


def at_most(value: Interval, digits: int = 3) -> str:
    return value.decimals(digits)[1]


def at_least(value: Interval, digits: int = 3) -> str:
    return value.decimals(digits)[0]


def is_one_number(value: Interval, digits: int = 8) -> bool:
    """Whether `enclosure` writes a number, rather than a pair."""
    return at_least(value, digits) == at_most(value, digits)


def enclosure(value: Interval, digits: int = 8) -> str:
    low, high = value.decimals(digits)
    return low if low == high else f"[{low}, {high}]"


def equals(value: Interval, digits: int) -> str:
    """Follows the name of a value."""
    shown = enclosure(value, digits)
    return f"is {shown}" if is_one_number(value, digits) else f"lies in {shown}"
