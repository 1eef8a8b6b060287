"""Cases in which a verdict is right, but a careless sentence or status about it would not be."""

import numpy as np
import pytest

from lmnncert import InputError, load, summary, verify, write_report
from lmnncert.testing import assert_certified
from support.cases import holds
from support.tiny_runs import pulled, replays


@replays
def test_steps_too_short_to_test_are_counted_and_said(replay, tmp_path):
    run = pulled([[[2]], [[1]], [[1 + 4e-11]], [[1 - 7e-11]]], [1, 4e-11, 1.1e-10])  # step 1 goes uphill
    with pytest.warns(UserWarning, match="1 of 3 steps"):
        result = assert_certified(run, replay=replay)
    assert result.to_json()["steps_below_tolerance"] == 1
    assert result.to_json()["steps_untested"] == 1 and "2 of 3 steps" in summary(result).splitlines()[0]
    write_report(result, tmp_path / "page.html")
    assert "2 of 3 steps" in (tmp_path / "page.html").read_text("utf-8")
    strict = verify(run, replay=replay, tolerance=1e-14)
    assert (strict.first_failure.step, strict.steps_below_tolerance) == (1, 0)


@replays
def test_a_best_iterate_outside_the_cone_is_not_called_the_comparator(replay):
    text = summary(verify(pulled([[[-m]] for m in range(5)], [1] * 4), replay=replay))
    assert "for Z the comparator" in text
    assert "comparator: best, made PSD" in text


@replays
def test_a_large_singular_matrix_is_taken_as_psd(replay):
    result = verify(
        pulled([np.eye(9), np.ones((9, 9))], [1]), replay=replay, tolerance=0, comparator=np.ones((9, 9))
    )
    assert result.checks["psd"] == "proved"
    assert "not PSD" not in result.first_failure.message
    assert holds(result.values["F_comparator"], 1)


def test_the_figure_for_an_eigenvalue_of_rounding_size_is_a_true_bound():
    with pytest.raises(InputError, match=r"M_0 .* -1\.0e-30 or less"):
        verify(pulled([np.diag([1, -1.05e-30]), np.zeros((2, 2))], [1]), tolerance=0)


@replays
@pytest.mark.parametrize("size", [4, 2**20])
def test_a_refuted_run_exactly_at_the_limit_keeps_its_guarantee(replay, size):
    result = verify(pulled([np.eye(2) * size, [[size - 1, 1], [-1, size]]], [1]), replay=replay)
    assert (result.verdict, result.checks["guarantee"]) == ("refuted", "proved")


@replays
def test_an_iterate_that_is_barely_psd_is_proved_so(replay):
    L = np.random.default_rng(0).integers(-9, 10, (29, 30))
    M = (L.T @ L).astype(float)
    M[np.diag_indices(30)] = np.nextafter(M.diagonal(), np.inf)
    assert verify(pulled([M, M], [1e-300]), replay=replay).checks["psd"] == "proved"


@pytest.mark.parametrize("name", ["format", "kind", "precision", "mu"])
def test_an_empty_array_of_huge_shape_is_refused(name, tmp_path):
    arrays = {"X": [[0]], "y": [0], "targets": [], "mu": 0, "eta": [1], "M": [[[0]], [[0]]]}
    np.savez(tmp_path / "run.npz", **arrays | {name: np.empty((2**39, 0))})
    with pytest.raises(InputError, match=name):
        load(tmp_path / "run.npz")
