"""Habits of other programs that could be misread, or that earn a message of their own."""

import json
import re

import numpy as np
import pytest
from openpyxl.worksheet.formula import ArrayFormula
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from lmnncert import read_data
from lmnncert.data import as_data, read_matrix
from support.tables import assert_holds, cells, refusal, rezipped, text, written, xlsx

ROWS = cells("iris")


def workbook(middle, stored, calculation='fullCalcOnLoad="1"'):
    """Three rows, with `stored` as the result of each formula."""

    def change(_, xml):
        xml = re.sub(rb"<calcPr[^>]*>", f'<calcPr calcId="1" {calculation}/>'.encode(), xml)
        return re.sub(rb"</f><v ?(/>|></v>)", f"</f><v>{stored}</v>".encode(), xml)

    rows = [[x, z, name] for x, z, name in zip((1, 2, 3), middle, "aba", strict=True)]
    return rezipped(xlsx(only=[["x", "z", "c"], *rows]), change)


@pytest.mark.parametrize("calculation", ['fullCalcOnLoad="1"', 'fullCalcOnLoad="true"', 'calcOnSave="0"'])
def test_the_zero_of_an_uncomputed_formula_is_a_missing_value(file, calculation):
    path = file(workbook([0, "=A3*2", 6], 0, calculation))
    assert "row 3, column 2 ('z'): missing value (a formula that was never" in refusal(read_data, path)
    data = read_data(path, missing="median")
    assert data.X[:, 1].tolist() == [0, 3, 6] and "1 formula with no computed result" in data.describe()
    assert read_data(path, drop="z").X.tolist() == [[1], [2], [3]]


def test_so_are_the_zeros_that_an_array_formula_fills(file):
    path = file(workbook([ArrayFormula("B2:B3", "=A2:A3*2"), 0, 0], 0))
    assert read_data(path, missing="drop").X.tolist() == [[3, 0]]


def test_and_those_among_labels_and_in_a_matrix(file):
    assert "missing label (a formula" in refusal(
        read_data, file(workbook([1, "=A3", 1], 0)), label="z", drop="c"
    )
    stored = rezipped(
        xlsx(M=[[1, 0], [0, "=A1"]]), lambda _, xml: re.sub(rb"<v ?(/>|></v>)", b"<v>0</v>", xml)
    )
    assert "row 2, column 2: missing value (a formula" in refusal(read_matrix, file(stored))


def test_a_result_that_was_computed_is_kept(file):
    assert read_data(file(workbook([5, "=A3*0", 6], 0, ""))).X[:, 1].tolist() == [5, 0, 6]
    data = read_data(file(workbook([5, "=A3*2", 6], 4)))
    assert data.X[:, 1].tolist() == [5, 4, 6] and "took the stored results of 1 formula" in data.describe()


@pytest.mark.parametrize(("corner", "separator"), [([], " "), ([""], ","), (["Unnamed: 0"], ",")])
def test_the_row_names_of_rows_that_r_has_resampled(file, corner, separator):
    names = ["17", "3", "17.1", "140", "17.2", "3.1", "17.1.1"]
    rows = [ROWS[0], *(ROWS[int(name.partition(".")[0])] for name in names)]
    named = [[f'"{name}"', *row] for name, row in zip(names, rows[1:], strict=True)]
    assert_holds(read_data(file(text([corner + rows[0], *named], separator))), rows)


def test_measurements_under_a_short_header_are_not_row_names(file):
    assert "name every column" in refusal(read_data, file("z c\n5.1 1 a\n4.9 2 b\n5 3 a\n6.3 4 b\n"))


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_indices_start_where_the_header_says(file, zero_based):
    X = np.array([[0, 1.5, 2], [0, 0, 3]])
    saved = written(lambda to: dump_svmlight_file(X, [1, 2], to, zero_based=zero_based, comment="mine"))
    assert read_data(file(saved)).X.tolist() == X.tolist()


def test_a_libsvm_header_that_the_rows_contradict(file):
    assert "row 2 has the index 0" in refusal(read_data, file("# Column indices are one-based\n1 0:1 1:2\n"))


@pytest.mark.parametrize("version", [b"\0\2IM", b"\2\0MI"])
def test_hdf5_files_that_call_themselves_matlab_7_0(file, version):
    start = b"MATLAB 7.0 MAT-file, Platform: GLNX86, HDF5 schema 0.05 .".ljust(124) + version
    path = file(start.ljust(512, b"\0") + b"\x89HDF\r\n\x1a\n")
    assert "a v7.3 (HDF5) file: write it with save -v7" in refusal(read_data, path)


@pytest.mark.parametrize("value", [[{"x": 1, "c": "a"}], {"x": [1, 2]}, [[1.5, "a"], [2.5, "b"]]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_however_it_is_laid_out(file, value, encoding):
    for content in (json.dumps(value), json.dumps(value, indent=2), "\r\n " + json.dumps(value, indent="\t")):
        assert "it is JSON" in refusal(read_data, file(content.encode(encoding)))


def test_names_in_brackets_are_not_json(file):
    assert read_data(file("[x],{z},c\n1,2,a\n3,4,b\n")).features == ("[x]", "{z}")


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_sparse_format(layout, kind):
    X = [[0, 1.5, 0], [2, 0, 0], [0, 0, 0], [0, 3, 4]]
    assert as_data(getattr(sparse, f"{layout}_{kind}")(np.array(X)), [0, 0, 1, 1]).X.tolist() == X
