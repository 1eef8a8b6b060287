"""The PSD test must never accept a false case, and must decide every true one."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmnn_verify import definite, propose
from lmnn_verify.numbers.exact import Exact, identity
from support import literal
from support.cases import psd_matrix, seeds


@st.composite
def matrices(draw):
    """On the edge of the cone: exactly singular, singular up to rounding, or a tiny step from either."""
    rng, d = np.random.default_rng(draw(seeds)), draw(st.integers(1, 4))
    rank, kind = draw(st.integers(0, d)), draw(st.sampled_from(["integers", "rounded", "anything"]))
    L = Exact.of(rng.integers(-2, 3, (rank, d)))
    A = {
        "integers": L.mT @ L + Exact.of(np.zeros((d, d))),
        "rounded": Exact.of(psd_matrix(rng, d, rank)),
        "anything": Exact.of(rng.integers(-1, 3, (d, d))),
    }[kind]
    A += Exact(rng.integers(-1, 2, (d, d)), -draw(st.sampled_from([50, 400]))) * draw(st.integers(0, 1))
    D = Exact.of(2.0 ** rng.integers(-500, 500, d)) if draw(st.booleans()) else Exact.of(np.ones(d))
    return (A * D * D[:, None]).symmetric()


def check(A):
    v, M = definite.negative_direction(A), literal.from_exact(A)
    assert (v is None) == literal.is_psd(M)
    if v is not None:
        assert literal.from_exact(v) @ M @ literal.from_exact(v) < 0


@settings(max_examples=300)
@given(matrices())
def test_the_answer_is_sylvesters_and_a_refutation_has_a_witness(A):
    check(A)


@settings(max_examples=200)
@given(matrices(), seeds)
def test_wrong_proposals_change_no_answer(A, seed):
    rng = np.random.default_rng(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(propose, "factor", lambda B: Exact.of(rng.integers(-1, 2, B.ints.shape) / 2))
        patch.setattr(propose, "directions", lambda A: [Exact.of(rng.integers(-1, 2, len(A.ints)))])
        check(A)


@given(matrices())
def test_the_shift_is_enough_and_no_more_than_needed(A):
    eps, d = definite.shift(A), len(A.ints)
    M, size = literal.from_exact(A), eps.fraction()
    assert literal.is_psd(literal.from_exact(A + identity(d) * eps))
    assert (size == 0) == literal.is_psd(M)
    spare = abs(M).max() * Fraction(1, 10**12)
    assert size <= spare or not literal.is_psd(M + np.eye(d, dtype=int) * (size - spare))


def test_a_shift_that_is_proposed_too_small_is_not_believed(monkeypatch):
    monkeypatch.setattr(propose, "shift", lambda A: Exact(1, -10))
    assert definite.shift(Exact.of([[1, 4], [4, 1]])).fraction() >= 3


def test_only_the_symmetric_part_counts():
    assert definite.is_psd(Exact.of([[1, 5], [-5, 1]]))
    assert not definite.is_psd(Exact.of([[1, 0], [3, 1]]))
    assert definite.shift(Exact.of([[1, 0], [6, 1]])).fraction() >= 2


def test_a_large_singular_matrix_is_decided():
    L = Exact.of(np.random.default_rng(0).integers(-9, 10, (10, 30)))
    assert definite.is_psd(L.mT @ L)
    assert not definite.is_psd(L.mT @ L - identity(30) * 2.0**-300)
