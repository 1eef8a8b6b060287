"""No plainly wrong solver is certified. benchmarks/foreign_runs.py runs the whole sweep."""

from functools import cache

import numpy as np
import pytest

import lmnncert
from support.faults import State
from support.honest import sample
from support.sweep import PLAINLY_WRONG, STEPS, settings, verdict, worst_miss
from support.textbook import Loop, by_gram, clip, dataset

T = 3


@cache
def all_settings(data):
    return list(settings(*dataset(data), T))


@pytest.mark.quick_slice(every=8)
@pytest.mark.parametrize("fault", STEPS)
def test_a_fault_that_misses_by_much_is_never_certified(fault):
    seed = list(STEPS).index(fault)
    for setting in all_settings("tie_free") + sample(all_settings("wine"), 2, seed):
        run = setting.run(fault, T, range(T) if seed % 2 else range(1, T))
        if worst_miss(run, setting.loop) > PLAINLY_WRONG:
            assert verdict(run) != "certified", setting


def test_the_sweep_measures_a_miss_rightly():
    for setting in all_settings("tie_free"):
        honest, stuck = (worst_miss(setting.run("no_move", T, at), setting.loop) for at in ((), range(T)))
        assert stuck == pytest.approx(1)
        assert honest < 1e-4 or setting.dtype == "float32"


@cache
def own_run():
    """On wine with a column in still smaller units, where a step is a millionth of M."""
    X, y = dataset("wine")
    return lmnncert.solve(X * np.append(np.ones(12), 30), y, steps=8)


KINDS = "floor_0.001 floor_0.0001 absolute_eigenvalues step_halved no_move wrong_sign margin_zero"


@pytest.mark.quick_slice(every=3)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("fault", KINDS.split())
def test_short_steps_beside_a_large_metric_do_not_hide_a_wrong_solver(fault, dtype):
    own = own_run()
    loop = Loop(own.X.astype(dtype), own.y, own.targets, distances=by_gram)

    def step(t, M, eta, G):
        return STEPS[fault](State(loop, M[t], eta, G, M[t]))

    run = loop.run(own.T, M0=own.M[0], step=step, adjust=lambda t, *_: float(own.eta[t]))
    assert worst_miss(run, loop) > 0.02
    assert lmnncert.verify(run).verdict in (("refuted",) if dtype == "float64" else ("refuted", "undecided"))


def test_hinges_far_from_their_kink_do_not_certify_a_wrong_margin():
    loop = Loop.on("wine", "float32", distances=by_gram)

    def step(t, M, eta, G):
        return clip(M[t] - eta * loop.combine(loop.hinges(M[t], 0) > 0, 0.5, 0.5))

    result = lmnncert.verify(loop.run(10, step=step, adjust=lambda *_: 1e-7))
    assert result.verdict == "undecided"
    assert "wrong margin" in result.reason
