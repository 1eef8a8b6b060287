"""A sequence of matrices in a private temporary file: memory stays flat, and nobody can alter them."""

import mmap
import operator
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedRandom
from typing import IO, Any, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import limits
from .archive import Header, read_bytes
from .arrays import Floats, real_array
from .errors import InputError

BLOCK_BYTES = 1 << 21


@contextmanager
def in_tmpdir() -> Iterator[None]:
    """Blames an error of the system on the temporary folder. Touch no other file inside it."""
    try:
        yield
    except OSError as error:
        where = f" in {tempfile.tempdir}" if tempfile.tempdir else ""  # unset if no folder would do
        cause = f"cannot keep a temporary file{where}: {error.strerror or error}"
        raise InputError(f"{cause}. Set TMPDIR to a folder with room") from None


class Scratch:
    """An append-only temporary file, held in memory while it is small. A failed append changes nothing."""

    def __init__(self) -> None:
        self._memory = bytearray()
        self._file: BufferedRandom | None = None
        self._lock = threading.Lock()
        self.size = 0

    def append(self, data: bytes | bytearray) -> None:
        with self._lock, in_tmpdir():
            if self._file is not None:
                _write(self._file, self.size, data)
            elif self.size + len(data) <= BLOCK_BYTES:
                self._memory[self.size :] = data
            else:
                self._move_to_disk(data)
            self.size += len(data)

    def _move_to_disk(self, data: bytes | bytearray) -> None:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            _write(file, 0, self._memory[: self.size] + data)
        except BaseException:
            file.close()
            raise
        weakref.finalize(self, file.close)
        self._file, self._memory = file, bytearray()

    def read(self, offset: int, count: int) -> bytes:
        with self._lock:
            if self._file is None:
                return bytes(self._memory[offset : offset + count])
        start = offset - offset % mmap.ALLOCATIONGRANULARITY
        return self.mapped(start, offset + count)[offset - start :] if count else b""

    def mapped(self, start: int, stop: int) -> bytes | mmap.mmap:
        """Read-only, and with no position in the file, which forked processes would move under each other."""
        with self._lock, in_tmpdir():
            if self._file is None:
                return bytes(self._memory[start:stop])
            return mmap.mmap(self._file.fileno(), stop - start, access=mmap.ACCESS_READ, offset=start)


def _write(file: BufferedRandom, offset: int, data: bytes | bytearray) -> None:
    """Past the buffer, which would keep what does not fit and fail again at every later use."""
    file.raw.seek(offset)
    rest = memoryview(data)
    while rest:
        rest = rest[file.raw.write(rest) :]


class IterateLog:
    """Collects matrices as they are made. Later ones do not change the Iterates that it has given out."""

    def __init__(self, d: int) -> None:
        self._d = d
        self._scratch = Scratch()

    def extend(self, matrices: NDArray[Any]) -> None:
        if matrices.shape[1:] != (self._d, self._d):
            raise InputError(f"M[{len(self)}] has shape {matrices.shape[1:]}, but X has {self._d} columns")
        limits.require("bytes of iterates", self._scratch.size + 8 * matrices.size, limits.ITERATE_BYTES)
        for start in range(0, len(matrices), _block(self._d)):
            block = matrices[start : start + _block(self._d)]
            try:
                self._scratch.append(real_array("M", block, 3).tobytes())
            except InputError:
                for t, matrix in enumerate(block, len(self)):  # name the iterate by its own number
                    real_array(f"M[{t}]", matrix, 2)
                raise

    def __len__(self) -> int:
        return self._scratch.size // (8 * self._d * self._d)

    def so_far(self) -> "Iterates":
        """Nothing is copied: the bytes that it covers are never written again."""
        return Iterates(self._d, self._scratch, len(self))


def _block(d: int) -> int:
    return max(BLOCK_BYTES // (8 * d * d), 1)


def _blocks(stream: IO[bytes], header: Header) -> Iterator[NDArray[Any]]:
    """The body of a stored (count, d, d) array, some matrices at a time."""
    count, d, _ = header.shape
    if header.fortran:  # each matrix is spread over the whole array
        copy = Scratch()
        while copy.size < header.nbytes:
            copy.append(read_bytes(stream, "M", min(BLOCK_BYTES, header.nbytes - copy.size)))
        yield np.frombuffer(copy.mapped(0, copy.size), header.dtype).reshape(header.shape, order="F")
        return
    for start in range(0, count, _block(d)):
        data = read_bytes(stream, "M", min(_block(d), count - start) * d * d * header.dtype.itemsize)
        yield np.frombuffer(data, header.dtype).reshape(-1, d, d)


@final
class Iterates:
    """M_0, M_1, ... as float64. Index it as a (T+1, d, d) array; `numpy.array` loads it whole.

    Once it holds a matrix, it can be neither changed nor grown.
    """

    __slots__ = ("_count", "_d", "_scratch")

    def __init__(self, d: int, _scratch: Scratch | None = None, _count: int = 0) -> None:
        self._d, self._scratch, self._count = d, _scratch or Scratch(), _count

    def extend_from(self, stream: IO[bytes], header: Header) -> None:
        """Fill empty iterates, which no Run holds, with the body of a stored (count, d, d) array."""
        log = IterateLog(self.d)
        for block in _blocks(stream, header):
            log.extend(block)
        if self._count:
            raise TypeError("iterates cannot be changed: make a new Run")
        self._scratch, self._count = log._scratch, len(log)

    def __len__(self) -> int:
        return self._count

    @property
    def d(self) -> int:
        return self._d

    @property
    def block(self) -> int:
        """How many matrices to move at a time."""
        return _block(self.d)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self), self.d, self.d

    def __getitem__(self, index: Any) -> Floats:
        if isinstance(index, tuple):
            first = self[index[0]]
            return np.asarray(first[(slice(None),) * (first.ndim - 2) + index[1:]])
        if not isinstance(index, slice):
            if np.ndim(index):
                return np.array([self[t] for t in np.arange(len(self))[index]]).reshape(-1, self.d, self.d)
            t = range(len(self))[operator.index(index)]
            return np.asarray(self[t : t + 1][0])
        chosen, size = range(len(self))[index], 8 * self.d * self.d
        if chosen.step != 1:
            return self[list(chosen)]
        data = self._scratch.read(chosen.start * size, len(chosen) * size)
        return np.frombuffer(data, np.float64).reshape(len(chosen), self.d, self.d)

    def __iter__(self) -> Iterator[Floats]:
        return (self[t] for t in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self[:], dtype=dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Iterates.of, (self[:],)

    @staticmethod
    def of(matrices: ArrayLike) -> "Iterates":
        array = np.asarray(matrices)
        log = IterateLog(array.shape[-1])
        log.extend(array)
        return log.so_far()
