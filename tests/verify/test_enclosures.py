"""Every value that a replay prints holds the value from a literal triple loop over Fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from lmnn_verify.engine import engine
from lmnn_verify.ledger import Ledger

from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.numbers.exact import Exact
from lmnncert import verify
from support import cases, literal
from support.cases import holds, honest, parts
from support.tiny_runs import literal_values

replays = pytest.mark.parametrize("replay", ["mpmath", "fast"])
LINE = Problem([[0], [1], [3]], ["A", "A", "B"], [(0, 1)], 0.25)


@replays
@given(cases.problems(), cases.seeds)
def test_F_G_and_B_are_the_theorems(replay, problem, seed):
    M = literal.symmetric(np.random.default_rng(seed).integers(-1, 3, (problem.d,) * 2) / 2)
    source = engine(replay, problem)
    point = source.exactly(Exact.of(M.astype(float)))
    assert point.F.fraction() == literal.F(*parts(problem), M)
    assert np.all(literal.from_exact(point.G) == literal.G(*parts(problem), M))
    assert source.objective.B.fraction() == literal.B_data(*parts(problem))
    rows, mu = literal.fractions(problem.X), Fraction(problem.mu)
    pull = sum((rows[i] - rows[j]) @ (rows[i] - rows[j]) for i, j in problem.targets)
    push = sum(a @ a + b @ b for a, b in literal.hinges(*parts(problem)[:3]) if 1 + a @ M @ a > b @ M @ b)
    assert point.terms.fraction() == (1 - mu) * pull + mu * push


def replayed(run, **options):
    """The result, and the ε_t that the replay chose."""
    chosen, enter = [], Ledger.enter

    def spy(ledger, entry):
        chosen.extend(literal.from_exact(entry.proved["eps"].bounds()[1]))
        enter(ledger, entry)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Ledger, "enter", spy)
        return verify(run, **options), chosen


def check_values(run, replay):
    d, eye = run.problem.d, np.eye(run.problem.d, dtype=int)
    Z = literal.fractions(np.eye(d) + np.ones((d, d)) / 4)
    result, eps = replayed(run, replay=replay, comparator=Z.astype(float))
    if not holds(result.values["epsilon"], sum(eps)):  # W was close to its limit, so ε was taken exactly
        eps = replayed(run, replay="mpmath")[1]
    assert all(size >= 0 for size in eps)
    expected, M, F, R_squared = literal_values(run, eps, Z)
    eta, A, W, limit = literal.fractions(run.eta), expected["A_T"], expected["W"], expected["W_limit"]
    assert set(result.values) == {*expected, "R", "psd_shift"}
    for name, value in expected.items():
        assert holds(result.values[name], value), name
        assert float(result.values[name].width()) <= 1e-9 * (1 + abs(value) + limit), name
    low, high = result.values["R"].fractions()
    assert low**2 <= R_squared <= high**2
    shift = result.values["psd_shift"].fractions()[1]
    assert all(literal.is_psd(matrix + shift * eye) for matrix in M)
    assert (result.checks["psd"] == "proved") == all(map(literal.is_psd, M))
    assert (result.checks["guarantee"] == "proved") == (limit >= W)
    assert result.best_index == F.index(min(F))
    assert 2 * sum(eta * F) - 2 * A * expected["F_comparator"] <= R_squared + W
    return result


@replays
@settings(max_examples=120)
@given(cases.honest_runs())
@example(honest(LINE, [[0.125]], [1.0]))  # T = 1, d = 1, at an exact kink
@example(honest(Problem([[1, 2]], [0], [], 0.5), np.eye(2), [1.0, 1.0]))  # no targets: every F ties
@example(honest(Problem([[0], [1]], [0, 0], [(0, 1)], 0.0), [[4]], [1.0, 1.0]))  # one class, ‖G‖ = B_data
@example(honest(Problem([[1, 1]] * 3, [0, 0, 1], [(0, 1)], 1.0), np.eye(2), [0.3]))  # duplicates
def test_honest_runs_are_certified_with_true_values(replay, run):
    assert check_values(run, replay).verdict == "certified"


@replays
@settings(max_examples=60)
@given(cases.honest_runs(), cases.seeds)
def test_any_other_sequence_is_refuted_with_true_values(replay, run, seed):
    rng, M = np.random.default_rng(seed), np.array(run.M)
    t = rng.integers(run.T)
    M[t + 1 :] += rng.normal(size=M[t + 1 :].shape) + 0.01
    result = check_values(cases.changed(run, M=M), replay)
    assert (result.verdict, result.first_failure.step) == ("refuted", t)
