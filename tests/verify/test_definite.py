"""The PSD test must never accept a false case, and must decide every true one."""

from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.witnesses import Direction, Factor
from lmnn_verify.kernel.cone import lifts, psd_status
from lmnn_verify.numbers.bounds import Bounds
from lmnn_verify.numbers.exact import FALSE, TRUE, Exact, identity
from lmnn_verify.objective.matrices import Stored
from support import literal
from support.cases import psd_matrix, seeds
from support.checker import is_psd
from support.tiny_runs import offering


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


def check(A, finder):
    (answer, v), M = is_psd(A, finder), literal.from_exact(A)
    assert answer == (TRUE if literal.is_psd(M) else FALSE)
    assert answer == TRUE or literal.from_exact(v) @ M @ literal.from_exact(v) < 0


@settings(max_examples=300)
@given(matrices())
def test_the_answer_is_the_literal_one_and_a_refutation_has_a_witness(A):
    check(A, Finder())


@settings(max_examples=200)
@given(matrices(), seeds)
def test_wrong_witnesses_change_no_answer_and_leave_the_lift_enough(A, seed):
    rng, d = np.random.default_rng(seed), A.shape[0]
    (R, T), (weights, v) = rng.integers(-1, 2, (2, d, d)) / 2, rng.integers(-1, 3, (2, d))
    wrong = [Direction(v), Factor(R, weights), Factor(R, weights, T)]
    finder = offering(
        definite=lambda *given: [*wrong, *Finder().definite(*given)],
        factors=lambda A: (R[None], weights[None]),
    )()
    check(A, finder)
    assert literal.is_psd(literal.from_exact(A + identity(d) * lifts(A[None], Exact.of, finder).size[0]))


@given(matrices())
def test_the_shift_is_enough_and_no_more_than_needed(A):
    found, d = psd_status(Stored(A), Bounds.of(abs(A).sum() * 2), Finder()), len(A.ints)
    M, size = literal.from_exact(A), found.shift.size.fraction()
    assert literal.is_psd(M + np.eye(d, dtype=int) * size)
    assert (size == 0) == (found.status == "proved") == literal.is_psd(M)
    spare = abs(M).max() * Fraction(1, 10**12)
    assert size <= spare or not literal.is_psd(M + np.eye(d, dtype=int) * (size - spare))


def test_a_large_singular_matrix_is_decided():
    L = Exact.of(np.random.default_rng(0).integers(-9, 10, (10, 30)))
    assert is_psd(L.mT @ L, Finder())[0] == TRUE
    assert is_psd(L.mT @ L - identity(30) * 2.0**-300, Finder())[0] == FALSE
