"""A heading, a small table and some notes, as HTML in which every string stays text."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from ...text import plain

#: Only the stripe has a colour, which the heading repeats in words. The text takes the notebook's own, so it
#: can be read in any theme.
GOOD, BAD, DOUBTFUL, NEUTRAL = "#2e9e5b", "#e0483e", "#d9930d", "#8888"
LIMITED = "#3b82d6"  #: in place of GOOD, for what holds with a caveat, such as a trace limit
TABLE = "border:0;border-collapse:collapse;table-layout:auto;margin:0.4em 0;color:inherit;font-size:inherit"
CELL = "text-align:left;vertical-align:top;padding:0.15em 1.2em 0.15em 0;border:0"


@dataclass(frozen=True)
class Card:
    heading: str
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    colour: str = NEUTRAL

    def html(self) -> str:
        rows = "".join(map(_row, self.rows))
        notes = "".join(f'<div style="font-size:0.9em">{_text(note)}</div>' for note in self.notes if note)
        # The classes keep MathJax away from a label such as "$5 to $9".
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {self.colour};'
            'padding:0.1em 0.8em;max-width:52em;line-height:1.4;overflow-x:auto">'
            f'<div style="font-weight:bold">{_text(self.heading)}</div>'
            f'<table style="{TABLE}">{rows}</table>{notes}</div>'
        )


def _row(cells: Sequence[str]) -> str:
    name, *values = map(_text, cells)
    rest = "".join(f'<td style="{CELL}">{value}</td>' for value in values)
    first = f'<th style="{CELL};font-weight:normal;opacity:0.8">{name}</th>'
    return f'<tr style="background:none">{first}{rest}</tr>'


def _text(text: str) -> str:
    return escape(plain(text))
