"""New rows that go by position are never shifted by a label or by row numbers in another place."""

import numpy as np
import pandas as pd
import pytest

from lmnncert import read_data
from lmnncert.data import Preparation, as_data, read_rows
from support.tables import refusal

N = 40
_rng = np.random.default_rng(0)
#: Like the label, `flag` and `other` hold only 0 and 1.
TABLE = pd.DataFrame(
    {
        "a": _rng.normal(size=N).round(2),
        "b": _rng.normal(size=N).round(2),
        "flag": _rng.integers(0, 2, N),
        "other": _rng.integers(0, 2, N),
        "label": np.arange(N) % 2,
        "id": np.arange(N) + 1,
    }
)
X, Y = TABLE[["a", "b", "flag"]].to_numpy().tolist(), TABLE["label"].tolist()


@pytest.fixture
def csv(file):
    def write(names, header=False, rows=slice(None)):
        return file(TABLE[names.split()][rows].to_csv(index=False, header=header))

    return write


def stored(data):
    return Preparation.from_arrays(data.preparation.arrays().get)


@pytest.fixture(params=["CSV", "LIBSVM", "arrays"])
def model(request, file, csv):
    if request.param == "LIBSVM":
        lines = (f"{y} 1:{a} 2:{b} 3:{c}\n" for y, (a, b, c) in zip(Y, X, strict=True))
        return stored(read_data(file("".join(lines))))
    return stored(read_data(csv("a b flag label")) if request.param == "CSV" else as_data(X, Y))


@pytest.mark.parametrize("rows", [slice(None), slice(1)])
@pytest.mark.parametrize(
    "names", ["label a b flag", "a label b flag", "a b flag label", "id a b flag", "id label a b flag"]
)
def test_a_header_settles_it(csv, model, names, rows):
    for source in (csv(names, header=True, rows=rows), TABLE[names.split()][rows]):
        read = read_rows(source, model)
        assert read.X.tolist() == X[rows]
        assert read.y.tolist() == Y[rows] if "label" in names else read.y is None


def test_a_first_column_that_counts_the_rows_settles_it(csv, model):
    read = read_rows(csv("id a b flag"), model)
    assert (read.X.tolist(), read.y) == (X, None)
    assert "skipped column 1, an index" in read.notes[0]
    assert read_rows(csv("id a b flag label"), model, labelled=True).y.tolist() == Y


@pytest.mark.parametrize("rows", [slice(3), slice(10, None)])
def test_a_doubtful_count_is_refused(csv, model, rows):
    path = csv("id a b flag", rows=rows)
    assert "column 1 counts the rows, like an index: pass index=True" in refusal(read_rows, path, model)
    assert read_rows(path, model, index=True).X.tolist() == X[rows]
    assert read_rows(path, model, index=False).y.tolist() == TABLE["flag"][rows].tolist()


def test_classes_at_both_ends_are_refused(csv, model):
    path = csv("label a b flag")
    said = refusal(read_rows, path, model)
    assert "column 1 holds nothing but classes too" in said and "label=1 or label=4" in said
    assert read_rows(path, model, label=1).X.tolist() == X


def test_a_label_that_has_moved_to_the_end_or_past_a_dropped_column(csv):
    for training, keywords, new, label in (
        ("label flag a b", {"label": 1}, "flag a b label", 4),
        ("a other b label", {"drop": 2}, "label a b", 1),
    ):
        data = read_data(csv(training), **keywords)
        assert f"label={label}" in refusal(read_rows, csv(new), stored(data))
        assert read_rows(csv(new), stored(data), label=label).X.tolist() == data.X.tolist()


def test_a_name_that_only_casts_doubt_is_refused(model):
    recoded = TABLE[["label", "a", "b", "flag"]].assign(label=TABLE["label"] + 5)
    assert "column 1 ('label') is named like one" in refusal(read_rows, recoded, model)
    assert read_rows(recoded, model, label="label").X.tolist() == X
    coded = recoded.assign(label=TABLE["id"] * 7).rename(columns={"label": "plant_id"})
    assert "named like an identifier: pass index=True" in refusal(read_rows, coded, model)
    assert read_rows(coded, model, index=True).X.tolist() == X


def test_an_index_does_not_stand_in_for_a_lost_feature(csv, model):
    assert "index=False if column 1 ('id') is a feature" in refusal(read_rows, csv("id a b", True), model)


@pytest.mark.parametrize("rows", [slice(None), slice(1), slice(2), slice(5, 12)])
@pytest.mark.parametrize(
    ("names", "keywords"),
    [
        ("a b flag label", {}),
        ("other a flag label", {}),
        ("label other a flag", {"label": 1}),
        ("other label flag", {"label": 2}),
        ("id a flag label", {"index": False}),
        ("id a flag label", {"index": True}),
        ("other a flag label", {"drop": 2}),
    ],
)
def test_the_layout_of_training_is_never_refused(csv, names, keywords, rows):
    data = read_data(csv(names), **keywords)
    read = read_rows(csv(names, rows=rows), stored(data), labelled=True, header=False)
    assert (read.X.tolist(), read.y.tolist()) == (data.X[rows].tolist(), Y[rows])


def test_a_long_sorted_training_file_passes_for_itself(file):
    path = file("".join(f"{i // 1100},0.5,{i % 2}\n" for i in range(11_000)))
    data = read_data(path)
    assert np.array_equal(read_rows(path, stored(data)).X, data.X)


def test_labels_that_came_apart_go_last_if_the_last_feature_is_unlike_them(csv):
    data = as_data(TABLE[["flag", "a", "b"]].to_numpy(), Y)
    assert read_rows(csv("flag a b label"), stored(data)).X.tolist() == data.X.tolist()


def test_a_model_file_without_lookalikes(csv):
    arrays = read_data(csv("a b flag label")).preparation.arrays()
    damaged = arrays | {"lookalikes": np.array([0, 2.0, 0])}
    assert "lookalikes is damaged" in refusal(Preparation.from_arrays, damaged.get)
    del arrays["lookalikes"]
    model = Preparation.from_arrays(arrays.get)
    assert read_rows(csv("a b flag label"), model).X.tolist() == X
    assert "counts the rows" in refusal(read_rows, csv("id a b flag"), model)
