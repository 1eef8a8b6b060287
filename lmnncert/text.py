"""Small pieces of text for a terminal: users' own, counts and paragraphs."""

import textwrap
import unicodedata

WIDTH = 100


def plain(text: object) -> str:
    """`text` on one line, with control and direction characters spelled out so that it stays text."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in str(text)
    )


def count(n: int, one: str, many: str = "") -> str:
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def hanging(text: str, lead: str = "") -> str:
    """A paragraph that hangs from a word in the margin of a lemma. No-break spaces become plain."""
    first = f"{lead:>6}  " if lead else ""
    lines = textwrap.fill(
        text, WIDTH, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
    )
    return lines.replace("\N{NO-BREAK SPACE}", " ")


def wrap(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)
