"""A model's M or L."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from lmnncert.data import bundled, read_matrix
from support.tables import mat, npy, npz, refusal, text, written, xlsx

L = np.array([[0.1, -2.5e-7, 3], [1 / 3, 0, -1234.5]])
CELLS = [list(map(repr, row)) for row in L.tolist()]
NAMED = pd.DataFrame(L, index=["p", "q"], columns=["a", "b", "c"])

FORMS = {
    "npy": npy(L),
    "npy in Fortran order": npy(np.asfortranarray(L.astype(">f8"))),
    "npy.gz": gzip.compress(npy(L)),
    "npz": npz(anything=L),
    "npz with others": npz(L=L, seed=0),
    "mat": mat(L=L, seed=0),
    "savetxt": written(lambda file: np.savetxt(file, L, header="the components")),
    "csv": text(CELLS),
    "decimal commas": text(CELLS, ";", "\r\n").replace(".", ",").encode("utf-8-sig"),
    "pasted from a page": f"```csv\n{text(CELLS)}```\n",
    "pandas": pd.DataFrame(L).to_csv(),
    "pandas with names": NAMED.to_csv(),
    "column names": NAMED.to_csv(index=False),
    "xlsx": xlsx(L=L.tolist()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_the_same_matrix(file, form):
    assert read_matrix(file(FORMS[form])).tolist() == L.tolist()


@pytest.mark.parametrize(
    ("content", "expected"),
    [("2.5\n", [[2.5]]), ("1,2,3\n", [[1, 2, 3]]), ("1\n2\n", [[1], [2]]), ("0,1\n1,0\n", [[0, 1], [1, 0]])],
)
def test_small_shapes(file, content, expected):
    assert read_matrix(file(content)).tolist() == expected


def test_single_precision_keeps_its_type(file):
    assert read_matrix(file(npy(np.eye(2, dtype=np.float32)))).dtype == np.float32
    assert read_matrix(file(npy(np.eye(2, dtype=np.int32)))).dtype == np.float64


@pytest.mark.parametrize("save", [npz, mat])
def test_of_a_file_with_both_the_flag_chooses(file, command, save):
    path = file(save(M=4 * np.eye(4), L=2 * np.eye(4)), "both")
    audits = [
        command("audit", bundled("iris"), flag, path, "--json")[1] for flag in ("--metric", "--components")
    ]
    first, second = (float(json.loads(output)["values"]["F_model"][0]) for output in audits)
    assert first == pytest.approx(second)


BAD = {
    "empty": ("", ""),
    "nan": ("1,0\n0,nan\n", "row 2, column 2"),
    "nan first": ("nan,nan\n0,1\n", "row 1, column 1"),
    "inf first": ("inf,inf\n0,1\n", "row 1, column 1"),
    "text": ("1,0\n0,one\n", "row 2, column 2"),
    "ragged": ("1,0\n0,1,2\n1,0\n1,0\n", "row 2"),
    "pandas' header": (pd.DataFrame(L).to_csv(index=False), "row 1"),
    "nan in npy": (npy([[1, np.nan]]), "[0, 1]"),
    "vector": (npy([1.0, 2.0]), "numpy.diag"),
    "iterates": (npy(np.ones((3, 2, 2))), "(3, 2, 2)"),
    "pickle": (npy(np.array([[None]])), "pickle"),
    "cut npy": (npy(L)[:-1], ""),
    "neither": (npz(A=L, B=L), "A, B"),
    "text in a mat": (mat(M="eye"), ""),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_matrix(file, case):
    content, named = BAD[case]
    said = refusal(read_matrix, file(content))
    assert named in said and "`" not in said  # the reader's keywords are for the data file
