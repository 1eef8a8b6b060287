import doctest
import importlib
import pickle
import pkgutil

import numpy as np
import pytest

import lmnncert
from lmnncert import InputError, certify, save, solve, verify

X, y = [[0, 0], [1, 0], [3, 1], [4, 2]], ["a", "a", "b", "b"]
MODULES = [module.name for module in pkgutil.walk_packages(lmnncert.__path__, "lmnncert.")]


def test_the_examples_in_docstrings():
    results = [doctest.testmod(importlib.import_module(name), extraglobs=vars(lmnncert)) for name in MODULES]
    assert sum(result.attempted for result in results) >= 5
    assert sum(result.failed for result in results) == 0


def test_any_start_and_any_targets():
    run = solve(X, y, targets=[(1, 0)], M0=[[2, 1], [1, 2]], eta=[0.5, 0.25])
    assert (run.targets.tolist(), run.M[0].tolist(), run.T) == ([[1, 0]], [[2, 1], [1, 2]], 2)
    assert verify(run).certified


def test_a_result_survives_pickling():
    result = certify(X, y, steps=3)
    again = pickle.loads(pickle.dumps(result))
    assert again.to_json() == result.to_json()
    assert verify(again.run).best_index == result.best_index


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: solve(X, y, M0=np.eye(3)), "M0 has shape"),
        (lambda: solve(X, y, M0=-np.eye(2)), "M0 is not PSD: it has an eigenvalue of -1"),
        (lambda: solve(X, y, steps=2.5), "whole number"),
        (lambda: solve(X, y, eta=[]), "eta"),
        (lambda: solve(X, y, rule="adam"), "adam"),
        (lambda: solve(X, y[:3]), "3"),
        (lambda: solve(solve(X, y, steps=1), mu=1), "its own"),
        (lambda: certify(X, y, replay="quick"), "fast or mpmath"),
        (lambda: certify(X, y, comparator="worst"), "'best', 'optimum' or 'auto'"),
        (lambda: certify(X, y, comparator=np.eye(3)), "comparator has shape"),
        (lambda: certify(X, y, workers=0), "workers"),
        (lambda: certify(X, y, workers=2, scheduler="tcp://127.0.0.1:1"), "not both"),
        (lambda: verify(np.eye(2)), "expected a Run"),
        (lambda: save(certify(X, y, steps=1), "unused.npz"), "result.run"),
    ],
)
def test_misuse_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
