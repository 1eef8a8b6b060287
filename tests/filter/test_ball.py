from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmnn_verify.filter.ball import Ball
from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from support.soundness import inside


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


@given(st.integers(-(2**90), 2**90), st.integers(0, 2**40), st.integers(1, 2**70), st.integers(-1300, 1300))
def test_a_ball_around_exact_numbers_holds_them_or_claims_nothing(low, width, divisor, exp):
    ball = Ball.around(Exact(low, exp), Exact(low + width, exp), Exact(divisor))
    if exp < 200:
        assert all(inside(ball, Fraction(end, divisor) * Fraction(2) ** exp) for end in (low, low + width))
    else:
        assert ball.moderate() or ball.nonnegative() == UNKNOWN


def test_a_wrong_guess_at_a_ball_is_not_believed(monkeypatch):
    for guess in (1.0, 3.0):
        monkeypatch.setattr(Exact, "floats", lambda x, guess=guess: np.float64(guess if x.ints == 2 else 0.5))
        assert not Ball.of(Exact(2, 1)).moderate()


def test_signs_are_given_only_when_known():
    mid = np.array([1, 1, 0, 0, -1, -1, np.inf, np.inf, -np.inf, np.nan, 1])
    rad = np.array([1, 1.5, 0, 5e-324, 1, 0.5, np.inf, 0, 0, 0, np.nan])
    assert (
        Ball(mid, rad).nonnegative().tolist()
        == [TRUE, UNKNOWN, TRUE, UNKNOWN, UNKNOWN, FALSE] + [UNKNOWN] * 5
    )
    with pytest.raises(TypeError):
        bool(Ball(mid))


def test_an_overflow_is_never_forgotten():
    huge = Ball(np.full((2, 2), 1e300))
    square = huge @ huge
    for ball in (square, square - square, square * 0.0, huge.gram(), huge.inner(huge) * 1e-300):
        assert (ball.nonnegative() == UNKNOWN).all()
        assert not ball.moderate()
        with pytest.raises(OverflowError):
            ball.bounds()
