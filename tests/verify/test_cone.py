"""PSD tests on fixed matrices at the edge of the cone, with honest, missing and wrong proposals."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from lmnn_verify import congruence, definite, propose
from lmnn_verify.numbers.exact import Exact, identity
from support import literal
from support.literal import from_exact


@cache
def examples(kind):
    """Symmetric matrices, each with the answer of Sylvester's criterion."""
    rng, found = np.random.default_rng(0), []
    for number in range(16):
        d = 2 + number % 3
        L = rng.integers(-3, 4, (d - number % 2, d))
        A = {
            "singular": Exact(L[1:].T @ L[1:]),
            "nudged": Exact(L[1:].T @ L[1:]) + identity(d) * (2.0**-90 * (-1) ** number),
            "late pivot": Exact(L.T @ L - np.diag([0] * (d - 1) + [number % 4])),
            "zero pivot": Exact(
                L[:1].T @ L[:1] + (1 - np.eye(d, dtype=int)) * (np.add.outer(*[range(d)] * 2) > d)
            ),
            "sparse": Exact(rng.integers(-3, 4, (d, d)) * rng.integers(0, 2, (d, d))).symmetric(),
        }[kind]
        D = Exact.of(2.0 ** (rng.integers(-40, 40, d) * (number // 8)))
        found.append(A * D * D[:, None])
    found += [
        Exact.of(A) for A in ([[0, 1], [1, 0]], [[0, -1], [-1, 9]], [[1, 2], [2, 1]], [[0, 0], [0, -1]])
    ]
    return [(A, literal.is_psd(from_exact(A))) for A in found]


KINDS = ["singular", "nudged", "late pivot", "zero pivot", "sparse"]
CASES = [examples(kind) for kind in KINDS]
kinds = pytest.mark.parametrize("cases", CASES, ids=KINDS)


def check(cases):
    for A, expected in cases:
        v = definite.negative_direction(A)
        assert (v is None) == expected
        assert expected or (v @ A @ v).fraction() < 0


@kinds
def test_with_honest_proposals(cases):
    check(cases[::2] + cases[1::6])


@kinds
@pytest.mark.parametrize("scale", [0, 1])
def test_with_useless_proposals(cases, scale, monkeypatch):
    monkeypatch.setattr(propose, "factor", lambda B: identity(len(B.ints)) * scale)
    monkeypatch.setattr(propose, "directions", lambda A: [Exact.of([0] * len(A.ints))])
    check(cases)


def test_elimination_finds_a_direction_after_several_pivots():
    rng = np.random.default_rng(1)
    for corner in ([[-1, 0], [0, 0]], [[0, 1], [1, 0]], [[0, -2], [-2, 50]], [[0, 1], [1, -1]]):
        for _ in range(4):
            T, core = (
                np.triu(rng.integers(-9, 10, (6, 6)), 1) + np.eye(6, dtype=int),
                np.diag([7, 0, 5, 3, 0, 0]),
            )
            core[4:, 4:] = corner
            A = Exact(T.T @ core @ T)
            v = definite._eliminate(A)
            assert (v @ A @ v).fraction() < 0


def test_balancing_is_a_congruence_by_a_positive_diagonal():
    for A, _ in CASES[-1]:
        B, D = map(from_exact, propose.balanced(A))
        assert (D > 0).all()
        assert (np.outer(D, D) * from_exact(A) == B).all()
        assert all(x == 0 or Fraction(1, 2) <= abs(x) < 2 for x in B.diagonal())


@pytest.mark.parametrize("d", [2, 9])
def test_clear_cases_need_no_elimination(d, monkeypatch):
    monkeypatch.setattr(definite, "_eliminate", lambda A: pytest.fail("floats should have decided"))
    R, D = Exact.of(np.random.default_rng(d).normal(size=(d - 1, d))), Exact.of(2.0 ** (20 * np.arange(d)))
    for nudge in (2.0**-35, -(2.0**-35), -(2.0**-70)):
        assert definite.is_psd((R.mT @ R + identity(d) * nudge) * D * D[:, None]) == (nudge > 0)
    for nudge in (2.0**-80, -(2.0**-80)):
        assert congruence.is_psd_with(R.mT @ R + identity(d) * nudge, identity(d)[:0]) == (nudge > 0)
    assert congruence.is_psd_with(Exact.of(np.ones((d, d))), identity(d)[1:] - identity(d)[0])


@pytest.mark.parametrize("d", [2, 9])
@pytest.mark.parametrize("scale", [2.0**-300, 2.0**300])
def test_the_shift_of_a_known_spectrum(d, scale):
    ones = np.ones((d, d))  # its least eigenvalue is 0
    assert (
        3 <= definite.shift(Exact.of((ones - 3 * np.eye(d)) * scale)).fraction() / Fraction(scale) < 3 + 1e-9
    )
    assert definite.shift(Exact.of((ones + np.eye(d)) * scale)).fraction() == 0
    assert definite.shift(Exact.of(ones * scale)).fraction() <= (0 if d == 2 else scale * 1e-9)


def test_a_short_shift_is_not_believed_and_only_the_symmetric_part_counts(monkeypatch):
    monkeypatch.setattr(propose, "shift", lambda A: Exact(1, -2))
    assert 3 <= definite.shift(Exact.of([[1, 0], [8, 1]])).fraction() <= 6
    assert not definite.is_psd(Exact.of([[1, 0], [3, 1]]))


@kinds
def test_no_relation_or_change_of_basis_changes_an_answer(cases, monkeypatch):
    monkeypatch.setattr(congruence, "ROUNDS", 1)
    for A, expected in cases[1::3]:
        d = len(A.ints)
        guesses = np.r_[np.eye(d), np.ones((1, d)), np.zeros((1, d)), np.diff(np.eye(d), axis=0)]
        assert congruence.is_psd_with(A, Exact.of(guesses)) == expected


@pytest.mark.parametrize(
    ("A", "relations"),
    [
        ([[1, 0], [0, -1]], [[1, 1], [0, 1], [0, 0]]),  # (1, 1) has vᵀAv = 0 without Av = 0
        ([[-1, 1], [1, -1]], [[1, 1], [1, 1], [2, 2]]),
        ([[0, 0], [0, -1]], [[1, 0], [1, 1]]),
        ([[-1, 0], [0, 0]], [[0, 1], [1, 1]]),
        ([[1, 1, 0], [1, 1, 0], [0, 0, -1]], [[1, -1, 0], [1, -1, 1]]),
        ([[0, 1], [1, 0]], [[1, 0], [0, 1]]),
    ],
)
def test_relations_hide_no_negative_direction(A, relations):
    assert not congruence.is_psd_with(Exact.of(A), Exact.of(relations))


@pytest.mark.parametrize("T", [[[1, 1], [1, 1]], [[1, 2], [0, 0]], [[0, 2], [0, 1]]])
def test_a_change_of_basis_must_be_invertible(T):
    A, good = Exact.of([[1, 2], [2, -1]]), Exact.of([[1, 3], [0, -1]])
    assert from_exact(congruence.transformed(A, good)).tolist() == [[1, 1], [1, -4]]
    with pytest.raises(ValueError, match="triangular"):
        congruence.transformed(A, Exact.of(T))


def test_only_a_row_of_zeros_is_left_out():
    A = Exact(np.array([[1, 1, 1], [1, 2, -1], [1, -1, 2]]))
    assert not definite.is_psd(A)
    assert not congruence.is_psd_with(A)
