"""Runs a student's file, which is ordinary Python, and writes the file that they start from."""

import __future__

import ast
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.status import Verdict

from ..io.files import atomic
from .checked import Checked
from .judging import cause, collecting, line_of
from .skipped import skipped

LARGEST = 1 << 22  # bytes


class Findings(NamedTuple):
    lemmas: list[Checked]
    #: What could not be run, each with its file and line.
    errors: list[str]

    @property
    def verdict(self) -> Verdict:
        if any(checked.verdict == Verdict.REFUTED for checked in self.lemmas):
            return Verdict.REFUTED
        return Verdict.CERTIFIED if all(self.lemmas) and not self.errors else Verdict.UNDECIDED


def write_exercises(path: str) -> None:
    if os.path.lexists(path):
        raise InputError(f"cannot write {path}: it exists, and may hold your work. Choose another name")
    with atomic(path) as file:
        file.write(resources.files(__package__).joinpath("exercises.py").read_bytes())


def check_file(path: str) -> Findings:
    """Runs the statements one by one, so that a slip in one lemma does not hide the others."""
    tree, flags = _parse(path)
    names: dict[str, Any] = {"__name__": "__main__", "__file__": path}
    errors, failed = [], set[tuple[str, int | None]]()
    # What the file prints must not mix with a result in JSON.
    with collecting() as found, _beside(path), redirect_stdout(sys.stderr):
        for node in tree.body:
            try:
                exec(compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True), names)
            except (Exception, SystemExit) as error:
                within = f", in {node.name}" if isinstance(node, ast.FunctionDef) else ""
                errors.append(f"{path}, line {line_of(error, path) or node.lineno}{within}: {cause(error)}")
                if isinstance(node, ast.Import | ast.ImportFrom):  # all that follows would fail for this
                    return Findings(found.lemmas, errors)
                failed |= {(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)}
    return Findings(found.lemmas, errors + skipped(path, tree, names, found.calls, failed))


def _parse(path: str) -> tuple[ast.Module, int]:
    try:
        with open(path, "rb") as file:
            source = file.read(LARGEST + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    if len(source) > LARGEST:
        raise InputError(f"{path} is over {LARGEST >> 20} MiB, which is too large for a file of lemmas")
    if b"\0" in source:
        raise InputError(f"{path} is not Python in UTF-8. If it is UTF-16, save it as UTF-8")
    try:
        tree = ast.parse(source, path)
        whole = compile(tree, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno or 1}: {type(error).__name__}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{path} cannot be read as Python: {cause(error)}") from None
    return tree, whole.co_flags & __future__.annotations.compiler_flag


@contextmanager
def _beside(path: str) -> Iterator[None]:
    """The file may import its neighbours. They come last, so that none takes the place of a library."""
    folder = str(Path(path).absolute().parent)
    sys.path.append(folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
