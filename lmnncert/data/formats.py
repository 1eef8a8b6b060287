"""Telling a file's format from its contents, and handing it to the right reader."""

import os
from dataclasses import replace
from pathlib import Path

from .delimited import split
from .model import Data, Options, about
from .source import Text, opened
from .table import Table, read_table


def read_file(path: str | os.PathLike[str], options: Options) -> Data:
    notes: list[str] = []
    with about(path), opened(path) as file:
        text = Text(file, options.encoding, notes)
        rows, separator = split(text, options, notes)
        data = read_table(Table(rows, options, notes, separator), text.filled)
    return replace(data, source=Path(path).name)
