"""Words such as NA are gaps only where a format has no better way to mark one."""

import numpy as np
import pandas as pd
import pytest

from lmnncert import read_data
from lmnncert.data import as_data, read_rows
from support.tables import npz, refusal, written, xlsx

HEAD = "@relation r\n@attribute x real\n@attribute region {}\n@attribute c {}\n@data\n"


def arff(frame, nominal):
    kinds = ("{" + ",".join(map(repr, set(frame[c].dropna()))) + "}" for c in ("region", "c"))
    rows = (",".join("?" if pd.isna(v) else repr(v) for v in row) + "\n" for row in frame.to_numpy().tolist())
    return HEAD.format(*(kinds if nominal else ["string"] * 2)) + "".join(rows)


@pytest.fixture(params=["DataFrame", "categorical", "Parquet", "Arrow", "nominal ARFF", "string ARFF"])
def typed(request, file):
    def make(region, c):
        frame = pd.DataFrame({"x": np.arange(len(c)) + 0.5, "region": region, "c": c})
        return {
            "DataFrame": lambda: frame,
            "categorical": lambda: frame.astype({"region": "category", "c": "category"}),
            "Parquet": lambda: file(written(frame.to_parquet)),
            "Arrow": lambda: file(written(frame.to_feather)),
            "nominal ARFF": lambda: file(arff(frame, True)),
            "string ARFF": lambda: file(arff(frame, False)),
        }[request.param]()

    return make


@pytest.mark.parametrize(("word", "missing"), [("NA", "refuse"), ("nan", "drop"), ("?", "median")])
def test_a_word_is_a_category_and_a_class(typed, word, missing):
    source = typed([word, "EU", word], ["EU", word, word])
    data = read_data(source, one_hot=True, missing=missing)
    assert data.X[:, data.features.index(f"region={word}")].tolist() == [1, 0, 1]
    assert data.y.tolist() == ["EU", word, word]
    rows = read_rows(source, data.preparation, labelled=True)
    assert (rows.X.tolist(), rows.y.tolist()) == (data.X.tolist(), data.y.tolist())


@pytest.mark.parametrize("gap", [None, ""])
def test_a_null_or_an_empty_text_is_still_missing(typed, gap):
    source = typed(["NA", gap, "EU", "NA"], ["NA", "b", "b", gap])
    assert "('region')" in refusal(read_data, source, one_hot=True)
    assert read_data(source, one_hot=True, missing="drop").X.tolist() == [[0.5, 0, 1], [2.5, 1, 0]]
    data = read_data(source, one_hot=True, missing="median")
    assert data.features == ("x", "region=EU", "region=NA", "region=(missing)")
    assert data.X[:, 1:].tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]


def test_a_model_knows_its_words_in_any_format(file, typed):
    model = read_data(typed(["NA", "EU", None], ["NA", "b", "b"]), one_hot=True, missing="median").preparation
    for content in ("x,region,c\n1,NA,NA\n", "1,NA,NA\n", xlsx(s=[["x", "region", "c"], [1, "NA", "NA"]])):
        for missing in ("refuse", "drop", "median"):
            rows = read_rows(file(content), model, labelled=True, missing=missing)
            assert (rows.X.tolist(), rows.y.tolist()) == ([[1, 0, 1, 0]], ["NA"])
    assert read_rows([[1, "NA"]], model).X.tolist() == [[1, 0, 1, 0]]
    assert read_rows(file("x,region\n1,\n2,null\n"), model).X.tolist() == [[1, 0, 0, 1], [2, 0, 0, 1]]
    assert "'null'" in refusal(read_rows, typed(["null"], ["b"]), model)


def test_numbers_stored_as_strings_keep_their_gaps(file):
    strings = file(HEAD.format("string", "string") + "1,1.5,0\n2,NA,1\n3,2.5,1\n4,9,NA\n")
    data = read_data(strings, missing="median", one_hot=True)
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 1.5], [2, 2], [3, 2.5]], [0, 1, 1])
    frame = pd.DataFrame({"doors": ["2", "NA", "4", "4"], "c": ["0", "1", "1", "NA"]})
    data = read_data(frame, missing="drop", one_hot=True)
    assert (data.features, data.y.tolist()) == (("doors=2", "doors=4"), [0, 1])


def test_a_declared_value_is_no_gap_among_numbers(file):
    path = file(HEAD.format("{1,2,NA}", "{0,1,None}") + "1,1,0\n2,NA,None\n3,2,1\n")
    assert "row 7, column 2" in refusal(read_data, path, missing="drop")
    data = read_data(path, missing="drop", one_hot=True)
    assert (data.X[:, 3].tolist(), data.y.tolist()) == ([0, 1, 0], ["0", "None", "1"])


@pytest.mark.parametrize("start", ["1,NA,a\n" * 2100, "1,7,a\n1,NA,a\n" * 2100], ids=["alone", "mixed"])
def test_a_word_before_the_first_plain_category(file, start):
    path = file(HEAD.format("string", "string") + start + "1,EU,b\n" * 2 + "1,?,b\n")
    data = read_data(path, one_hot=True, missing="median")
    sizes = dict(zip(data.features, data.X.sum(axis=0), strict=True))
    assert (sizes["region=NA"], sizes["region=(missing)"]) == (2100, 1)


def test_sparse_arff_and_a_row_of_nulls(file):
    head = "@relation r\n@attribute w string\n@attribute c {NA,b}\n@data\n"
    data = read_data(file(head + "{0 '?'}\n{0 ?,1 b}\n?,?\nx,b\n"), one_hot=True, missing="median")
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 0, 0], [0, 0, 1], [0, 1, 0]], ["NA", "b", "b"])


def test_labels_in_arrays(file):
    path = file(npz(X=[[1], [2], [3]], y=["NA", "EU", "nan"]))
    assert read_data(path, missing="drop").y.tolist() == ["NA", "EU"]
    assert "y[2]" in refusal(as_data, [[1], [2], [3]], ["NA", "EU", None])


@pytest.mark.parametrize("c", [pd.to_datetime(["2024-05-01", None, "2024-05-02"]), [1, np.inf, 2]])
def test_other_marks_of_a_missing_label(c):
    assert read_data(pd.DataFrame({"x": [1, 2, 3], "c": c}), missing="drop").X.tolist() == [[1], [3]]


def test_the_notes_quote_the_words_that_were_taken_for_gaps(file):
    path = file("x,w,c\n1,EU,a\n3,NA,b\n4,null,b\n5,EU,N/A\n")
    for missing in ("drop", "median"):
        said = read_data(path, one_hot=True, missing=missing).describe()
        assert "'NA', 'null'" in said and "'N/A'" in said
