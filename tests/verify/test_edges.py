"""Exact numbers and enclosures on the inputs that random draws seldom reach."""

import numpy as np
import pytest

from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact, identity
from lmnn_verify.numbers.interval import Interval
from support.literal import fractions, from_exact


def between(low, high):
    return Interval.between(Exact.of(low), Exact.of(high))


def test_the_least_of_several_answers_is_their_conjunction():
    assert (FALSE, UNKNOWN, TRUE) == (-1, 0, 1)


@pytest.mark.parametrize(
    "values",
    [[0.0, 0.75], [5e-324, 2.0**-1023, 1.5 * 2.0**-1022, -(2.0**-1021)], [0.0, -0.0], [-1.7e308, 1], [True]],
)
def test_floats_are_read_from_their_bits(values):
    assert (from_exact(Exact.of(values)) == fractions(values)).all()
    assert Exact.of(values).sign().tolist() == np.sign(np.array(values, dtype=float)).tolist()


def test_no_number_is_rounded_on_the_way_in():
    assert Exact.of(2**64 + 1).fraction() == 2**64 + 1
    assert Exact.of([1, 2**62 + 1]).sum().fraction() == 2**62 + 2
    assert from_exact(identity(2)).tolist() == [[1, 0], [0, 1]]
    with pytest.raises(TypeError):
        Exact.of([2**64 + 1, 0.5])
    with pytest.raises(AttributeError):
        Exact(1).exp = 1


def test_a_stack_is_handled_matrix_by_matrix():
    array = np.arange(27.0).reshape(3, 3, 3) ** 2 / 8
    A = Exact.of(array)
    for found, expected in [
        (A[1], array[1]),
        (A.mT, array.mT),
        (A.symmetric(), (array + array.mT) / 2),
        (A.inner(A), (array**2).sum((1, 2))),
        (A.trace(), array.trace(0, 1, 2)),
    ]:
        assert from_exact(found).tolist() == expected.tolist()


@pytest.mark.parametrize(("left", "right"), [((12,), (12, 12)), ((12, 12), (12,)), ((12, 12, 12), (12, 12))])
def test_large_products_of_other_shapes(left, right):
    A, B = (np.arange(np.prod(shape)).reshape(shape) for shape in (left, right))
    assert ((Exact(A) @ Exact(B)).ints == A @ B).all()


@pytest.mark.parametrize("inner", [15, 63])
@pytest.mark.parametrize("bits", [(1, 1), (30, 30), (31, 62), (63, 64), (64, 63), (300, 300), (0, 5)])
def test_sums_of_the_largest_digits_do_not_wrap(inner, bits):
    a, b = (2**size - 1 for size in bits)
    A, B = np.full((12, inner), a, dtype=object), np.full((inner, 12), b, dtype=object)
    assert ((Exact(A) @ Exact(B)).ints == inner * a * b).all()


def test_enclosures_that_are_wide_or_long():
    assert between(4, 9).sqrt().fractions() == (2, 3)
    assert between(2**80 + 1, 2**81 + 5).width().fractions() == (2**80 + 4,) * 2
    assert (between(1, 1) / 3).width().high < 2.0**-127
    assert (float(between(1, 4)), repr(between(2.0**-20, 0.5))) == (2.5, "[9.5367431640625e-7, 0.5]")
    for divisor in (between(0, 1), between(-1, 0), between(-1, 1)):
        with pytest.raises(ZeroDivisionError, match="may be zero"):
            between(1, 1) / divisor


@pytest.mark.parametrize("number", [Exact(1), between(1, 1)], ids=["exact", "interval"])
def test_a_number_has_no_truth_value(number):
    with pytest.raises(TypeError, match="no truth value"):
        bool(number)
