import copy
import operator
import pickle
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from lmnn_verify.numbers.interval import Interval
from support.cases import holds

numbers = st.builds(Exact, st.integers(-(2**200), 2**200), st.integers(-300, 300))
intervals = st.lists(numbers, min_size=2, max_size=2).map(
    lambda ends: Interval.between(*sorted(ends, key=Exact.fraction))
)


def between(low, high):
    return Interval.between(Exact.of(low), Exact.of(high))


@given(intervals, intervals)
def test_sums_products_and_maxima_are_exact_at_any_working_precision(a, b):
    for operation, exact in [
        (operator.add,) * 2,
        (operator.sub,) * 2,
        (operator.mul,) * 2,
        (Interval.max, max),
    ]:
        corners = [exact(x, y) for x in a.fractions() for y in b.fractions()]
        with mpmath.workprec(5):
            assert operation(a, b).fractions() == (min(corners), max(corners))
    assert a.width().fractions() == (a.fractions()[1] - a.fractions()[0],) * 2


@given(intervals, intervals)
def test_quotients_round_outward(a, b):
    if b.low <= 0 <= b.high:
        with pytest.raises(ZeroDivisionError):
            a / b
    else:
        assert all(holds(a / b, x / y) for x in a.fractions() for y in b.fractions())


@given(numbers)
def test_roots_round_outward(x):
    low, high = Interval.of(abs(x)).sqrt().fractions()
    assert low**2 <= abs(x.fraction()) <= high**2 <= low**2 * (1 + Fraction(1, 2**120))


@given(intervals, st.integers(1, 25))
def test_printing_rounds_outward(a, digits):
    (low, high), (below, above) = a.fractions(), map(Fraction, a.decimals(digits))
    unit = Fraction(10) ** (1 - digits)
    assert low - abs(low) * unit <= below <= low
    assert high <= above <= high + abs(high) * unit


@given(intervals)
def test_pickling_is_exact_even_where_mpmath_rounds_what_it_unpickles(a):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mpmath.mpf, "__reduce_ex__", lambda number, protocol: (float, (float(number),)))
        third = between(1, 1) / 3
        assert pickle.loads(pickle.dumps(third.low)) != third.low
        for interval in (a, third):
            assert pickle.loads(pickle.dumps(interval)).fractions() == interval.fractions()
            assert copy.deepcopy(interval).fractions() == interval.fractions()


def test_a_sign_is_given_only_when_it_is_known():
    answers = [between(*ends).nonnegative() for ends in [(0, 1), (0, 0), (-1, 0), (-1, 1), (-2, -1e-300)]]
    assert answers == [TRUE, TRUE, UNKNOWN, UNKNOWN, FALSE]
    with pytest.raises(TypeError):
        bool(between(0, 1))
