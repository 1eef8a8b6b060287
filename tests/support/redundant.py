"""Tables whose columns are collinear up to rounding, and a bounded bracket that is worked by hand."""

import numpy as np
from sklearn.datasets import make_classification

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.problem import Problem
from lmnn_verify.kernel.bounded import Shifted
from lmnn_verify.kernel.models import Model
from lmnn_verify.replays import fast
from support import checker

OFF = 2.0**-30


def with_total(rows=40, columns=3, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    X = rng.normal(size=(rows, columns)) + y[:, None] / 2
    return np.column_stack([X, X.sum(axis=1)]), y


def shares(rows=40, columns=3, seed=0):
    X, y = with_total(rows, columns, seed)
    parts = np.exp(X[:, :-1])
    return parts / parts.sum(axis=1, keepdims=True), y


TABLES = {
    "make_classification": lambda: make_classification(random_state=0),
    "shares": shares,
    "total": with_total,
}


def nearly_in_line(limit=2.0**20, shift=OFF**2, L=((0, 0),)):
    """The impostor lies midway between a row and its target, but for OFF in the second column.

    A huge metric uses that, so inf F is 0. Along the line, the optimum is F(0) = 1/2. The dual matrix of the
    weight 1/2 has an eigenvalue of about −2/7 OFF².
    """
    problem = Problem([[0, 0], [1, 1], [0.5, 0.5 + OFF]], [0, 0, 1], [(0, 1)], 0.5)
    plain = checker.bracket(problem, fast, Finder, L, [], 0.01)
    return checker.bounded(plain, fast, Finder, [Shifted(limit, [(0, 1, 2)], [0.5], shift)])


def audited(bracket, form, given, tolerance=None):
    return checker.audit(Model(bracket.problem, Finder, form, given, tolerance), bracket, fast, Finder)
