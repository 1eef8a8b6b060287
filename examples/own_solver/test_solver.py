"""Run with `pytest` in this folder. Then break solver.py, and read what the failure says."""

from importlib.resources import files

import numpy as np
import pytest

import solver
from lmnncert import read_data
from lmnncert.testing import assert_certified

IRIS = read_data(files("lmnncert") / "datasets" / "iris.csv")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("mu", [0.25, 0.5])
def test_every_step_is_the_theorems(dtype, mu):
    _, recorder = solver.train(IRIS.X.astype(dtype), IRIS.y, mu=mu)
    assert_certified(recorder)


def test_a_forgotten_projection_would_be_caught(monkeypatch):
    monkeypatch.setattr(solver, "project", lambda Y: Y)
    _, recorder = solver.train(IRIS.X, IRIS.y, mu=0.25)
    with pytest.raises(AssertionError, match=r"no\s+projection"):
        assert_certified(recorder)
