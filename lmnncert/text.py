"""Small pieces of text for a terminal: users' own, counts and paragraphs."""

import re
import textwrap
import unicodedata

WIDTH = 100
_SYMBOLS = {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "–": "-", "—": "--", "·": "*", "×": "x", "⊗": "(x)"}
_SYMBOLS |= {
    "‖": "||",
    "⟨": "<",
    "⟩": ">",
    "→": "->",
    "⇒": "=>",
    "∈": "in",
    "√": "sqrt ",
    "∑": "sum",
    "Σ": "sum",
}
_SYMBOLS |= {
    "∞": "inf",
    "±": "+/-",
    "½": "1/2",
    "′": "'",
    "″": "''",
    "□": "[]",
    "…": "...",
    "«": "<<",
    "»": ">>",
}


def plain(text: object) -> str:
    """`text` on one line, with control and direction characters spelled out so that it stays text."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in str(text)
    )


def in_ascii(error: UnicodeError) -> tuple[str, int]:
    """A codec's error handler: mathematics as people type it, such as v^TMv <= eta, and else escapes."""
    assert isinstance(error, UnicodeEncodeError)
    typed, level = "", ""
    for c in error.object[error.start : error.end]:
        before, level = (
            level,
            {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(c).split(" ")[0], ""),
        )
        c = unicodedata.normalize("NFKC", c) if level else c
        if c not in _SYMBOLS and (
            greek := re.fullmatch(r"GREEK (\w+) LETTER (\w+)", unicodedata.name(c[0], ""))
        ):
            name = greek[2].replace("LAMDA", "LAMBDA")
            c = name.title() if greek[1] == "CAPITAL" else name.lower()
        typed += (level if level != before else "") + _SYMBOLS.get(c, c)
    return typed.encode("ascii", "backslashreplace").decode(), error.end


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
