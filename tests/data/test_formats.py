"""Workbooks, ARFF, LIBSVM, and files of arrays."""

import datetime
import gzip
import io
import re
import zipfile

import numpy as np
import pytest
from openpyxl.worksheet.formula import ArrayFormula
from scipy.sparse import csc_array
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from lmnncert import read_data
from lmnncert.data import read_matrix
from support.tables import (
    arff,
    assert_holds,
    cells,
    features,
    labels,
    libsvm,
    mat,
    npz,
    refusal,
    rezipped,
    typed,
    written,
    xlsx,
)

WRITERS = {
    "xlsx": lambda r: xlsx(data=typed(r)),
    "xlsx of text": lambda r: xlsx(data=r),
    "xlsx with a title and a margin": lambda r: xlsx(data=[["Survey"], [], *([None, *x] for x in typed(r))]),
    "xlsx beside notes": lambda r: xlsx(notes=[["About"], ["these data"]], data=typed(r)),
    "arff": lambda r: arff(r).encode(),
    "sparse arff": lambda r: arff(r, sparse=True).encode(),
    "arff from Windows": lambda r: arff(r).replace("\n", "\r\n").encode("utf-8-sig"),
    "libsvm": lambda r: libsvm(r).encode(),
    "libsvm from 0": lambda r: libsvm(r, first=0).encode(),
    "libsvm with comments": lambda r: ("# made here\n" + libsvm(r).replace("\n", " # a row\n")).encode(),
    "npz": lambda r: npz(X=features(r), y=labels(r)),
    "npz with other names": lambda r: npz(data=features(r), target=labels(r), seed=0),
    "mat": lambda r: mat(X=features(r), y=np.array(labels(r))),
    "sparse mat with other names": lambda r: mat(True, fea=csc_array(features(r)), gnd=np.array(labels(r))),
}


@pytest.mark.parametrize("form", WRITERS)
def test_a_format_is_the_same_problem(file, form):
    for rows, pack in ((cells("wine"), bytes), (cells("zoo"), gzip.compress)):
        assert_holds(read_data(file(pack(WRITERS[form](rows)))), rows)


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_agrees_with_scikit_learn(file, zero_based):
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 9)) * (random.random((30, 9)) < 0.3)
    X[0] = 0
    y, queries = random.choice([-1, 1], 30), np.arange(30) // 10
    content = written(lambda f: dump_svmlight_file(X, y, f, zero_based=zero_based, query_id=queries))
    data, theirs = read_data(file(content)), load_svmlight_file(io.BytesIO(content))
    assert np.array_equal(data.X, theirs[0].toarray()) and np.array_equal(data.y, y)


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_indices_start_where_the_header_says(file, zero_based):
    X = np.array([[0, 1.5, 2], [0, 0, 3]])
    saved = written(lambda to: dump_svmlight_file(X, [1, 2], to, zero_based=zero_based, comment="mine"))
    assert read_data(file(saved)).X.tolist() == X.tolist()


HEAD = "@relation r\n@attribute x numeric\n@attribute c {p, 'q r'}\n@data\n"


def test_a_sparse_arff_row_omits_the_first_nominal_value(file):
    data = read_data(file(HEAD + "{0 2}\n{1 'q r'} % a remark\n{}\n"))
    assert (data.X.tolist(), data.y.tolist()) == ([[2], [0], [0]], ["p", "q r", "p"])


def test_a_string_that_a_sparse_arff_row_omits_is_missing(file):
    text = "@relation r\n@attribute a real\n@attribute k string\n@data\n{0 1, 1 x}\n{0 3}\n{1 y}\n{}\n"
    data = read_data(file(text), missing="drop")
    assert (data.X.tolist(), data.y.tolist()) == ([[1], [0]], ["x", "y"])


def test_arff_as_weka_writes_it(file):
    head = (
        "@relation a b\n@attribute\tn\tinteger % a count\n@attribute day date 'yyyy'\n@attribute c{p,'5%'}\n"
    )
    data = read_data(file(head + "@data\n1.5,2024,p\n2\t?\t'5%'\n"), drop="day")
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5], [2]], ["p", "5%"])


def test_sheets(file):
    path = file(xlsx(train=[[1.234, "a"], [2.5, "b"]], test=[[3, "c"], [4, "d"]]))
    assert "`sheet`" in refusal(read_data, path)
    assert read_data(path, sheet="Train").X.tolist() == [[1.234], [2.5]]
    assert read_data(path, sheet=2).y.tolist() == ["c", "d"]
    assert "'train', 'test'" in refusal(read_data, path, sheet=3)


