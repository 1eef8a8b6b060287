"""Both replays reach one verdict, failing step and best index on runs that are aimed at the filter."""

import numpy as np
import pytest

from lmnn_verify.input.problem import Problem
from lmnncert import Run, solve, verify
from support import cases, soundness

pytestmark = pytest.mark.filterwarnings("error")
seeds = pytest.mark.parametrize("seed", range(7))


def agree(run, **options):
    fast, exact = (verify(run, replay=method, **options) for method in ("fast", "mpmath"))
    assert fast.replay == "fast"
    assert cases.outcome(fast) == cases.outcome(exact)
    for name in ("B_data", "F_best", "F_average", "W_limit"):
        assert fast.values[name].low <= exact.values[name].high, name
        assert exact.values[name].low <= fast.values[name].high, name
        assert fast.values[name].width().high <= abs(exact.values[name].high) * 1e-9, name
    return fast


def agree_honest_and_faulty(run, rng, verdict="certified"):
    assert agree(run).verdict == verdict
    t, M = rng.integers(run.T), np.array(run.M)
    # Misses from well inside the tolerance to well outside it.
    M[t + 1] += np.eye(len(M[0])) * np.abs(M[t]).max() * rng.choice([-1, 1]) * 10 ** rng.uniform(-12, -6)
    agree(cases.changed(run, M=M))


@pytest.mark.quick_slice(seed=[0])
@seeds
@pytest.mark.parametrize("spread", [0, 1e4, 1e9])
def test_hinges_an_ulp_from_zero(seed, spread):
    rng = np.random.default_rng(seed)
    problem, M = soundness.near_kinks(rng, steps=1, spread=spread)
    run = cases.honest(problem, M[0], [1e-3 if not spread else 1e-6, 1e-17, 1e-17])
    # Across 1e9, the rounding of the two short steps is many margins.
    agree_honest_and_faulty(run, rng, "certified" if spread < 1e9 else "undecided")


def test_exact_kinks_are_escalated_and_counted():
    run = cases.honest(Problem([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0.25), [[0.125]], [0.0625])
    assert agree(run).escalations >= 1
    assert verify(run, replay="mpmath").escalations == 0


@pytest.mark.quick_slice(seed=[0])
@seeds
@pytest.mark.parametrize("rank", range(4))
def test_nearly_singular_matrices(seed, rank):
    rng = np.random.default_rng(seed)
    problem = cases.blobs(rng, 9, 4, k=1)
    agree_honest_and_faulty(cases.honest(problem, cases.psd_matrix(rng, 4, rank), [0.01, 0.1, 0.01]), rng)


@pytest.mark.quick_slice(seed=[0])
@seeds
@pytest.mark.parametrize("offset", [1e6, 1e12, 1e15])
def test_data_far_from_the_origin_with_collinear_columns(seed, offset):
    rng = np.random.default_rng(seed)
    base = cases.blobs(rng, 9, 2, k=1)
    X = np.c_[base.X, base.X.sum(axis=1)] + offset * rng.normal(size=3)
    # M is large on the direction in which the data has only rounding errors, so that q cancels.
    M0 = np.eye(3) + 1e6 * np.outer([1, 1, -1], [1, 1, -1])
    agree_honest_and_faulty(cases.honest(Problem(X, base.y, base.targets, 0.5), M0, [0.01] * 3), rng)


@pytest.mark.quick_slice(power=[-150, 0, 40])
@pytest.mark.parametrize("power", [-150, -100, -75, -40, -20, 0, 15, 20, 40, 75, 100, 150])
def test_scales(power):
    rng, scale = np.random.default_rng(power + 150), 10.0**power
    base = cases.blobs(rng, 9, 2, k=1)
    problem = Problem(base.X * scale, base.y, base.targets, 0.5)
    for unit in (1.0, scale**-2):  # the margin is lost beside the distances, or is of their size
        eta = float(np.clip(0.01 * unit / scale**2, 1e-300, 1e300))
        lost = eta * scale**2 < 1e-16 * unit  # no float is a long enough step size, so M never moves
        run = cases.honest(problem, np.eye(2) * unit, [eta] * 2)
        coarse = max(unit, eta * scale**2) * scale**2 > 1e16  # rounding moves the distances by many margins
        agree_honest_and_faulty(run, rng, "undecided" if lost or coarse else "certified")


@pytest.mark.quick_slice(every=4)
@pytest.mark.parametrize("seed", range(20))
def test_subnormal_and_huge_numbers_anywhere(seed):
    rng = np.random.default_rng(seed)

    def numbers(*shape):
        sizes = rng.choice([1, 1, 0, 5e-324, 1e-310, 1e-160, 1e150, 1.7e308], 2)
        return rng.choice([1, -1, 0.7, 0.3], shape) * rng.choice([1, *sizes], shape)

    M = [np.diag(abs(numbers(2))), numbers(2, 2), numbers(2, 2)]
    mu, eta = rng.choice([0.5, 5e-324, 1]), abs(numbers(2)) + 5e-324
    agree(Run(numbers(5, 2), [0, 0, 0, 1, 1], [(0, 1), (2, 0), (3, 4)], mu, eta, M))


def test_an_ordinary_run():
    assert agree(solve(cases.blobs(np.random.default_rng(0), 40), steps=70)).certified
