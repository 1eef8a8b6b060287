"""Every value that a replay prints holds the value from a literal triple loop over Fractions."""

import numpy as np
import pytest
from hypothesis import example, given, settings

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.problem import Problem
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.replays import REPLAYS
from support import cases, literal
from support.cases import honest, parts
from support.tiny_runs import LINE, replayed, replays

pytestmark = pytest.mark.usefixtures("probed_elsewhere")
NAMES = {"B_data", "F_best", "F_average", "F_comparator", "W", "W_limit", "A_T", "R", "epsilon"}
NAMES |= {"ledger_bound", "theorem_bound", "psd_shift", "step_error"}


@replays
@given(cases.problems(), cases.seeds)
def test_F_G_and_B_are_the_theorems(replay, problem, seed):
    M = literal.symmetric(np.random.default_rng(seed).integers(-1, 3, (problem.d,) * 2) / 2)
    source = REPLAYS[replay](problem, Finder())
    point = source.at(Exact.of(M.astype(float)))
    assert point.F.fraction() == literal.F(*parts(problem), M)
    assert np.all(literal.from_exact(point.G) == literal.G(*parts(problem), M))
    assert source.B_data.interval().fractions() == (literal.B_data(*parts(problem)),) * 2
    assert point.terms.fraction() == literal.terms(*parts(problem), M)


def check_values(run, replay):
    d = run.problem.d
    result = replayed(run, replay=replay, comparator=np.eye(d) + np.ones((d, d)) / 4)
    limit = float(result.values["W_limit"])
    assert set(result.values) == NAMES
    for name, value in result.values.items():
        assert float(value.width()) <= 1e-9 * (1 + abs(float(value)) + limit), name
    return result


@pytest.mark.quick_slice(replay=["fast"])
@replays
@settings(max_examples=120)
@given(cases.honest_runs())
@example(honest(LINE, [[0.125]], [1.0]))  # T = 1, d = 1, at an exact kink
@example(honest(Problem([[1, 2]], [0], [], 0.5), np.eye(2), [1.0, 1.0]))  # no targets: every F ties
@example(honest(Problem([[0], [1]], [0, 0], [(0, 1)], 0.0), [[4]], [1.0, 1.0]))  # one class, ‖G‖ = B_data
@example(honest(Problem([[1, 1]] * 3, [0, 0, 1], [(0, 1)], 1.0), np.eye(2), [0.3]))  # duplicates
def test_honest_runs_are_certified_with_true_values(replay, run):
    assert check_values(run, replay).verdict == "certified"


@pytest.mark.quick_slice(replay=["fast"])
@replays
@settings(max_examples=60)
@given(cases.honest_runs(), cases.seeds)
def test_any_other_sequence_is_refuted_with_true_values(replay, run, seed):
    rng, M = np.random.default_rng(seed), np.array(run.M)
    t = rng.integers(run.T)
    M[t + 1 :] += rng.normal(size=M[t + 1 :].shape) + 0.01
    result = check_values(cases.changed(run, M=M), replay)
    assert (result.verdict, result.first_failure.step) == ("refuted", t)
