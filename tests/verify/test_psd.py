"""The PSD test on fixed matrices at the edge of the cone, with honest, missing and wrong witnesses."""

from fractions import Fraction
from itertools import repeat
from types import SimpleNamespace

import numpy as np
import pytest

from lmnn_solver.witnesses import Finder, definite
from lmnn_verify.filter.ball import Ball
from lmnn_verify.input.witnesses import Direction, Factor
from lmnn_verify.kernel.cone import lifts, psd_status
from lmnn_verify.numbers.bounds import Bounds
from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact, identity
from lmnn_verify.objective.matrices import Stored
from support import literal
from support.checker import is_psd
from support.claims import is_witness
from support.literal import from_exact
from support.tiny_runs import offering


def examples(kind):
    """Symmetric matrices, each with the answer of an elimination in Fractions."""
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


def offered(*witnesses):
    return offering(definite=lambda A, relations: witnesses)()


def lift(A, finder=None):
    return lifts(Exact.of(A)[None], Exact.of, finder or Finder()).size.fraction()


def as_fractions(factor):
    R, w, T = (None if part is None else from_exact(Exact.of(part)) for part in factor)
    return SimpleNamespace(R=R, w=w, T=T)


def check(cases, finder):
    for A, expected in cases:
        answer, v = is_psd(A, finder)
        assert (answer, v is None) == (TRUE if expected else FALSE, expected)
        assert expected or (v @ A @ v).fraction() < 0


@kinds
def test_our_search_decides_every_case(cases):
    check(cases[::2] + cases[1::6], Finder())


@kinds
@pytest.mark.parametrize("scale", [0, 1])
def test_elimination_decides_every_case_after_useless_witnesses(cases, scale):
    def witnesses(A, relations):
        d = A.shape[0]
        return [Direction(np.zeros(d)), Factor(np.eye(d) * scale, np.ones(d)), definite.eliminated(A)]

    check(cases, offering(definite=witnesses)())


def test_elimination_finds_a_direction_after_several_pivots():
    rng = np.random.default_rng(1)
    for corner in ([[-1, 0], [0, 0]], [[0, 1], [1, 0]], [[0, -2], [-2, 50]], [[0, 1], [1, -1]]):
        for _ in range(4):
            T = np.triu(rng.integers(-9, 10, (6, 6)), 1) + np.eye(6, dtype=int)
            core = np.diag([7, 0, 5, 3, 0, 0])
            core[4:, 4:] = corner
            A = Exact(T.T @ core @ T)
            assert is_psd(A, offered(definite.eliminated(A)))[0] == FALSE


@pytest.mark.parametrize(
    ("A", "R", "weights", "answer"),
    [
        ([[1, -1], [-1, 1]], 0, [1, 1], TRUE),
        ([[1, -1], [-1, 1 - 2.0**-53]], 0, [1, 1], UNKNOWN),
        ([[1, 2], [2, 4]], 0, [2, 1], TRUE),
        ([[1, 2], [2, 4]], 0, [1, 1], UNKNOWN),
        ([[1, 2], [2, 4]], [[1, 0], [2, 0]], [1, 1], TRUE),
        ([[1, 2], [2, 3]], [[1, 0], [2, 0]], [1, 1], UNKNOWN),
        ([[1, 0], [0, -1]], 0, [1, 0], UNKNOWN),
        ([[1, 0], [0, -1]], 0, [1, -1], UNKNOWN),
        ([[1, 2], [2, 1]], 0, [-1, -1], UNKNOWN),
        ([[-1, 0], [0, 0]], 0, [1, 1], UNKNOWN),
        ([[0, 1], [1, 1]], 0, [1, 1], UNKNOWN),
        ([[0, 0], [0, 1]], [[1, 0], [0, 0]], [1, 1], UNKNOWN),
        ([[1, 1, 1], [1, 2, -1], [1, -1, 2]], 0, [1, 1, 1], UNKNOWN),
    ],
    ids=str,
)
def test_a_factor_counts_only_if_its_remainder_is_dominant_under_positive_weights(A, R, weights, answer):
    assert is_psd(Exact.of(A), offered(Factor(np.zeros_like(A) + R, weights))) == (answer, None)


@pytest.mark.parametrize(("v", "answer"), [([0, 0], UNKNOWN), ([1, 1], UNKNOWN), ([1, 1 + 2.0**-52], FALSE)])
def test_a_direction_counts_only_if_the_form_is_negative_on_it(v, answer):
    assert is_psd(Exact.of([[1, 0], [0, -1]]), offered(Direction(v)))[0] == answer


@pytest.mark.parametrize("T", [[[1, 1], [1, 1]], [[1, 1], [0, 0]], [[0, 2], [0, 1]], [[0, 0], [0, 0]]])
def test_a_change_of_basis_must_be_invertible(T):
    singular = Factor(np.zeros((2, 2)), [1, 1], T)
    assert is_psd(Exact.of([[2, 0], [0, -1]]), offered(singular))[0] == UNKNOWN
    good = singular._replace(T=[[1, 2], [0, -1]])  # which makes the next matrix diagonal
    assert is_psd(Exact.of([[1, 2], [2, 4]]), offered(singular, good))[0] == TRUE


