"""The reader gives the numbers that numpy stored, or an InputError."""

import io
import re
import zipfile

import numpy as np
import pytest

from lmnn_verify.input import archive, iterates, limits
from lmnn_verify.input.archive import Archive, Header, read_body, read_header
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.iterates import Iterates
from lmnn_verify.stored import read_problem, read_run

M = np.arange(45.0).reshape(5, 3, 3)
GOOD = {"X": np.arange(9.0).reshape(3, 3), "y": list("aab"), "targets": [[0, 1]], "mu": 0.25}
GOOD |= {"eta": [1, 2, 3, 4], "M": M}


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asarray(array), version)
    return stream.getvalue()


def forged(body, **header):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False} | header)
    return stream.getvalue() + body


def read(data):
    stream = io.BytesIO(data)
    return read_body(stream, "A", read_header(stream, "A", len(data)))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("archive") / "run.npz"


def load(path, **changes):
    np.savez(path, **{name: value for name, value in (GOOD | changes).items() if value is not None})
    with Archive(path) as opened:
        return read_run(opened)


@pytest.mark.parametrize("version", [(1, 0), (2, 0)])
def test_arrays_come_back_as_stored(version, monkeypatch):
    monkeypatch.setattr(archive, "BLOCK", 100)
    for array in (
        M,
        np.asfortranarray(M),
        M.astype(">f4"),
        M[:0],
        M > 9,
        np.array(["\U0010ffff"], ">U1"),
        np.int8(3),
    ):
        assert read(npy(array, version)).tolist() == array.tolist()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"hello, this is no array", "not a numpy array"),
        (npy(M, (3, 0)), "not one that numpy writes"),
        (b"\x93NUMPY\x01\x00" + (10_001).to_bytes(2, "little"), "not one that numpy writes"),
        (npy([None]), "pickled"),
        (npy([1j]), "real numbers or strings"),
        (forged(b"", descr="<U0", shape=(3,)), "real numbers or strings"),
        (forged(b"a\0\0\0\0\0\x11\0", descr="<U1", shape=(2,)), "not Unicode"),
        (npy(M)[:-8], "needs 360 bytes, and 352 are there"),
        (npy(M) + bytes(8), "header is wrong"),
        (forged(bytes(64), shape=(-2, -4)), "header is wrong"),
        (forged(b"", shape=(0, 1 << 40)), "header is wrong"),
        (forged(bytes(8), shape=(1,) * 9), "header is wrong"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_array_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize("fortran", [False, True])
def test_a_stream_that_ends_early_is_cut_short(fortran):
    with pytest.raises(InputError, match="M is cut short"):
        Iterates(3).extend_from(io.BytesIO(M.tobytes()[:-8]), Header(M.shape, fortran, M.dtype))


@pytest.mark.parametrize("stored", [M, np.asfortranarray(M), M.astype(">f4")], ids=["C", "F", "float32"])
def test_a_run_file_is_the_run(path, stored, monkeypatch):
    monkeypatch.setattr(iterates, "BLOCK_BYTES", 150)
    monkeypatch.setattr(archive, "BLOCK", 100)
    run = load(path, M=stored, format=1, kind="run")
    assert all(np.array_equal(getattr(run, name), value) for name, value in GOOD.items())
    assert run.precision == f"float{8 * stored.itemsize}"


def test_the_precision_of_a_file(path):
    assert load(path, X=GOOD["X"].astype("f4")).precision == "float32"
    assert load(path, M=M.astype("f4"), precision="float64").precision == "float64"
    assert load(path, precision="float32").precision == "float32"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mu": None}, "no array named mu; it holds: X, y,"),
        ({"format": 2}, "upgrade"),
        ({"format": [1]}, "format must be a single value"),
        ({"mu": np.empty((2**39, 0))}, "too many bytes in mu"),
        ({"kind": "poem"}, "its kind is 'poem'"),
        ({"M": M.reshape(5, 1, 9)}, "M has shape (5, 1, 9)"),
        ({"eta": 1.0}, "eta must have 1 dimension"),
    ],
)
def test_a_bad_file_is_refused(path, change, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        load(path, **change)


@pytest.mark.parametrize(
    ("limit", "size"),
    [("ROWS", 3), ("FEATURES", 3), ("STEPS", 4), ("TARGETS", 1), ("ARRAY_BYTES", 72), ("ITERATE_BYTES", 360)],
)
def test_a_file_past_a_limit_is_refused(path, limit, size, monkeypatch):
    monkeypatch.setattr(limits, limit, size)
    assert load(path, X=GOOD["X"].astype("i1")).T == 4
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match="too many"):
        load(path, X=GOOD["X"].astype("i1"))


def test_what_is_no_sound_archive(path):
    def refusal(path):
        with pytest.raises(InputError) as caught, Archive(path) as opened:
            read_run(opened)
        return str(caught.value)

    assert "not a regular file" in refusal(path.parent)
    assert "No such file" in refusal(path.parent / "missing")
    load(path)
    data = path.read_bytes()
    with pytest.warns(UserWarning, match="Duplicate"), zipfile.ZipFile(path, "a") as file:
        file.writestr("mu.npy", npy(1.0))
    assert "two arrays of one name" in refusal(path)
    path.write_bytes(data.replace(M[4].tobytes(), M[3].tobytes()))
    assert "damaged or cut short, in M" in refusal(path)
    path.write_bytes(data[:-30])
    assert "not an .npz file" in refusal(path)


def test_the_data_of_a_later_format_is_not_read(path):
    np.savez(path, **GOOD, format=2)
    with pytest.raises(InputError, match="upgrade"), Archive(path) as opened:
        read_problem(opened)


@pytest.mark.parametrize(("limit", "unread"), [("ROWS", "X"), ("FEATURES", "X"), ("STEPS", "eta")])
def test_an_array_past_a_limit_is_never_read(path, limit, unread, monkeypatch):
    array = Archive.array
    monkeypatch.setattr(limits, limit, 2)
    monkeypatch.setattr(Archive, "array", lambda file, name: None if name == unread else array(file, name))
    with pytest.raises(InputError, match="too many"):
        load(path)
