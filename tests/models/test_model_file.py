"""The model file: what it holds, that format 1 stays readable, and that nothing in it is trusted."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lmnncert
from lmnncert.data import bundled

#: From `fit train.csv --drop id --one-hot --missing median --standardize --pca 4 --dimensions 2 -k 2`.
SAMPLE = Path(__file__).parent / "samples" / "model-1.npz"
ARRAYS = dict(np.load(SAMPLE, allow_pickle=False))


def test_format_1_is_still_read():
    model = lmnncert.load_model(SAMPLE)
    rows = pd.DataFrame({"depth": [0.5, -1], "mass": [None, 20], "colour": ["red", "blue"], "size": [1, 2.5]})
    expected = [[8.257770925083, 0.541915553437], [0.910652111601, -0.332379030386]]
    np.testing.assert_allclose(model.transform(rows), expected, rtol=1e-9)
    assert (model.k, model.mu, model.features) == (2, 0.5, ("PC1", "PC2", "PC3", "PC4"))


def test_an_array_that_is_no_longer_written_is_ignored(tmp_path):
    np.savez(tmp_path / "old.npz", **ARRAYS, lookalikes=[0.1, 0.5, 0.5])
    assert np.array_equal(lmnncert.load_model(tmp_path / "old.npz").components, ARRAYS["L"])


def test_a_saved_copy_is_the_same_model(tmp_path):
    lmnncert.save(lmnncert.load_model(SAMPLE), tmp_path / "copy.npz")
    with np.load(tmp_path / "copy.npz") as copy:
        assert all(np.array_equal(copy[name], array) for name, array in ARRAYS.items())


def test_it_holds_no_training_rows(fit):
    fit("--standardize --pca 5 --gap 1e-2")
    with np.load("model.npz", allow_pickle=False) as file:
        assert (file["format"], file["kind"]) == (1, "model")
        assert max(max(array.shape, default=1) for array in file.values()) <= 6
        assert "r000" not in str(dict(file))


def spoiled(array):
    yield None
    yield np.array([array, array])
    yield np.array([print], dtype=object)
    yield np.full(array.shape, np.nan)
    if array.dtype.kind != "U":
        yield array.astype(str)


@pytest.mark.parametrize("name", ARRAYS)
def test_every_array_is_checked(name, tmp_path):
    for array in spoiled(ARRAYS[name]):
        if array is None and name == "format":
            continue  # optional, as in a run
        changed = {key: value for key, value in (ARRAYS | {name: array}).items() if value is not None}
        np.savez(tmp_path / "bad.npz", **changed)
        with pytest.raises(lmnncert.InputError, match=r"bad\.npz"):
            lmnncert.load_model(tmp_path / "bad.npz")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "upgrade"),
        ({"L": np.ones((2, 5))}, "4 features"),
        ({"L": np.ones((0, 4))}, "4 features"),
        ({"k": 0}, "k is 0"),
        ({"mu": 1.5}, "mu is 1.5"),
        ({"classes": np.zeros(2**27 + 1, dtype=np.int8)}, "too many bytes in classes"),
    ],
)
def test_the_cause_is_named(change, cause, tmp_path):
    np.savez_compressed(tmp_path / "bad.npz", **ARRAYS | change)
    with pytest.raises(lmnncert.InputError, match=cause):
        lmnncert.load_model(tmp_path / "bad.npz")


def test_other_files_are_not_taken_for_a_model(tmp_path):
    lmnncert.save(lmnncert.solve(bundled("iris"), steps=1), tmp_path / "run.npz")
    (tmp_path / "cut.npz").write_bytes(SAMPLE.read_bytes()[:-30])
    for path, cause in ((tmp_path / "run.npz", "a run"), (tmp_path / "cut.npz", "cut short"), (3, "path")):
        with pytest.raises(lmnncert.InputError, match=cause):
            lmnncert.load_model(path)


@pytest.mark.parametrize(
    "line",
    [
        "verify m.npz",
        "report m.npz -o page.html",
        "export m.npz -o out",
        "optimum m.npz",
        "solve m.npz -o run.npz",
        "certify m.npz",
        "certify iris.csv --comparator m.npz",
        "audit iris.csv --components m.npz",
        "audit m.npz --model m.npz",
        "fit m.npz -o other.npz",
        "fit iris.csv -o other.npz --test m.npz",
        "transform m.npz m.npz -o out.csv",
    ],
)
def test_a_command_that_is_handed_a_model_says_what_to_do_with_it(run, line):
    shutil.copy(SAMPLE, "m.npz")
    shutil.copy(bundled("iris"), "iris.csv")
    said = run(line, 2)
    assert "m.npz is a model" in said and "lmnncert transform m.npz" in said and "--model m.npz" in said


@pytest.mark.parametrize("function", [lmnncert.verify, lmnncert.optimum, lmnncert.solve])
def test_so_does_python(function):
    with pytest.raises(lmnncert.InputError, match="load_model"):
        function(SAMPLE)
