"""On large data, figures and brackets are enclosed before they are exact. Here small data take that path."""

import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import lmnncert
from lmnn_solver.witnesses import Finder
from lmnn_verify.filter import objective
from lmnn_verify.filter.ball import Ball
from lmnn_verify.input.problem import Problem, Run
from lmnn_verify.kernel.bounded import Shifted
from lmnn_verify.kernel.cone import lift
from lmnn_verify.kernel.dual import Dual
from lmnn_verify.kernel.models import Model
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.objective import sums
from lmnn_verify.objective.matrices import Lifted, Stored, Weighted
from lmnn_verify.objective.sums import cleared_columns, dual_terms, enclosed_sum, exact_sum
from lmnn_verify.replays import fast
from support import cases, literal, oracle
from support.cases import holds, parts
from support.checker import bounded, bracket
from support.literal import fractions, from_exact
from support.soundness import inside
from support.tiny_runs import LINE, ROUNDED, ZIGZAG, replayed

SAMPLES = Path(__file__).parents[1] / "optimum" / "samples"


@pytest.fixture(autouse=True)
def _everything_is_large(monkeypatch):
    monkeypatch.setattr(objective, "SMALL", 0)


def blobs(seed=0, scale=1.0, offset=0.0):
    base = cases.blobs(np.random.default_rng(seed), 12, 3, 3, 2, 0.3)
    return Problem(base.X * scale + offset, base.y, base.targets, base.mu)


def is_enclosed(value):
    low, high = value.fractions()
    return 0 < high - low < 1e-9 * high


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (1, 1e9), ([1e-40, 1, 1e40], 0), (1e-200, 0), (1e200, 0), (0, 3)]
)
def test_B_data_is_held_narrowly_wherever_the_data_lie(scale, offset):
    problem = blobs(scale=np.array(scale), offset=offset)
    with np.errstate(all="ignore"):
        low, high = fast(problem, Finder()).B_data.interval().fractions()
    assert low <= literal.B_data(*parts(problem)) <= high <= low * (1 + Fraction(1, 10**9))


@pytest.mark.parametrize("comparator", [None, np.eye(2), np.ones((2, 2))])
def test_the_figures_of_a_run_hold_the_literal_ones(comparator):
    result = replayed(lmnncert.solve(ROUNDED, steps=3), comparator=comparator)
    assert result.certified
    assert all(is_enclosed(result.values[name]) for name in ("B_data", "F_best", "F_comparator"))


@pytest.mark.parametrize("steps", [None, 600])
def test_the_average_is_taken_between_true_bounds(steps):
    """A long run is summed in several blocks."""
    run = lmnncert.solve(ROUNDED, steps=steps) if steps else ROUNDED
    total = sum(Fraction(eta) * literal.symmetric(M) for eta, M in zip(run.eta, run.M, strict=False))
    low, high = map(from_exact, Weighted(run).under(Ball.of).bounds())
    exact = from_exact(Weighted(run).exact)
    assert ((low <= total) & (total == exact) & (total <= high) & (high - low < 1e-12)).all()


def slanted(scale=1.0):
    """With a weight of 1/8 on the hinge (0, 1, 2), the dual matrix has the eigenvalues −1/2 and 3/2."""
    X = np.array([[0, 0], [1, 1], [3, 3], [1, -1]])
    return Problem(X * scale, [0, 0, 1, 0], [(0, 1), (0, 3)], 0.25)


@pytest.mark.parametrize("scale", [2.0**-8, 1, 2.0**8])
@pytest.mark.parametrize("shift", [0.01, 0.4, np.nextafter(0.5, 0), 0.5, 0.6])
def test_an_enclosed_dual_matrix_needs_its_whole_shift(scale, shift):
    plain = bracket(slanted(scale), fast, Finder, [[0, 0]], [], 0)
    found = bounded(plain, fast, Finder, [Shifted(1, [(0, 1, 2)], [1 / 8], shift * scale**2)])
    assert (found.bounded is not None) == (shift >= 0.5)


@pytest.mark.parametrize("scale", [1e-200, 1e100, 1e153, 1e200, 1e300])
def test_a_dual_matrix_beyond_the_floats_is_still_judged(scale):
    flaws = [
        bracket(slanted(scale), fast, Finder, [[0, 0]], [Dual([(0, 1, 2)], [weight])], 0).first_failure
        for weight in (1 / 16, 1 / 8)
    ]
    assert flaws[0] is None and flaws[1].message.endswith("A_k is not PSD")


def test_a_run_with_no_rounding_is_still_called_exact():
    assert set(replayed(ZIGZAG).checks.values()) == {"proved"}


def test_a_W_that_equals_its_limit_is_decided_exactly():
    run = Run([[0], [1]], [0, 0], [(0, 1)], 0.0, [0.25, 0.25], [[[1]], [[0.75]], [[0.5]]])
    result = replayed(run)
    assert result.checks["guarantee"] == "proved"
    assert result.values["W"] == result.values["W_limit"]


