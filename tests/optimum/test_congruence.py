"""The PSD test for dual matrices is right whatever help it is given, and the search's help is exact."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from lmnn_verify.congruence import is_psd_with, transformed

from lmnn_solver.optimum.span import relations
from lmnn_verify.numbers.exact import Exact, identity
from support import literal

SMALL = st.integers(-2, 2)


@given(
    R=arrays(np.int64, (3, 4), elements=SMALL),
    w=arrays(np.int64, 4, elements=SMALL),
    nudge=st.sampled_from([0.0, 1.0, -1.0, 2.0**-60, -(2.0**-60), 2.0**-400, -(2.0**-400)]),
    guesses=arrays(np.int64, (3, 4), elements=st.integers(-1, 1)),
)
def test_agrees_with_the_principal_minors(R, w, nudge, guesses):
    A = Exact(R.T @ R) + Exact(np.outer(w, w)) * nudge
    assert is_psd_with(A, Exact(guesses)) == literal.is_psd(literal.from_exact(A))


@pytest.mark.parametrize("guess", [(0, 1), (1, 1), (0, 0)])
def test_a_false_relation_hides_nothing(guess):
    # (1, 1) has vᵀAv = 0 without Av = 0.
    assert not is_psd_with(Exact(np.diag([1, -1])), Exact(np.array([guess])))


def test_a_true_relation_clears_one_column_only():
    A = Exact(-np.array([[1, -1], [-1, 1]]))
    assert not is_psd_with(A, Exact(np.array([[1, 1], [1, 1], [2, 2]])))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_nearly_singular_matrix_needs_no_elimination(sign, monkeypatch):
    monkeypatch.setattr("lmnn_verify.definite._eliminate", lambda A: pytest.fail("too slow at this size"))
    R = Exact.of(np.random.default_rng(0).normal(size=(25, 30)))
    A = R.mT @ R + identity(30) * (sign * 2.0**-80)
    assert is_psd_with(A, Exact(np.zeros((0, 30), dtype=int))) == (sign > 0)


@pytest.mark.parametrize("T", [[[1, 1], [1, 1]], [[1, 1], [0, 0]]])
def test_a_singular_change_of_basis_is_refused(T):
    with pytest.raises(ValueError, match="triangular"):
        transformed(Exact(np.diag([1, -1])), Exact(np.array(T)))


def test_relations_span_the_null_space_exactly():
    X = np.random.default_rng(0).normal(size=(5, 9))
    targets = np.array([(0, 1), (1, 2), (2, 0), (3, 4)])
    found, rows = relations(X, targets), literal.fractions(X)
    assert not ((rows[targets[:, 0]] - rows[targets[:, 1]]) @ found.T).any()
    assert [np.flatnonzero(v)[-1] for v in found] == [3, 4, 5, 6, 7, 8]
