"""From a path to lines of text: pipes, compression, encodings, and the limits on size."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, cast

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.iterates import in_tmpdir

from .model import FlagError, quote

CHUNK = 1 << 20
LINE = 256 * limits.FEATURES  # characters: room for the widest table, with long names
PREAMBLE = 10_000  # lines that are not rows: titles, comments, declarations

# UTF-32's little-endian mark starts with UTF-16's, so it goes first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if need be, as a stream that can be read more than once."""
    try:
        with ExitStack() as stack:
            if "\0" in os.fspath(path):
                raise InputError("no such file")
            mode = os.stat(path).st_mode
            if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
                raise InputError(f"it is a {'folder' if stat.S_ISDIR(mode) else 'device'}, not a file")
            file: IO[bytes] = stack.enter_context(open(path, "rb"))
            if not file.seekable():
                file = stack.enter_context(spooled(file))
            limits.require("bytes", os.fstat(file.fileno()).st_size, limits.ARRAY_BYTES)
            start = head(file)
            if start.startswith(b"\x1f\x8b"):
                file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
            elif re.match(rb"BZh[1-9]1AY&SY", start):
                file = stack.enter_context(bz2.open(file))
            elif start.startswith(b"\xfd7zXZ\0"):
                file = stack.enter_context(lzma.open(file))
            yield file
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(f"the compressed data is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}") from None


class _Temporary(io.FileIO):
    """Buffers write at times of their own, so it is here that a full disk is told from a bad input."""

    def write(self, data: Any, /) -> int:
        with in_tmpdir():
            return super().write(data)


@contextmanager
def temporary_file() -> Iterator[IO[bytes]]:
    """An empty file in TMPDIR, which has a name for as long as it is open."""
    with ExitStack() as stack:
        with in_tmpdir():
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            file = stack.enter_context(io.BufferedRandom(_Temporary(os.path.join(folder, "data"), "w+")))
        yield file


@contextmanager
def spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A copy of `stream` in a temporary file."""
    with temporary_file() as file:
        while chunk := stream.read(CHUNK):
            limits.require("unpacked bytes", file.tell() + len(chunk), limits.ARRAY_BYTES)
            file.write(chunk)
        file.seek(0)
        yield file


def head(file: IO[bytes], size: int = 1024) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def unpacked_size(file: IO[bytes], limit: int) -> int:
    """Only unpacking a compressed file tells its size, so this stops as soon as it is past `limit`."""
    size = file.seek(0)
    while chunk := file.read(CHUNK):
        size += len(chunk)
        limits.require("unpacked bytes", size, limit)
    file.seek(0)
    return size


class Text:
    """A stream known to decode and to be within the limits. It is measured once, in constant memory."""

    def __init__(self, file: IO[bytes], encoding: str | None, notes: list[str]) -> None:
        self._file = file
        for name in [_known(encoding)] if encoding else _encodings(head(file)):
            self._encoding = name
            try:
                #: The number of lines that are not empty.
                self.filled = self._survey()
                break
            except UnicodeError as error:
                failure = error
        else:
            cause = getattr(failure, "reason", failure)
            raise FlagError(
                f"it is not valid {name} text ({cause})", f"name its encoding with {option('--encoding')}"
            )
        if not encoding and name != "utf-8":
            guess = f" (it is not UTF-8; if names look wrong, pass {option('--encoding')})"
            notes.append(f"decoded as {name}{'' if name.startswith('utf') else guess}")

    def lines(self) -> Iterator[str]:
        """Every line from the first, each kind of line end turned into a newline."""
        for lines in self._blocks():
            for line in lines:
                yield line + "\n"

    def _blocks(self) -> Iterator[list[str]]:
        self._file.seek(0)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)(), True)
        rest, size, done = "", 0, 0
        while True:
            chunk = self._file.read(CHUNK)
            size += len(chunk)
            limits.require("unpacked bytes", size, limits.ARRAY_BYTES)
            # Files joined with `cat` keep a byte-order mark at each seam.
            text = rest + decoder.decode(chunk, final=not chunk).replace("\ufeff", "")
            if "\0" in text:
                row = done + text.count("\n", 0, text.index("\0")) + 1
                raise FlagError(
                    f"row {row} holds a zero byte, so this is not text",
                    "give CSV, TSV, .xlsx, Parquet, ARFF, LIBSVM or .npz, "
                    f"or name the encoding with {option('--encoding')}",
                )
            lines = text.split("\n")
            limits.require("characters in one line", max(map(len, lines)), LINE)
            if not chunk:
                yield [text.rstrip("\n\x1a")] if text else []  # DOS ends a file with Ctrl-Z
                return
            rest = lines.pop()
            done += len(lines)
            yield lines

    def _survey(self) -> int:
        total = filled = 0
        for lines in self._blocks():
            total += len(lines)
            filled += len(lines) - lines.count("")
            if filled > limits.ROWS + PREAMBLE or total > 3 * limits.ROWS + PREAMBLE:
                raise InputError(f"too many rows: the limit is {limits.ROWS:,}")
        return filled


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)  # unlike a look-up, this refuses codecs such as zip and rot13
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(
            f"{option('--encoding')} {quote(encoding)} is unknown: try utf-8, utf-16 or cp1252"
        ) from None


def _encodings(start: bytes) -> list[str]:
    for mark, name in MARKS:
        if start.startswith(mark):
            return [name]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > 8 * min(even, odd):
        return ["utf-16-le" if odd > even else "utf-16-be"]
    # A wrong one-byte guess garbles names, but keeps the numbers, and keeps different labels different.
    return ["utf-8"] if start.startswith(codecs.BOM_UTF8) else ["utf-8", "cp1252", "latin-1"]
