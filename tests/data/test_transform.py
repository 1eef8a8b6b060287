"""--standardize and --pca."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import lmnncert
from lmnncert.data import bundled, pca, standardize
from support.tables import cells, features, refusal

WINE = np.array(features(cells("wine")))


def test_they_agree_with_scikit_learn():
    assert abs(standardize(WINE) - scale(WINE)).max() < 1e-13
    assert abs(pca(WINE, 5) - PCA(5, svd_solver="full").fit_transform(WINE)).max() < 1e-9


@pytest.mark.parametrize("power", [-900, 900])
def test_units_far_from_one_change_nothing(power):
    assert np.array_equal(standardize(np.ldexp(WINE, power)), standardize(WINE))
    assert np.array_equal(pca(np.ldexp(WINE, power), 3), np.ldexp(pca(WINE, 3), power))


def test_a_constant_column_becomes_exactly_zero():
    assert not standardize([[0.1, 1], [0.1, 2], [0.1, 4]])[:, 0].any()


def test_directions_without_variance_are_exactly_zero():
    scores = pca(np.column_stack([WINE[:, :2], WINE[:, 0] * 2, np.full(178, 0.1)]), 4)
    assert scores.any(axis=0).tolist() == [True, True, False, False]


def test_equal_rows_stay_equal():
    X = np.random.default_rng(0).normal(size=(37, 50))
    scores = pca(np.vstack([X, X]), 11)
    assert np.array_equal(scores[:37], scores[37:])


@pytest.mark.parametrize("D", [0, 14, 2.0, True])
def test_an_impossible_number_of_components(D):
    assert "allow 1 to 13 components" in refusal(pca, WINE, D)


def test_the_run_holds_the_changed_features(command, tmp_path):
    path = tmp_path / "run.npz"
    status, _, said = command("solve", bundled("wine"), "--pca", 2, "--standardize", "--steps", 1, "-o", path)
    assert status == 0 and "standardized" in said and "13 features by 2 principal components" in said
    assert abs(lmnncert.load(path).X - PCA(2, svd_solver="full").fit_transform(scale(WINE))).max() < 1e-11
