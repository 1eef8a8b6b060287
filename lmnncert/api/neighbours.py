"""The error of a nearest-neighbour vote on held-out rows. It is measured, and never proved."""

import numpy as np
from numpy.typing import ArrayLike

from lmnn_verify.input.arrays import Floats


def error(train_X: Floats, train_y: ArrayLike, test_X: Floats, test_y: ArrayLike, k: int) -> float:
    """The share of the test rows that their k nearest training rows misname.

    A tied vote goes to the label that sorts first, as in scikit-learn. An unseen label counts as an error.

    >>> error(np.array([[0.0], [9.0]]), ["A", "B"], np.array([[1.0], [2.0]]), ["A", "B"], k=1)
    0.5
    """
    from lmnn_solver.models.neighbours import predict

    names, labels = np.unique(np.asarray(train_y), return_inverse=True)
    guesses = names[predict(np.asarray(train_X, float), labels, np.asarray(test_X, float), k)]
    return float(np.mean(guesses.astype(object) != np.asarray(test_y).astype(object)))
