"""What cannot be read for sure is refused, with its place or with the flag that settles it."""

import gzip
import json
import pickle
import tarfile

import numpy as np
import pytest

from lmnncert import read_data
from lmnncert.data import BUNDLED
from support.tables import cells, features, npy, refusal, text, written

CELLS = [
    "",
    "NA",
    "?",
    "-",
    "#N/A",
    "#DIV/0!",
    "-inf",
    "1e999",
    "5.1 cm",
    "<0.1",
    "5%",
    "(3.5)",
    "1_0",
    "0x10",
]
CELLS += ["10²", "2024-01-02", "1.2.3", '"3,5"', '"3,500"', "nan(1)", "large", "#"]


def changed(row, column, cell, words=False):
    rows = cells("iris", words)
    rows[row - 1][column - 1] = cell
    return text(rows)


@pytest.mark.parametrize("cell", CELLS)
def test_a_bad_number_is_named_by_its_place_even_in_the_first_row(file, cell):
    for row, column in (2, 1), (77, 3), (151, 4):
        said = refusal(read_data, file(changed(row, column, cell)))
        assert f"row {row}, column {column} ('{cells('iris')[0][column - 1]}')" in said
    said = refusal(read_data, file(changed(2, 2, cell).split("\n", 1)[1]))
    assert "row 1" in said and "column 2" in said


@pytest.mark.parametrize("cell", ["", "None", "inf", "1.5", "l"])
def test_a_bad_label_among_numbers(file, cell):
    assert "row 151, column 5" in refusal(read_data, file(changed(151, 5, cell)))


@pytest.mark.parametrize("cell", ["NA", "#REF!", '"Café\n1,2,3,4,Café"'])
def test_a_bad_label_among_words(file, cell):
    assert "row 151, column 5" in refusal(read_data, file(changed(151, 5, cell, words=True)), label=5)


@pytest.mark.parametrize("cell", ["CAFÉ", "Café.", "**Café**", "<b>Café</b>&nbsp;", "Ｃａｆé", "Total"])
def test_a_doubtful_label_is_a_class_only_if_the_column_is_named(file, cell):
    path = file(changed(151, 5, cell, words=True))
    said = refusal(read_data, path)
    assert "row 151, column 5" in said and "`label`" in said
    assert read_data(path, label="label").y[-2:].tolist() == ["Café", cell]


def test_rows_are_numbered_as_an_editor_shows_them(file):
    assert "row 7, column 1" in refusal(read_data, file('Title\n\n"two\nlines",c\n1,a\n\n?,b\n'))


RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.integers(0, 2, (200, 1))
SCORES = np.clip(np.round(3 + 3 * CLASSES + 2 * RANDOM.normal(size=(200, 6))), 1, 10)
WIDE = np.round(65 + 5 * CLASSES + 7 * RANDOM.normal(size=(200, 6)))
#: The columns, the header, the option that the refusal must name, and the features.
AMBIGUOUS = {
    "class first": ([CLASSES, WIDE], "", {"label": 1}, WIDE),
    "class first, with names": ([CLASSES, WIDE], "p,a,b,c,d,e,f", {"label": "p"}, WIDE),
    "class first, and few values last": ([CLASSES, SCORES], "", {"label": 1}, SCORES),
    "class first, and a constant last": ([CLASSES, 0 * WIDE], "", {"label": 1}, 0 * WIDE),
    "no name for the class": ([CLASSES, SCORES], "a,b,c,d,e,f", {"label": 1}, SCORES),
    "serial numbers": (
        [RANDOM.integers(10**5, 10**6, (200, 1)), SCORES, CLASSES],
        "",
        {"index": True},
        SCORES,
    ),
    "a shuffled index": ([RANDOM.permutation(200)[:, None], SCORES, CLASSES], "", {"index": True}, SCORES),
    "a count": ([np.arange(200)[:, None], SCORES, CLASSES], "n,a,b,c,d,e,f,g", {"index": True}, SCORES),
    "a repeated id": ([CLASSES, SCORES, CLASSES], "id,a,b,c,d,e,f,g", {"index": True}, SCORES),
    "a label's name first": ([CLASSES, SCORES], "class,a,b,c,d,e,f", {"label": "class"}, SCORES),
    "pandas' header": ([SCORES, CLASSES], "0,1,2,3,4,5,6", {"header": True}, SCORES),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_an_ambiguous_table_names_the_option_that_reads_it(file, case):
    columns, header, option, X = AMBIGUOUS[case]
    path = file(written(lambda to: np.savetxt(to, np.hstack(columns), "%d", ",", header=header, comments="")))
    [(name, value)] = option.items()
    assert f"{name}={value!r}" in refusal(read_data, path)
    data = read_data(path, **option)
    assert np.array_equal(data.X, X) and np.array_equal(data.y, CLASSES[:, 0])


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_table_needs_no_header(file, name):
    rows = cells(name)
    data = read_data(file(text(rows[1:])))
    assert data.X.tolist() == features(rows)


def test_a_first_feature_of_two_values_is_no_rival_to_a_label_after_measurements(file):
    content = text([str(i % 2), f"{i}.5", str(i % 3)] for i in range(30))
    assert read_data(file(content)).y.tolist() == [0, 1, 2] * 10


@pytest.mark.parametrize("name", ["PatientId", "chart"])
def test_a_named_feature_that_is_like_an_identifier_is_pointed_out(file, name):
    rows = ([str(7919 * i % 1000), "1.5", "ab"[i % 2]] for i in range(30))
    assert f"drop='{name}'" in read_data(file(text([[name, "x", "c"], *rows]))).describe()


IRIS = text(cells("iris"))
#: Each file, and the place, the option or the format that the message must name.
FILES = {
    "empty": ("", ""),
    "header only": ("a,b,c\n", "row 1"),
    "one column": ("a\n1\n2\n", "`separator`"),
    "prose": ("Dear all\nno table here\n", ""),
    "short row": (IRIS + "5.1,3.5\n", "row 152"),
    "long row": (IRIS + "5,1,3.5,1.4,0.2,0\n", "row 152"),
    "footnote": (IRIS + "Source: a survey\n", "row 152"),
    "header again": (IRIS + IRIS, "row 152"),
    "open quote": (IRIS + '1,2,3,4,"0\n1,2,3,4,0\n', "row 152"),
    "open quote, far down": (IRIS + text(cells("iris")[1:] * 20) + '1,2,3,4,"0\n1,2,3,4,0\n', "row 3152"),
    "gap, far down": (IRIS + text(cells("iris")[1:] * 20) + "\n1,?,3,4,0\n", "row 3153, column 2"),
    "bare decimal commas": (IRIS.replace(".", ","), "row 1"),
    "mixed marks": ("x;c\n1,5;a\n2,5;a\n3.5;b\n", "row 4, column 1"),
    "1,250": ("x;c\n1,250;a\n", "decimal=','"),
    "1.250 among semicolons": ("x;c\n1.250;a\n", "decimal=','"),
    "1.250 next to 987": ("x\tc\n1.250\ta\n987\tb\n", "decimal=','"),
    "doubled tabs": ("1.5\t2\ta\n3\t\t4\tb\n5\t6\ta\n7\t8\tb\n", "row 2"),
    "two tables": (IRIS + text(cells("wine")), "`skip_rows`"),
    "a row of totals": ("id,x,c\n1,2,0\n2,3,1\nTotal,5,1\n", "row 4"),
    "measurements under a short header": ("z c\n5.1 1 a\n4.9 2 b\n5 3 a\n6.3 4 b\n", "index=True"),
    "fractions as labels": (text(row[:-1] for row in cells("iris")), "`label`"),
    "amounts as labels": (text(row[:-1] for row in cells("wine")), "`label`"),
    "a long label": (IRIS + f"1,2,3,4,{'x' * 1001}\n" * 2, "1,000"),
    "zero bytes": (IRIS + "\0\0", "row 152"),
    "broken UTF-16": (IRIS.encode("utf-16")[:-1], "`encoding`"),
    "cut gzip": (gzip.compress(IRIS.encode())[:-9], ""),
    "cut zip": (b"PK\3\4 and no more", ""),
    "tar": (tarfile.TarInfo("iris.csv").tobuf(), "tar"),
    "pickle": (pickle.dumps(list(range(9)), 4), "pickle"),
    "npy": (npy([[1.0, 2], [3, 4]]), "numpy.savez"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1", ".xlsx"),
    "MATLAB 7.3": (b"MATLAB 7.0 MAT-file".ljust(124) + b"\0\2IM", "-v7"),
    "web page": ("<!DOCTYPE html>\n<p>404", "web page"),
    "JSON": ('[{"x": 1}]', "JSON"),
    "indented JSON": (json.dumps([[1.5, "a"]], indent=2).encode("utf-8-sig"), "JSON"),
}


@pytest.mark.parametrize("case", FILES)
def test_a_bad_file(file, case):
    content, named = FILES[case]
    path = file(content)
    said = refusal(read_data, path)
    assert said.startswith(f"{path}: ") and named in said.removeprefix(str(path))


@pytest.mark.parametrize(
    "options",
    [
        {"label": "kind"},
        {"label": 0},
        {"label": 5, "drop": ["label"]},
        {"drop": [1, 2, 3, 4]},
        {"header": 0},
        {"skip_rows": -1},
        {"separator": "::"},
        {"separator": ";"},
        {"decimal": ";"},
        {"decimal": ","},
        {"encoding": "rot13"},
        {"sheet": 1},
        {"missing": "mean"},
        {"one_hot": ["colour"]},
    ],
    ids=str,
)
def test_a_bad_option_is_named(file, options):
    path = file(IRIS)
    assert all(name in refusal(read_data, path, **options).removeprefix(str(path)) for name in options)


def test_paths_that_are_not_files(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        assert str(path) in refusal(read_data, path)


def test_a_short_file_name_still_starts_the_message(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("x,c\n?,p\n1,q\n")
    assert refusal(read_data, "a").startswith("a: row 2")
