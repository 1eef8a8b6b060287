"""The formulas of a workbook that no program has computed.

Libraries that write workbooks cannot compute. They store 0 or nothing as each result, and ask the next
program to calculate. openpyxl would pass that 0 on as data.
"""

import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

from ..text import count
from .cells import UNCOMPUTED
from .source import CHUNK

# Sought in the XML, because openpyxl reports fullCalcOnLoad as true where a workbook does not mention it.
_PENDING = re.compile(
    rb"""\b(fullCalcOnLoad\s*=\s*["'](1|true)|calc(Completed|OnSave)\s*=\s*["'](0|false))"""
)
_FORMULA = re.compile(rb"<(\w{1,20}:)?f[\s>/]")


def awaits_calculation(file: IO[bytes]) -> bool:
    """Whether the workbook has formulas, and says that their stored results are not final."""
    with zipfile.ZipFile(file) as package:
        parts = [name for name in package.namelist() if name.lower().endswith(".xml")]
        books = [name for name in parts if "workbook" in name.lower()]
        return _found(_PENDING, package, books) and _found(_FORMULA, package, parts)


def _found(pattern: re.Pattern[bytes], package: zipfile.ZipFile, names: list[str]) -> bool:
    for name in names:
        with package.open(name) as part:
            text = b""
            while chunk := part.read(CHUNK):
                text = text[-100:] + chunk
                if pattern.search(text):
                    return True
    return False


def without_stand_ins(
    results: Iterator[Sequence[Any]], formulas: Iterator[Sequence[Any]], notes: list[str]
) -> Iterator[Sequence[Any]]:
    """The rows of `results`, with UNCOMPUTED for each formula whose stored result is 0 or nothing."""
    from openpyxl.utils import range_boundaries

    reach: dict[int, int] = {}  # for each column, the last row that an array formula fills
    absent = trusted = 0
    for line, (values, sources) in enumerate(zip(results, formulas, strict=True), 1):
        row = list(values)
        for c, (value, source) in enumerate(zip(values, sources, strict=True)):
            if span := getattr(source, "ref", None):
                _, _, right, bottom = range_boundaries(span)
                reach |= dict.fromkeys(range(c, right), bottom)
            if line > reach.get(c, 0) and not (source != value and str(source).startswith("=")):
                continue
            if value is None or (value == 0 and not isinstance(value, bool)):
                row[c] = UNCOMPUTED
                absent += 1
            else:
                trusted += 1
        # A row of nothing but such formulas, as of totals, is as good as blank.
        yield row if set(row) - {None, UNCOMPUTED} else ()
    if absent:
        notes.append(f"took {count(absent, 'formula')} with no computed result as missing")
    if trusted:
        notes.append(
            f"took the stored results of {count(trusted, 'formula')}, "
            "though the workbook asks to be recalculated"
        )
