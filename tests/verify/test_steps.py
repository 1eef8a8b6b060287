"""Each formula of a step against Fractions. The inputs are arbitrary, so no lemma can hide a wrong term."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.witnesses import Spectrum
from lmnn_verify.kernel.kink_weights import Kinks
from lmnn_verify.kernel.step import Checked, Setting, Steps, step_distance
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.objective.exact import Point
from lmnn_verify.objective.matrices import Stored
from support import cases, literal
from support.literal import fractions, from_exact
from support.tiny_runs import checked, offering, plane, replays

pytestmark = pytest.mark.usefixtures("probed_elsewhere")


def inner(A, B):
    return (A * B).sum()


def size(A):
    return float(inner(A, A)) ** 0.5


def ends(bounds):
    return [float(end[0].fraction()) for end in (bounds.low, bounds.high)]


def arbitrary(rng, d=2):
    """One step, and in Fractions its M, P, G and scalars."""
    M, (G, more) = rng.normal(size=(2, d, d)), rng.normal(size=(2, d, d))
    G, more, (eta, terms, extra, kappa, F, F_next) = G + G.T, more + more.T, rng.random(6)
    point = Point(Exact.of([F, F_next]), Exact.of([G, G * 9]), Exact.of([terms, 9]), *np.zeros((2, 2), int))
    kinks = Kinks(None, None, False, False, Exact.of(more), Exact.of(extra), Exact.of(kappa))
    eta, terms, extra, kappa, F, F_next = scalars = fractions([eta, terms, extra, kappa, F, F_next])
    steps = Steps(Exact.of, 0, M, scalars[:1].astype(float), point, kinks)
    matrices = literal.symmetric(M[0]), literal.symmetric(M[1]), fractions(G) + fractions(more)
    return steps, matrices, (eta, terms + extra, kappa, F, F_next)


@pytest.mark.parametrize("seed", range(3))
def test_the_formulas(seed):
    steps, (M, P, G), (eta, terms, kappa, F, F_next) = arbitrary(np.random.default_rng(seed))
    Z = fractions([[2, 0.3], [0.3, 1]])
    found = Checked(
        steps,
        Setting("", 0.25, "float64", Exact(5), Exact([1, 1]), Stored(Z.astype(float)), Exact(7)),
        Finder(),
    )
    Y, eps = M - eta * G, found.distance.eps.high.fraction()
    w = eta**2 * inner(G, G) + inner(P, P) - inner(Y, Y) + 2 * eta * kappa
    assert steps.w.fraction() == w
    assert {name: slack.fraction() for name, slack in found.slacks.items()} == {
        "gradient_bound": 25 - inner(G, G),
        "convexity": 7 - F - inner(G, Z - M) + kappa,
        "convexity_next": F_next - F - inner(G, P - M) + kappa,
        "descent": w + 2 * eps * Z.trace() - 2 * eta * (F - 7) - inner(P - Z, P - Z) + inner(M - Z, M - Z),
    }
    for A, shift in ((P - Y, eps), (M, found.shift.size.fraction())):
        assert literal.is_psd(A + shift * np.eye(2, dtype=int))
    assert float(found.shift.size.fraction()) == pytest.approx(
        max(-np.linalg.eigvalsh(M.astype(float))[0], 0)
    )
    s = size(M) + float(eta * terms)
    assert ends(found.scale) + ends(found.allowed) == pytest.approx([s, s, s / 4, s / 4])


@pytest.mark.parametrize(
    "signs", [(1, -1, 1), (-1, 1, -1), (1, 1, 1), (-1, -1, -1), (0, 1, 0), (-1, 0, 1)], ids=str
)
@pytest.mark.parametrize("error", [1, 1e-3])
def test_the_distance_under_any_witness_is_the_lemmas(signs, error):
    rng = np.random.default_rng(0)
    steps, (M, P, G), (eta, *_) = arbitrary(rng, 3)
    Y, stored = M - eta * G, fractions(steps.stored[1])
    values, U = np.linalg.eigh(Y.astype(float))
    U, values = U + rng.normal(size=(3, 3)) * error, abs(values) * signs
    found = step_distance(steps, Spectrum(U[None], values[None]))
    P1, N1 = (fractions(U) * fractions(np.maximum(sign * values, 0)) @ fractions(U).T for sign in (1, -1))
    r = size(Y - P1 + N1) + float(inner(P1, N1)) ** 0.5
    for bounds, A, radius in (
        (found.miss, stored - P1, r),
        (found.move, M - P1, r),
        (found.eps, P - Y - N1, 0),
    ):
        assert ends(bounds) == pytest.approx([max(size(A) - radius, 0), size(A) + radius], rel=1e-12)
    assert from_exact(found.eps.high)[0] ** 2 >= inner(P - Y - N1, P - Y - N1)


def largest_miss(run):
    """By an eigen-decomposition of 400 bits."""
    context, misses = mpmath.MPContext(), []
    context.prec = 400

    def matrix(A):
        return context.matrix([[context.mpf(x.numerator) / x.denominator for x in row] for row in A])

    for t, eta in enumerate(fractions(run.eta)):
        M = literal.symmetric(run.M[t])
        values, U = context.eigsy(matrix(M - eta * literal.G(*cases.parts(run.problem), M)))
        projection = U * context.diag([max(value, 0) for value in values]) * U.T
        misses.append(context.mnorm(matrix(fractions(run.M[t + 1])) - projection, "f"))
    return Fraction(int(max(misses) * 2**300), 2**300)


@replays
@settings(max_examples=25)
@given(cases.seeds, st.sampled_from([0, 1e-12, 1e-6, 1]), st.sampled_from([(), (1,)]))
def test_step_error_holds_the_largest_miss_and_little_else(replay, seed, noise, cuts):
    rng = np.random.default_rng(seed)
    run = cases.honest(cases.blobs(rng, 4, 3, 2, 1), np.eye(3), [0.3, 0.1])
    M = np.array(run.M)
    M[rng.integers(1, 3)] += rng.normal(size=(3, 3)) * noise
    result = checked(run := cases.changed(run, M=M), replay, cuts=cuts)
    (low, high), slack = result.values["step_error"].fractions(), Fraction(1, 2**290)
    assert low - slack <= largest_miss(run) <= high + slack
    assert high - low < 1e-11 * result.trace["scale"].max()


@replays
def test_a_finer_witness_is_tried_where_the_first_does_not_decide(replay):
    def spectra(start, Y):
        yield np.zeros(Y.shape), np.zeros(Y.shape[:-1])
        yield from Finder().spectra(start, Y)
        pytest.fail("the second witness decides")

    run = plane(np.diag([2, 1]), np.diag([1, 1 + 2.0**-40]))
    assert checked(run, replay, offering(spectra=spectra)).certified
