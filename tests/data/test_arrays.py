"""Arrays and DataFrames given to the API."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import lmnncert
from lmnncert.data import as_data
from support.tables import assert_holds, cells, features, labels, refusal

pytestmark = pytest.mark.filterwarnings("error")
ROWS = cells("iris", words=True)
X, y = np.array(features(ROWS)), labels(ROWS)
FRAME = pd.DataFrame(X, columns=ROWS[0][:-1])

FORMS = {
    "lists": (X.tolist(), y),
    "Fortran order": (np.asfortranarray(X), np.array(y)),
    "big-endian": (X.astype(">f8"), np.array(y)[:, None]),
    "objects": (X.astype(object), np.array(y, dtype=object)),
    "sparse": (scipy.sparse.csr_array(X), [name.encode() for name in y]),
    "sparse, by keys": (scipy.sparse.dok_matrix(X), y),
    "sparse, by rows": (scipy.sparse.lil_array(X), y),
    "sparse and long columns": (FRAME.astype(dict(zip(FRAME, ["Sparse", np.longdouble], strict=False))), y),
    "frame of vectors": (pd.DataFrame({"v": list(X), "kind": y}), None),
    "frame and series": (FRAME, pd.Series(y)),
    "frame with the label last": (FRAME.assign(kind=y), None),
    "frame with a named label": (pd.concat([pd.Series(y, name="kind"), FRAME], axis=1), "kind"),
    "nullable and categorical": (FRAME.astype("Float64").assign(kind=pd.Categorical(y)), None),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_the_same_problem(form):
    assert_holds(as_data(*FORMS[form]), ROWS)


def test_single_precision_keeps_its_own_values():
    assert as_data(np.float32([[0.1]]), [0]).X[0, 0] == 13421773 / 2**27


def test_whole_floats_and_booleans_are_labels():
    assert as_data([[1], [2]], [1.0, -1.0]).y.tolist() == [1, -1]
    assert as_data([[1], [2]], np.array([True, False])).y.tolist() == [1, 0]


def test_ranges_from_pandas_are_classes():
    assert as_data(pd.DataFrame({"x": [1, 2], "c": pd.cut([1, 7], [0, 5, 9])})).y.tolist() == [
        "(0, 5]",
        "(5, 9]",
    ]


def test_the_api_warns_of_a_column_that_it_leaves_out(file):
    frame = FRAME.assign(kind=y).reset_index()
    for source in (frame, file(frame.to_csv(index=False))):
        with pytest.warns(UserWarning, match=r"column 1 \('index'\)"):
            assert_holds(lmnncert.solve(source, steps=1), ROWS)


def test_labels_that_are_nearly_all_different_are_noted():
    assert as_data(X, np.arange(150)).notes and not as_data(X, y).notes


BAD = {
    "nan": ([[1, np.nan]], [0], "X[0, 1]"),
    "None": ([[1], [None]], [0, 1], "X[1, 0]"),
    "inf": ([[np.inf]], [0], "X[0, 0]"),
    "text": ([[1, "2"]], [0], "X[0, 1]"),
    "complex": (np.array([[1j]]), [0], "complex"),
    "long integer": ([[2**53 + 1, 0.5]], [0], "X[0, 0]"),
    "decimal": ([[Decimal("0.1")]], [0], "X[0, 0]"),
    "masked": (np.ma.array([[1.0]], mask=True), [0], "masked"),
    "ragged": ([[1], [1, 2]], [0, 1], "X"),
    "vector": ([1, 2], [0, 1], "reshape(-1, 1)"),
    "no labels": (X, None, " y"),
    "too few labels": (X, y[1:], "(149,)"),
    "one-hot labels": ([[1], [2]], np.eye(2), "(2, 2)"),
    "continuous labels": (X, X[:, 0], "y[0]"),
    "nan among labels": ([[1], [2]], ["a", np.nan], "y[1]"),
    "pandas' NA among labels": ([[1], [2]], pd.array(["a", None], "string"), "y[1]"),
    "pandas' NA": (pd.DataFrame({"x": pd.array([1, None], "Int64")}), [0, 1], "row 1 (from 0), column 1"),
    "missing category": (
        pd.DataFrame({"x": [1, 2], "c": pd.Categorical(["a", None])}),
        None,
        "row 1 (from 0)",
    ),
    "dates": (pd.DataFrame({"t": pd.to_datetime(["2024-01-01"])}), [0], "'t'"),
    "durations": (pd.DataFrame({"t": pd.to_timedelta([5], "ns")}), [0], "'t'"),
    "periods": (pd.DataFrame({"t": pd.period_range("2024", periods=1)}), [0], "'t'"),
    "codes as text": (pd.DataFrame({"zip": ["02139"]}), [0], "'zip'"),
    "a long integer among floats": (pd.DataFrame({"x": [2**53 + 1, 0.5]}, dtype=object), [0, 1], "'x'"),
    "no such column": (FRAME, "kind", "'kind'"),
    "empty frame": (FRAME[:0], None, "0 rows"),
    "shuffled series": (FRAME, pd.Series(y)[::-1], "y.loc[X.index]"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_data(case):
    *given, cause = BAD[case]
    assert cause in refusal(as_data, *given)
