"""Runs from MATLAB and Octave. The files in octave/ were written by Octave, with the script beside them."""

import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from scipy.io import loadmat

import lmnncert
from support.tables import mat, refusal

OCTAVE = Path(__file__).parent / "octave"
RUN = {name: value for name, value in loadmat(OCTAVE / "v7.mat").items() if name[0] != "_"}
M = RUN["M"]


def cell_array(items):
    array = np.empty((1, len(items)), dtype=object)
    for i, item in enumerate(items):
        array[0, i] = item
    return array


@pytest.mark.parametrize(
    ("name", "classes", "precision"),
    [
        ("v7", [1, 2], "float64"),
        ("v6_char", ["oak", "birch"], "float64"),
        ("v7_single_cellstr", ["Öl", "水"], "float32"),
    ],
)
def test_a_run_from_octave_is_certified(command, name, classes, precision):
    path = OCTAVE / f"{name}.mat"
    run = lmnncert.load(path)
    assert run.X[1].tolist() == np.array([1.2, 0.4], dtype=precision).tolist()
    assert run.y.tolist() == [classes[0]] * 3 + [classes[1]] * 3
    assert run.targets.tolist() == [[0, 1], [1, 0], [2, 0], [3, 5], [4, 3], [5, 3]]
    assert (run.T, run.mu, run.eta[3], run.precision) == (4, 0.5, 0.025, precision)
    assert np.array_equal(run.M[3], M[:, :, 3].astype(precision))
    assert command("verify", path)[0] == 0


def test_a_faulty_run_is_refuted_at_its_step(file):
    faulty = M.copy()
    faulty[0, 0, 3] += 1e-6
    result = lmnncert.verify(file(mat(**RUN | {"M": faulty}), "run.mat"))
    assert (result.verdict, result.first_failure.step, result.first_failure.check) == ("refuted", 2, "update")


@pytest.mark.parametrize(
    "change",
    [
        {"M": cell_array(np.moveaxis(M, -1, 0))},
        {"y": "aaabbb", "eta": RUN["eta"].T},
        {"y": RUN["y"].T == 2, "X": scipy.sparse.csc_matrix(RUN["X"])},
        {"y": cell_array([1, 1, 1, 2, 2, 2]), "targets": RUN["targets"].astype(np.uint8)},
        {"other": scipy.sparse.eye(3, format="csc"), "settings": {"k": 1}},
    ],
    ids=lambda change: ",".join(change),
)
def test_other_layouts_are_the_same_run(file, change):
    run = lmnncert.load(file(mat(**RUN | change), "run.mat"))
    assert np.array_equal(run.M[0:5], np.moveaxis(M, -1, 0))
    assert run.problem.labels.tolist() == [0, 0, 0, 1, 1, 1] and run.targets[3].tolist() == [3, 5]


@pytest.mark.parametrize(("d", "steps"), [(1, 1), (1, 3), (3, 2)])
def test_the_last_axis_is_time_even_where_the_shape_does_not_tell(file, d, steps):
    run = lmnncert.solve(np.random.default_rng(0).normal(size=(6, d)), [0, 1] * 3, steps=steps)
    iterates = run.M[0 : steps + 1]
    saved = {"X": run.X, "y": run.y, "targets": run.targets + 1, "mu": run.mu, "eta": run.eta}
    loaded = lmnncert.load(file(mat(**saved, M=np.moveaxis(iterates, 0, -1)), "run.mat"))
    assert np.array_equal(loaded.M[0 : steps + 1], iterates) and lmnncert.verify(loaded)


#: Each slip, and the entry or the MATLAB code that the message must name.
BAD = {
    "targets from 0": ({"targets": RUN["targets"] - 1}, "targets(1,1)"),
    "targets too large": ({"targets": RUN["targets"] + 1}, "targets(4,2)"),
    "targets across": ({"targets": RUN["targets"].T}, "targets'"),
    "a table of neighbours": ({"targets": np.ones((6, 3))}, "repmat"),
    "its own target": ({"targets": [[2, 2]]}, "targets"),
    "points in columns": ({"X": RUN["X"].T}, "X'"),
    "nan": ({"X": np.where(RUN["X"] == 1.9, np.nan, RUN["X"])}, "X(3,2)"),
    "struct": ({"mu": {"value": 0.5}}, "mu "),
    "two weights": ({"mu": [0.5, 0.5]}, "mu "),
    "continuous labels": ({"y": RUN["y"] / 4}, "y(1)"),
    "an empty label": ({"y": cell_array(["a", "", "a", "b", "b", "b"])}, "y{2}"),
    "complex": ({"M": M + 0j}, "M "),
    "time first": ({"M": np.moveaxis(M, -1, 0)}, "permute(M, [2 3 1])"),
    "no M_0": ({"M": M[:, :, 1:]}, "M(:,:,1)"),
    "the last iterate only": ({"M": M[:, :, -1]}, "M(:,:,t+1)"),
    "one step size": ({"eta": 0.05}, "repmat(eta"),
    "a step of zero": ({"eta": [0.05, 0, 0.05, 0.05]}, "eta(2)"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", BAD)
def test_a_slip_is_named_in_matlabs_terms(file, case):
    change, cause = BAD[case]
    assert cause in refusal(lmnncert.load, file(mat(**RUN | change), "run.mat"))


def test_a_missing_variable(file):
    message = refusal(lmnncert.load, file(mat(X=RUN["X"], Y=RUN["y"]), "run.mat"))
    assert "y, targets, mu, eta, M" in message and "X, Y" in message


@pytest.mark.parametrize("start", [b"MATLAB 7.3 MAT-file", b"# Created by Octave 9", b"Octave-1-L", b""])
def test_other_versions_say_how_to_save(file, start):
    assert "save -v7" in refusal(lmnncert.load, file(start, "run.mat"))


def test_a_byte_that_crashes_scipy(file):
    content = bytearray(mat(X=np.eye(2) / 3, y=[0, 1]))
    assert content[176] == 9
    content[176] = 0  # the type code of X's numbers
    refusal(lmnncert.read_data, file(content))


def test_numbers_are_not_rounded_to_the_class_that_a_variable_claims(file):
    content = bytearray(mat(X=np.eye(2) / 3, y=[0, 1]))
    assert content[144] == 6
    content[144] = 7  # single in place of double
    assert lmnncert.read_data(file(content)).X[0, 0] == 1 / 3


def test_an_object_beside_the_data_is_passed_over(file):
    names = b"".join(struct.pack("<HH4s", 1, 4, name) for name in (b"tab1", b"MCOS", b"cls1"))
    opaque = struct.pack("<4I", 6, 8, 17, 0) + names
    content = mat(X=np.eye(2), y=[0, 1]) + struct.pack("<II", 14, len(opaque)) + opaque
    assert lmnncert.read_data(file(content)).X.tolist() == [[1, 0], [0, 1]]
