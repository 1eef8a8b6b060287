"""Data that breaks other LMNN tools, from a CSV file to the proved values."""

from fractions import Fraction

import numpy as np
import pytest

import lmnncert
from support import literal
from support.tables import cells, features, labels, text

IRIS = cells("iris")[::10]
X, y = np.array(features(IRIS)), labels(IRIS)


def table(X, y):
    header = [f"x{c}" for c in range(len(X[0]))] + ["kind"]
    return text([header, *([*map(repr, x), str(c)] for x, c in zip(np.asarray(X).tolist(), y, strict=True))])


def nearest(X, y, k=3):
    rows = literal.fractions(X)
    for i, x in enumerate(rows):
        others = [j for j in range(len(rows)) if j != i and y[j] == y[i]]
        yield from ([i, j] for j in sorted(others, key=lambda j, x=x: (x - rows[j]) @ (x - rows[j]))[:k])


CASES = {
    "a class of exactly k rows": (X[:8], y[:8]),
    "a class of one": (X[:11], y[:11]),
    "one class": (X[:5], y[:5]),
    "no impostors": (X + 1000.0 * np.array(y)[:, None], y),
    "equal rows with different labels": (np.vstack([X[:4], X[:4]]), [0] * 4 + [1] * 4),
    "all rows equal": (np.ones((6, 2)), [0, 1] * 3),
    "constant columns": (np.column_stack([np.zeros(15), X, np.full(15, 0.1)]), y),
    "more columns than rows": (np.random.default_rng(0).normal(size=(6, 10)), [0, 1] * 3),
    "scaled by 1e-3": (X * 1e-3, y),
    "scaled by 1e6": (X * 1e6, y),
    "both scales": (X * [1e-3, 1, 1e6, 1], y),
    "one row": (X[:1], y[:1]),
}


@pytest.mark.parametrize("case", CASES)
def test_the_run_is_certified_with_the_literal_values(file, case):
    X, y = CASES[case]
    result = lmnncert.certify(file(table(X, y)), steps=3, comparator="best")
    run = result.run
    assert result.certified and np.array_equal(run.X, X) and run.y.tolist() == y
    assert sorted(run.targets.tolist()) == sorted(nearest(X, y))
    F = [literal.F(X, y, run.targets, 0.5, literal.symmetric(run.M[t])) for t in range(3)]
    assert result.best_index == F.index(min(F))
    for name, value in (("F_best", min(F)), ("B_data", literal.B_data(X, y, run.targets, 0.5))):
        low, high = result.values[name].fractions()
        assert low <= value <= high and high - low <= value * Fraction(1, 10**6)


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


def test_small_classes_are_pointed_out(file):
    assert "no impostors" in lmnncert.read_data(file(table(*CASES["one class"]))).describe()
    assert "is an impostor: '2'" in lmnncert.read_data(file(table(*CASES["a class of one"]))).describe()
