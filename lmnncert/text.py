"""Users' text on its way to a terminal."""

import unicodedata


def plain(text: object) -> str:
    """`text` on one line, with control and direction characters spelled out so that it stays text."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in str(text)
    )
