"""The solver's runs pass the exact replay on awkward data, with every iterate proved PSD."""

import numpy as np
import pytest

import lmnncert
from support.descents import bundled
from support.hard_cases import HARD_CASES, NORMAL, THIRDS

CASES = HARD_CASES | {"wine": bundled("wine", 9)[:2]}


def assert_certified(run):
    result = lmnncert.verify(run, replay="mpmath")
    assert result.verdict == "certified", result.first_failure
    assert result.checks["psd"] == "proved"


@pytest.mark.quick_slice(mu=[0.5])
@pytest.mark.parametrize("mu", [0, 0.5, 1])
@pytest.mark.parametrize("case", CASES)
def test_the_defaults(case, mu):
    assert_certified(lmnncert.solve(*CASES[case], mu=mu, steps=6))


@pytest.mark.quick_slice(every=3)
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("start, rule", [(0, "sqrt"), (1, "constant")])
def test_starts_that_sit_on_kinks(case, start, rule):
    X, y = CASES[case]
    M0 = start * np.eye(X.shape[1]) / max(np.ptp(X, axis=0).max() / 10, 1) ** 2
    assert_certified(lmnncert.solve(X, y, M0=M0, rule=rule, steps=3))


@pytest.mark.parametrize("scale", [1e-150, 1e-100, 1e100, 1e150])
def test_extreme_units_with_listed_steps(scale):
    run = lmnncert.solve(NORMAL * scale, THIRDS, M0=np.eye(3), eta=[0.01 / scale**2] * 3)
    result = lmnncert.verify(run, replay="mpmath")
    assert (result.first_failure, result.steps_untested, result.checks["psd"]) == (None, 0, "proved")
    assert result.certified == (scale < 1)  # beside huge distances, rounding outweighs the margin


@pytest.mark.quick_slice(every=5)
@pytest.mark.parametrize("mu", [0.01, 0.5, 1])
@pytest.mark.parametrize("seed", range(8))
def test_rounding_in_a_fitted_start_does_not_cost_the_guarantee(seed, mu):
    X = np.random.default_rng(seed).normal(size=(6, 3)) * [1, 1e4, 1]
    result = lmnncert.verify(lmnncert.solve(X, THIRDS[:6], mu=mu, steps=8), replay="mpmath")
    assert result.checks["guarantee"] == "proved"
