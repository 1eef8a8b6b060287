from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmnn_verify import definite as exact
from lmnn_verify.filter import definite
from lmnn_verify.filter.ball import Ball
from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact, identity
from support.cases import psd_matrix, seeds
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
    for ball in (square, square - square, square * 0.0, square.root(), huge.inner(huge) * 1e-300):
        assert (ball.nonnegative() == UNKNOWN).all()
        assert not ball.moderate()


def nearly_singular(rng):
    """A ball of matrices near the edge of the cone, and an exact matrix at one of its corners."""
    d = rng.integers(1, 7)
    A = psd_matrix(rng, d, rng.integers(d + 1)) + np.eye(d) * rng.choice([-1, 1]) * 10.0 ** rng.integers(
        -18, -9
    )
    D = (
        10.0 ** rng.choice([0, 0, 8, 75])
        * 10.0 ** (rng.integers(-4, 5, d) * rng.integers(2))
        * (rng.random(d) > 0.1)
    )
    A = A * np.outer(D, D) * rng.choice([1, 1, 1e-300])
    if rng.integers(2):
        return Ball(A[None]), Exact.of(A)
    rad = np.outer(D, D) * 10.0 ** rng.integers(-17, -9)
    v = np.sign(np.linalg.eigh(A)[1][:, 0])
    return Ball(A[None], rad[None]), Exact.of(A) + Exact.of(rad * np.outer(v, v) * rng.choice([-1, 1]))


@settings(max_examples=400)
@given(seeds)
def test_psd_answers_and_shifts_are_true(seed):
    ball, A = nearly_singular(np.random.default_rng(seed))
    assert definite.psd(ball)[0] in (UNKNOWN, TRUE if exact.is_psd(A) else FALSE)
    eps = definite.shift(ball).mid[0]
    assert eps >= 0
    assert exact.is_psd(A + identity(len(A.ints)) * eps)


@settings(max_examples=200)
@given(seeds)
def test_a_lying_lapack_changes_no_answer(seed):
    rng = np.random.default_rng(seed)
    ball, A = nearly_singular(rng)
    with pytest.MonkeyPatch.context() as patch:
        lie = rng.choice([0, 1, np.nan]) * rng.normal(size=ball.mid.shape) * np.sqrt(ball.size.max())
        patch.setattr(np.linalg, "cholesky", lambda _: lie)
        patch.setattr(np.linalg, "eigh", lambda _: (None, lie[0]))
        answer, eps = definite.psd(ball)[0], definite.shift(ball).mid[0]
    assert answer in (UNKNOWN, TRUE if exact.is_psd(A) else FALSE)
    assert np.isnan(eps) or exact.is_psd(A + identity(len(A.ints)) * eps)


def test_clear_cases_are_decided_whatever_the_scale_of_each_feature():
    rng, D = np.random.default_rng(0), 10.0 ** np.linspace(-30, 30, 20)
    singular = psd_matrix(rng, 20, 5)
    stack = np.array([singular + 1e-9 * np.eye(20), singular - 1e-9 * np.eye(20), np.zeros((20, 20))])
    assert definite.psd(Ball(stack)).tolist() == [TRUE, FALSE, TRUE]
    assert definite.psd(Ball(stack * np.outer(D, D)))[0] == TRUE
    assert definite.shift(Ball(stack)).mid.tolist() == [0, pytest.approx(1e-9, rel=0.01), 0]


def test_a_wide_factor_is_multiplied_out_in_parts(monkeypatch):
    monkeypatch.setattr(definite, "COLUMNS", 3)
    singular = psd_matrix(np.random.default_rng(0), 8, 7)
    stack = np.array([singular + 1e-11 * np.eye(8), singular - 1e-11 * np.eye(8)])
    assert definite.psd(Ball(stack)).tolist() == [TRUE, FALSE]
    assert definite.shift(Ball(stack)).mid.tolist() == [0, pytest.approx(1.05e-11, rel=0.05)]
