"""The one rule by which a user's targets become pairs (i, j).

Two columns are pairs wherever they are valid as pairs. Otherwise a row for each row of X is a table, whose
row i lists the targets of row i, as metric-learn keeps them.
"""

import os
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.errors import InputError, RowError
from lmnn_verify.input.problem import Problem

from ..data.matrix import Grid, read_targets
from ..data.model import about, quote
from ..text import plain
from ..warning import warn
from .tensors import plain_array

BOTH_WAYS = (
    "the targets were taken as {n:,} pairs (i, j), but they are also a valid table of two targets for each "
    "row. If they are that table, give its pairs: [(i, j) for i, row in enumerate(table) for j in row]"
)


def with_targets(bare: Problem, targets: Any) -> Problem:
    """`bare` with these targets: pairs, a table, a ragged list, a dict by row, or a file's path."""
    if isinstance(targets, str | os.PathLike):
        grid = read_targets(targets)
        with about(targets):
            return _from_file(bare, grid, plain(targets))
    if isinstance(targets, Mapping) or _is_ragged(targets, bare.n):
        return with_neighbours(bare, targets, "targets")
    return _from_array(bare, plain_array("targets", targets))


def with_neighbours(bare: Problem, table: Any, name: str = "neighbours") -> Problem:
    """`bare` with the targets that a table, a ragged list or a dict gives for each row."""
    if not isinstance(table, Sized):
        raise InputError(f"{name} must list the targets of each row")
    if hasattr(table, "shape"):
        table = np.atleast_1d(plain_array(name, table))
    if len(table) != bare.n:
        raise InputError(f"{name} has {len(table):,} rows, but X has {bare.n:,}")
    pairs = []
    for i, row in table.items() if isinstance(table, Mapping) else enumerate(table):
        listed = plain_array(f"{name}[{i}]", sorted(row) if isinstance(row, set) else row)
        pairs += [(i, j) for j in listed.ravel().tolist()]
    try:
        return _with_pairs(bare, plain_array(name, pairs))
    except RowError as error:  # the user never saw these pairs, so name the table's own row
        *_, (i, j), cause = error.args
        raise InputError(f"{name}[{i:.0f}], the targets of row {i:.0f}, has {j:.0f}{cause}") from None


def _is_ragged(targets: Any, n: int) -> bool:
    """Whether it has a row for each row of X, and is no array of numbers."""
    listed = isinstance(targets, list | tuple) or (getattr(targets, "dtype", None) == np.dtype(object))
    if not listed or getattr(targets, "ndim", 1) != 1 or len(targets) != n:
        return False
    if not all(isinstance(row, Sized) and np.iterable(row) for row in targets):
        return False
    return any(isinstance(row, set) or len(row) != 2 for row in targets)


def _with_pairs(bare: Problem, pairs: NDArray[Any]) -> Problem:
    return Problem(bare.X, bare.y, pairs, bare.mu)


def _from_array(bare: Problem, array: NDArray[Any]) -> Problem:
    table_shaped = array.ndim == 2 and len(array) == bare.n
    if array.ndim != 2 or array.shape[1] != 2:
        if table_shaped:
            return with_neighbours(bare, array, "targets")
        if array.size:
            raise InputError(
                f"targets must have shape (m, 2) for pairs (i, j), or ({bare.n}, k) for the targets of each "
                f"row, but its shape is {array.shape}"
            )
    if not table_shaped:
        return _with_pairs(bare, array)
    as_pairs, as_table = _tried(bare, array), _tried(bare, array, table=True)
    if isinstance(as_pairs, Problem):
        if isinstance(as_table, Problem):
            warn(BOTH_WAYS.format(n=bare.n))
        return as_pairs
    if isinstance(as_table, Problem):
        return as_table
    raise InputError(f"as pairs, {as_pairs}. As a table, {as_table}")


def _tried(bare: Problem, array: NDArray[Any], *, table: bool = False) -> Problem | InputError:
    try:
        return with_neighbours(bare, array, "targets") if table else _with_pairs(bare, array)
    except InputError as error:
        return error


def _from_file(bare: Problem, grid: Grid, path: str) -> Problem:
    values = grid.values
    if grid.counting and _is_header(bare, values, grid.counting, path):
        values = values[1:]
    problem = _from_array(bare, values)
    if grid.row_names and not np.array_equal(problem.targets, values):
        _require_order([name.strip() for name in grid.row_names])
    return problem


def _is_header(bare: Problem, values: NDArray[Any], line: int, path: str) -> bool:
    """Whether the first row, 0,1, is what pandas writes above two columns, rather than a pair."""
    whole, rest = _tried(bare, values), _tried(bare, values[1:])
    is_table = isinstance(_tried(bare, values[1:], table=True), Problem)
    if isinstance(whole, InputError):
        if isinstance(rest, InputError) and not is_table and isinstance(_tried(bare, values[:1]), Problem):
            return False
        warn(f"{path}: skipped row {line} (0, 1) as a header, since it cannot be a pair")
        return True
    if _is_even(whole):
        return False
    if is_table or (isinstance(rest, Problem) and _is_even(rest)):
        raise InputError(
            f"row {line} is 0, 1, which may be a pair or the header that pandas writes, and the targets are "
            "complete without it: delete it, or if it is a pair, write 0 as 0.0"
        )
    warn(f"{path}: took row {line} (0, 1) as a pair. If it is a header, delete it")
    return False


def _is_even(problem: Problem) -> bool:
    """Whether every row has k targets, or as many as its class allows."""
    counts = np.bincount(problem.targets[:, 0], minlength=problem.n)
    classmates = np.bincount(problem.labels)[problem.labels] - 1
    return bool((counts == np.minimum(counts.max(), classmates)).all())


def _require_order(names: list[str]) -> None:
    """A table is read by position, so row numbers that say otherwise must not be dropped."""
    if all(name.isdecimal() for name in names):
        for position, name in enumerate(names):
            if name != str(position + (names[0] == "1")):
                raise InputError(
                    f"the targets of row {position} are named {quote(name)}: sort the table by those names"
                )
