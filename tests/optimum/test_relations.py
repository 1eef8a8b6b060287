"""The PSD test for dual matrices is right whatever help it is given, and the search's help is exact."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lmnn_solver.optimum.span import relations
from lmnn_solver.witnesses import Finder
from lmnn_verify.numbers.exact import FALSE, TRUE, Exact
from support import literal
from support.checker import is_psd

SMALL = st.integers(-2, 2)


@given(
    R=arrays(np.int64, (3, 4), elements=SMALL),
    w=arrays(np.int64, 4, elements=SMALL),
    nudge=st.sampled_from([0.0, 1.0, -1.0, 2.0**-60, -(2.0**-60), 2.0**-400, -(2.0**-400)]),
    guesses=arrays(np.int64, (3, 4), elements=st.integers(-1, 1)),
)
def test_agrees_with_an_elimination_in_fractions(R, w, nudge, guesses):
    A = Exact(R.T @ R) + Exact(np.outer(w, w)) * nudge
    expected = TRUE if literal.is_psd(literal.from_exact(A)) else FALSE
    assert is_psd(A, Finder(), Exact(guesses))[0] == expected


def test_relations_span_the_null_space_exactly():
    X = np.random.default_rng(0).normal(size=(5, 9))
    targets = np.array([(0, 1), (1, 2), (2, 0), (3, 4)])
    found, rows = relations(X, targets), literal.fractions(X)
    assert not ((rows[targets[:, 0]] - rows[targets[:, 1]]) @ found.T).any()
    assert [np.flatnonzero(v)[-1] for v in found] == [3, 4, 5, 6, 7, 8]
