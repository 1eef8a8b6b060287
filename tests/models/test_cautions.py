"""Each warning fires where it should, stays silent on ordinary data, and gives advice that works."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, make_classification
from sklearn.preprocessing import StandardScaler

import lmnncert
from lmnncert.api import cautions
from lmnncert.data import BUNDLED, bundled


def blobs(n, d, classes=3, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(n) % classes
    return rng.normal(size=(classes, d))[y] + 1.5 * rng.normal(size=(n, d)), y


def shares(digits, seed=0):
    X, y = blobs(150, 4, seed=seed)
    parts = np.exp(X / 1.5)
    return (parts / parts.sum(axis=1, keepdims=True)).round(digits), y


def optimum(X, y):
    return lmnncert.optimum(X, y, gap=1e-3).components


def warned(X, y):
    return cautions.of_data(X, y, False) + cautions.of_model(X, optimum(X, y), None)


def advised(text):
    return [int(c) for c in re.search(r"without columns? ([\d, ]+) \(counted from 0\)", text)[1].split(",")]


def ordinary():
    for name in BUNDLED:
        data = lmnncert.read_data(bundled(name))
        yield name, data.X, data.y
    yield "breast cancer", *load_breast_cancer(return_X_y=True)
    yield "redundant", *make_classification(random_state=0)
    X, y = blobs(120, 5)
    yield "small units", X * 1e-30, y
    yield "mixed units", X * [1e-12, 1e-6, 1, 1, 1e6], y
    yield "a date", X + np.array([1.7e9, 0, 0, 0, 0]), y
    yield "one-hot", np.c_[X, np.eye(4)[np.arange(120) % 4], np.eye(120)[:, :1], np.ones(120)], y
    yield "a total", np.c_[X.round(2), X.round(2).sum(axis=1).round(2)], y


@pytest.mark.parametrize(("X", "y"), [pytest.param(X, y, id=name) for name, X, y in ordinary()])
def test_ordinary_data_get_no_warning(X, y):
    assert warned(X, y) == []
    assert warned(StandardScaler().fit_transform(X), y) == []


def test_many_features_beside_rows_call_for_early_stopping():
    X, y = blobs(100, 86)
    [text] = cautions.of_data(X, y, False)
    assert "86 features" in text and "100 rows" in text and "early_stopping" in text
    assert cautions.of_data(X, y, True) == []
    assert cautions.of_data(X * (np.arange(86) < 20), y, False) == []  # constant columns do not count


RNG = np.random.default_rng(0)
MEASUREMENTS = {
    "whole numbers": np.round(200 + 50 * RNG.normal(size=450)),
    "with many rows": np.round(200 + 50 * RNG.normal(size=5000)).astype(int),
    "diabetes": load_diabetes().target,
    "ranks": np.arange(60),
}
CLASSES = {
    "many": np.arange(2000) % 200,
    "pairs": np.arange(400) // 2,
    "postcodes": RNG.choice(99_999, 50, replace=False).repeat(6),
    "a long tail": np.arange(100).repeat(1 + 60 // np.arange(1, 101)),
    "text": MEASUREMENTS["whole numbers"].astype(str),
    "few": np.array([3, 7, 20, 20]),
}


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_a_measurement_is_noticed_and_ranges_cure_it(name):
    y = MEASUREMENTS[name]
    X = np.zeros((len(y), 1))
    [text] = cautions.of_data(X, y, True)
    assert "measurement" in text and f"{len(set(y))} different" in text
    assert cautions.of_data(X, np.digitize(y, np.quantile(y, [0.25, 0.5, 0.75])), True) == []


@pytest.mark.parametrize("name", CLASSES)
def test_classes_are_not_taken_for_a_measurement(name):
    assert cautions.of_data(np.zeros((len(CLASSES[name]), 1)), CLASSES[name], False) == []


def embedding():
    X, y = blobs(200, 40, classes=8)
    X[:, [7, 21, 30]] *= [1e-32, 1e-7, 1e-32]
    return X / 20, y


def moved_by_rounding(X, y, digits):
    """How far the rows move, beside their spread."""
    L = optimum(X, y)
    return np.linalg.norm((X.round(digits) - X) @ L.T) / np.linalg.norm((X - X.mean(axis=0)) @ L.T)


def test_dead_columns_are_named_and_harmless_once_left_out():
    X, y = embedding()
    [text] = warned(X, y)
    assert "nearly dead" in text and advised(text) == [7, 21, 30]
    rest = np.delete(X, advised(text), axis=1)
    assert warned(rest, y) == []
    assert moved_by_rounding(rest, y, 6) < 1e-4 < 0.1 < moved_by_rounding(X, y, 6)


@pytest.mark.parametrize("column", [lambda x: 1e-33 * x, lambda x: 1e-200 * x, lambda x: 1 + 2e-16 * x])
def test_a_dead_column_counts_only_if_the_model_leans_on_it(column):
    X, _ = blobs(50, 3)
    X[:, 1] = column(X[:, 1])
    [text] = cautions.of_model(X, np.diag(1 / np.ptp(X, axis=0)), ["a", "b\x1b[0m", "c"])
    assert r"column 'b\x1b[0m'" in text
    assert cautions.of_model(X, np.eye(3), None) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_rounding_of_shares_is_named_and_harmless_once_one_is_left_out(seed):
    X, y = shares(6, seed)
    [text] = warned(X, y)
    assert "columns 0, 1, 2, 3" in text and "collinear" in text and len(advised(text)) == 1
    rest = np.delete(X, advised(text), axis=1)
    assert warned(rest, y) == []
    assert moved_by_rounding(rest, y, 3) < 0.01 < 1 < moved_by_rounding(X, y, 3)


def test_the_advice_covers_every_relation_and_spares_the_other_columns():
    (first, y), (second, _) = shares(6), shares(6, seed=1)
    X = np.c_[first, first[:, 0], second, np.eye(2)[np.arange(150) % 2], blobs(150, 2, seed=2)[0]]
    [text] = warned(X, y)
    assert len(advised(text)) == 3 and max(advised(text)) < 9
    assert warned(np.delete(X, advised(text), axis=1), y) == []


@pytest.mark.parametrize("X", [np.ones((5, 2)), np.eye(2), np.ones((1, 2))])
def test_nothing_to_lean_on(X):
    assert cautions.of_model(X, np.zeros((2, 2)), None) == []


def test_a_column_far_from_zero_is_named_unless_it_is_centred(run):
    X, y = blobs(60, 2)
    X[:, 0] = 1e15 + (4 * X[:, 0]).round()
    [text] = warned(X, y)
    assert "column 0 (counted from 0) are so far from 0" in text
    assert warned(X - [1e15 - 1e9, 0], y) == []
    np.savez("far.npz", X=X, y=y)
    assert "so far from 0" in run("fit far.npz -o model.npz")
    assert "warning" not in run("fit far.npz -o model.npz --standardize")
