"""Weka's ARFF, read by liac-arff. scipy's reader fails on sparse rows, and drops a row's extra values."""

import re
from collections.abc import Iterator

import arff

from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from .layout import gathered
from .model import SPARE, Row, cut, damage
from .source import lines_of
from .table import Table

_NAME = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_NAME}|[^\s{{]+)\s*(?:(\{{.*\}})|(numeric|real|integer)|string|date.*)", re.I
)
_CODE = re.compile(rf"""(?:{_NAME}|[^%'"]++|['"])*+""")  #: a line up to its comment


def read_arff(content: bytes, notes: list[str]) -> Table:
    numeric, line = list[bool](), 0

    def lines() -> Iterator[str]:
        """Numbers are declared to be text, since liac-arff would cut 1.5 to 1 where the type is integer."""
        nonlocal line
        yield "@relation table"
        for line, whole in enumerate(lines_of(content), 1):
            text = _CODE.findall(whole)[0].strip()
            indices = re.findall(r"[{,]\s*(\d+)\s", re.sub(_NAME, "x", text)) if text[:1] == "{" else []
            if len(set(indices)) < len(indices):
                raise InputError(f"row {line} has an index twice")
            if found := _ATTRIBUTE.fullmatch(text):
                numeric.append(bool(found[3]))
                limits.require("attributes", len(numeric), limits.FEATURES + SPARE)
                yield f"@attribute {found[1]} {found[2] or 'string'}"
            elif not text.lower().startswith("@relation"):
                yield text

    def rows(data: Iterator[list[str | None]]) -> Iterator[Row]:
        return ((line, [cell or "" for cell in cells]) for cells in data)

    with damage("the ARFF file"):
        try:
            file = arff.load(lines(), return_type=arff.DENSE_GEN)
            cells, numbers = gathered(rows(file["data"]), len(file["attributes"]))
        except arff.ArffException as error:
            error.line = line
            error.message = re.sub("%(?!d)", "%%", error.message)
            raise InputError(f"row {line} is not valid ARFF: {cut(error, 120)}") from None
    if not len(cells):
        raise InputError("it has no rows of data")
    notes.append("ARFF, with nominal attributes read by their values")
    names = [" ".join(name.split()) for name, _ in file["attributes"]]
    nominal = {c for c, (_, kind) in enumerate(file["attributes"]) if isinstance(kind, list)}
    typed = {c for c, is_numeric in enumerate(numeric) if not is_numeric}
    return Table(cells, names, notes, numbers, declared_mark=True, nominal=nominal, typed=typed)
