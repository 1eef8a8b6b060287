"""Maps to fewer dimensions, and their proved excess over the optimum."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning

import lmnncert
from lmnncert.api import fitting
from lmnncert.api.problems import make_problem
from lmnncert.estimator import LMNN
from lmnncert.execution.stopping import Stop
from lmnncert.presentation import fit_words
from support import literal
from support.cases import holds, parts

X, y = load_wine(return_X_y=True)

pytestmark = pytest.mark.filterwarnings("error")


def F(problem, L):
    Y, (i, j) = problem.X @ L.T, problem.targets.T
    q = ((Y[:, None] - Y) ** 2).sum(axis=2)
    hinges = np.maximum(1 + q[i, j, None] - q[i], 0)[problem.y[i, None] != problem.y]
    return (1 - problem.mu) * q[i, j].sum() + problem.mu * hinges.sum()


@pytest.fixture(scope="module")
def model():
    return LMNN(n_components=2).fit(X, y)


def test_the_certificate_is_an_audit_of_this_very_map(model, tmp_path):
    audit, L = model.certificate_, model.components_
    assert isinstance(audit, lmnncert.Audit) and np.array_equal(audit.model.given, L)
    optimum = float(lmnncert.optimum(X, y).values["F_star"])
    assert float(audit.values["gap"]) == pytest.approx(F(audit.problem, L) - optimum, rel=1e-5)
    assert "certified" not in repr(audit) and "above the optimum" in lmnncert.summary(audit)
    lmnncert.save(audit, tmp_path / "proof.npz")
    assert lmnncert.check_proof(tmp_path / "proof.npz").values["gap"] == audit.values["gap"]


def test_the_outputs_are_uncorrelated_and_the_widest_is_first(model):
    (first, both), (_, second) = np.cov(model.transform(X).T)
    assert first > second > 1e9 * abs(both)
    assert list(model.get_feature_names_out()) == ["lmnn0", "lmnn1"]


def test_it_beats_the_optimum_cut_short_and_all_maps_nearby(model):
    problem, full, L = model.certificate_.problem, model.certificate_.bracket.components, model.components_
    assert F(problem, L) < 0.95 * F(problem, PCA(2).fit(X @ full.T).components_ @ full)
    moves = np.random.default_rng(0).normal(size=(200, *L.shape)) * 1e-3 / X.std(axis=0)
    assert F(problem, L) < 1.0001 * min(F(problem, L + move) for move in moves)


@pytest.mark.parametrize("seed", range(3))
def test_on_a_plane_no_direction_and_length_does_better(seed):
    random, labels = np.random.default_rng(seed), np.arange(16) % 4
    rows = 2 * random.normal(size=(4, 2))[labels] + random.normal(size=(16, 2))
    model = LMNN(2, n_components=1).fit(rows, labels)
    problem, L = model.certificate_.problem, literal.fractions(model.components_)
    grid = [
        length * np.array([[np.cos(angle), np.sin(angle)]])
        for angle in np.linspace(0, np.pi, 90)
        for length in np.geomspace(0.05, 3, 30)
    ]
    assert F(problem, model.components_) <= 1.001 * min(F(problem, map_) for map_ in grid)
    assert holds(model.certificate_.values["F_model"], literal.F(*parts(problem), L.T @ L))


@pytest.mark.parametrize("rank", [8, 13])
def test_enough_dimensions_reach_the_optimum(rank):
    model = LMNN(n_components=rank).fit(X, y)
    assert model.components_.shape == (rank, 13) and model.certificate_.values["relative_gap"].high < 1e-6


def test_a_redundant_column_is_not_leaned_on():
    rows, labels = (array[::3] for array in load_iris(return_X_y=True))
    rows = np.column_stack([rows, rows.sum(axis=1)]) + 1e5
    model = LMNN(n_components=1).fit(rows, labels)
    assert np.abs(model.components_).max() < 100 and "trace at most" in repr(model.certificate_)


def test_the_words_give_the_excess_and_claim_no_best_map():
    fit = fitting.fit(make_problem(X[::4], y[::4]), gap=1e-6, stop=Stop(), dimensions=1)
    assert fit_words.headline(fit).startswith("In 1 dimension, the model's objective is")
    assert "Not proved: that no map to 1 dimension has a lower F" in fit_words.summary(fit)
    assert fit.to_json()["method"] == "low_rank" and "relative_gap" in fit.to_json()["values"]


def test_out_of_time_it_still_gives_a_map_and_a_true_audit():
    with pytest.warns(ConvergenceWarning, match="cut short"):
        model = LMNN(n_components=2, time_limit=0).fit(X, y)
    audit = model.certificate_
    assert float(audit.values["F_model"]) == pytest.approx(F(audit.problem, model.components_))
    assert model.transform(X).std(axis=0).all()
