"""The flags that say how to read a data file."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from lmnn_verify.input.errors import InputError

from ..data import Data, Preparation, Rows, read_data, read_rows
from ..data.preparation import MISSING_RULES
from ..data.training import projected, standardized

Command = TypeVar("Command", bound=Callable[..., Any])

# In the order of --help. A flag that the user leaves out has the value None, () or, for a plain flag, False.
_FLAGS: dict[str, dict[str, Any]] = {
    "--label": {
        "metavar": "COLUMN",
        "help": "The label column, by name or number from 1.  [default: the last]",
    },
    "--one-hot": {"is_flag": True, "help": "Give each category of a text column a feature of 0 or 1."},
    "--missing": {
        "type": click.Choice(MISSING_RULES),
        "help": "Refuse missing values, drop their rows, or fill them with the median.  [default: refuse]",
    },
    "--standardize": {"is_flag": True, "help": "Scale each feature to mean 0 and variance 1."},
    "--pca": {"metavar": "D", "type": click.IntRange(min=1), "help": "Keep D principal components."},
    "--drop": {"metavar": "COLUMN", "multiple": True, "help": "Leave this column out. May be repeated."},
    "--header/--no-header": {"default": None, "help": "Whether the table starts with column names."},
    "--index/--no-index": {"default": None, "help": "Whether the first column only names the rows."},
    "--skip-rows": {"metavar": "N", "type": click.IntRange(min=0), "help": "Ignore the first N rows."},
    "--separator": {"metavar": "CHAR", "help": "What separates cells: a character, 'tab' or 'space'."},
    "--decimal": {"metavar": "MARK", "help": "The decimal mark: '.' or ','."},
    "--encoding": {"metavar": "NAME", "help": "The text encoding, such as cp1251 or shift_jis."},
    "--sheet": {"metavar": "SHEET", "help": "The sheet of a workbook, by name or number from 1."},
}
# The model has settled the other flags, and gives these two their defaults.
_ROW_FLAGS: dict[str, Any] = {
    flag: settings for flag, settings in _FLAGS.items() if flag not in ("--one-hot", "--standardize", "--pca")
} | {
    "--label": {"metavar": "COLUMN", "help": "The label column, if it is not that of the training table."},
    "--missing": {
        "type": click.Choice(MISSING_RULES),
        "help": "What to do with missing values.  [default: median if the model has medians, else refuse]",
    },
}
_KEYS, _ROW_KEYS = (
    [flag.split("/")[0][2:].replace("-", "_") for flag in flags] for flags in (_FLAGS, _ROW_FLAGS)
)


def reader_options(command: Command) -> Command:
    """Adds the reader's flags to a click command."""
    return _with_flags(command, _FLAGS)


def row_options(command: Command) -> Command:
    """Adds those of the reader's flags that apply to new rows."""
    return _with_flags(command, _ROW_FLAGS)


def _with_flags(command: Command, flags: dict[str, dict[str, Any]]) -> Command:
    for flag, settings in reversed(flags.items()):
        command = click.option(flag, **settings)(command)
    return command


def given(options: dict[str, Any]) -> list[str]:
    """The reader's flags that the user set, as they were typed."""
    names = (f"no_{key}" if value is False else key for key, value in _set(options).items())
    return [f"--{name.replace('_', '-')}" for name in names]


def read_from_options(path: str | os.PathLike[str], options: dict[str, Any]) -> Data:
    """Read `path` as the flags say, and take them out of `options`. --standardize comes before --pca."""
    chosen = _taken(options)
    scale, D = chosen.pop("standardize", False), chosen.pop("pca", None)
    data = read_data(path, **chosen)
    data = standardized(data) if scale else data
    return data if D is None else projected(data, D)


def rows_from_options(
    path: str | os.PathLike[str], preparation: Preparation, options: dict[str, Any], *, labelled: bool = False
) -> Rows:
    """Read new rows as the flags say, and take them out of `options`. See `read_rows` for `labelled`."""
    chosen = _taken(options)
    if fixed := [key for key in chosen if key not in _ROW_KEYS]:
        raise InputError(f"--{fixed[0].replace('_', '-')} does not apply: the model prepares its own columns")
    return read_rows(path, preparation, labelled=labelled, **chosen)


def _taken(options: dict[str, Any]) -> dict[str, Any]:
    chosen = _set(options)
    for key in _KEYS:
        options.pop(key, None)
    return chosen


def _set(options: dict[str, Any]) -> dict[str, Any]:
    values = {key: options.get(key) for key in _KEYS}
    values |= {key: values[key] or None for key in ("standardize", "one_hot")}
    return {key: value for key, value in values.items() if value is not None and value != ()}
