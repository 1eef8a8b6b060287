"""A damaged file ends in what it truly says, or in InputError, which is exit status 2."""

import csv
import gzip
import io
import json
import lzma
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat

import lmnncert
from lmnncert import InputError, read_data
from lmnncert.data import read_matrix
from support import literal
from support import tables as t

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.slow]
OCTAVE = Path(__file__).parent / "octave"
ROWS = t.cells("iris")[::6]
X, y = np.array(t.features(ROWS)), np.array(t.labels(ROWS))
CSV = t.text(ROWS).encode()
PIECES = [*(bytes([c]) for c in b",;\t \n\r\"'.-+e0179#%?:{}@\0\xff"), b"nan", b"\xff\xff\xff\x7f", bytes(8)]


def corrupted(content, random):
    """One to three edits. A seeded generator spreads them evenly; Hypothesis favours the first bytes."""
    data = bytearray(content)
    for _ in range(random.choice([1, 1, 2, 3])):
        at, piece = random.randrange(len(data) + 1), random.choice(PIECES)
        flipped = bytes(byte ^ 1 << random.randrange(8) for byte in data[at : at + 1])
        length, new = random.choice(
            [
                *[(1, flipped), (len(piece), piece)] * 3,
                (0, piece),
                (random.randint(1, 30), b""),
                (0, data[at : at + 30]),
                (len(data), b""),
            ]
        )
        data[at : at + length] = new
    return bytes(data)


def attempt(read, path):
    try:
        return read(path)
    except InputError as error:
        assert str(error).isprintable()
        return None


seeds = given(random=st.randoms(use_true_random=True))

SEALED = {
    "gz": gzip.compress(CSV, mtime=0),
    "xz": lzma.compress(CSV),
    "npz": t.npz(X=X, y=y),
    "xlsx": t.xlsx(data=t.typed(ROWS)),
    "mat": t.mat(True, X=X, y=y),
}


@pytest.mark.parametrize("form", SEALED)
@seeds
def test_a_file_with_a_checksum_gives_the_same_data_or_none(file, form, random):
    if data := attempt(read_data, file(corrupted(SEALED[form], random))):
        t.assert_holds(data, ROWS)


@settings(max_examples=50)
@seeds
def test_a_workbook_whose_writer_made_bad_xml(file, random):
    part = random.choice(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"])
    content = t.rezipped(SEALED["xlsx"], lambda name, xml: corrupted(xml, random) if name == part else xml)
    data = attempt(read_data, file(content))
    assert data is None or (np.isfinite(data.X).all() and len(data.X) == len(data.y))


TEXTS = {
    "csv": CSV,
    "no header": t.text(ROWS[1:], "\t").encode(),
    "decimal commas": t.text(ROWS, ";").replace(".", ",").encode(),
    "arff": t.arff(ROWS).encode(),
    "sparse arff": t.arff(ROWS, sparse=True).encode(),
    "libsvm": t.libsvm(ROWS).encode(),
}


@pytest.mark.parametrize("form", TEXTS)
@seeds
def test_the_untouched_rows_of_a_text_file_are_all_read(file, form, random):
    content = corrupted(TEXTS[form], random)
    if not (data := attempt(read_data, file(content))):
        return
    assert np.isfinite(data.X).all() and len(data.X) == len(data.y)
    lines, originals = content.split(b"\n"), TEXTS[form].split(b"\n")[-len(X) - 1 : -1]
    first = int(data.features[0] == "feature 0")  # an edit may give LIBSVM an index 0
    if data.X.shape[1] < 4 and set(lines) & set(originals):
        assert data.notes
        return
    for line, row in zip(originals, X.tolist(), strict=True):
        assert line not in lines or row in data.X[:, first : first + 4].tolist()


@settings(max_examples=300)
@given(st.integers(1, len(X)), st.integers(0, 3), st.text('0123456789.,-+eE_ #"%naif\n', max_size=6))
def test_any_text_in_a_cell_is_its_number_or_a_refusal(file, row, column, cell):
    rows = [list(cells) for cells in ROWS]
    rows[row][column] = cell
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    if data := attempt(read_data, file(buffer.getvalue())):
        assert "_" not in cell
        rows[row][column] = cell.replace(" ", "").replace(",", "")  # both may group thousands
        t.assert_holds(data, rows)


@pytest.mark.parametrize("content", [t.npy(X), t.npz(L=X), t.mat(L=X), CSV], ids=["npy", "npz", "mat", "csv"])
@seeds
def test_a_matrix_is_finite_or_refused(file, content, random):
    matrix = attempt(read_matrix, file(corrupted(content, random)))
    assert matrix is None or (matrix.ndim == 2 and np.isfinite(matrix).all())


@pytest.mark.parametrize("name", ["v7", "v7_single_cellstr"])
@settings(max_examples=40)
@seeds
def test_a_compressed_run_is_the_same_run_or_none(file, name, random):
    path = OCTAVE / f"{name}.mat"
    if run := attempt(lmnncert.load, file(corrupted(path.read_bytes(), random), "run.mat")):
        clean = lmnncert.load(path)
        assert all(
            np.array_equal(getattr(run, a), getattr(clean, a)) for a in ("X", "y", "targets", "mu", "eta")
        )
        assert np.array_equal(run.M[0:5], clean.M[0:5])


def worst_residual(run):
    """How far the steps are from the theorem's, by Fractions and numpy's eigenvalues."""
    worst = 0
    for step, eta in enumerate(run.eta):
        M = literal.symmetric(run.M[step])
        Y = M - Fraction(eta) * literal.G(run.X, run.y, run.targets, run.mu, M)
        following = literal.fractions(run.M[step + 1])
        size = max(abs(A).max() for A in (M, Y, following))
        values, V = np.linalg.eigh((Y / size).astype(float))
        worst = max(worst, abs(V * values.clip(0) @ V.T - (following / size).astype(float)).max())
    return worst


@settings(max_examples=60)
@seeds
def test_an_uncompressed_run_gets_a_true_verdict(file, command, random):
    path = file(corrupted((OCTAVE / "v6_char.mat").read_bytes(), random), "run.mat")
    status, output, said = command("verify", path, "--json")
    assert status in (0, 1, 2), said
    if status == 2:
        assert not output and "lmnncert: error: " in said
        return
    run, theirs = lmnncert.load(path), loadmat(path, variable_names=["X", "M"])
    assert np.array_equal(run.X, theirs["X"]) and np.array_equal(run.M[0:5], np.moveaxis(theirs["M"], -1, 0))
    if status == 1:
        assert worst_residual(run) > 1e-12
        return
    assert worst_residual(run) < 1e-8
    result = json.loads(output)
    low, high = map(Fraction, result["values"]["F_best"])
    best = literal.symmetric(run.M[result["best_index"]])
    assert low <= literal.F(run.X, run.y, run.targets, run.mu, best) <= high


@settings(max_examples=60)
@seeds
def test_a_damaged_table_is_certified_or_refused(file, command, random):
    path = file(corrupted(CSV, random))
    status, _, said = command("certify", path, "--steps", 1, "--comparator", "best")
    assert status in (0, 2), said
