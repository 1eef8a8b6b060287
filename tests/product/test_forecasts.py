"""What the forecasts of time respond to. How near they come is for benchmarks/estimates.py to say."""

import math
import os

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import lmnncert
from lmnn_verify.input.problem import Problem
from lmnncert.api.problems import make_problem
from lmnncert.data import BUNDLED, bundled
from lmnncert.execution import cost, jobs
from lmnncert.execution.traits import traits

FORECASTS = {
    "solve": lambda problem, workers=1: jobs.solving(problem, 200, workers).seconds,
    "check": lambda problem, workers=1: jobs.checking(problem, 200, "fast", workers, None).seconds,
    "optimum": lambda problem, workers=1: jobs.optimum(problem, 1e-6, None, workers).seconds,
    "comparator": lambda problem, workers=1: jobs.comparator(problem, 1e-6, workers).seconds,
}
every_forecast = pytest.mark.parametrize("forecast", FORECASTS.values(), ids=FORECASTS)

pytestmark = pytest.mark.filterwarnings("error")


def blobs(n, d, apart, classes=4):
    random, y = np.random.default_rng(0), np.arange(n) % classes
    return apart * random.normal(size=(classes, d))[y] + random.normal(size=(n, d)), y


def chained(X, y):
    """A problem that needs no search for targets: each row's is the next of its class."""
    rows = np.arange(len(X) - 4)
    return Problem(X, y, np.column_stack([rows, rows + 4]), 0.5)


@pytest.mark.parametrize(("n", "d", "apart"), [(300, 3, 1), (1200, 8, 0.5), (900, 40, 0.2)])
def test_the_sample_finds_about_as_many_hinges_as_the_solver_starts_with(n, d, apart):
    run = lmnncert.solve(*blobs(n, d, apart), steps=1)
    q, (i, j) = cdist(run.X, run.X, "mahalanobis", VI=run.M[0]) ** 2, run.targets.T
    active = ((q[i] < 1 + q[i, j, None]) & (run.y[i, None] != run.y)).sum()
    assert active / 2 < traits(run.problem).first < 2 * active


@pytest.mark.parametrize("name", BUNDLED)
def test_the_sample_tells_whether_the_solver_will_fit_its_start(name):
    run = lmnncert.solve(bundled(name), steps=1)
    isotropic = np.array_equal(run.M[0], run.M[0][0, 0] * np.eye(run.problem.d))
    assert traits(run.problem).uneven != isotropic


def test_the_sample_finds_the_rank_of_redundant_columns():
    X, y = blobs(400, 5, 1)
    assert traits(make_problem(X @ np.random.default_rng(1).normal(size=(5, 60)), y)).rank == 5


@every_forecast
def test_classes_that_overlap_are_forecast_to_take_longer(forecast):
    parted, mixed = (make_problem(*blobs(1500, 12, apart)) for apart in (5, 0))
    assert forecast(mixed) > 2 * forecast(parted)


@every_forecast
@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_a_forecast_does_not_depend_on_the_unit(forecast, scale):
    X, y = blobs(200, 6, 1)
    assert forecast(chained(X * scale, y)) == forecast(chained(X, y))


@every_forecast
@pytest.mark.parametrize(
    "problem",
    [
        Problem([[0], [1]], [0, 1], [], 0.5),
        Problem([[0], [1]], [0, 0], [(0, 1)], 0.5),
        Problem([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0),
        Problem([[0], [1], [3]], [0, 0, 1], [(0, 1)], 1),
        Problem(np.zeros((3, 2)), [0, 0, 1], [(0, 1)], 0.5),
        Problem([[1e308, 5e-324], [-1e308, 0], [1e308, 0]], [0, 0, 1], [(0, 1)], 0.5),
    ],
)
def test_a_degenerate_problem_is_forecast_to_be_short(forecast, problem):
    assert 0 < forecast(problem) < 1


def test_the_first_steps_on_many_rows_are_the_dearest():
    X, y = blobs(200_000, 2, 1000)
    problem = chained(X, y)
    first, early, late = (jobs.solving(problem, steps).seconds for steps in (10, 200, 210))
    assert first > 10 * (late - early) > 0
    assert min(forecast(problem) for forecast in FORECASTS.values()) > 120


def test_a_narrower_gap_is_forecast_to_take_longer():
    problem = make_problem(*blobs(300, 20, 1))
    seconds = [cost.optimum(problem, gap) for gap in (1e300, 1e-3, 1e-6, 0)]
    assert seconds == sorted(set(seconds)) and math.isfinite(seconds[-1])


@every_forecast
def test_workers_shorten_a_forecast_until_the_cores_are_full(forecast, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    problem = chained(*blobs(4000, 3, 1))
    one, two, four, many = (forecast(problem, workers) for workers in (1, 2, 4, 64))
    assert one > two > four == many > one / 4


def test_workers_are_neither_counted_nor_advised_where_the_solver_ignores_them(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    few, many = (chained(*blobs(n, 3, 1)) for n in (3999, 4000))
    assert jobs.solving(few, 200, 4) == jobs.solving(few, 200, 1)
    assert "workers" not in jobs.solving(few, 200).remedy and "workers" in jobs.solving(many, 200).remedy


@pytest.mark.parametrize("name", BUNDLED)
def test_the_optimum_of_a_bundled_set_is_cheap_beside_any_run(name):
    assert cost.optimum_is_cheap(lmnncert.solve(bundled(name), steps=1), 1e-6)


def test_the_optimum_of_wide_data_is_dear_beside_a_short_run():
    problem = chained(*blobs(2000, 300, 0.3))
    run = lmnncert.Run(problem.X, problem.y, problem.targets, 0.5, [1.0], np.zeros((2, 300, 300)))
    assert not cost.optimum_is_cheap(run, 1e-6)