def test_a_search_that_never_ends_is_cut_off():
    endless = offering(definite=lambda A, relations: repeat(Direction([0])))
    assert is_psd(Exact.of([[1]]), endless()) == (UNKNOWN, None)


def test_a_search_cannot_change_the_matrix_that_it_is_shown():
    def erase(A, relations=None):
        A.ints[...] = 0
        return Factor(np.zeros(A.shape), np.ones(A.shape[:-1]))

    A, finder = Exact.of([[-1]]), offering(definite=lambda *A: [erase(*A)], factors=lambda A: erase(A)[:2])()
    assert (is_psd(A, finder)[0], lift(A, finder), A.fraction()) == (UNKNOWN, 1, -1)


@pytest.mark.parametrize("d", [2, 9, 30])
def test_clear_cases_need_no_elimination(d, monkeypatch):
    monkeypatch.setattr(definite, "eliminated", lambda A: pytest.fail("floats should have decided"))
    R, D = Exact.of(np.random.default_rng(d).normal(size=(d - 1, d))), Exact.of(2.0 ** (20 * np.arange(d)))
    for nudge in (2.0**-35, -(2.0**-35), -(2.0**-70)) if d < 30 else ():
        assert is_psd((R.mT @ R + identity(d) * nudge) * D * D[:, None], Finder())[0] == np.sign(nudge)
    for nudge in (2.0**-80, -(2.0**-80)):
        assert is_psd(R.mT @ R + identity(d) * nudge, Finder(), identity(d)[:0])[0] == np.sign(nudge)
    assert is_psd(Exact.of(np.ones((d, d))), Finder(), identity(d)[1:] - identity(d)[0])[0] == TRUE


@pytest.mark.parametrize("d", [2, 9])
@pytest.mark.parametrize("scale", [2.0**-300, 2.0**300])
def test_the_lift_of_a_known_spectrum(d, scale):
    ones = np.ones((d, d))  # its least eigenvalue is 0
    assert 3 <= lift((ones - 3 * np.eye(d)) * scale) / Fraction(scale) < 3 + 1e-9
    assert lift((ones + np.eye(d)) * scale) == 0
    assert lift(ones * scale) <= scale * 1e-9


def test_each_matrix_of_a_stack_has_a_lift_of_its_own_whatever_the_factors():
    A = [[[1, 4], [4, 2]], [[1, 2], [2, 4]], np.diag([-(2.0**-200), 1]), np.diag([1, -(2.0**200)]), np.eye(2)]
    weights = [[9, 1], [2, 1], [1, 1], [1, 1], [0, 0]]
    finder = offering(factors=lambda A: (np.zeros(A.shape), weights))()
    assert from_exact(lifts(Exact.of(A), Exact.of, finder).size).tolist() == [3, 0, 2.0**-200, 2**200, 0]


@pytest.mark.parametrize(
    ("least", "allowed", "status", "shift"),
    [
        (0, (0, 0), "proved", 0),
        (-1, (3, 4), "within_tolerance", 3),
        (-1, (4, 5), "within_tolerance", 3),
        (-1, (1, 4), "within_tolerance", 1),
        (-1, (0.5, 4), "undecided", 3),
        (-1, (0.5, 1), "undecided", 3),
        (-1, (0.5, 0.75), "refuted", 3),
    ],
    ids=str,
)
def test_how_near_a_matrix_is_to_the_cone(least, allowed, status, shift):
    M = Exact.of(np.array([[1, 3], [3, 9]]) + least * np.eye(2))  # with no factor, its lift is 2 − least
    found = psd_status(Stored(M), Bounds(*map(Exact.of, allowed)), offering(factors=lambda A: (0, 0))())
    assert (found.status, found.shift.size.fraction()) == (status, shift)
    assert is_witness(from_exact(M) + shift * np.eye(2, dtype=int), as_fractions(found.shift.witness))
    assert (found.eigenvalue is None) == (status != "refuted")
    assert status != "refuted" or -1 <= found.eigenvalue.high < -0.99


def test_the_bound_on_an_eigenvalue_does_not_depend_on_the_length_of_its_direction():
    found = psd_status(Stored(np.diag([1.0, -2])), Bounds.of(Exact(1)), offered(Direction([0, 8])))
    assert found.eigenvalue.fractions() == (-2, -2)


def test_the_lift_of_an_enclosure_is_enough_for_every_matrix_in_it():
    finder = offering(factors=lambda A: (None, None))()
    assert 3 <= lifts(Ball(np.array([[[-1.0]]]), np.array([[[2.0]]])), Ball.of, finder).size.fraction() < 9


@pytest.mark.parametrize("R", [np.ones((1, 2)), np.ones((2, 3)), np.full((2, 2), np.nan), "R", None], ids=str)
def test_a_malformed_factor_counts_as_zeros(R):
    assert is_psd(Exact.of(np.eye(2) / 8), offered(Factor(R, [1, 1])))[0] == TRUE


@kinds
def test_no_relation_changes_an_answer(cases):
    for A, expected in cases[1::3]:
        d = len(A.ints)
        guesses = np.r_[np.eye(d), np.ones((1, d)), np.zeros((1, d)), np.diff(np.eye(d), axis=0)]
        assert is_psd(A, Finder(), Exact.of(guesses))[0] == (TRUE if expected else FALSE)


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
    assert is_psd(Exact.of(A), Finder(), Exact.of(relations))[0] == FALSE
