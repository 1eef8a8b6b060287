"""New rows are read as the training table was, however few they are."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lmnncert import InputError, read_data
from lmnncert.cli.reading import read_from_options
from lmnncert.data import Preparation, as_data, bundled, read_rows
from support.tables import mat, npy, npz, refusal, xlsx

TRAINING = "id,x,code,z,label\n1,1.5,1,10,a\n2,2.5,B,20,b\n3,3.5,B,30,a\n4,4.5,1,40,b\n"
ROW = [[2.5, 1, 0, 7]]


@pytest.fixture
def model(file):
    def learn(content=TRAINING, **keywords):
        keywords = {"one_hot": True} | keywords if content is TRAINING else keywords
        return Preparation.from_arrays(read_data(file(content, "old"), **keywords).preparation.arrays().get)

    return learn


ONE_ROW = {
    "as in training": "id,x,code,z,label\n9,2.5,1,7,a\n",
    "another order, no label": "z,code,x\n7,1,2.5\n",
    "a category written as a float": "x,code,z\n2.5,1.0,7\n",
    "names in capitals": "x,CODE,z\n2.5,1,7\n",
    "decimal commas": "x;code;z\n2,5;1;7\n",
    "titles and units": "New plants\n# May\nx,code,z\ncm,,g\n2.5,1,7\n",
    "pandas' index": ",x,code,z\n0,2.5,1,7\n",
    "rows numbered under #": "#,x,code,z\n1,2.5,1,7\n",
    "numpy's header": "# x code z\n2.5 1 7\n",
    "stray separators": "x,code,z,\n2.5,1,7,\n",
    "remarks with spaces": "remark,x,code,z\nsee 1 2 3 4 5 6 7 8 9 or 10,2.5,1,7\n",
    "no header": "2.5,1,7\n",
    "no header, and a title": "New plants,,\n,,\n2.5,1,7\n",
    "a workbook": xlsx(notes=[["nothing here"]], rows=[["z", "x", "code"], [7, 2.5, 1]]),
    "ARFF": "@relation r\n@attribute z real\n@attribute code {1,B}\n@attribute x real\n@data\n7,1,2.5\n",
}


@pytest.mark.parametrize("case", ONE_ROW)
def test_one_row(file, model, case):
    assert read_rows(file(ONE_ROW[case]), model()).X.tolist() == ROW


@pytest.mark.parametrize(
    "rows",
    [
        pd.DataFrame({"z": [7], "code": [1.0], "x": [2.5], "when": pd.to_datetime(["2024-05-01"])}),
        pd.DataFrame([[2.5, "1", 7]]),
        [[2.5, "1", 7]],
        np.array([[2.5, 1, 7]]),
        sparse.coo_array([[2.5, 1, 7]]),
    ],
)
def test_one_row_in_memory(model, rows):
    assert read_rows(rows, model()).X.tolist() == ROW


@pytest.mark.parametrize("save", [npy, lambda X: npz(X=X), lambda X: mat(X=X), lambda X: npz(X=X, y=["a"])])
def test_one_row_in_a_file_of_arrays(file, model, save):
    assert read_rows(file(save(np.array([[2.5, 1, 7]]))), model()).X.tolist() == ROW


#: Each file, and the place, the column or the option that the message must name.
REFUSED = {
    "x,code\n1,B\n": "'z'",
    "x,code,Z\n1,B,2\n": "'Z'",
    "p,q,r\n1,B,2\n": "'x', 'code', 'z'",
    "x,code,z\n1,B,2\n1,C,2\n": "row 3, column 2",
    "x,code,z\n1,B,two\n": "row 2, column 3",
    "x,code,z\n1 cm,B,2 g\n1,B,2\n": "row 2, column 1",
    "x,code,z\nlost,B,lost\n1,B,2\n": "row 2, column 1",
    "x,code,z\n1,B,\n": "row 2, column 3",
    "x,code,z\n1,,2\n": "row 2, column 2",
    "x,code,z,x\n1,B,2,3\n": "'x'",
    "x,code,z\n2,1,1,7\n": "index=True",
    "x;code;z\n1.250;B;7\n": "decimal=','",
    "x,code,z\n": "row 1",
    "id,x,code,z\n1,1,B,2\n2,1,B,2\nTotal,2,B,4\n": "row 4",
    "x,code,z,label\n1,B,2,a\n1,B,2,a\n2,B,4,Total\n": "row 4",
    'x,code,z,note\n1,B,2,"open\n1,B,2,\n': "row 2",
    "1,B\n": "x, code, z",
}


@pytest.mark.parametrize("content", REFUSED)
def test_refusals(file, model, content):
    assert REFUSED[content] in refusal(read_rows, file(content), model())


def test_other_columns_are_carried_unchanged(file, model):
    rows = read_rows(file('label,x,id,code,z,note\n?,1,007,B,2,"1,50"\nb,1,1e5,B,2,\n'), model())
    assert rows.carried == [("label", ["?", "b"]), ("id", ["007", "1e5"]), ("note", ["1,50", ""])]
    assert rows.y is None


def test_labels_are_spelled_as_in_training(file, model):
    path = file("x,c\n1,1.0\n2,7\n")
    assert read_rows(path, model("x,c\n1,1\n2,other\n3,other\n")).y.tolist() == ["1", "7"]
    assert read_rows(path, model("x,c\n1,1\n2,2\n")).y.tolist() == [1, 7]


def test_rows_that_pose_a_problem_need_labels(file, model):
    assert "`label`" in refusal(read_rows, file("x,code,z\n1,B,2\n"), model(), labelled=True)
    path = file("x,code,z,kind\n1,B,2,a\n1,B,2,\n")
    assert "row 3, column 4" in refusal(read_rows, path, model(), labelled=True, label=4)
    assert read_rows(path, model(missing="drop"), labelled=True, label="kind").y.tolist() == ["a"]


def test_no_row_is_dropped_unless_that_is_asked_again(file, model):
    path, dropping = file("id,x,code,z\n7,1,B,\n8,2.5,1,7\n"), model(missing="drop")
    assert "missing='drop'" in refusal(read_rows, path, dropping)
    assert "missing='median'" in refusal(read_rows, path, dropping, missing="median")
    rows = read_rows(path, dropping, missing="drop")
    assert (rows.X.tolist(), rows.carried) == (ROW, [("id", ["8"])])


def test_a_row_keeps_its_number_when_those_above_are_dropped(file, model):
    said = refusal(read_rows, file("x,code,z\n1,B,\n\n1,C,2\n"), model(), missing="drop")
    assert "row 4, column 2 ('code')" in said


def test_gaps_get_the_medians_of_training(file, model):
    filling = model(missing="median")
    assert read_rows(file("x,code,z\nNA,B,\n"), filling).X.tolist() == [[3, 0, 1, 25]]
    assert read_rows(file("1,B,\n"), filling).X.tolist() == [[1, 0, 1, 25]]
    assert "index=True" in refusal(read_rows, file("7,1,1,\n"), filling)
    assert "row 2, column 2" in refusal(read_rows, file("x,code,z\n1,,2\n"), filling)


def test_the_decimal_mark_of_training_settles_a_doubt_only_one_way(file, model):
    german = model("x\tz\tc\n1,5\t2\ta\n2,5\t3\tb\n")
    assert read_rows(file("x\tz\n1,250\t7\n"), german).X.tolist() == [[1.25, 7]]
    assert "decimal=','" in refusal(read_rows, file("x\tz\n1.250\t7\n"), german)


def test_a_header_one_cell_short_needs_a_reason(file, model):
    from_r = file('"x" "code" "z"\n"7" 2.5 "1" 7\n')
    assert "index=True" in refusal(read_rows, from_r, model())
    assert read_rows(from_r, model(), index=True).X.tolist() == ROW
    assert read_rows(from_r, model(TRAINING.removeprefix("id"), one_hot=True)).carried == [("", ["7"])]
    commas, single = file("x\n1,5\n2,5\n"), model("x;c\n1,5;a\n2,5;b\n")
    assert "`separator`" in refusal(read_rows, commas, single)
    assert read_rows(commas, single, separator=";").X.tolist() == [[1.5], [2.5]]


def test_a_faulty_first_row_is_not_lost_as_a_header(file, model):
    words = model("red,big,a\nblue,big,b\nred,small,a\n", one_hot=True)
    assert "row 1" in refusal(read_rows, file("pink,tiny\nred,big\n"), words)
    numbers = model("1,2,a\n3,4,b\n")
    assert "row 1" in refusal(read_rows, file("5 cm,6 g\n1,2\n"), numbers)


def test_repeated_names_go_by_their_order(file, model):
    twice = model("x,x,c\n1,2,a\n3,4,b\n")
    assert read_rows(file("c,x,x\na,5,6\n"), twice).X.tolist() == [[5, 6]]
    assert "'x'" in refusal(read_rows, file("x,y\n5,6\n"), twice)


def test_names_that_are_numbers(file, model):
    spectra = model("400,410,420,class\n1,2,3,a\n4,5,6,b\n7,8,9,a\n")
    assert read_rows(file("420,400,410\n3,1,2\n"), spectra).X.tolist() == [[1, 2, 3]]
    assert "header=True" in refusal(read_rows, file("400,410,430\n1,2,3\n"), spectra)
    assert read_rows(file("1,2,3\n"), spectra, header=False).X.tolist() == [[1, 2, 3]]


def test_one_column_whose_name_has_a_space(file, model):
    assert read_rows(file("My rows\nleaf 1\n5\n6\n"), model("leaf 1,c\n1,a\n")).X.tolist() == [[5], [6]]


def test_names_match_in_any_case_and_spacing(file, model):
    snake = model("sepal_length,petal_width,c\n1,2,a\n3,4,b\n")
    assert read_rows(file("Petal Width,Sepal.Length\n6,5\n"), snake).X.tolist() == [[5, 6]]


N = 40
RANDOM = np.random.default_rng(0)
#: Like the label, `flag` holds only 0 and 1, so no column's values show which it is.
TABLE = pd.DataFrame({"a": RANDOM.integers(0, 9, N), "b": RANDOM.normal(size=N).round(2)}).assign(
    flag=RANDOM.integers(0, 2, N), label=np.arange(N) % 2, id=RANDOM.permutation(N)
)
X, Y = TABLE[["a", "b", "flag"]].to_numpy().tolist(), TABLE["label"].tolist()


@pytest.fixture
def csv(file):
    return lambda names, header=False, n=N: file(TABLE[names.split()][:n].to_csv(index=False, header=header))


@pytest.fixture(params=["names", "no names", "LIBSVM", "arrays"])
def three(request, file, csv):
    """A model of the features a, b and flag."""
    if request.param == "LIBSVM":
        lines = (f"{y} 1:{a} 2:{b} 3:{c}\n" for y, (a, b, c) in zip(Y, X, strict=True))
        return read_data(file("".join(lines))).preparation
    data = (
        as_data(X, Y)
        if request.param == "arrays"
        else read_data(csv("a b flag label", request.param == "names"))
    )
    return data.preparation


LAYOUTS = {
    "a b flag label": {"label": 4},
    "label a b flag": {"label": 1},
    "id a b flag": {"index": True},
    "id a label b flag": {"index": True, "label": 3},
    "a id b flag": {"drop": 2},
}


@pytest.mark.parametrize("names", LAYOUTS)
def test_an_extra_column_needs_a_header_or_a_flag(csv, three, names):
    for n in (N, 1):
        said = refusal(read_rows, csv(names, n=n), three)
        assert all(name in said.rpartition(": ")[2] for name in LAYOUTS[names])
        flagged = read_rows(csv(names, n=n), three, **LAYOUTS[names])
        for rows in (
            flagged,
            read_rows(csv(names, True, n), three),
            read_rows(TABLE[names.split()][:n], three),
        ):
            assert rows.X.tolist() == X[:n]
            assert rows.y.tolist() == Y[:n] if "label" in names else rows.y is None
    assert read_rows(csv("a b flag"), three).X.tolist() == X


@pytest.mark.parametrize("names", ["id a b", "label a b"])
def test_an_index_or_a_label_does_not_stand_in_for_a_lost_feature(csv, three, names):
    refusal(read_rows, csv(names, header=True), three)


@pytest.mark.parametrize(
    ("names", "keywords"),
    [
        ("a b flag label", {}),
        ("label a b flag", {"label": 1}),
        ("id a b label", {"index": True}),
        ("a id b label", {"drop": 2}),
    ],
)
def test_a_test_or_an_audit_has_the_layout_of_training(csv, names, keywords):
    data = read_data(csv(names), **keywords)
    rows = read_rows(csv(names, n=3), data.preparation, labelled=True, index=keywords.get("index"))
    assert (rows.X.tolist(), rows.y.tolist()) == (data.X[:3].tolist(), Y[:3])


def test_a_flag_overrides_the_layout_of_training(csv, three):
    refusal(read_rows, csv("id a b flag"), three, labelled=True, index=True)
    assert read_rows(csv("label a b flag"), three, labelled=True, label=1).X.tolist() == X


def test_training_without_names(file, model):
    bare = model("0,1.5,2\n1,2.5,3\n0,3.5,4\n", label=1)
    for content in ("5.5,6\n", "5.5,6,,\n", "p,q\n5.5,6\n", ",p,q\n7,5.5,6\n"):
        assert read_rows(file(content), bare).X.tolist() == [[5.5, 6]]
    assert "header=True" in refusal(read_rows, file("0,1\n5.5,6\n"), bare)
    assert "3 columns" in refusal(read_rows, [[1, 5.5, 6]], bare)


def test_libsvm_rows_have_the_indices_of_training(file, model):
    from_0, from_1 = model("1 0:1 2:3\n2 1:5\n"), model("1 1:1 3:3\n2 2:5\n")
    for content in ("1 1:7\n", "1:7\n"):
        assert read_rows(file(content), from_0).X.tolist() == [[0, 7, 0]]
        assert read_rows(file(content), from_1).X.tolist() == [[7, 0, 0]]
    assert "row 2" in refusal(read_rows, file("1 1:7\n1 3:7\n"), from_0)
    assert "row 1" in refusal(read_rows, file("1 0:7\n"), from_1)
    refusal(read_rows, file("# Column indices are zero-based\n1 1:7\n"), from_1)
    assert "one-based" in refusal(read_rows, file("1 1:7\n"), model("x,z,c\n1,2,a\n3,4,b\n"))


@pytest.mark.parametrize("flags", [{"standardize": True}, {"pca": 3}, {"standardize": True, "pca": 13}])
def test_a_row_does_not_depend_on_its_company(flags):
    data, frame = read_from_options(bundled("wine"), dict(flags)), pd.read_csv(bundled("wine"))
    preparation = Preparation.from_arrays(data.preparation.arrays().get)
    whole = read_rows(bundled("wine"), preparation).X
    assert abs(whole - data.X).max() < 1e-15 * abs(data.X).max()
    for rows in (slice(5, 6), slice(3, 100, 7)):
        assert np.array_equal(read_rows(frame[rows], preparation).X, whole[rows])
    assert np.array_equal(read_rows(bundled("wine"), preparation, labelled=True).X, data.X)
    assert np.array_equal(read_rows(frame[1:], preparation, labelled=True).X, whole[1:])


def test_a_column_that_varies_only_in_its_last_bit(file):
    path = file("t,c\n9007199254740990,a\n9007199254740991,b\n")
    preparation = read_from_options(path, {"standardize": True}).preparation
    assert read_rows(path, preparation).X.tolist() == [[-1], [1]]


def test_a_row_beyond_float64(file):
    preparation = read_from_options(file("x,c\n1e-300,a\n2e-300,b\n"), {"standardize": True}).preparation
    assert "row 3" in refusal(read_rows, file("x\n1e-300\n1e300\n"), preparation)


@pytest.fixture
def stored(file):
    flags = {"one_hot": True, "missing": "median", "standardize": True, "pca": 2}
    return read_from_options(file(TRAINING), flags).preparation.arrays()


def test_no_training_row_is_stored(stored):
    numbers = np.concatenate([array.ravel() for array in stored.values() if array.dtype.kind == "f"])
    assert not set(np.frexp(numbers)[0]) & set(np.frexp([3.5, 4.5, 30])[0])
    assert np.ldexp(stored["scale_mean"][0], stored["scale_exponent"]).tolist() == [3, 0.5, 0.5, 25]


def test_damaged_arrays_are_refused_or_still_make_sense(file, stored):
    path, refused = file(TRAINING), 0
    for key, array in stored.items():
        damaged = [None, array[None], np.zeros(array.shape, complex), array.ravel()[1:]]
        if array.dtype.kind in "if":
            damaged += [np.full_like(array, value) for value in (-7, 10**6, 0)]
        if array.dtype.kind == "f":
            damaged.append(array * np.nan)
        for change in damaged:
            try:
                X = read_rows(path, Preparation.from_arrays((stored | {key: change}).get)).X
            except InputError:
                refused += 1
            else:
                assert X.shape == (4, 2) and np.isfinite(X).all()
    assert refused >= 4 * len(stored)
