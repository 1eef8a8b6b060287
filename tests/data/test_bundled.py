"""The bundled data sets are what their README says."""

from itertools import product

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from lmnncert import read_data
from lmnncert.data import BUNDLED, bundled
from support.tables import refusal


@pytest.mark.parametrize(("name", "load"), [("iris", load_iris), ("wine", load_wine)])
def test_they_are_scikit_learns_copies(name, load):
    data, theirs = read_data(bundled(name)), load()
    assert np.array_equal(data.X, theirs.data) and np.array_equal(data.y, theirs.target)


def test_balance_scale_follows_its_definition():
    data = read_data(bundled("balance_scale"))
    rows = list(product(range(1, 6), repeat=4))
    assert np.array_equal(data.X, rows)
    assert data.y.tolist() == ["BLR"[np.sign(a * b - c * d)] for a, b, c, d in rows]


@pytest.mark.parametrize("name", BUNDLED)
def test_each_is_credited_with_its_size(name):
    data = read_data(bundled(name))
    n, d = data.X.shape
    assert not data.notes
    assert f"| `{name}.csv` | {n} × {d} |" in bundled(name).with_name("README.md").read_text("utf-8")


def test_an_unknown_name():
    assert "choose from iris" in refusal(bundled, "mnist")
