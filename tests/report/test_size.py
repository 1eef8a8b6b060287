"""A report stays under 5 MB, however large the run."""

import json

import numpy as np
import pytest

import lmnncert
from lmnncert.presentation.report import frames, scene, series
from support.reports import Report, unpack

LIMIT = 5_000_000


def data(n, d, classes):
    return np.random.default_rng(0).normal(size=(n, d)), np.arange(n) % classes


def report_on(run, tmp_path):
    result = lmnncert.verify(run)
    lmnncert.write_report(result, tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < LIMIT
    return result, Report(tmp_path / "report.html")


@pytest.mark.slow
def test_ten_thousand_steps_leave_room_for_the_fullest_pictures(tmp_path):
    result, long = report_on(lmnncert.solve(*data(12, 2, 2), steps=10_000), tmp_path)
    assert result.certified
    assert long.column("step").tolist() == list(range(10_000))

    # A small M puts every row inside every margin.
    X, y = data(scene.ROWS, frames.EIGENVALUES, 2)
    run = lmnncert.solve(X, y, k=scene.TARGETS, mu=0, M0=np.eye(X.shape[1]) / 1000, eta=[1e-12])
    full = report_on(run, tmp_path)[1].data["scene"]
    (frame,) = full["frames"]
    frame["picture"]["close"] = frame["picture"]["close"][:1] * scene.FOCUSES
    points = unpack(frame["picture"]["close"][0]["points"], "<i2")
    assert len(points) == 4 * (scene.TARGETS + scene.NEIGHBOURS)
    full["frames"] *= len(long.data["scene"]["frames"])
    assert len(long.source.encode()) - len(json.dumps(long.data["scene"])) + len(json.dumps(full)) < LIMIT


def test_a_longer_run_is_thinned_but_keeps_its_failure_and_its_best_step(tmp_path, monkeypatch):
    monkeypatch.setattr(series, "STEPS", 20)
    monkeypatch.setattr(frames, "FRAMES", 5)
    run = lmnncert.solve(*data(12, 2, 2), steps=300)
    M = np.array(run.M)
    M[124] *= 1.5
    result, report = report_on(lmnncert.Run(run.X, run.y, run.targets, run.mu, run.eta, M), tmp_path)
    steps = report.column("step").astype(int)
    pictured = {frame["step"] for frame in report.data["scene"]["frames"]}
    assert result.first_failure.step == 123
    assert {0, 123, result.best_index, 299} <= pictured <= set(steps)
    assert len(steps) <= 24
    assert (report.column("F") == result.trace["F"][steps]).all()
    assert f"only {len(steps)} steps" in report.text["steps"]


@pytest.mark.slow
def test_twenty_thousand_rows_in_many_classes(tmp_path):
    _, report = report_on(lmnncert.solve(*data(20_000, 3, 500), mu=0, steps=2), tmp_path)
    shown = report.data["scene"]
    assert shown["rows"] == 20_000
    assert scene.ROWS / 2 < len(shown["marks"]) <= scene.ROWS
    assert len(shown["classes"]) + shown["unnamed"] == 500


def test_many_features(tmp_path):
    _, report = report_on(lmnncert.solve(*data(20, 120, 2), steps=3), tmp_path)
    assert report.data["scene"]["ranks"][-1] == 120
    # No matrix and no row is in the page, so its size does not grow with d.
    assert len(report.text["data"]) < 8 * 120 * 120 / 4
