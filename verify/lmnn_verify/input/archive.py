"""A safe reader of .npy data and .npz files: no pickles, and no allocation on a header's word."""

import io
import lzma
import math
import os
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from . import limits
from .errors import FileError, InputError

BLOCK = 1 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Header:
    shape: tuple[int, ...]
    fortran: bool
    dtype: np.dtype[Any]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def read_header(stream: IO[bytes], name: str, size: int) -> Header:
    """The header of the .npy data in `stream`, checked against the `size` bytes that the stream holds."""
    try:
        version = np.lib.format.read_magic(stream)
        field = stream.read(2 if version == (1, 0) else 4)
        length = int.from_bytes(field, "little")
        if length > 10_000 or version not in ((1, 0), (2, 0)):
            raise ValueError("its header is not one that numpy writes for plain arrays")
        parse = (
            np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
        )
        with warnings.catch_warnings(action="ignore"):
            header = Header(*parse(io.BytesIO(field + stream.read(length))))
    except (ValueError, TypeError, SyntaxError, OverflowError, IndexError, tokenize.TokenError) as error:
        raise InputError(f"{name} is not a numpy array: {error}") from None
    if header.dtype.hasobject:
        raise InputError(
            f"{name} holds pickled Python objects, which are never loaded. "
            "Save a plain array: labels as y.astype(str), the rest as rectangular arrays of numbers"
        )
    if header.dtype.kind not in "biufUS" or header.dtype.itemsize == 0:
        raise InputError(f"{name} must hold real numbers or strings, but its type is {header.dtype}")
    held = size - (8 + len(field) + length)
    plausible = len(header.shape) <= 8 and all(type(n) is int and 0 <= n < 1 << 40 for n in header.shape)
    if not plausible or header.nbytes != held:
        raise InputError(
            f"{name} is cut short or its header is wrong: the shape {header.shape} "
            f"needs {header.nbytes:,} bytes, and {held:,} are there"
        )
    return header


def read_bytes(stream: IO[bytes], name: str, count: int) -> bytearray:
    """Exactly `count` bytes. Memory grows only as they really arrive."""
    data = bytearray()
    while len(data) < count:
        block = stream.read(min(BLOCK, count - len(data)))
        if not block:
            raise InputError(f"{name} is cut short")
        data += block
    return data


def read_body(stream: IO[bytes], name: str, header: Header) -> NDArray[Any]:
    # Counted as it will be held: even one-byte entries become float64, and an empty row still takes room.
    held = max(header.nbytes, 8 * math.prod(max(n, 1) for n in header.shape))
    limits.require(f"bytes in {name}", held, limits.ARRAY_BYTES)
    flat = np.frombuffer(read_bytes(stream, name, header.nbytes), dtype=header.dtype)
    if header.dtype.kind == "U" and (flat.view(header.dtype.byteorder + "u4") > 0x10FFFF).any():
        raise InputError(f"{name} holds text that is not Unicode")
    return flat.reshape(header.shape, order="F" if header.fortran else "C")


class Archive:
    """An open .npz file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        if os.path.exists(path) and not os.path.isfile(path):
            raise FileError(f"cannot read {path}: it is not a regular file")
        try:
            self._zip = zipfile.ZipFile(path)
        except (FileNotFoundError, PermissionError) as error:
            raise FileError(f"cannot read {path}: {error.strerror}") from None
        except _DAMAGE:
            raise FileError(f"{path} is cut short, or is not an .npz file from numpy.savez") from None
        members = [m for m in self._zip.infolist() if m.filename.endswith(".npy")]
        self._members = {m.filename.removesuffix(".npy"): m for m in members}
        self.names = tuple(self._members)
        if len(self.names) != len(members):
            self.close()
            raise FileError(f"{path} holds two arrays of one name, so it has no single meaning")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def close(self) -> None:
        self._zip.close()

    @contextmanager
    def stream(self, name: str) -> Iterator[tuple[Header, IO[bytes]]]:
        """The header of an array, and a stream at its first entry. Reading to the end checks the CRC."""
        if name not in self:
            raise FileError(
                f"{self.path} has no array named {name}; it holds: {', '.join(self.names) or 'none'}"
            )
        try:
            with self._zip.open(self._members[name]) as stream:
                yield read_header(stream, name, self._members[name].file_size), stream
        except InputError:
            raise
        except _DAMAGE as error:
            raise FileError(f"{self.path} is damaged or cut short, in {name}: {error}") from None

    def header(self, name: str) -> Header:
        with self.stream(name) as (header, _):
            return header

    def array(self, name: str) -> NDArray[Any]:
        with self.stream(name) as (header, stream):
            return read_body(stream, name, header)

    def setting(self, name: str, default: object) -> object:
        """An optional entry that is one number or one word."""
        if name not in self:
            return default
        if self.header(name).shape:
            raise InputError(f"{name} must be a single value, but its shape is {self.header(name).shape}")
        return self.array(name).item()

    def kind(self) -> str:
        """What the file says it holds, once its format is known to be readable."""
        version = self.setting("format", 1)
        if version != 1:
            raise FileError(
                f"{self.path} has format {version!r:.40}, but this lmnncert reads format 1: upgrade it"
            )
        return str(self.setting("kind", "run"))
