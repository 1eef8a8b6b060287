import numpy as np
import pytest

from lmnn_solver.descent.start import default_start
from lmnn_solver.descent.subgradient import Subgradient
from support.descents import bundled, objective, run
from support.literal import is_psd

WINE_OPTIMUM = 258.3718


@pytest.mark.parametrize("scale", [1e-70, 1e-3, 1, 1e6, 1e70])
def test_badly_scaled_columns_end_near_the_optimum(scale):
    X, labels, targets = bundled("wine")
    problem = X * scale, labels, targets
    _, M = run(*problem, 0.5, steps=200)
    assert objective(*problem, M[0]) > 2 * WINE_OPTIMUM
    assert min(objective(*problem, A) for A in M[-3:]) < 1.02 * WINE_OPTIMUM


def test_a_good_start_with_huge_narrow_weights_is_not_thrown_away():
    problem = bundled("wine")
    good = run(*problem, 0.5, steps=200)[1][-1]
    assert objective(*problem, run(*problem, 0.5, steps=200, M0=good)[1][-1]) < 1.1 * WINE_OPTIMUM


@pytest.mark.parametrize(
    "name, mu", [("iris", 0.5), ("zoo", 0.5), ("balance_scale", 1), ("wine", 0)], ids=str
)
def test_even_data_start_with_targets_one_margin_away(name, mu):
    X, _, targets = problem = bundled(name)
    mean = ((X[targets[:, 0]] - X[targets[:, 1]]) ** 2).sum(axis=1).mean()
    assert default_start(Subgradient(*problem, mu)) == pytest.approx(np.eye(X.shape[1]) / mean, rel=1e-12)


@pytest.mark.parametrize("stretch", [1, 1e3, 1e6, 1e50])
def test_a_fitted_start_is_exactly_psd_and_steps_stay_visible_beside_it(stretch):
    X, labels, targets = bundled("wine", 4)
    X = np.column_stack([X * np.r_[np.ones(12), stretch], X[:, 0], np.ones(len(X))])
    _, M = run(X, labels, targets, 0.5, steps=1)
    assert is_psd(M[0])
    assert np.linalg.norm(M[1] - M[0]) > 1e-8 * np.linalg.norm(M[0])
