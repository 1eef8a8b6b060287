"""--one-hot and --missing."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from lmnncert import InputError, read_data
from lmnncert.cli.reading import read_from_options
from lmnncert.data import as_data, read_rows
from support.tables import cells, mat, npz, refusal, text, xlsx

GAPPED = "size,colour,label\n1,red,a\n,blue,b\n4,,a\n10,red,b\n7,blue,\n"


def survey(n, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "mass": rng.normal(50, 9, n).round(2),
            "colour": rng.choice(["red", "green", "dark blue"], n, p=[0.5, 0.3, 0.2]),
            "age": rng.integers(1, 90, n).astype(float),
            "shape": rng.choice(["round", "flat"], n),
            "constant": 3.0 + seed,
        }
    )
    for name in ("mass", "colour", "age"):
        frame.loc[rng.random(n) < 0.15, name] = np.nan
    return frame.assign(label=rng.choice(["p", "q"], n))


@pytest.mark.parametrize("D", [None, 4])
def test_the_steps_match_a_pipeline_on_old_rows_and_new(file, D):
    old, new = survey(80, 0), survey(30, 1)
    median = SimpleImputer(strategy="median")
    parts = [
        (name, OneHotEncoder() if name in ("colour", "shape") else median, [name])
        for name in old.columns[:-1]
    ]
    steps = [ColumnTransformer(parts, sparse_threshold=0), StandardScaler()]
    pipeline = make_pipeline(*steps, *([PCA(D, svd_solver="full")] if D else [])).fit(old)
    flags = {"one_hot": True, "missing": "median", "standardize": True, "pca": D}
    data = read_from_options(file(old.to_csv(index=False)), flags)
    signs = np.copysign(1, (data.X * pipeline.transform(old)).sum(axis=0)) if D else 1
    assert abs(data.X * signs - pipeline.transform(old)).max() < 1e-11
    for source in (new, file(new.iloc[:, ::-1].to_csv(index=False))):
        assert abs(read_rows(source, data.preparation).X * signs - pipeline.transform(new)).max() < 1e-11


def test_median_fills_numbers_and_makes_a_gap_among_words_a_category(file):
    data = read_data(file(GAPPED), one_hot=True, missing="median")
    assert data.features == ("size", "colour=blue", "colour=red", "colour=(missing)")
    assert data.X.tolist() == [[1, 0, 1, 0], [4, 1, 0, 0], [4, 0, 0, 1], [10, 0, 1, 0]]


def test_drop_names_the_rows_and_forgets_their_categories(file):
    data = read_data(file(GAPPED), one_hot=True, missing="drop")
    assert (data.features, data.X.tolist()) == (("size", "colour=red"), [[1, 1], [10, 1]])
    assert "3, 4, 6" in data.describe()


def test_a_gap_in_a_dropped_column_costs_no_row(file):
    assert read_data(file(GAPPED), drop="colour", missing="drop").X.tolist() == [[1], [4], [10]]


@pytest.mark.parametrize("gap", ["", "NA", "?", "nan", "-", "None", "#N/A"])
def test_each_spelling_of_a_gap_among_numbers(file, gap):
    path = file(f"x,z,label\n{gap},{gap},a\n1,2,b\n2,8,a\n")
    for one_hot in (False, True):
        assert read_data(path, missing="median", one_hot=one_hot).X.tolist() == [[1.5, 5], [1, 2], [2, 8]]


def test_gaps_in_arrays(file):
    X, y = np.array([[1, np.nan], [2, 5], [np.nan, 7], [4, 8]]), np.array([0, 1, 0, 1])
    for content in (npz(X=X, y=y), mat(X=X, y=y)):
        assert "missing='median'" in refusal(read_data, file(content))
        assert read_data(file(content), missing="median").X.tolist() == [[1, 7], [2, 5], [2, 7], [4, 8]]
        assert read_data(file(content), missing="drop").y.tolist() == [1, 1]


def test_the_median_of_huge_numbers(file):
    data = read_data(file("x,c\n1.5e308,a\n1.7e308,b\nNA,a\n"), missing="median")
    assert data.X[2, 0] == pytest.approx(1.6e308)


def test_declared_categories_are_encoded_even_if_they_are_numbers(file):
    head = "@relation r\n@attribute doors {2,4,5}\n@attribute x real\n@attribute c {p,q}\n@data\n"
    arff = file(head + "2,1,p\n4,2,q\n{1 3,2 q}\n")
    frame = pd.DataFrame({"doors": pd.Categorical([2, 4, 2]), "x": [1, 2, 3], "c": ["p", "q", "q"]})
    for source in (arff, frame):
        assert read_data(source).X.tolist() == [[2, 1], [4, 2], [2, 3]]
        data = read_data(source, one_hot=True)
        assert data.features == ("doors=2", "doors=4", "x")
        assert data.X.tolist() == [[1, 0, 1], [0, 1, 2], [1, 0, 3]]


WORDS = [["red", "big", "yes"], ["blue", "big", "no"], ["red", "small", "no"], ["blue", "small", "yes"]] * 2
NAMES = ["colour", "size", "liked"]


@pytest.mark.parametrize(
    "content",
    [
        text(WORDS),
        text([NAMES, *WORDS]),
        text([["A survey"], NAMES, *WORDS], ";"),
        text([["# a comment"], *WORDS], "\t"),
        xlsx(only=[["A survey"], NAMES, *WORDS]),
    ],
    ids=["bare", "header", "title", "comment", "workbook"],
)
def test_a_table_of_nothing_but_words_keeps_its_first_row(file, content):
    data = read_data(file(content), one_hot=True)
    assert data.X.tolist() == [[a == "blue", a == "red", b == "big", b == "small"] for a, b, _ in WORDS]


def test_a_first_row_with_no_number_is_not_taken_for_a_header(file):
    data = read_data(file("red,NA,a\nblue,2,b\nred,3,a\nblue,4,b\n"), one_hot=True, missing="median")
    assert data.X[:, 2].tolist() == [3, 2, 3, 4]


def test_decimal_commas_among_many_words(file):
    data = read_data(file("1,5;red;big;a\n2,5;blue;big;b\n3,5;red;big;a\n"), one_hot=True)
    assert data.X[:, 0].tolist() == [1.5, 2.5, 3.5]


def test_a_word_that_recurs_among_few_numbers_is_a_category_however_late_it_comes(file):
    doors = ["2", "4"] * 1100 + ["5more"] * 2
    data = read_data(
        file(text([[name, "ab"[i % 2]] for i, name in enumerate(doors)])), one_hot=True, header=False
    )
    assert data.X.sum(axis=0).tolist() == [1100, 1100, 2]


def test_spellings(file):
    rows = ["New York", "New  York ", "new york", "1", "1.0", "1", "Oslo", "Oslo"]
    data = read_data(file(text([["town", "x", "c"], *([name, "7", "a"] for name in rows)])), one_hot=True)
    assert data.features == ("town=1", "town=New York", "town=Oslo", "town=new york", "x")
    assert "'1.0'" in data.describe() and "warning" in data.describe()


def iris_with(first):
    rows = cells("iris")
    return text([rows[0], *([first(i, row[0]), *row[1:]] for i, row in enumerate(rows[1:]))])


NO_CATEGORIES = {
    "a typo": lambda i, v: "5.l" if i == 70 else v,
    "a typo among few numbers": lambda i, v: "4x" if i == 70 else v[0],
    "a word for a gap": lambda i, v: v if i % 3 else "unknown",
    "units": lambda i, v: f"{v} cm",
    "dates": lambda i, v: f"2024-05-{i % 30 + 1:02}",
    "names": lambda i, v: f"plant {i}",
    "nothing": lambda i, v: "NA",
}


@pytest.mark.parametrize("case", NO_CATEGORIES)
def test_what_is_no_column_of_categories(file, case):
    path = file(iris_with(NO_CATEGORIES[case]))
    assert "drop='sepal_length_cm'" in refusal(read_data, path, one_hot=True, missing="median")


def test_a_typo_in_a_row_that_is_dropped_is_still_a_typo(file):
    path = file("x,z,c\n1,1,a\n2,1,b\n3x,,a\n1,1,b\n")
    assert "row 4, column 1" in refusal(read_data, path, one_hot=True, missing="drop")


def test_too_many_categories(file):
    path = file(text([["town", "c"], *([f"t{i % 4100}", "a"] for i in range(8200))]))
    assert "drop='town'" in refusal(read_data, path, one_hot=True)


CURED = {
    "x,w,c\n1,red,a\n2,blue,b\n": ("--one-hot", "`one_hot`"),
    "x,w,c\n1,A11,a\n2,A12,b\n": ("--one-hot", "`one_hot`"),
    "x,w,c\n1,2,a\n2,NA,b\n": ("--missing median", "missing='median'"),
    "x,w,c\n1,2,a\n2,3,NA\n": ("--missing drop", "missing='drop'"),
}


@pytest.mark.parametrize("content", CURED)
def test_an_error_names_its_cure_and_the_cure_works(file, command, tmp_path, content):
    flag, keyword = CURED[content]
    path = file(content)
    solve = ("solve", path, "--steps", 1, "-o", tmp_path / "run.npz")
    status, _, said = command(*solve)
    assert status == 2 and flag in said
    assert command(*solve, *flag.split())[0] == 0
    for source in (path, pd.read_csv(path)):
        with pytest.raises(InputError, match=keyword) as caught:
            as_data(source)
        assert "lmnncert.read_data" in caught.value.__notes__[0]


@pytest.mark.parametrize("gap", ["?", "#REF!"])
def test_a_gap_among_words_is_refused_by_default(file, gap):
    said = refusal(read_data, file(f"x,w,c\n1,red,a\n2,{gap},b\n"), one_hot=True)
    assert "row 3, column 2" in said and "missing='drop'" in said


def test_drop_that_would_leave_nothing(file):
    assert "column 2" in refusal(read_data, file("x,w,c\n1,,a\n,2,b\n3,,b\n"), missing="drop")
