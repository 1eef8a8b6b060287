"""Weka's ARFF, dense and sparse, as rows of cells.

scipy.io.arff cannot be used: it drops a row's extra values without a word, fails on sparse rows, string
attributes and labels outside ASCII, and names no row in its errors.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from ..text import count
from .layout import Layout
from .model import Row, listed, quote
from .source import PREAMBLE, Text
from .table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,{{}}%'"]+|\S""")
_PLAIN = re.compile(r"""[^\s{}%'"]*""")
#: An unquoted ?, while it must be told from the text '?'. No file of text holds this character.
_NULL = "\0"


@dataclass(frozen=True)
class Attribute:
    name: str
    omitted: str  # what a sparse row means by leaving it out
    values: frozenset[str] | None = None
    numeric: bool = False


def is_arff(start: list[str]) -> bool:
    first = next((line for line in start if not line.startswith("%")), "")
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(text: Text, notes: list[str]) -> Table:
    lines = ((number, line.strip()) for number, line in enumerate(text.lines(), 1))
    lines = ((number, line) for number, line in lines if line and not line.startswith("%"))
    attributes: list[Attribute] = []
    for number, line in lines:
        keyword, *rest = _tokens(number, line)
        if keyword.lower() == "@data" and attributes and not rest:
            break
        if keyword.lower() == "@attribute" and len(rest) > 1:
            attributes.append(_attribute(number, rest))
            limits.require("attributes", len(attributes), limits.FEATURES + PREAMBLE)
        elif keyword.lower() != "@relation":
            raise InputError(f"row {number}: expected '@attribute NAME TYPE' or '@data', not {quote(line)}")
    else:
        raise InputError("it starts as ARFF, but has no @data line")
    coded = [quote(a.name) for a in attributes if a.values is not None]
    notes.append("ARFF" + (f", nominal attributes read by their values: {listed(coded, 4)}" if coded else ""))
    layout = partial(Layout, [a.name for a in attributes], len(attributes))
    typed = {c for c, a in enumerate(attributes) if not a.numeric}
    table = Table(_rows(lines, attributes), layout, notes, decimal=".", at_most=text.filled, typed=typed)
    table.columns.nominal = {c for c, a in enumerate(attributes) if a.values is not None}
    return table


def _tokens(number: int, line: str) -> list[str]:
    tokens = []
    for match in _TOKEN.finditer(line):
        if match[0] in ("'", '"'):
            raise InputError(f"row {number}: a quotation mark is never closed")
        if match[0][0] != "%":
            tokens.append(match[0])
    return tokens


def _unquoted(token: str) -> str:
    if token[:1] not in ("'", '"'):
        return token
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "r": "\r"}.get(m[1], m[1]), token[1:-1])


def _value(token: str) -> str:
    return _NULL if token == "?" else _unquoted(token)


def _values(tokens: list[str]) -> list[str]:
    """Commas separate the values; so do blanks, in a list with no comma."""
    if "," not in tokens:
        return list(map(_value, tokens))
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return [_NULL if group == ["?"] else " ".join(map(_unquoted, group)) for group in groups]


def _attribute(number: int, tokens: list[str]) -> Attribute:
    name, kind = " ".join(_unquoted(tokens[0]).split()), tokens[1].lower()
    if kind == "{" and tokens[-1] == "}" and (values := _values(tokens[2:-1])):
        return Attribute(name, values[0], frozenset(values) - {_NULL})
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "0", numeric=True)
    if kind in ("string", "date"):
        return Attribute(name, _NULL)
    raise InputError(
        f"row {number}: attribute {quote(name)} has the type {quote(' '.join(tokens[1:]))}, "
        "not numeric, {nominal}, string or date"
    )


def _rows(lines: Iterator[tuple[int, str]], attributes: list[Attribute]) -> Iterator[Row]:
    nominal = [(c, a.values) for c, a in enumerate(attributes) if a.values is not None]
    omitted = [a.omitted for a in attributes]
    nulls = ["?" if a.numeric else "" for a in attributes]
    for number, line in lines:
        if _PLAIN.fullmatch(line):
            cells = [_NULL if cell == "?" else cell for cell in line.split(",")]
        else:
            tokens = _tokens(number, line)
            if "{" in tokens[1:]:
                raise InputError(
                    f"row {number} has a weight in braces, and LMNN has no use for one: remove it"
                )
            cells = _sparse(number, tokens, omitted) if tokens[0] == "{" else _values(tokens)
        if len(cells) != len(attributes):
            declared = count(len(attributes), "attribute is", "attributes are")
            raise InputError(f"row {number} has {count(len(cells), 'value')}, but {declared} declared")
        for c, values in nominal:
            if cells[c] not in values and cells[c] != _NULL:
                raise InputError(
                    f"row {number}, column {c + 1} ({quote(attributes[c].name)}): {quote(cells[c])} "
                    f"is not among the declared values, {listed(map(quote, sorted(values)))}"
                )
        yield number, [null if cell in (_NULL, "") else cell for cell, null in zip(cells, nulls, strict=True)]


def _sparse(number: int, tokens: list[str], omitted: list[str]) -> list[str]:
    entries = [token for token in tokens[1:-1] if token != ","]
    if tokens[-1] != "}" or len(entries) % 2:
        raise InputError(f"row {number}: a sparse row must have the form {{index value, index value}}")
    cells, seen = omitted.copy(), set()
    for index, value in zip(entries[::2], entries[1::2], strict=True):
        if not re.fullmatch(r"[0-9]{1,9}", index) or int(index) >= len(cells):
            raise InputError(f"row {number}: the index {quote(index)} is not from 0 to {len(cells) - 1}")
        if int(index) in seen:
            raise InputError(f"row {number}: the index {index} comes twice")
        seen.add(int(index))
        cells[int(index)] = _value(value)
    return cells
