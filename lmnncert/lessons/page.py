"""How a lesson looks in the terminal: paragraphs, and indented blocks that keep their lines."""

import re
import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 96
_GLUE = "\N{NO-BREAK SPACE}"


def fill(block: str) -> str:
    if block.startswith(" "):
        return block
    # A line does not break inside a formula.
    glued = re.sub(r" ([=≤≥<>+−×]) ", rf"{_GLUE}\1{_GLUE}", block)
    return textwrap.fill(glued, WIDTH, break_on_hyphens=False).replace(_GLUE, " ")


def columns(*rows: Sequence[object]) -> str:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("    " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def matrix(rows: Iterable[Iterable[object]]) -> str:
    return "[" + "; ".join(", ".join(map(str, row)) for row in rows) + "]"
