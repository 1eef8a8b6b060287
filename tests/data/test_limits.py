"""Input past a limit, or that lies about its size, is refused before memory is spent on it."""

import gzip
import io
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
import scipy.sparse

from lmnncert import read_data
from lmnncert.data import as_data, read_matrix
from support.tables import mat, npz, refusal, written, xlsx


def frugal_refusal(read, *arguments):
    tracemalloc.start()
    try:
        message = refusal(read, *arguments)
        assert tracemalloc.get_traced_memory()[1] < 40 << 20
    finally:
        tracemalloc.stop()
    return message


def bomb(unit, megabytes=200):
    """Gzip members may follow one another, so one is packed and then repeated."""
    return gzip.compress(unit * ((1 << 20) // len(unit))) * megabytes


def lying_npy(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return written(lambda file: np.lib.format.write_array_header_1_0(file, header)) + bytes(64)


def with_member(content, name, member):
    buffer = io.BytesIO(content)
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, member)
    return buffer.getvalue()


def lying_mat(name, shape, compress):
    content = mat(**{name: np.ones((3, 2))}).replace(struct.pack("<2i", 3, 2), struct.pack("<2i", *shape))
    packed = zlib.compress(content[128:])
    return content[:128] + struct.pack("<II", 15, len(packed)) + packed if compress else content


#: Each file, and the limit that it breaks.
DATA = {
    "endless rows": (lambda: bomb(b"1\n"), "2,000,000"),
    "endless blank rows": (lambda: bomb(b"\n"), "2,000,000"),
    "an endless line": (lambda: bomb(b"1,"), "1,048,576"),
    "endless zeros": (lambda: bomb(b"\0"), "1,048,576"),
    "one feature too many": (lambda: "1.5," * 4097 + "a\n", "4,096"),
    "far too many columns": (lambda: ("7," * 50_000 + "7\n") * 3, "50,001"),
    "a huge index": (lambda: "1 1:1 999999999999:1\n", "4,096"),
    "sparse, but huge when dense": (lambda: "1 4000:1\n" * 200_000, "4,294,967,296"),
    "npz that lies": (lambda: with_member(npz(y=[0]), "X.npy", lying_npy((10**5, 10**3))), "X"),
    "wide npz": (lambda: npz(X=np.zeros((1, 4097)), y=[0]), "4,096"),
    "xlsx that unpacks hugely": (lambda: with_member(xlsx(a=[[1]]), "xl/a", bytes(20 << 20)), "bytes"),
}


@pytest.mark.parametrize("case", DATA)
def test_a_data_file(file, case):
    make, cause = DATA[case]
    assert cause in frugal_refusal(read_data, file(make()))


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("shape", [(10**5, 10**3), (2**31 - 1, 2)])
def test_a_mat_header_that_lies(file, shape, compress):
    frugal_refusal(read_data, file(lying_mat("X", shape, compress) + mat(y=[0, 1, 0])[128:]))


def test_a_matrix(file):
    frugal_refusal(read_matrix, file(lying_npy((4000, 4000))))
    assert "4,096" in frugal_refusal(read_matrix, file("1.5\n" * 5000))


def test_a_sparse_matrix_is_measured_before_it_is_made_dense():
    assert "4,294,967,296" in frugal_refusal(as_data, scipy.sparse.coo_array((10**6, 4000)), [0])


@pytest.mark.slow
def test_the_unpacked_size_counts(file):
    packed = bomb(b"1," * 2047 + b"1\n", 4100)
    assert "4,294,967,296" in refusal(read_data, file(packed))


@pytest.mark.slow
def test_the_limits_themselves_are_allowed(file):
    assert read_data(file("1.5," * 4096 + "a\n")).X.shape == (1, 4096)
    assert len(read_data(file("1,a\n" * 2_000_000)).X) == 2_000_000
    assert "2,000,001" in refusal(read_data, file("1,a\n" * 2_000_001))
