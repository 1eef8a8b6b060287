"""A run file gives its true verdict, or exit status 2 with the cause."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmnn_verify.input import limits
from lmnncert import Run, load, save, verify
from lmnncert.cli import main
from support import cases

GOOD = {
    "X": np.array([[0.0, 0], [1, 0], [3, 1], [4, 1]]),
    "y": np.array(["a", "a", "b", "b"]),
    "targets": np.array([[0, 1], [2, 3]]),
    "mu": np.array(0.0),
    "eta": np.array([0.125, 0.25]),
    "M": np.array([np.diag([1.0, 2]), np.diag([0.75, 2]), np.diag([0.25, 2])]),
}


def spoiled(name, index, value):
    array = GOOD[name].astype(type(value))
    array[index] = value
    return {name: array}


def npy(array=None, **header):
    stream = io.BytesIO()
    if header:
        np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False} | header)
        stream.write(bytes(64))
    else:
        np.save(stream, array)
    return stream.getvalue()


def write(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, member in members.items():
            if member is not None:
                archive.writestr(f"{name}.npy", member if isinstance(member, bytes) else npy(member))
    return str(path)


def refusal(path, capsys):
    assert main(["verify", str(path), "--json"]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert "Traceback" not in err
    return err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        *(({name: None}, f"no array named {name}") for name in GOOD),
        (spoiled("X", (1, 0), np.nan), "X[1, 0] is nan"),
        (spoiled("M", (2, 0, 1), np.inf), "M[2][0, 1] is inf"),
        (spoiled("eta", 1, 0.0), "eta[1] is 0.0, but the theorem needs positive"),
        (spoiled("X", (0, 0), 2**53 + 1), "float64 cannot hold it exactly"),
        (spoiled("M", (0, 0, 0), -1.0), "M_0 is not PSD: it has an eigenvalue of -1.0"),
        (spoiled("M", (0, 0, 1), 1.0), "M_0 is not symmetric"),
        (spoiled("targets", (1, 1), 0), "same label"),
        (spoiled("targets", (1, 1), 2.5), "whole numbers"),
        ({"targets": [0, 1]}, "shape (m, 2)"),
        ({"mu": 1.0000000000000002}, "0 <= mu <= 1"),
        ({"mu": [0.5, 0.5]}, "single number"),
        ({"y": [0.5, 0.5, 1, 1]}, "labels must be integers or strings"),
        ({"y": [0, 0, 1]}, "one label for each row"),
        ({"y": np.array(["a", "a", "b", None])}, "pickled"),
        ({"M": np.array([None] * 3)}, "pickled"),
        ({"X": GOOD["X"] + 1j}, "real numbers"),
        ({"M": GOOD["M"].astype(str)}, "real numbers"),
        ({"X": np.zeros(4)}, "2 dimensions"),
        ({"X": np.zeros((4, 0))}, "at least one row and one column"),
        ({"eta": [], "M": GOOD["M"][:1]}, "at least one step"),
        ({"M": GOOD["M"][1:]}, "Store M_0 as well"),
        ({"M": GOOD["M"].T}, "along the first axis"),
        ({"M": np.zeros((4, 2, 2))}, "need (3, 2, 2)"),
        ({"precision": "float8"}, "must be float64 or float32"),
        ({"M": npy(GOOD["M"])[:-8]}, "cut short"),
        ({"X": npy(shape=(10**6, 10**3))}, "header is wrong"),
        ({"M": npy(shape=(10**9, 10**9, 10**9))}, "header is wrong"),
        ({"X": np.zeros((4, limits.FEATURES + 1))}, "too many features"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_exits_2_with_the_cause(change, cause, tmp_path, capsys):
    assert cause in refusal(write(tmp_path / "run.npz", GOOD | change), capsys)


def test_what_is_no_run_file_at_all(tmp_path, capsys):
    (tmp_path / "empty.npz").touch()
    np.save(tmp_path / "M.npy", GOOD["M"])
    assert "not an .npz file" in refusal(tmp_path / "empty.npz", capsys)
    assert "not an .npz file" in refusal(tmp_path / "M.npy", capsys)
    assert "No such file" in refusal(tmp_path / "missing.npz", capsys)
    assert "not a regular file" in refusal(tmp_path, capsys)


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.asfortranarray,
        *(lambda a, t=t: a.astype(t) for t in (">f8", "f4", "f2", np.longdouble)),
    ],
)
def test_any_layout_of_the_same_numbers_is_the_same_run(savez, convert, tmp_path):
    M = GOOD["M"] + np.array([0, 0, 1])[:, None, None] * [[0, 0.5], [0.25, 0]]
    savez(tmp_path / "run.npz", **GOOD | {"X": convert(GOOD["X"]), "M": convert(M), "notes": [{"unused": 1}]})
    run = load(tmp_path / "run.npz")
    assert (run.X.tolist(), np.array(run.M).tolist()) == (GOOD["X"].tolist(), M.tolist())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    np.savez(folder / "0.npz", **GOOD)
    np.savez_compressed(folder / "1.npz", **GOOD | spoiled("M", (2, 0, 0), 0.5))
    return folder


@pytest.mark.slow
@settings(max_examples=400)
@given(st.integers(0, 1), cases.seeds)
def test_a_damaged_file_keeps_its_verdict_or_exits_2(folder, status, seed):
    rng, data = np.random.default_rng(seed), bytearray((folder / f"{status}.npz").read_bytes())
    at, length = rng.integers(len(data)), rng.choice([1, 1, 4, 50])
    damage = [bytes([data[at] ^ 1 << rng.integers(8)]), b"", rng.bytes(length), b"\xff" * length][
        rng.integers(4)
    ]
    data[at : at + (len(damage) or rng.choice([length, len(data)]))] = damage
    (folder / "damaged.npz").write_bytes(data)
    assert main(["verify", str(folder / "damaged.npz")]) in (status, 2)


@pytest.mark.quick_slice(name=["M"])
@pytest.mark.parametrize("name", GOOD)
@settings(max_examples=25)
@given(cases.seeds)
def test_a_damaged_array_in_a_sound_zip_gets_the_verdict_of_what_numpy_reads(folder, name, seed):
    rng, data = np.random.default_rng(seed), bytearray(npy(GOOD[name]))
    data[rng.choice([rng.integers(70), rng.integers(128, len(data))])] ^= 1 << rng.integers(8)
    path = write(folder / "damaged.npz", GOOD | {name: bytes(data)})
    if (status := main(["verify", path])) != 2:
        with np.load(path) as arrays:
            assert status == ["certified", "refuted"].index(verify(Run(**arrays), replay="mpmath").verdict)


def test_a_saved_run_loads_whole_here_and_in_numpy(tmp_path):
    run = Run(**GOOD, precision="float32")
    save(run, tmp_path / "run")
    with np.load(tmp_path / "run") as arrays:
        assert all(np.array_equal(arrays[name], GOOD[name]) for name in GOOD)
    again = load(tmp_path / "run")
    assert all(np.array_equal(getattr(again, name), GOOD[name]) for name in GOOD)
    assert again.precision == "float32"


@pytest.mark.parametrize("name", ["run-1.npz", "run-1-bare.npz"])
def test_the_sample_of_each_format_opens_whole(name, capsys):
    path = Path(__file__).parent / "samples" / name
    run = load(path)
    with np.load(path) as arrays:
        assert all(np.array_equal(getattr(run, name), arrays[name]) for name in GOOD)
    assert main(["verify", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["values"]["F_best"] == [
        "3.1494928453492831984",
        "3.1494928453492831985",
    ]
