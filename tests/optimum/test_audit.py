"""Audits of models given as M, as L and as estimators."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.neighbors import NeighborhoodComponentsAnalysis

import lmnncert
from lmnncert import InputError
from lmnncert.data import bundled
from lmnncert.presentation import gap_words
from lmnncert.presentation.headline import headline
from support import literal
from support.cases import holds

RANDOM = np.random.default_rng(0)
y = np.arange(18) % 2
X = RANDOM.normal(size=(18, 3)) + y[:, None]
FLAT = RANDOM.normal(size=(2, 3))
LINE = {"X": [[0], [1], [3]], "y": list("AAB"), "targets": [(0, 1)], "mu": 0.25}


def F(result, M):
    return literal.F(X, y, result.problem.targets, 0.5, M)


def test_a_gap_worked_on_paper():
    # F(m) = 3m/4 + [1 − 8m]₊/4 is least at m = 1/8.
    values = lmnncert.audit(**LINE, metric=[[1]]).values
    expected = {"F_model": Fraction(3, 4), "F_star": Fraction(3, 32), "gap": Fraction(21, 32)}
    for name, value in (expected | {"relative_gap": 7}).items():
        assert holds(values[name], value) and values[name].width().high < 1e-7


@pytest.mark.parametrize("height", [1, 2, 3, 5])
def test_components_of_any_height_are_multiplied_exactly(height):
    L = np.random.default_rng(height).normal(size=(height, 3))
    result = lmnncert.audit(X, y, components=L)
    exact = F(result, literal.fractions(L).T @ literal.fractions(L))
    low, high = result.values["F_star"].fractions()
    assert result.values["F_model"].fractions() == (exact, exact)
    assert result.values["gap"].fractions() == (exact - high, exact - low)
    assert (result.verdict, result.psd) == ("certified", "proved")


def test_the_optimum_itself_has_no_gap():
    result = lmnncert.audit(X, y, components=lmnncert.optimum(X, y).components)
    assert result.values["gap"].low == 0 and result.values["relative_gap"].high < 1e-8
    assert "at most" in str(headline(result))


@pytest.mark.parametrize(("dtype", "deficit"), [(np.float64, 1e-14), (np.float32, 1e-6)])
def test_psd_up_to_rounding_is_audited_and_said(dtype, deficit):
    M = (FLAT.T @ FLAT - deficit * np.eye(3)).astype(dtype)
    result = lmnncert.audit(X, y, metric=M)
    exact, shift = literal.symmetric(M), result.values["shift"].fractions()[1]
    assert (result.verdict, result.psd) == ("certified", "within_tolerance")
    assert not literal.is_psd(exact) and literal.is_psd(exact + shift * np.eye(3, dtype=int))
    assert holds(result.values["F_model"], F(result, exact))
    assert "PSD only up to rounding" in lmnncert.summary(result)


@pytest.mark.parametrize("M", [np.diag([1, 1, -1]), FLAT.T @ FLAT - 1e-8 * np.eye(3), -1e-300 * np.eye(3)])
def test_an_indefinite_matrix_is_refuted_with_a_witness(M):
    result = lmnncert.audit(X, y, metric=M)
    v = literal.fractions(result.to_json()["witness"])
    assert (result.verdict, result.first_failure.check) == ("refuted", "psd")
    assert v @ literal.symmetric(M) @ v < 0


def test_the_tolerance_can_be_changed():
    M = FLAT.T @ FLAT - 1e-8 * np.eye(3)
    loose = lmnncert.audit(X, y, metric=M, tolerance=1e-6)
    assert loose.psd == "within_tolerance"
    assert "looser than the default" in (said := gap_words.remarks(loose)[0]) and "rounding" not in said
    assert lmnncert.audit(X, y, metric=np.diag([1, 1, -1e-30]), tolerance=0).psd == "refuted"


def test_a_tiny_eigenvalue_that_beats_the_optimum_is_not_rounding():
    # The pair differs only where M is negative, so F(M) = −1e8 · 1e-12 · 1e8 / 2.
    result = lmnncert.audit([[0, 0], [0, 1e8]], [0, 0], metric=np.diag([1, -1e-12]))
    assert (result.verdict, result.psd) == ("refuted", "refuted")


def test_a_fitted_estimator_and_own_targets():
    nca = NeighborhoodComponentsAnalysis(n_components=2, max_iter=5, random_state=0).fit(X, y)
    targets = [(i, (i + 2) % 18) for i in range(18)]
    result = lmnncert.audit(X, y, estimator=nca, targets=targets)
    L = literal.fractions(nca.components_)
    assert holds(result.values["F_model"], literal.F(X, y, targets, 0.5, L.T @ L))


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ({}, "give the model once"),
        ({"metric": np.eye(3), "components": np.eye(3)}, "give the model once"),
        ({"metric": FLAT}, "give it as components"),
        ({"metric": np.triu(np.ones((3, 3)))}, "not symmetric"),
        ({"metric": np.diag([1, np.nan, 1])}, "finite"),
        ({"metric": np.eye(3) * 1j}, "real numbers"),
        ({"metric": np.eye(3), "tolerance": -1}, "tolerance"),
        ({"components": FLAT.T}, "transposed"),
        ({"components": np.ones(3)}, "2 dimensions"),
        ({"estimator": NeighborhoodComponentsAnalysis()}, "fit it first"),
    ],
)
def test_a_bad_model_is_refused(model, cause):
    with pytest.raises(InputError, match=cause):
        lmnncert.audit(X, y, **model)


def test_certify_measures_a_small_run_against_the_optimum():
    result = lmnncert.certify(bundled("iris"), steps=10)
    values, audit = result.values, lmnncert.audit(result.run, metric=result.run.M[result.best_index])
    assert result.comparator == "optimum"
    assert float(values["gap_best"]) == pytest.approx(float(audit.values["gap"]), rel=1e-8)
    assert values["gap_best"].high < values["ledger_bound"].low < values["theorem_bound"].low
