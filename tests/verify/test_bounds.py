"""Arrays between two exact ends, and their roots, against Fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmnn_verify.numbers.bounds import Bounds, norm
from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from support.literal import fractions, from_exact

pairs = st.lists(st.floats(-1e30, 1e30), min_size=2, max_size=2).map(sorted)
arrays = st.lists(pairs, min_size=3, max_size=3).map(np.transpose)


def between(low, high):
    return Bounds(Exact.of(low), Exact.of(high))


def ends(bounds):
    return [from_exact(bounds.low).tolist(), from_exact(bounds.high).tolist()]


@given(arrays, arrays, st.floats(0, 1e30))
def test_each_operation_gives_the_exact_ends(A, B, c):
    a, b, x, y, c = between(*A), between(*B), fractions(A), fractions(B), Fraction(c)
    assert ends(a + b) == (x + y).tolist()
    assert ends(a[1:]) == x[:, 1:].tolist()
    assert ends(a.scaled(float(c))) == (x * c).tolist()
    assert ends(a.widened(Exact.of(float(c)))) == [np.maximum(x[0] - c, 0).tolist(), (x[1] + c).tolist()]
    assert a.max().fractions() == tuple(x.max(axis=1))
    assert a.sum().fractions() == tuple(x.sum(axis=1))
    assert a[2].interval().fractions() == tuple(x[:, 2])


@pytest.mark.parametrize(
    ("low", "high", "answer"),
    [(0, 2, TRUE), (0, 2.5, UNKNOWN), (2, 3, UNKNOWN), (3, 4, UNKNOWN), (0, 9, UNKNOWN), (3.5, 4, FALSE)],
)
def test_a_comparison_is_answered_only_when_it_is_known(low, high, answer):
    assert between(low, high).at_most(between(2, 3)) == answer


@given(st.integers(0, 2**300), st.integers(-2200, 2200))
def test_roots_round_outward_by_at_most_one_unit(mantissa, exp):
    x, unit = Exact(mantissa, exp), (1 + Fraction(1, 2**52)) ** 2
    low, high = Bounds.of(x).root().interval().fractions()
    assert low >= 0
    assert x.fraction() / unit <= low**2 <= x.fraction() <= high**2 <= x.fraction() * unit


@pytest.mark.parametrize("square", [0, 1, 2, 9, 4**60, 4**60 + 1, 4**60 - 1, (2**53 - 1) ** 2, 2**107 + 1])
def test_a_root_lies_between_two_neighbouring_floats(square):
    low, high = Bounds.of(Exact(square)).root().interval().fractions()
    assert (float(low), low**2 <= square <= high**2) == (low, True)
    assert high == (low if low**2 == square else np.nextafter(float(low), np.inf))


def test_each_end_has_its_own_root_and_none_is_negative():
    roots = between([-1, 4, 2.0**-300], [0, 9, 2.0**300]).root()
    assert ends(roots) == [[0, 2, 2.0**-150], [0, 3, 2**150]]


def test_the_norm_is_frobenius_for_each_matrix_of_a_stack():
    assert ends(norm(Exact.of([[[1, -2], [2, 4]], [[0, 0], [0, -0.5]]]))) == [[5, 0.5]] * 2
