"""A sequence of matrices in a private temporary file: memory stays flat, and nobody can alter them."""

import operator
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import limits
from .archive import Header, read_bytes
from .arrays import Floats, real_array
from .errors import InputError

BLOCK_BYTES = 1 << 21


class Scratch:
    """An append-only temporary file, held in memory while it is small."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(BLOCK_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, data: bytes) -> None:
        with self._lock:
            try:
                self._file.seek(self.size)
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                cause = f"cannot write to {tempfile.gettempdir()}: {error.strerror}"
                raise InputError(f"{cause}. Set TMPDIR to a folder with room") from None
            self.size += len(data)

    def read(self, offset: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(count)


class Iterates:
    """M_0, M_1, ... as float64. Index it as a (T+1, d, d) array; `numpy.array` loads it whole."""

    def __init__(self, d: int) -> None:
        self.d = d
        self.block = max(BLOCK_BYTES // (8 * d * d), 1)  # matrices to move at a time
        self._scratch = Scratch()

    def extend(self, matrices: NDArray[Any]) -> None:
        if matrices.shape[1:] != (self.d, self.d):
            raise InputError(f"M[{len(self)}] has shape {matrices.shape[1:]}, but X has {self.d} columns")
        limits.require("bytes of iterates", self._scratch.size + 8 * matrices.size, limits.ITERATE_BYTES)
        for start in range(0, len(matrices), self.block):
            block = matrices[start : start + self.block]
            try:
                self._scratch.append(real_array("M", block, 3).tobytes())
            except InputError:
                for t, matrix in enumerate(block, len(self)):  # name the iterate by its own number
                    real_array(f"M[{t}]", matrix, 2)
                raise

    def extend_from(self, stream: IO[bytes], header: Header) -> None:
        """Append the body of a stored (count, d, d) array."""
        count, size = header.shape[0], self.d * self.d * header.dtype.itemsize
        if not header.fortran:
            for start in range(0, count, self.block):
                data = read_bytes(stream, "M", min(self.block, count - start) * size)
                self.extend(np.frombuffer(data, header.dtype).reshape(-1, self.d, self.d))
            return
        with tempfile.TemporaryFile() as file:  # each matrix is spread over the whole array
            shutil.copyfileobj(stream, file)
            if file.tell() != header.nbytes:
                raise InputError("M is cut short")
            self.extend(np.memmap(file, header.dtype, "r", 0, header.shape, "F"))

    def __len__(self) -> int:
        return self._scratch.size // (8 * self.d * self.d)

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
        iterates = Iterates(array.shape[-1])
        iterates.extend(array)
        return iterates
