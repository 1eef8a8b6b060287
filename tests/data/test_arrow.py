"""Parquet and Arrow."""

import datetime
import gzip
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from lmnncert import InputError, read_data
from lmnncert.data import as_data, read_rows
from support.tables import assert_holds, cells, refusal, typed, written

ROWS = cells("iris", words=True)
FRAME = pd.DataFrame(typed(ROWS)[1:], columns=ROWS[0])


def batches(new, **settings):
    def save(table, file):
        with new(file, table.schema, options=pa.ipc.IpcWriteOptions(**settings)) as writer:
            writer.write_table(table, max_chunksize=max(64, len(table) // 3))

    return save


WRITERS = {
    "parquet": lambda table, file: parquet.write_table(table, file, row_group_size=max(64, len(table) // 3)),
    "feather": batches(pa.ipc.new_file, compression="lz4"),
    "stream": batches(pa.ipc.new_stream, compression="zstd"),
}


@pytest.fixture(params=WRITERS)
def saved(request, file):
    return lambda columns: file(written(lambda to: WRITERS[request.param](pa.table(columns), to)))


def test_a_table_is_read_exactly(saved, file):
    path = saved(FRAME)
    assert_holds(read_data(path), ROWS)
    assert_holds(read_data(file(gzip.compress(path.read_bytes()), "packed")), ROWS)


def test_a_table_in_memory():
    assert_holds(as_data(pa.table(FRAME)), ROWS)


@pytest.mark.parametrize("names", [[None], ["plant"], ["site", "plant"]])
def test_the_index_of_pandas_is_no_feature_and_no_label(saved, names):
    index = pd.MultiIndex.from_arrays([np.arange(150) % 7 / 2] * len(names), names=names)
    path = saved(FRAME.set_axis(index if len(names) > 1 else index.get_level_values(0)))
    data = read_data(path)
    assert_holds(data, ROWS)
    assert "index=False" in data.describe()
    assert read_data(path, index=False).X.shape == (150, 4 + len(names))
    assert read_rows(path, data.preparation).carried[0][1][:2] == ["0", "0.5"]


def test_an_index_that_pandas_stores_as_a_range_is_carried(saved):
    path = saved(FRAME.set_axis(pd.RangeIndex(101, 251, name="plant")))
    data = read_data(path)
    assert_holds(data, ROWS)
    assert read_rows(path, data.preparation).carried[0] == ("plant", list(map(str, range(101, 251))))


def test_types(saved):
    prices = ["0.10", "4.35", "1234567.89"]
    columns = {
        "price": [Decimal(price) for price in prices],
        "fresh": [True, None, True],
        "single": pa.array([0.1, None, 0.1], pa.float32()),
        "count": [1, None, 4],
        "vector": [[1.0, 2.0], None, [5.0, 6.0]],
        "doors": pa.array([2, None, 2]).dictionary_encode(),
        "town": ["Oslo", None, "Rome"],
        "label": pa.array(["a", "b", "a"]).dictionary_encode(),
    }
    data = read_data(saved(columns), one_hot=True, missing="median")
    found = dict(zip(data.features, data.X.T.tolist(), strict=True))
    assert found["price"] == [float(Fraction(price)) for price in prices]
    assert (found["fresh"], found["single"]) == ([1, 1, 1], [float(np.float32(0.1))] * 3)
    assert (found["count"], found["vector[1]"]) == ([1, 2.5, 4], [2, 4, 6])
    assert (found["town=Rome"], found["town=(missing)"]) == ([0, 0, 1], [0, 1, 0])
    assert data.y.tolist() == ["a", "b", "a"]


def test_a_categorical_of_numbers_stays_one(saved):
    frame = pd.DataFrame({"doors": pd.Categorical([2, 4, 2]), "label": ["a", "b", "a"]})
    assert read_data(saved(frame), one_hot=True).features == ("doors=2", "doors=4")


def test_a_column_of_tensors(saved):
    X = np.arange(12.0).reshape(2, 2, 3)
    path = saved({"v": pa.FixedShapeTensorArray.from_numpy_ndarray(X), "label": [0, 1]})
    assert read_data(path).X.tolist() == X.reshape(2, 6).tolist()


REFUSED = {
    "a null": [1.0, None],
    "text": ["red", "blue"],
    "a long integer": [2**53 + 1, 1],
    "a date": [datetime.date(2024, 5, 1)] * 2,
    "ragged lists": [[1], [2, 3]],
    "records": [{"p": 1}] * 2,
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_no_feature_can_be_dropped(saved, case):
    path = saved({"x": REFUSED[case], "z": [1, 2], "label": ["a", "b"]})
    assert "column 1 ('x')" in refusal(read_data, path)
    assert read_data(path, drop="x").X.tolist() == [[1], [2]]


def test_new_rows_carry_their_other_columns_as_text(saved):
    preparation = read_data(saved({"x": [1, 2], "label": ["a", "b"]})).preparation
    others = {
        "id": [2**60 + 1, None],
        "day": [datetime.date(2024, 5, 1), None],
        "fee": [Decimal("1.10"), None],
    }
    rows = read_rows(saved(others | {"x": [3, 4]}), preparation)
    assert rows.carried == [("id", [str(2**60 + 1), ""]), ("day", ["2024-05-01", ""]), ("fee", ["1.10", ""])]


def test_too_few_rows_and_too_many(saved):
    assert "0 rows" in refusal(read_data, saved(FRAME[:0]))
    assert "2,000,000" in refusal(read_data, saved({"x": pa.nulls(2_000_001, pa.int8())}))


def test_damage_is_an_input_error(saved, file):
    whole = saved(FRAME[::15]).read_bytes()
    refusal(read_data, file(whole[:-40]))
    refused = 0
    for at in np.random.default_rng(0).integers(8, len(whole), 60):
        try:
            read_data(file(whole[:at] + b"\xf1" + whole[at + 1 :]))
        except InputError:
            refused += 1
    assert refused
