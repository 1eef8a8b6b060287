"""Variables of a MATLAB v5 to v7 file, decoded by scipy after every tag has been checked.

scipy's compiled reader trusts the file: it allocates whatever a header declares, and one wrong type
code ends the process with a segmentation fault (scipy 1.17). So we walk the wanted variables first,
copy the bytes that passed, and show scipy only that copy. The layout is that of MathWorks'
"MAT-File Format", chapter 1.
"""

import math
import struct
import zlib
from collections.abc import Callable, Collection
from typing import IO, Any

from numpy.typing import NDArray

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from .model import quote
from .source import CHUNK, head, temporary_file, unpacked_size

SAVE = "save('run.mat', 'X', 'y', 'targets', 'mu', 'eta', 'M', '-v7')"
INT8, INT32, UINT32, MATRIX, COMPRESSED, UTF8 = 1, 5, 6, 14, 15, 16
NUMBER_BYTES = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8}
CHARACTER_BYTES = {1: 1, 2: 1, 4: 2, UTF8: 1, 17: 2, 18: 4}
FLOAT_CODES = (7, 9)
CELL, CHAR, DOUBLE, SINGLE, OPAQUE = 1, 4, 6, 7, 17
CLASS_BYTES = {DOUBLE: 8, SINGLE: 4, 8: 1, 9: 1, 10: 2, 11: 2, 12: 4, 13: 4, 14: 8, 15: 8}
LOGICAL, COMPLEX = 0x200, 0x800
UNREADABLE = {2: "a struct: save its fields as variables", 5: "sparse: save full(...) of it"}
DEFLATE = 1032  # the most that deflate can pack into one byte

Shape = tuple[int, ...]


def is_mat(start: bytes) -> bool:
    """Also true of the formats that MATLAB and Octave write and we cannot read."""
    marks = (b"MATLAB 5.0 MAT", b"Octave-1-", b"# Created by Octave")
    return start.startswith(marks) or start[124:128] in (b"\0\1IM", b"\1\0MI") or _is_hdf5(start)


def _is_hdf5(start: bytes) -> bool:
    """The version field tells. The text before it is free, and the first such files called themselves 7.0."""
    return start.startswith((b"MATLAB 7.3 MAT", b"\x89HDF")) or start[124:128] in (b"\0\2IM", b"\2\0MI")


def read_variables(
    file: IO[bytes], wanted: Collection[str], require: Callable[[str, Shape], None]
) -> tuple[dict[str, NDArray[Any]], list[str]]:
    """The wanted variables that the file has, and the names of all. `require` may refuse a shape."""
    from scipy.io import loadmat

    order = _byte_order(head(file))
    end = unpacked_size(file, limits.ARRAY_BYTES)
    file.seek(124)
    names: list[str] = []
    with temporary_file() as copy:
        copy.write(b"MATLAB 5.0 MAT-file".ljust(124) + file.read(4))
        while file.tell() < end:
            kind, size = struct.unpack(order + "II", _Element(file, 8).take(8))
            after = file.tell() + size
            if after > end or kind not in (MATRIX, COMPRESSED):
                raise _damaged("it is cut short" if after > end else f"a variable has the type code {kind}")
            element: _Element = _Inflated(file, size) if kind == COMPRESSED else _Element(file, size)
            if kind == COMPRESSED:
                packed = size
                kind, size = struct.unpack(order + "II", element.take(8))
                if kind != MATRIX or size > DEFLATE * packed:
                    raise _damaged(f"{packed:,} packed bytes claim to hold {size:,}")
            start = copy.tell()
            copy.write(struct.pack(order + "II", MATRIX, size))
            walk = _Walk(element, copy, order)
            name, flags, shape = walk.header()
            if name in wanted:
                if name in names:
                    raise _damaged(f"it holds {name} twice")
                require(name, shape)
                walk.contents(name, flags, shape)
                walk.close(start, size)
                element.finish()
            else:
                copy.truncate(copy.seek(start))
            names.append(name)
            limits.require("variables", len(names), 100_000)
            file.seek(after)
        copy.seek(0)
        try:
            found = loadmat(
                copy, mat_dtype=True, chars_as_strings=False, uint16_codec=f"utf-16-{_ENDS[order]}"
            )
        except (ValueError, TypeError, OSError) as error:
            raise _damaged(str(error)) from None
    return {name: found[name] for name in wanted if name in names}, [name for name in names if name]


_ENDS = {"<": "le", ">": "be"}


def _byte_order(start: bytes) -> str:
    if _is_hdf5(start):
        kind = "a v7.3 (HDF5) file"
    elif start.startswith((b"#", b"Octave-1-")):
        kind = f"in Octave's own {'text' if start[:1] == b'#' else 'binary'} format"
    elif start[124:128] in (b"\0\1IM", b"\1\0MI"):
        return "<" if start[126:128] == b"IM" else ">"
    else:
        kind = "not a MATLAB file of version 5 to 7"
    raise InputError(f"it is {kind}: write it with save -v7, as in {SAVE}")


