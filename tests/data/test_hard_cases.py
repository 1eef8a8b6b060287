"""Tiny classes and equal rows, from a CSV file to the proved values."""

import pytest

import lmnncert
from support.tables import text


def table(X, y):
    return text([["x", "kind"], *([str(x), c] for [x], c in zip(X, y, strict=True))])


@pytest.mark.parametrize(
    ("X", "y", "F"),
    [
        # Each of the two pairs pulls 1, and the lone row is 3 and 2 away: the hinges are 1+1-9 and 1+1-4.
        ([[0], [1], [3]], "aab", 1),
        # Moved between them it is an impostor of both: two hinges of 1 + 4 - 1.
        ([[0], [2], [1]], "aab", (8 + 8) / 2),
        # One class has only the pull, over all six ordered pairs.
        ([[0], [1], [3]], "aaa", 1 + 9 + 4),
        # Equal rows: four pairs with two impostors each, and every hinge is 1 whatever M is.
        ([[5], [5], [5], [5]], "aabb", 8 / 2),
    ],
)
def test_values_worked_out_by_hand(file, X, y, F):
    result = lmnncert.certify(file(table(X, y)), steps=1, M0=[[1]], comparator="best")
    low, high = result.values["F_best"].fractions()
    assert result.certified and low <= F <= high and high - low < 1e-9


@pytest.mark.parametrize(("y", "noted"), [("aaaa", True), ("aaab", True), ("aabb", False)])
def test_one_class_and_a_class_of_one_are_pointed_out(file, y, noted):
    said = lmnncert.read_data(file(table([[0], [1], [3], [4]], y))).describe()
    assert ("impostor" in said) == noted