def test_a_sheet_that_declares_too_few_rows_is_read_whole(file):
    rows = cells("iris")
    whole = xlsx(data=typed(rows))
    content = rezipped(whole, lambda _, xml: xml.replace(b"A1:E151", b"A1:B9"))
    assert content != whole
    assert_holds(read_data(file(content)), rows)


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
    assert "row 3, column 2" in refusal(read_data, path)
    assert "row 3, column 2" in refusal(read_data, path, label="z", drop="c")
    assert read_data(path, missing="median").X[:, 1].tolist() == [0, 3, 6]
    assert read_data(path, drop="z").X.tolist() == [[1], [2], [3]]


def test_so_are_those_of_an_array_formula_and_those_in_a_matrix(file):
    path = file(workbook([ArrayFormula("B2:B3", "=A2:A3*2"), 0, 0], 0))
    assert read_data(path, missing="drop").X.tolist() == [[3, 0]]
    stored = rezipped(
        xlsx(M=[[1, 0], [0, "=A1"]]), lambda _, xml: re.sub(rb"<v ?(/>|></v>)", b"<v>0</v>", xml)
    )
    assert "row 2, column 2" in refusal(read_matrix, file(stored))


def test_a_result_that_was_computed_is_kept(file):
    assert read_data(file(workbook([5, "=A3*0", 6], 0, ""))).X[:, 1].tolist() == [5, 0, 6]
    assert read_data(file(workbook([5, "=A3*2", 6], 4))).X[:, 1].tolist() == [5, 4, 6]


def sheet_with(cell):
    return xlsx(data=[["x", "z", "c"], [1, 2, "a"], [3, cell, "b"], [5, 6, "a"]])


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("iris.csv", "1,a\n")


BAD = {
    "empty cell": (sheet_with(None), "row 3, column 2"),
    "formula never computed": (sheet_with("=A3+1"), "row 3, column 2"),
    "date": (sheet_with(datetime.date(2024, 5, 1)), "row 3, column 2"),
    "error cell": (sheet_with("#DIV/0!"), "row 3, column 2"),
    "zip of a CSV": (written(zipped), "iris.csv"),
    "arff gap": (HEAD + "1,p\n?,p\n", "row 6, column 1"),
    "arff extra value": (HEAD + "1,p,7\n", "row 5"),
    "arff unknown class": (HEAD + "1,'5%'\n", "row 5"),
    "arff weight": (HEAD + "1,p,{3}\n", "row 5"),
    "arff index": (HEAD + "{2 1}\n", "row 5"),
    "arff index twice": (HEAD + "{0 1, 0 2}\n", "row 5"),
    "arff quote": (HEAD + "1,'q r\n", "row 5"),
    "arff type": (HEAD.replace("numeric", "relational"), "row 2"),
    "arff list left open": (HEAD.replace("{p, 'q r'}", "{" + "p," * 60), "row 3"),
    "arff without data": (HEAD.replace("@data", ""), "ARFF"),
    "libsvm nan": ("1 1:2\n2 1:nan\n", "row 2"),
    "libsvm index twice": ("1 1:2\n2 1:3 1:4\n", "row 2"),
    "libsvm with two labels": ("1 1:2\n1,2 1:3\n", "row 2"),
    "libsvm with no label": ("1 1:2\n1:3 2:4\n", "row 2"),
    "libsvm cut short": ("1 1:2\n2 1:3 2\n", "row 2"),
    "libsvm for regression": ("0.5 1:2\n1.7 1:3\n", "row 1"),
    "libsvm against its header": ("# Column indices are one-based\n1 0:1 1:2\n", "row 2"),
    "npz with two vectors": (npz(data=np.eye(2), p=[0, 1], q=[1, 0]), "data, p, q"),
    "npz with two matrices": (npz(train=np.eye(2), test=np.eye(2), p=[0, 1]), "train, test, p"),
    "npz nan": (npz(X=[[1], [np.nan]], y=[0, 1]), "X[1, 0]"),
    "npz pickle": (npz(X=[[1]], y=np.array(["a"], dtype=object)), "pickle"),
    "npz gap as text": (npz(X=[[1], [2]], y=np.array(["a", np.nan])), "y[1]"),
    "npz too few labels": (npz(X=[[1], [2]], y=[0]), "(1,)"),
    "npz vector": (npz(X=[1, 2], y=[0, 1]), "(2,)"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file(file, case):
    content, cause = BAD[case]
    assert cause in refusal(read_data, file(content))


@pytest.mark.parametrize("form", ["xlsx", "arff", "npz", "mat"])
def test_an_option_that_cannot_apply_is_refused(file, form):
    path = file(WRITERS[form](cells("iris")))
    assert "`separator`" in refusal(read_data, path, separator=";")