def test_a_refutation_says_what_the_exact_replay_says():
    run = Run(*parts(LINE), [1], [[[0.25]], [[-0.5]]])
    enclosed, exact = (lmnncert.verify(run, replay=replay).first_failure for replay in ("fast", "mpmath"))
    assert (enclosed.step, enclosed.check) == (exact.step, exact.check)
    assert "eigenvalue" in enclosed.message


def test_B_data_is_summed_across_blocks(monkeypatch):
    monkeypatch.setattr(sums, "BLOCK", 72)
    problem = blobs()
    for of in (Exact.of, Ball.of):
        assert holds(sums.data_bound(problem, of).interval(), literal.B_data(*parts(problem)))


def test_a_lifted_matrix_has_its_shift_added():
    lifted = Lifted(Stored(np.array([[1.0, 4], [0, 3]])), Exact(2))
    assert from_exact(lifted.exact).tolist() == [[3, 2], [2, 5]]
    assert inside(lifted.under(Ball.of), from_exact(lifted.exact))


def test_a_column_must_be_level_on_every_pair_to_be_cleared():
    X = np.r_[np.zeros(1500), 1.0][:, None]
    problem = Problem(X, [0, 0, *[1] * 1499], [(0, 1)], 0.5)
    triples, none = np.array([(0, 1, l) for l in range(2, 1501)]), Exact(np.zeros((0, 1), int))
    assert cleared_columns(problem, triples[:-1], none).all()
    assert not cleared_columns(problem, triples, none).any()
    assert not cleared_columns(problem, triples, Exact(np.ones((1, 1), int))).any()
    assert not cleared_columns(problem, triples, Exact(np.ones((1, 2), int))).any()


@pytest.mark.parametrize(("offset", "block"), [(0, 1 << 18), (0, 50), (1e9, 50)])
def test_the_dual_matrix_is_the_literal_one(offset, block, monkeypatch):
    monkeypatch.setattr(sums, "BLOCK", block)
    rng = np.random.default_rng(1)
    base = cases.blobs(rng, 18, 2, 3, 1, 0.3)
    problem = Problem(base.X + offset, base.y, base.targets, base.mu)
    X, mu = fractions(problem.X), Fraction(problem.mu)
    triples = np.array(
        [(i, j, l) for i, j in problem.targets for l in np.flatnonzero(problem.y != problem.y[i])]
    )
    a = rng.random(len(triples)) * problem.mu

    def C(p, q):
        return np.outer(X[p] - X[q], X[p] - X[q])

    expected = sum((1 - mu) * C(i, j) for i, j in problem.targets)
    expected += sum(Fraction(w) * (C(i, j) - C(i, l)) for (i, j, l), w in zip(triples, a, strict=True))
    assert inside(enclosed_sum(problem.X, dual_terms(problem, triples, a), Ball.of), expected)
    assert (from_exact(exact_sum(Exact.of(problem.X), dual_terms(problem, triples, a))) == expected).all()


@pytest.mark.parametrize(("excess", "feasible"), [(-1e-3, True), (0, True), (2.0**-56, False), (1e-3, False)])
@pytest.mark.parametrize("columns", [[1], [1, 0], [1, 1]], ids=["plain", "constant", "repeated"])
def test_weights_pass_just_when_the_dual_matrix_is_psd(excess, feasible, columns):
    """It is a multiple of 3/4 − 8a."""
    problem = Problem(LINE.X * columns, LINE.y, LINE.targets, LINE.mu)
    dual = Dual([(0, 1, 2)], [3 / 32 + excess])
    proved = bracket(problem, fast, Finder, np.eye(problem.d), [dual], 1e-6)
    assert (proved.first_failure is None) == feasible
    oracle.judge_bracket(proved, problem)


@pytest.mark.parametrize("seed", range(3))
def test_a_bracket_follows_from_its_witnesses_and_needs_no_exact_product(seed, monkeypatch):
    problem = blobs(seed)
    found = lmnncert.optimum(problem, gap=1e-3)
    monkeypatch.delattr(Exact, "__matmul__")
    proved = bracket(
        problem, fast, Finder, found.components, [Dual(found.triples, found.weights * 0.999)], 0.01
    )
    assert proved.verdict == "certified"
    assert is_enclosed(proved.upper)
    oracle.judge_bracket(proved, problem)


@pytest.mark.parametrize(
    ("relations", "cleared"),
    [
        ([], [3]),
        ([[1, 1, -1, 0, 0]], [2, 3]),
        ([[1, 1, -1, 0, 0], [2, 2, -2, 0, 0], [0] * 5], [2, 3]),
        ([[1, -1, 1, 0, 0], [1, 0, 0, 0, 0], [0, 0, 0, 0, 1]], [3]),  # these are false
    ],
)
def test_only_true_null_vectors_clear_a_column(relations, cleared):
    """The third column is a total. The last two follow the class, and no hinge meets the last class."""
    X = [[0, 1, 1, 7, 0], [2, 5, 7, 7, 0], [3, 1, 4, 7, 1], [1, 1, 2, 8, 2]]
    problem, given = Problem(X, [0, 0, 1, 2], [(0, 1)], 0.5), Exact(np.array(relations, int).reshape(-1, 5))
    assert np.flatnonzero(cleared_columns(problem, np.array([[0, 1, 2]]), given)).tolist() == cleared


