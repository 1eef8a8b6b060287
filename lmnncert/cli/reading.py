"""The flags that say how to read a data file."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import click

from ..data import Data, pca, read_data, standardize
from ..text import count

Command = TypeVar("Command", bound=Callable[..., Any])

# In the order of --help. A flag that the user leaves out has the value None, () or, for a plain flag, False.
_FLAGS: dict[str, dict[str, Any]] = {
    "--label": {
        "metavar": "COLUMN",
        "help": "The label column, by name or number from 1.  [default: the last]",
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
_KEYS = [flag.split("/")[0][2:].replace("-", "_") for flag in _FLAGS]


def reader_options(command: Command) -> Command:
    """Adds the reader's flags to a click command."""
    for flag, settings in reversed(_FLAGS.items()):
        command = click.option(flag, **settings)(command)
    return command


def given(options: dict[str, Any]) -> list[str]:
    """The reader's flags that the user set, as they were typed."""
    names = (f"no_{key}" if value is False else key for key, value in _set(options).items())
    return [f"--{name.replace('_', '-')}" for name in names]


def read_from_options(path: str | os.PathLike[str], options: dict[str, Any]) -> Data:
    """Read `path` as the flags say, and take them out of `options`. --standardize comes before --pca."""
    chosen = _set(options)
    for key in _KEYS:
        options.pop(key, None)
    scale, D = chosen.pop("standardize", False), chosen.pop("pca", None)
    data = read_data(path, **chosen)
    if scale:
        X = standardize(data.X)
        constant = int((~X.any(axis=0)).sum())
        note = "standardized each feature to mean 0 and variance 1"
        note += f" ({count(constant, 'constant feature')} became 0)" if constant else ""
        data = replace(data, X=X, notes=(*data.notes, note))
    if D is not None:
        X = pca(data.X, D)
        flat = int((~X.any(axis=0)).sum())
        note = f"replaced the {count(len(data.features), 'feature')} by {count(D, 'principal component')}"
        note += f" ({flat:,} of them 0: the data vary in fewer directions)" if flat else ""
        names = tuple(f"PC{c + 1}" for c in range(D))
        data = replace(data, X=X, features=names, notes=(*data.notes, note))
    return data


def _set(options: dict[str, Any]) -> dict[str, Any]:
    values = {key: options.get(key) for key in _KEYS}
    values["standardize"] = values["standardize"] or None
    return {key: value for key, value in values.items() if value is not None and value != ()}
