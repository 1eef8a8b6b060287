"""The filter against the exact objective, with errors planted that are as large as its bounds allow."""

from fractions import Fraction

import numpy as np
import pytest
from lmnn_verify.filter.definite import FILTER
from lmnn_verify.filter.engine import FastEngine

from lmnn_verify import engine as reference
from lmnn_verify.filter import engine, gradient, hinges, rows, windows
from lmnn_verify.filter.rows import Rows
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.objective import Objective
from lmnn_verify.numbers.exact import Exact
from support import cases
from support.filter_cases import APART, ROUGH, STRETCHED, TIED, Case, tiny_blocks

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a replay turns numpy's warnings off


def test_rough_data_needs_no_exact_decision():
    source, pieces = ROUGH.check()
    assert (pieces.tolist(), source.escalations) == ([0, 1, 1, 3, 4], 0)
    assert (source.name, source.arithmetic) == ("fast", FILTER)


@pytest.mark.parametrize("case", [TIED, APART], ids=["tied", "apart"])
def test_hinges_at_zero_and_an_ulp_from_it(case):
    assert case.check()[0].escalations > 0


def test_with_tiny_blocks(monkeypatch):
    tiny_blocks(monkeypatch)
    TIED.check()


@pytest.mark.parametrize("block", [1, rows.BLOCK])
def test_hinges_that_come_and_go_at_different_steps(block, monkeypatch):
    monkeypatch.setattr(gradient, "BLOCK", block)
    source, pieces = STRETCHED.check()
    assert (pieces.tolist(), source.seen.tolist()) == ([0, 0, 2, 3, 4], [2, 3])


@pytest.mark.parametrize("slack", [[0.5] * 4, [0, 0, 2, 0], [0, 0, 100, 100]], ids=str)
def test_a_hinge_that_equals_its_error_bound_or_is_lost_in_it(slack, monkeypatch):
    monkeypatch.setattr(Rows, "slack", lambda *_: np.array(slack, dtype=float))  # h = 2 at a = 10
    STRETCHED.check()


def test_with_few_distances_held_at_a_time(monkeypatch):
    monkeypatch.setattr(engine, "HELD", 3 * (14 + len(TIED.problem.targets)))
    TIED.check()


@pytest.mark.parametrize("case", [ROUGH, TIED], ids=["rough", "tied"])
def test_with_wrong_guesses_at_the_windows(case, monkeypatch):
    def plan(rows, M, reach):
        for steps in (slice(0, 1), slice(1, 3), slice(3, 5)):
            yield windows.Window(steps, M[0] * 5 + np.tri(3) * 40, 0)

    monkeypatch.setattr(windows, "plan", plan)
    case.check()


@pytest.mark.parametrize(("steps", "Ref", "error"), [(2, 0, RuntimeError), (5, np.nan, TypeError)])
def test_a_plan_that_cannot_be_used_gives_no_enclosure(steps, Ref, error, monkeypatch):
    monkeypatch.setattr(windows, "plan", lambda *_: [windows.Window(slice(0, steps), np.eye(3) * Ref, 0)])
    if error is RuntimeError:
        with pytest.raises(RuntimeError, match="do not cover"):
            ROUGH.check()
    else:
        assert FastEngine(ROUGH.problem).enclose(ROUGH.M) is None


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("steps", [slice(1, 2), slice(0, 5)], ids=["one", "many"])
def test_distances_that_are_off_by_all_of_their_slack(sign, steps, monkeypatch):
    """Targets seem nearer and impostors farther than they are, or the other way round."""
    slack, products = np.random.default_rng(0).choice([0.01, 0.1, 0.5], 14), Rows.products

    def planted(self, M, a, b):
        error = np.where(self.labels[a] == self.labels[b], -sign, sign) * (slack[a] + slack[b]) * (a != b)
        return products(self, M, a, b) - 0.499 * error[:, None]

    def close_pairs(rows, Ref, reach, batch):  # with no pair to spare
        differences = rows.Z[:, None] - rows.Z
        close = np.vecdot(differences @ Ref.mid, differences) < np.maximum(reach, reach[:, None])
        yield np.nonzero(close & (rows.labels[:, None] < rows.labels))

    monkeypatch.setattr(Rows, "slack", lambda *_: slack)
    monkeypatch.setattr(Rows, "products", planted)
    monkeypatch.setattr(hinges, "close_pairs", close_pairs)
    part = Case(ROUGH.problem, [])
    part.M, part.points = ROUGH.M[steps], ROUGH.points[steps]
    part.check()


@pytest.mark.parametrize("most", [0, reference.MOST_SEEN])
def test_exact_values_among_the_iterates_and_elsewhere(most, monkeypatch):
    monkeypatch.setattr(reference, "MOST_SEEN", most)
    monkeypatch.setattr(hinges, "BLOCK", 5)
    source, exact = FastEngine(TIED.problem), Objective(TIED.problem)
    source.enclose(TIED.M[:2])
    for M, margin, among in [(TIED.M[1] * 3, 3, True), (TIED.M[1] / 64, 1, False)]:
        found = source.exactly(Exact.of(M), Exact(margin), **{"among_iterates": True} if among else {})
        for name, expected in vars(exact.at(Exact.of(M), Exact(margin))).items():
            assert not (getattr(found, name) - expected).sign().any(), name


@pytest.mark.parametrize("width", [0, 1e-3, 2.0**500])
def test_the_average_is_enclosed_however_roughly_it_is_known(width):
    source, S, A = FastEngine(TIED.problem), Exact.of(TIED.M[0]) * 3, Exact(3)
    found = source.average(S - abs(S) * width, S + abs(S) * (width / 8), A, lambda: S)
    assert cases.holds(found, 3 * TIED.points[0].F.fraction())


@pytest.mark.parametrize(("mu", "targets"), [(0, [(0, 1)]), (0.5, []), (5e-324, [(0, 1)]), (1, [(0, 1)])])
def test_problems_with_few_hinges_or_none(mu, targets):
    case = Case(Problem([[0], [1], [3]], [0, 0, 1], targets, mu), [[[0]], [[1]], [[-1]]])
    source = case.check()[0]
    assert source.exactly(Exact.of([[0]])).F.fraction() == Fraction(mu) * len(targets)


@pytest.mark.parametrize(("x", "m"), [(2.0**100, 2.0**-200), (1, 2.0**400), (1.7e308, 0)])
def test_numbers_past_the_range_of_the_bounds_are_left_to_exact_arithmetic(x, m):
    problem = Problem([[-x, 1], [-x, 0], [-x, 0], [x * (x > 1e300), 0]], [0, 0, 1, 1], [(0, 1), (2, 3)], 0.5)
    source, M = FastEngine(problem), np.eye(2) * m
    assert source.enclose(M[None]) is None
    assert (
        source.exactly(Exact.of(M * 2), Exact(2)).F.fraction()
        == 2 * Objective(problem).at(Exact.of(M)).F.fraction()
    )
