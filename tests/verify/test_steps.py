"""Each formula of a step against Fractions. The inputs are arbitrary, so no lemma can hide a wrong term."""

from types import SimpleNamespace

import numpy as np
import pytest
from lmnn_verify.checks import EXACT, Arithmetic, Steps
from lmnn_verify.filter.definite import FILTER
from lmnn_verify.stretch import Stretch

from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from support import literal
from support.literal import fractions, from_exact

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a replay turns numpy's warnings off


def steps_of(M, G, eta, terms, *, arithmetic=EXACT, F=0, kappa=0, F_next=0):
    M, G = (arithmetic.of(np.array(x, dtype=float)) for x in (M, G))
    eta, F, terms, kappa, F_next = (
        arithmetic.of(np.zeros(len(eta)) + x) for x in (eta, F, terms, kappa, F_next)
    )
    return Steps(arithmetic, M, eta, F, G, terms, kappa, lambda: F_next)


def inner(A, B):
    return (A * B).sum()


def test_the_formulas():
    rng = np.random.default_rng(0)
    M, G, (Z, numbers) = rng.normal(size=(3, 2, 2)), rng.normal(size=(2, 2, 2)), rng.random((2, 5, 2))
    M[1] += 9 * np.eye(2)
    G, Z = G + G.mT, Z[:2] + Z[:2].T
    steps = steps_of(M, G, numbers[0], numbers[1], F=numbers[2], kappa=numbers[3], F_next=numbers[4])
    convexity = steps.convexity_slack(Exact.of(Z) - steps.M, Exact(7))
    descent, Z = steps.descent_slack(Exact.of(Z), Exact(7)), fractions(Z)
    for t, (eta, terms, F, kappa, F_next) in enumerate(fractions(numbers.T)):
        here, P, g = literal.symmetric(M[t]), literal.symmetric(M[t + 1]), fractions(G[t])
        Y, skew, eps = here - eta * g, fractions(M[t + 1]) - fractions(M[t + 1].T), steps.eps[t].fraction()
        w = eta**2 * inner(g, g) + inner(P, P) - inner(Y, Y) + 2 * eta * kappa
        growth = inner(P - Z, P - Z) - inner(here - Z, here - Z)
        for found, expected in [
            (steps.w, w),
            (steps.skew_squared, inner(skew, skew)),
            (steps.PN_squared, inner(P @ (P - Y), P @ (P - Y))),
            (convexity, 7 - F - inner(g, Z - here) + kappa),
            (steps.convexity_next, F_next - F - inner(g, P - here) + kappa),
            (descent, w + 2 * eps * Z.trace() - 2 * eta * (F - 7) - growth),
        ]:
            assert found[t].fraction() == expected
        for A, shift in ((P - Y, eps), (P, steps.lift[t].fraction())):
            assert literal.is_psd(A + shift * np.eye(2, dtype=int))
            assert float(shift) == pytest.approx(max(-np.linalg.eigvalsh(A.astype(float))[0], 0))
        norm_M, norm_P, norm_N = (float(inner(A, A)) ** 0.5 for A in (here, P, P - Y))
        s = norm_M + float(eta * terms)
        assert [scale.floats()[t] for scale in steps.scales] == pytest.approx([s, s * (norm_P + norm_N)])


def test_the_gradient_bound_is_on_the_frobenius_norm():
    G = [np.diag([3, 4]), np.diag([3, 4 + 2.0**-50])]
    assert steps_of(np.zeros((3, 2, 2)), G, [1, 1], 0).gradient_bound(Exact(5)).tolist() == [TRUE, FALSE]


#: A shift only has to be enough, so a generous one must change no answer.
GENEROUS = Arithmetic(EXACT.of, EXACT.psd, lambda A: EXACT.shift(A) * 4, EXACT.skew)
#: For each part of `update`: P and N that miss it by x, and the x that a tolerance of 1/s allows.
MISSES = {
    "P": (lambda x: (np.diag([-x, 0]), np.zeros((2, 2))), 1),
    "N": (lambda x: (np.zeros((2, 2)), np.diag([0, -x])), 1),
    "PN": (lambda x: (np.diag([x, 0]), np.diag([x, 0])), 2),
    "skew": (lambda x: (np.array([[0, x], [-x, 0]]), np.zeros((2, 2))), 8**-0.5),
}


@pytest.mark.parametrize("arithmetic", [EXACT, GENEROUS, FILTER], ids=["exact", "generous", "fast"])
@pytest.mark.parametrize("part", MISSES)
def test_each_step_of_a_stack_gets_its_own_answer(arithmetic, part):
    (miss, edge), tolerance, s = MISSES[part], 2.0**-20, np.array([1.0, 64, 8, 2]) * 2.0**20
    factors = np.array([0, 1.001, 0.999, 1.001])
    P, N = map(np.array, zip(*(miss(x) for x in s * tolerance * edge * factors), strict=True))
    M = np.r_[np.zeros((1, 2, 2)), P]
    G = N - np.diff(M + M.mT, axis=0) / 2
    steps = steps_of(M, G, [1] * 4, s, arithmetic=arithmetic)
    found = np.r_[steps.update(tolerance), steps.psd(tolerance)]
    expected = np.array([TRUE, FALSE] * 2 + [TRUE, FALSE if part == "P" else TRUE] * 2)
    # The filter may leave open whether an enclosed matrix of zeros is PSD.
    assert ((found == expected) | ((found == UNKNOWN) & (expected == TRUE) & (arithmetic is FILTER))).all()


@pytest.mark.parametrize("part", ["P", "N"])
def test_an_open_part_of_update_does_not_hide_a_false_one(part):
    P, N = MISSES[part][0](1.0)
    steps = steps_of([np.zeros((2, 2)), P], [N - P], [1], 1, arithmetic=FILTER)
    assert steps.update(0.0).tolist() == [FALSE]


def test_only_the_exact_arithmetic_settles_an_open_answer():
    rough = np.array([TRUE, FALSE, UNKNOWN, UNKNOWN, UNKNOWN, FALSE, UNKNOWN], dtype=np.int8)
    exact = [FALSE, TRUE, TRUE, FALSE, FALSE, TRUE, UNKNOWN]
    stretch = Stretch(None, None, None, SimpleNamespace(start=10, stop=17, failures={"early": 3}))
    vars(stretch).update(steps=rough, exact=lambda t: np.array([exact[t]]))
    assert list(stretch.failures(np.asarray)) == [1, 3, 4, 5, 6]
    assert list(stretch.failures(np.asarray, np.arange(7) >= 4)) == [1, 3, 5]
    stretch.check("early", np.asarray)
    stretch.check(
        "open", lambda answers: np.where(rough == FALSE, TRUE, rough) if answers is rough else answers
    )
    stretch.check("true", np.ones_like)
    assert stretch.entry.failures == {"early": 3, "open": 13}
    assert (stretch.holds(np.ones_like), stretch.holds(np.asarray)) == (True, False)


def test_shifts_of_very_different_sizes_share_an_exponent():
    sizes = np.array([2.0**-200, 0, 2.0**200])
    found = from_exact(EXACT.shift(Exact.of(-sizes[:, None, None])))
    assert ((fractions(sizes) <= found) & (found <= fractions(sizes * 1.001))).all()


def test_one_false_step_does_not_excuse_the_others():
    skewed, zero = np.array([[0, 1], [-1, 0]]), np.zeros((2, 2))
    steps = steps_of([zero, skewed, zero], [zero, -np.eye(2)], [1, 1], 1)
    assert steps.update(1e-10).tolist() == [FALSE, FALSE]
