"""The kernel's PSD test in the filter's arithmetic: a lift must serve every matrix inside a ball."""

import numpy as np
import pytest
from hypothesis import given, settings

from lmnn_solver.witnesses import Finder
from lmnn_verify.filter import ball
from lmnn_verify.filter.ball import Ball
from lmnn_verify.kernel.cone import lifts
from support.cases import psd_matrix, seeds
from support.literal import fractions, from_exact, is_psd

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a replay turns numpy's warnings off


class Offering:
    def __init__(self, R, weights):
        self.R, self.weights = R, weights

    def factors(self, A):
        return np.broadcast_to(self.R, A.shape), np.broadcast_to(self.weights, A.shape[:-1])


def lifted_by(A, finder=None):
    return from_exact(lifts(A, Ball.of, finder or Finder()).size)


def serves(lift, A):
    return lift >= 0 and is_psd(A + lift * np.eye(len(A), dtype=int))


def nearly_singular(rng):
    """A ball of matrices near the edge of the cone, and an exact matrix at one of its corners."""
    d = rng.integers(1, 6)
    edge = rng.choice([-1, 1]) * 10.0 ** rng.integers(-18, -9)
    A = psd_matrix(rng, d, rng.integers(d + 1)) + np.eye(d) * edge
    D = 10.0 ** (rng.choice([0, 0, 8, 75]) + rng.integers(-4, 5, d) * rng.integers(2)) * (rng.random(d) > 0.1)
    A = A * np.outer(D, D) * rng.choice([1, 1, 1e-300])
    if rng.integers(2):
        return Ball(A[None]), fractions(A)
    rad = np.outer(D, D) * 10.0 ** rng.integers(-17, -9)
    v = np.sign(np.linalg.eigh(A)[1][:, 0])
    return Ball(A[None], rad[None]), fractions(A) + fractions(rad * np.outer(v, v) * rng.choice([-1, 1]))


@settings(max_examples=300)
@given(seeds)
def test_lifts_are_true(seed):
    around, A = nearly_singular(np.random.default_rng(seed))
    assert serves(lifted_by(around)[0], A)


@settings(max_examples=200)
@given(seeds)
def test_a_wrong_factor_gives_a_true_lift(seed):
    rng = np.random.default_rng(seed)
    around, A = nearly_singular(rng)
    R = rng.choice([0, 1, np.nan]) * rng.normal(size=A.shape) * np.sqrt(around.size.max())
    weights = rng.choice([1, 1, 1, 0, -1, 1e-9], len(A))
    assert serves(lifted_by(around, Offering(R, weights))[0], A)


def test_clear_cases_are_decided_whatever_the_scale_of_each_feature():
    rng, D = np.random.default_rng(0), 10.0 ** np.linspace(-30, 30, 20)
    singular = psd_matrix(rng, 20, 5)
    stack = np.array([singular + 1e-9 * np.eye(20), singular - 1e-9 * np.eye(20), np.zeros((20, 20))])
    assert lifted_by(Ball(stack)).astype(float).tolist() == [0, pytest.approx(1e-9, rel=0.01), 0]
    assert (lifted_by(Ball(stack * np.outer(D, D))) > 0).tolist() == [False, True, False]


@pytest.mark.parametrize("columns", [2, 3])
def test_a_wide_factor_is_multiplied_out_in_parts(columns, monkeypatch):
    monkeypatch.setattr(ball, "COLUMNS", columns)
    singular = psd_matrix(np.random.default_rng(0), 8, 7)
    stack = np.array([singular + 1e-11 * np.eye(8), singular - 1e-11 * np.eye(8)])
    assert list(map(is_psd, stack)) == [True, False]
    assert lifted_by(Ball(stack)).astype(float).tolist() == [0, pytest.approx(1.05e-11, rel=0.05)]


#: Midpoints, radii, and the least eigenvalue of the worst matrix inside.
CONE = [
    ([[1, 0], [0, -1]], 0, -1),
    ([[1, -2], [-2, 1]], 0, -1),
    ([[0, 1], [1, 0]], 0, -1),
    ([[0, 2], [2, 3]], 0, -1),
    ([[0, 0], [0, -0.5]], 0, -0.5),
    ([[0, 0], [0, 0]], 0.25, -0.5),
    ([[2, 1], [1, 2]], 0.75, -0.5),
    ([[1, 5], [5, 1]], 0.5, -5),
    ([[4, 0], [0, 4]], 0, 4),
]


@pytest.mark.parametrize("lie", [None, 0, 0.5, 2])
@pytest.mark.parametrize("exact", [True, False])
def test_a_lift_holds_for_the_whole_ball_whatever_the_factor(lie, exact):
    mid, rad, least = (np.array(column, dtype=float) for column in zip(*CONE, strict=True))
    A = Ball(mid[rad == 0]) if exact else Ball(mid, np.ones_like(mid) * rad[:, None, None])
    least = least[rad == 0] if exact else least
    found = lifted_by(A, None if lie is None else Offering(np.tri(2) * lie, np.ones(2)))
    assert (found >= np.maximum(-least, 0)).all()
    if lie is None:
        assert found[:5].astype(float).tolist() == pytest.approx(-least[:5])
        assert found[-1] == 0


@pytest.mark.parametrize("corner", [1 - 1e-9, 1 + 1e-9])
def test_a_dominant_diagonal_is_weighted_by_positive_numbers(corner):
    A = np.array([[2.0**-20, corner], [corner, 2.0**20]])
    assert (lifted_by(Ball(A[None]), Offering(0.0, [2.0**10, 2.0**-10]))[0] == 0) == is_psd(fractions(A))
    for weights in ([0, 0], [1, 0], [1, -1], [-1, -1]):
        assert serves(lifted_by(Ball(-A[None]), Offering(0.0, weights))[0], -fractions(A))


def test_a_shortfall_is_rounded_up():
    A = Ball(np.diag([-1.0, 5])[None], np.diag([1e-30, 0])[None])
    assert serves(lifted_by(A, Offering(0.0, 1.0))[0], fractions(A.mid[0]) - fractions(A.rad[0]))