def _fits(code: int, flags: int) -> bool:
    """Numbers may be stored in a narrower type than their class. From a wider one, scipy would round them."""
    kind = flags & 0xFF
    if code not in NUMBER_BYTES or (code in FLOAT_CODES and kind not in (DOUBLE, SINGLE)):
        return False
    return NUMBER_BYTES[code] <= (1 if flags & LOGICAL else CLASS_BYTES[kind])


def _damaged(cause: str) -> InputError:
    return InputError(f"the .mat file is damaged ({cause}): save it again")


class _Element:
    """The next `size` bytes of a file."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self.file, self.left = file, size

    def raw(self, size: int) -> bytes:
        data = self.file.read(min(size, self.left))
        self.left -= len(data)
        return data

    def take(self, size: int) -> bytes:
        data = self.raw(size)
        if len(data) < size:
            raise _damaged("a variable is shorter than its header says")
        return data

    def finish(self) -> None:
        if self.left:
            raise _damaged("a variable is longer than its header says")


class _Inflated(_Element):
    """What the next `size` bytes unpack to, never more of it than is asked for."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        super().__init__(file, size)
        self.stream = zlib.decompressobj()

    def _some(self, size: int) -> bytes:
        data = b""
        while len(data) < size and not self.stream.eof:
            packed = self.stream.unconsumed_tail or self.raw(4096)
            more = self.stream.decompress(packed, size - len(data))
            if not packed and not more:
                break
            data += more
        return data

    def take(self, size: int) -> bytes:
        data = self._some(size)
        if len(data) < size:
            raise _damaged("a variable is shorter than its header says")
        return data

    def finish(self) -> None:
        """Reading to the end also makes zlib check the checksum."""
        if self._some(1) or not self.stream.eof:
            raise _damaged("a variable does not end where its header says")


class _Walk:
    """Passes over one variable, copying what it has checked."""

    def __init__(self, element: _Element, copy: IO[bytes], order: str) -> None:
        self.element, self.copy, self.order = element, copy, order
        self.decoded = 0  # bytes of memory that scipy will need

    def _take(self, size: int) -> bytes:
        data = self.element.take(size)
        self.copy.write(data)
        return data

    def _field(self, fits: Callable[[int, int], bool]) -> bytes:
        """One tagged field, if `fits(type code, bytes)`. Only a short field's data is returned whole."""
        tag = self._take(8)
        kind, size = struct.unpack(self.order + "II", tag)
        small = kind >> 16  # up to four bytes of data share the tag's eight
        if small > 4 or not fits(kind & 0xFFFF, small or size):
            raise _damaged("a field's type or size does not fit its variable's header")
        if small:
            return tag[4 : 4 + small]
        data = b""
        for at in range(0, size, CHUNK):
            data = self._take(min(CHUNK, size - at))
        self._take(-size % 8)
        return data

    def header(self) -> tuple[str, int, Shape]:
        (flags,) = struct.unpack(self.order + "I4x", self._field(lambda *field: field == (UINT32, 8)))
        shape: Shape = ()
        if flags & 0xFF != OPAQUE:
            sizes = self._field(lambda kind, size: kind in (INT32, UINT32) and size in range(8, 129, 4))
            shape = struct.unpack(f"{self.order}{len(sizes) // 4}I", sizes)
        name = self._field(lambda kind, size: kind in (INT8, UTF8) and size <= 4096)
        return name.decode("latin-1"), flags, shape

    def contents(self, name: str, flags: int, shape: Shape, nested: bool = False) -> None:
        kind, size = flags & 0xFF, math.prod(shape)
        if flags & COMPLEX:
            raise InputError(f"{name} is complex: save real({name}) if the imaginary part is only rounding")
        if kind not in (CHAR, *CLASS_BYTES) and (kind != CELL or nested):
            what = UNREADABLE.get(kind, "not numbers, char or a cellstr: convert it with double or cellstr")
            raise InputError(f"a cell of {name} is {what}" if nested else f"{name} is {what}")
        # An empty array may still declare 0 by 2^31, and an array of cells costs a Python object each.
        each = {CELL: 256, SINGLE: 4, CHAR: 4}.get(kind, 8)
        self.decoded += each * math.prod(max(extent, 1) for extent in shape)
        limits.require(f"bytes in {quote(name)}", self.decoded, limits.ARRAY_BYTES)
        if kind == CELL:
            for _ in range(size):
                self._cell(name)
        elif kind == CHAR:
            self._field(
                lambda code, length: (
                    code in CHARACTER_BYTES and size * CHARACTER_BYTES[code] <= length <= 4 * size
                )
            )
        else:
            self._field(lambda code, length: _fits(code, flags) and length == size * NUMBER_BYTES[code])

    def _cell(self, name: str) -> None:
        start = self.copy.tell()
        kind, size = struct.unpack(self.order + "II", self._take(8))
        if kind != MATRIX:
            raise _damaged(f"a cell of {name} has the type code {kind}")
        if size:
            _, flags, shape = self.header()
            self.contents(name, flags, shape, nested=True)
        self.close(start, size)

    def close(self, start: int, size: int) -> None:
        """The array whose tag was copied at `start` must have had the `size` that the tag declared."""
        if self.copy.tell() - start - 8 != size:
            raise _damaged("a variable is not as long as its header says")
