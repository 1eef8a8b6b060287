"""A table, saved in another way, is the same problem."""

import bz2
import gzip
import lzma
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from lmnncert import read_data
from lmnncert.data import read_rows
from support.tables import assert_holds, cells, features, labels, respelled, text, written


def commas(rows):
    return respelled(rows, lambda cell: cell.replace(".", ","))


def quoted(rows):
    return [[f'"{cell}"' for cell in row] for row in rows]


def indexed(rows, name, row_name=str):
    return [[name, *rows[0]], *([row_name(i), *row] for i, row in enumerate(rows[1:]))]


def label_at(rows, c):
    return [[*row[:c], row[-1], *row[c:-1]] for row in rows]


def frame(rows):
    return pd.DataFrame(features(rows), columns=rows[0][:-1]).assign(label=labels(rows))


def spelled(spell):
    return lambda rows: text(respelled(rows, spell))


FULL_WIDTH = {ord(c): ord(c) + 0xFEE0 for c in "0123456789."}

VARIANTS = {
    "clean": text,
    "tabs": lambda r: text(r, "\t"),
    "semicolons": lambda r: text(r, ";"),
    "pipes": lambda r: text(r, " | "),
    "aligned with spaces": lambda r: text([[c.rjust(35) for c in row] for row in quoted(r)], ""),
    "spaces around commas": lambda r: text(r, " , "),
    "decimal commas": lambda r: text(commas(r), ";"),
    "decimal commas with tabs": lambda r: text(commas(r), "\t"),
    "decimal commas in quotes": lambda r: text(quoted(commas(r))),
    "all in quotes": lambda r: text(quoted(r)),
    "Excel's sep line": lambda r: "sep=;\n" + text(r, ";"),
    "CRLF": lambda r: text(r, end="\r\n"),
    "CR": lambda r: text(r, end="\r"),
    "doubled CR": lambda r: text(r, end="\r\r\n"),
    "no last newline": lambda r: text(r).rstrip(),
    "Ctrl-Z": lambda r: text(r) + "\x1a",
    "trailing separators": lambda r: text(r, end=",,\n"),
    "UTF-8 mark": lambda r: text(r).encode("utf-8-sig"),
    "UTF-16": lambda r: text(r, "\t", "\r\n").encode("utf-16"),
    "UTF-32": lambda r: text(r).encode("utf-32"),
    "Windows-1252": lambda r: text(r).encode("cp1252"),
    "no header": lambda r: text(r[1:]),
    "no header, with a mark": lambda r: text(r[1:]).encode("utf-8-sig"),
    "no header, decimal commas": lambda r: text(commas(r)[1:], ";"),
    "title": lambda r: "Survey 2024\n\n" + text(r),
    "padded title": lambda r: "Survey" + "," * (len(r[0]) - 1) + "\n" + text(r),
    "title with commas": lambda r: "Rome, Italy, 2024\n" + text(commas(r), ";"),
    "title with a count": lambda r: "Survey\nRows,150\n" + text(r),
    "title and no header": lambda r: "Survey\n" + text(r[1:]),
    "units": lambda r: text([r[0], ["cm"] * (len(r[0]) - 1) + [""], *r[1:]]),
    "groups above the names": lambda r: text([["Sepal", "", "Petal", *[""] * (len(r[0]) - 3)], *r]),
    "dashes for units": lambda r: text([r[0], ["-"] * len(r[0]), *r[1:]]),
    "padded title and no header": lambda r: text([["Survey", *[""] * (len(r[0]) - 1)], *r[1:]]),
    "pasted from a page": lambda r: f"```csv\n{text(r)}```\n",
    "comments": lambda r: "# by a script\n" + text(r[:9]) + "# day two\n" + text(r[9:]),
    "blank rows": lambda r: "\n" + text(r[:9]) + " \n,,,,\n" + text(r[9:]),
    "empty first column": lambda r: text([["", *row] for row in r]),
    "pandas' index": lambda r: frame(r).to_csv(),
    "pandas' index, saved twice": lambda r: text(indexed(indexed(r, "Unnamed: 0"), "")),
    "Id column": lambda r: text(indexed(r, "Id", lambda i: str(900 - 3 * i))),
    "R's row names": lambda r: text(indexed(r, '""', '"s{}"'.format)),
    "R's short header": lambda r: text([r[0], *indexed(r, "")[1:]]),
    "label first": lambda r: text(label_at(r, 0)),
    "label in the middle": lambda r: text(label_at(r, 2)),
    "exponents": spelled(lambda c: f"{Decimal(c):E}"),
    "Fortran's exponents": spelled(lambda c: f"{Decimal(c):E}".replace("E", "D")),
    "plus signs and zeros": spelled(lambda c: f"+00{Decimal(c):.6f}"),
    "no leading zero": spelled(lambda c: c.lstrip("0")),
    "thousands": spelled(lambda c: f'"{Decimal(c):,}"'),
    "thousands with spaces": spelled(lambda c: f"{Decimal(c):,}".replace(",", "\u202f")),
    "no-break spaces": spelled(lambda c: f"\xa0{c}\xa0"),
    "full-width digits": spelled(lambda c: c.translate(FULL_WIDTH)),
    "gzip": lambda r: gzip.compress(text(r).encode()),
    "bzip2": lambda r: bz2.compress(text(r).encode()),
    "xz": lambda r: lzma.compress(text(r).encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_is_the_same_problem_and_the_same_new_rows(file, variant):
    for name, words in (("iris", False), ("wine", True)):
        rows = cells(name, words)
        path = file(VARIANTS[variant](rows))
        assert_holds(data := read_data(path), rows)
        clean = read_data(file(text(rows), "clean")).preparation
        assert_holds(read_rows(path, data.preparation, labelled=True), rows)
        assert_holds(read_rows(path, clean, labelled=True, index="short" in variant or None), rows)


@pytest.mark.parametrize("name", ["iris", "wine"])
def test_numpy_savetxt(file, name):
    rows = cells(name)
    table = np.column_stack([features(rows), labels(rows)])
    for separator in " ,":
        for header in ("", separator.join(rows[0])):
            saved = written(lambda f, s=separator, h=header: np.savetxt(f, table, delimiter=s, header=h))
            data = read_data(file(saved))
            assert_holds(data, rows)
            assert data.features[0] == (rows[0][0] if header else "column 1")


@pytest.mark.parametrize(("corner", "separator"), [([], " "), ([""], ","), (["Unnamed: 0"], ",")])
def test_the_row_names_of_rows_that_r_has_resampled(file, corner, separator):
    names, iris = ["17", "3", "17.1", "140", "17.2", "3.1", "17.1.1"], cells("iris")
    rows = [iris[0], *(iris[int(name.partition(".")[0])] for name in names)]
    named = [[f'"{name}"', *row] for name, row in zip(names, rows[1:], strict=True)]
    assert_holds(read_data(file(text([corner + rows[0], *named], separator))), rows)


def test_the_description_names_all_that_was_skipped(file):
    rows = indexed(commas(cells("iris", words=True)), "Id")
    rows[1:1] = [["", "cm", "cm", "cm", "cm", ""]]
    content = "Survey\n" + text(rows[:9], ";") + "\n# day two\n" + text(rows[9:], ";")
    said = read_data(file(content, "survey.csv")).describe()
    for fact in ("survey.csv", "150", "Café (50)", "row 1 ('Survey')", "row 3", "11, 12", "column 1 ('Id')"):
        assert fact in said


@pytest.mark.parametrize("word", ["°C", "µg", "€", "É", "ÄÖÜ", "“x”"])
def test_a_short_word_is_not_garbled(file, word):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert read_data(file(f"x,c\n1,{word}\n2,{word}\n".encode(encoding))).y.tolist() == [word] * 2


def test_control_characters_are_spelled_out(file):
    shown = read_data(file("x,\x1b[2Jkind\n1,\x1b[31mred\n2,\u202eblue\n")).describe()
    assert "\x1b" not in shown and "\u202e" not in shown and "\\x1b[31mred" in shown


@pytest.mark.parametrize(
    ("content", "options", "X", "y"),
    [
        ("a,b,c\n1,2,3\n4,5,6\n", {"label": "B"}, [[1, 3], [4, 6]], [2, 5]),
        ("a,b,c\n1,2,3\n4,5,6\n", {"label": 1}, [[2, 3], [5, 6]], [1, 4]),
        ("a,b,c\n1,2,3\n4,5,6\n", {"drop": "c"}, [[1], [4]], [2, 5]),
        ("a,b,c\n1,2,3\n4,5,6\n", {"index": True}, [[2], [5]], [3, 6]),
        ("id,b,c\n1,2,3\n4,5,6\n", {"index": False}, [[1, 2], [4, 5]], [3, 6]),
        ("index,b,c\n1.5,2,3\n1.25,5,6\n", {}, [[1.5, 2], [1.25, 5]], [3, 6]),
        ("0,1,2\n7,8,9\n", {"header": True}, [[7, 8]], [9]),
        ("0,1,2\n7,8,9\n", {"header": False}, [[0, 1], [7, 8]], [2, 9]),
        ("400,410,class\n7,8,a\n5,6,a\n", {}, [[7, 8], [5, 6]], ["a", "a"]),
        ("2,1,p\n7,8\n5,6\n", {"skip_rows": 1}, [[7], [5]], [8, 6]),
        ("[x],{z},c\n1,2,a\n", {}, [[1, 2]], ["a"]),
        ("FEA1,PAR1,c\n1,2,a\n", {}, [[1, 2]], ["a"]),
        ("x,c\n# checked\n(cm),\n1,a\n", {}, [[1]], ["a"]),
        ("7:a\n5:b\n", {"separator": ":"}, [[7], [5]], ["a", "b"]),
        ("x;c\n1,250;a\n", {"decimal": ","}, [[1.25]], ["a"]),
        ("x;c\n1,250;a\n", {"decimal": "."}, [[1250]], ["a"]),
        ("x;c\n1.250,5;a\n−2,5;b\n", {}, [[1250.5], [-2.5]], ["a", "b"]),
        ("c,x,z\n#,1,2\n@,3,4\n#,5,6\n", {"label": "c"}, [[1, 2], [3, 4], [5, 6]], ["#", "@", "#"]),
        ("x,c\nTRUE,a\nfalse,b\n", {}, [[1], [0]], ["a", "b"]),
        ("x,c\n1,да\n".encode("cp1251"), {"encoding": "cp1251"}, [[1]], ["да"]),
        ("x,c\n1,é\n".encode("utf-16-be"), {"encoding": "utf-16-be"}, [[1]], ["é"]),
        ("x,c\n1,1.0\n2,1\n3,-1\n4,+1\n", {}, [[1], [2], [3], [4]], [1, 1, -1, 1]),
        ("x,c\n1,caf\xe9\n2,cafe\u0301 \n", {}, [[1], [2]], ["café", "café"]),
        ("x,c\n1,a\n2,A\n3,AB+\n4,AB-\n", {}, [[1], [2], [3], [4]], ["a", "A", "AB+", "AB-"]),
        ("x,c\n1,9007199254740993\n2,9007199254740992\n", {}, [[1], [2]], [2**53 + 1, 2**53]),
        ('x,c\n1,"a, ""b"""\n', {}, [[1]], ['a, "b"']),
    ],
)
def test_small_tables_and_options(file, content, options, X, y):
    data = read_data(file(content), **options)
    assert (data.X.tolist(), data.y.tolist()) == (X, y)
