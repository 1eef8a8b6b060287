"""The search finds the kinks that a verdict needs, and no others."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import lmnncert
from lmnn_solver.witnesses import Finder
from lmnn_verify.replays import REPLAYS, fast
from support.checker import check_run
from support.sweep import settings
from support.textbook import Loop, by_gram, clip, dataset, float_targets


def coin(h):
    tosses = np.random.default_rng(1).random(h.shape) < 0.5
    return np.where(abs(h) < 4 * np.finfo(h.dtype).eps, tosses, h > 0)


def short_steps(dtype, size, weight):
    """On zoo, whose kinks at the identity are many. They are within the tolerance, but not the 1% rule."""
    return Loop.on("zoo", dtype, weight=weight).run(1, size=size)


@pytest.mark.parametrize("weight", [lambda h: h >= 0, coin], ids=["formula", "coin"])
@pytest.mark.parametrize(("dtype", "size"), [("float64", 2e-10), ("float32", 5e-5)])
def test_kinks_are_found_for_the_sake_of_the_one_percent_rule(dtype, size, weight):
    run = short_steps(dtype, size, weight=weight)
    without, result = check_run(run, fast, Finder), lmnncert.verify(run)
    assert "1%" in without.reason
    assert result.checks["update"] == "within_tolerance"
    assert result.kinks > 0


@pytest.mark.parametrize(
    "run",
    [
        partial(Loop.on("iris", "float32", distances=by_gram).run, 4),
        partial(Loop.on("zoo", weight=lambda h: h >= 0).run, 4, size=2e-10),
        partial(Loop.on("iris", weight=coin).run, 2),
    ],
    ids=["float32", "short", "coin"],
)
def test_the_outcome_depends_on_neither_the_replay_nor_the_cuts(run):
    run, outcomes = run(), set()
    for replay, cuts in (("fast", ()), ("fast", range(run.T)), ("mpmath", [1])):
        result = check_run(run, REPLAYS[replay], partial(Finder, run.problem), cuts=cuts)
        outcomes.add((result.verdict, result.best_index, result.kinks))
    assert len(outcomes) == 1
    assert result.kinks > 0


def test_kinks_that_lift_a_clipped_eigenvalue_are_found():
    """Under γ the step ends at 0, and a small change in the weights changes nothing."""
    X, y = np.array([[0.0], [0.75], [1.25], [9.0]]), np.array([0, 0, 1, 0])
    loop = Loop(X, y, np.array([(0, 1)]), weight=lambda h: np.where(h == 0, 0.4, h > 0))
    run = loop.run(1, adjust=lambda *_: 8.0)
    assert 1 - 8 * 0.5 * 0.75**2 < 0 < run.M[1][0, 0]
    result = lmnncert.verify(run)
    assert result.certified
    assert result.kink_weights[0].weights == pytest.approx([0.4])


def far_flip(size):
    """Hinges of 1/8 and, twice, of 0 are at rounding level in float32. The solver gets the first wrong."""
    X = np.array([[0, 0], [8, 0], [0, 8], [8, 1], [8, -1]]) + 1000
    loop = Loop(X.astype("f4"), np.array([0, 0, 1, 1, 1]), np.array([(0, 1)]), weight=lambda h: h > 0.2)
    return loop.run(1, M0=np.diag([1 - 7 / 512, 1]), size=size)


def test_a_far_weight_is_offered_only_to_avoid_a_refutation():
    run = far_flip(0.1)
    assert check_run(run, fast, Finder).verdict == "refuted"
    needed, loose = lmnncert.verify(run), lmnncert.verify(run, tolerance=1)
    assert (needed.verdict, needed.kinks) == ("undecided", 1)
    assert needed.finding.cause.name == "FAR_KINKS"
    assert not any(kinks.far for kinks in loose.kink_weights.values())


@pytest.mark.parametrize("factor", [0, 0.9, 1.1])
def test_kinks_do_not_cover_for_a_wrong_length_of_a_short_step(factor):
    X, y = dataset("iris")
    X = (X * 10).round()
    loop = Loop(X, y, float_targets(X, y))
    # Half the tolerance. At the tolerance itself, last bits decide whether kinks avert a refutation.
    run = loop.run(1, size=5e-11, step=lambda t, M, eta, G: clip(M[t] - factor * eta * G))
    result = lmnncert.verify(run)
    assert (result.verdict, result.kinks) == ("undecided", 0)


def on_wine_in_float32():
    """From our own start, where the checker takes hinges of up to 0.04 for rounding."""
    chosen = ("raw", "float32", "own")
    return next(s for s in settings(*dataset("wine"), 4) if (s.scaling, s.dtype, s.start) == chosen)


def test_unlikely_kinks_that_imitate_a_lost_impostor_certify_nothing():
    result = lmnncert.verify(on_wine_in_float32().run("lost_impostor", 4, range(4)))
    assert result.verdict == "undecided"


@pytest.mark.parametrize("margin", [1.001, 1.002, 1.005])
@pytest.mark.parametrize("data", ["iris", "wine"])
def test_fitted_weights_do_not_certify_a_margin_that_is_slightly_off(data, margin):
    setting = next(
        s for s in settings(*dataset(data), 4) if (s.scaling, s.dtype, s.start) == ("raw", "float32", "own")
    )
    run = replace(setting, loop=replace(setting.loop, weight=lambda h: h > 1 - margin)).run("no_move", 4, ())
    result = lmnncert.verify(run)
    assert not (result.certified and result.kinks)


def test_a_solver_that_does_flip_unlikely_kinks_is_not_refuted():
    setting = on_wine_in_float32()
    loop = replace(setting.loop, weight=lambda h: h > np.random.default_rng(1).uniform(-0.02, 0.02, h.shape))
    run = replace(setting, loop=loop).run("no_move", 4, ())
    assert check_run(run, fast, Finder).verdict == "refuted"
    assert lmnncert.verify(run).verdict == "undecided"


def test_a_usual_formula_needs_no_scipy(tmp_path):
    lmnncert.save(Loop.on("iris", distances=by_gram).run(1), tmp_path / "run.npz")
    code = "import sys, lmnncert; assert lmnncert.verify('run.npz').kinks; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, timeout=300)
