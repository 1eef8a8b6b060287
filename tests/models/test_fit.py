"""The command `fit`: what it saves, says and refuses."""

import re
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lmnncert
from lmnncert.api import fitting


def advice(warning):
    return re.search(r"--drop .*(?=\.$)|--early-stopping", warning)[0]


def blobs(n, d, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(n) % 3
    return 0.6 * rng.normal(size=(3, d))[y] + rng.normal(size=(n, d)), y


def test_the_test_is_marked_as_measured_and_the_next_command_works(run, fit):
    said = fit("--test new.csv -o 'my model.npz'")
    assert re.search(r"Measured, not proved, on 40 test rows: 3-NN error, Euclidean [\d.]+%", said)
    Path("new.csv").rename("NEW.csv")
    run(said.rpartition("lmnncert ")[2])
    assert len(pd.read_csv("OUT.csv")) == 40


def test_dimensions(fit):
    fitted = fit("--dimensions 2 --json")
    assert (fitted["path"], fitted["dimensions"], fitted["test"]) == ("model.npz", 2, None)
    assert lmnncert.load_model("model.npz").transform("new.csv").shape == (40, 2)


@pytest.mark.parametrize(
    ("flags", "limit"), [("--dimensions 1", "above the optimum"), ("--early-stopping", "far from optimal")]
)
def test_json_says_what_is_certified_of_a_model_that_is_not_the_optimum(fit, flags, limit):
    fitted = fit(f"{flags} --json")
    assert fitted["verdict"] == "certified" and limit in fitted["finding"]


def test_a_model_is_saved_when_time_runs_out(fit):
    assert "undecided" in fit("--time-limit 0", 3)
    assert len(lmnncert.load_model("model.npz").transform("new.csv")) == 40


@pytest.mark.parametrize("flags", ["", "--dimensions 2", "--early-stopping"])
def test_ctrl_c_keeps_the_best_model(fit, monkeypatch, flags):
    def interrupted(*arguments, real=fitting.fit, **keywords):
        signal.raise_signal(signal.SIGINT)
        return real(*arguments, **keywords)

    monkeypatch.setattr(fitting, "fit", interrupted)
    assert "Saved the model" in fit(f"--test new.csv {flags}", 130)
    assert lmnncert.load_model("model.npz").components.any()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--test absent.csv", "absent.csv"),
        ("--test unlabelled.csv", "no label column 'kind'"),
        ("--test short.csv", "'depth'"),
        ("--test coded.csv", "its labels are '0', '1', '2', but those of training are 'ash', 'elm', 'oak'"),
        ("--test new.csv -o new.csv", "also the input"),
        ("-o L.csv", "Name it L.npz"),
        ("-o nowhere/model.npz", "cannot write"),
        ("--dimensions 7", "only 6 features"),
        ("--early-stopping --gap 0.1", "--gap does not apply"),
        ("--gap -1", "gap"),
        ("--mu 2", "mu"),
    ],
)
def test_mistakes_are_found_before_the_work(fit, table, monkeypatch, flags, cause):
    table.drop(columns="kind").to_csv("unlabelled.csv", index=False)
    table.drop(columns="depth").to_csv("short.csv", index=False)
    table.assign(kind=np.arange(130) % 3).to_csv("coded.csv", index=False)
    monkeypatch.delattr(fitting, "fit")
    assert cause in fit(flags, 2)
    assert not Path("model.npz").exists()


def test_a_test_that_would_mislead_is_pointed_out(fit, table):
    table[:90].replace({"kind": {"oak": "yew"}}).to_csv("same.csv", index=False)
    said = fit("--test same.csv")
    assert "in 30 rows, count as errors: 'yew'" in said and "90 of these rows are training rows" in said


def test_labels_match_when_only_training_has_a_word_among_them(run):
    Path("a.csv").write_text("x,y\n0,1\n1,1\n5,2\n6,2\n10,other\n11,other\n")
    Path("b.csv").write_text("x,y\n0.4,1\n5.5,2\n0.2,2\n0.7,1\n")
    assert run("fit a.csv -o m.npz -k 1 --test b.csv --json")["test"]["error"] == 0.25


def test_a_model_of_zeros_is_pointed_out(fit):
    assert "every row to the origin" in fit("--mu 0")


def test_early_stopping_cures_wide_data_as_advised(run):
    X, y = blobs(460, 45)
    np.savez("wide.npz", X=X[:60], y=y[:60])
    np.savez("test.npz", X=X[60:], y=y[60:])
    line = "fit wide.npz -o m.npz --test test.npz --json"
    optimum = run(line)
    [warning] = optimum["warnings"]
    early = run(f"{line} {advice(warning)}")
    assert early["warnings"] == [] and early["test"]["error"] < optimum["test"]["error"] / 2


def troubled():
    X, y = blobs(120, 6)
    shares = np.exp(X[:, 3:])
    X[:, 3:], X[:, 1] = (shares / shares.sum(axis=1, keepdims=True)).round(6), 1e-30 * X[:, 1]
    return pd.DataFrame(X, columns=["a", "it's dead", "c", "p", "q", "r"]).assign(label=y)


@pytest.mark.filterwarnings("ignore:took the columns by position")
@pytest.mark.parametrize("flags", ["", "--standardize", "--standardize --pca 6"])
@pytest.mark.parametrize("header", [True, False])
def test_the_columns_to_drop_are_named_in_flags_that_work(run, flags, header):
    troubled().to_csv("t.csv", index=False, header=header)
    dead, collinear = run(f"fit t.csv -o m.npz --gap 1e-3 {flags} --json")["warnings"]
    assert ("'it's dead'" if header else "'column 2'") in dead and "collinear" in collinear
    flags = f"{flags.removesuffix('--pca 6')} {advice(dead)} {advice(collinear)}"
    assert run(f"fit t.csv -o m.npz --gap 1e-3 {flags} --json")["warnings"] == []
    model = lmnncert.load_model("m.npz")
    X = troubled().iloc[:, list(model.preparation.inputs)]
    np.testing.assert_allclose(model.transform(X.round(4)), model.transform(X), atol=1e-2)


def test_arrays_get_advice_that_needs_no_drop(run):
    X = troubled().to_numpy()
    np.savez("t.npz", X=X[:, :3], y=X[:, -1])
    [warning] = run("fit t.npz -o m.npz --json")["warnings"]
    assert "column 1 (counted from 0)" in warning and "keep 2 principal components" in warning
    assert run("fit t.npz -o m.npz --pca 2 --json")["warnings"] == []