@pytest.mark.parametrize("wrong", [0, 1])
def test_a_singular_dual_matrix_is_judged_rightly_even_if_its_relation_is_false(wrong):
    base = blobs()
    X = np.rint(base.X * 8)
    X = np.c_[X, X.sum(axis=1)]
    found = lmnncert.optimum(X, base.y, targets=base.targets, gap=1e-3)
    X[found.triples[0, 2], 3] += wrong
    problem = Problem(X, base.y, base.targets, 0.5)
    dual = Dual(found.triples, found.weights * 0.999, found.relations)
    proved = bracket(problem, fast, Finder, found.components, [dual], 0.01)
    assert wrong or proved.verdict == "certified"
    oracle.judge_bracket(proved, problem)


def test_an_enclosure_does_not_widen_a_narrow_bracket():
    dual = Dual([(0, 1, 2)], [3 / 32])
    proved = bracket(Problem(LINE.X * [1, 1], *parts(LINE)[1:]), fast, Finder, np.eye(2) / 4, [dual], 1e-6)
    assert proved.values["F_star"].fractions() == (Fraction(3, 32),) * 2


def test_the_upper_end_is_exact_where_that_decides_the_verdict():
    problem = Problem([[0], [1], [5 / 4]], [0, 0, 1], [(0, 1)], 0.25)  # F(0) = 1/4 is optimal
    assert bracket(problem, fast, Finder, [[0]], [Dual([(0, 1, 2)], [0.25])], 0).verdict == "certified"
    # F(1/16) = 11/64, which is 1.75 above 1/16, relatively.
    for gap, verdict in ((1.75, "certified"), (np.nextafter(1.75, 0), "undecided")):
        assert bracket(LINE, fast, Finder, [[0.25]], [Dual([(0, 1, 2)], [1 / 16])], gap).verdict == verdict


@pytest.mark.parametrize("name", ["optimum", "audit_metric", "audit_components"])
def test_stored_claims_that_are_narrower_than_an_enclosure_still_pass(name):
    path = SAMPLES / f"{name}.npz"
    assert lmnncert.check_proof(path).to_json() == lmnncert.check_proof(path, replay="mpmath").to_json()
    assert lmnncert.check_proof(path).verdict == "certified"


def test_an_enclosed_bracket_can_be_stored_and_copied(tmp_path):
    problem = blobs()
    found = lmnncert.optimum(problem, gap=1e-3)
    proved = bracket(
        problem, fast, Finder, found.components, [Dual(found.triples, found.weights * 0.999)], 0.01
    )
    lmnncert.save(proved, tmp_path / "proof.npz")
    run = lmnncert.solve(problem, steps=2)
    for replay in ("fast", "mpmath"):
        assert lmnncert.check_proof(tmp_path / "proof.npz", replay=replay).verdict == "certified"
        assert lmnncert.verify(run, replay=replay, comparator=pickle.loads(pickle.dumps(proved))).certified


@pytest.mark.parametrize("M", [np.eye(3), np.ones((3, 3)), np.diag([1, 1, -1e-14]), np.diag([1, 1, -1e-3])])
def test_an_audit_holds_the_literal_gap(M):
    problem = blobs()
    audit = lmnncert.audit(problem, metric=M, gap=1e-3)
    oracle.judge_audit(audit, problem, literal.symmetric(M))
    assert (audit.verdict == "refuted") == (M[2, 2] < -1e-6)
    assert holds(audit.values["F_model"], literal.F(*parts(problem), literal.symmetric(M)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1e308, 1e-300])
def test_a_model_of_any_size_raises_no_float_flag(size):
    with np.errstate(all="raise"):
        assert Model(blobs(), Finder, "metric", np.eye(3) * size, None, fast).psd.status == "proved"


@pytest.mark.parametrize("size", [1, 1e-60, 1e-100, 1e-200, 1e200])
def test_a_lift_is_small_beside_its_matrix(size):
    M = np.array([[1, 1], [1, 1 - 2.0**-50]]) * size
    with np.errstate(all="ignore"):
        shift = lift(Stored(M), Ball.of, Finder()).size.fraction()
    assert oracle.is_psd_after(fractions(M), shift)
    assert shift < 1e-12 * size


def test_a_product_of_many_columns_is_enclosed():
    rng = np.random.default_rng(0)
    R, weights = rng.random((2, 300)), rng.random((1, 300))
    assert inside(Ball(R).gram(Ball(weights)), (fractions(R) * fractions(weights)) @ fractions(R).T)
