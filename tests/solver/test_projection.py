import mpmath
import numpy as np
import pytest

from lmnn_solver.descent.projection import clip, lifted_product
from support.literal import fractions, is_psd


@pytest.mark.parametrize("d", [2, 3, 9])
@pytest.mark.parametrize("scale", [1e-280, 1, 1e290])
@pytest.mark.parametrize("grading", [1, 1e-5, 1e-35])
def test_clipping_is_accurate_and_exactly_psd(d, scale, grading):
    A, weights = np.random.default_rng(d).normal(size=(d, d)), grading ** (np.arange(d) / 2)
    Y = (A + A.T) * np.outer(weights, weights) * scale
    with mpmath.workdps(40):
        values, vectors = mpmath.eigsy(mpmath.matrix(Y.tolist()))
        expected = vectors * mpmath.diag([max(v, 0) for v in values]) * vectors.T
    assert is_psd(clip(Y))
    assert np.abs(clip(Y) - np.array(expected.tolist(), dtype=float)).max() <= 2e-13 * np.abs(Y).max()


def test_definite_matrices_need_no_rounding():
    Y = np.array([[2.0, 0.1], [0.1, 1.0]])
    assert (clip(Y) == Y).all()
    assert not clip(-Y).any()


def test_rows_that_underflow_stay_psd():
    L = np.random.default_rng(0).normal(size=(5, 2)) * np.array([[1, 1e-160, 1e-162, 1e-320, 0]]).T
    assert is_psd(lifted_product(L))


def test_a_wide_product_is_within_three_roundings_and_lifted_within_the_tolerance():
    L = np.random.default_rng(0).uniform(0.5, 1, (700, 600))
    M, exact = lifted_product(L)[:4, :4], fractions(L[:4]) @ fractions(L[:4]).T
    error = (fractions(M) / exact - 1).astype(float)
    assert np.abs(error[~np.eye(4, dtype=bool)]).max() < 3 * 2.0**-53
    assert error.diagonal() == pytest.approx(2e-11, rel=1e-3)
