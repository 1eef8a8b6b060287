"""How a message names an option: by its flag on the command line, and by its keyword in Python.

It lives here because this is the lowest package whose messages give such advice.
"""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

#: What stands in Python for a flag that is not simply a keyword with a value.
IN_PYTHON = {
    "--bounded": "bounded=True",
    "--header": "header=True",
    "--no-header": "header=False",
    "--index": "index=True",
    "--no-index": "index=False",
    "--json": "to_json()",
    "--pca": "scikit-learn's PCA",
    "--standardize": "scikit-learn's StandardScaler",
}

_commands: list[object] = []  #: those under way. Not a context variable, which their threads would not see.


def option(flag: str, value: str | float | None = None) -> str:
    """The option as its reader would write it. Call it when the message is made, not at import.

    >>> option("--time-limit"), option("--comparator", "best")
    ('`time_limit`', "comparator='best'")
    >>> with command_line():
    ...     option("--time-limit"), option("--comparator", "best")
    ('--time-limit', '--comparator best')
    """
    if _commands:
        if value is None:
            return flag
        return f"{flag} '{value}'" if value in (".", ",") else f"{flag} {shlex.quote(str(value))}"
    keyword = flag.lstrip("-").replace("-", "_")
    return IN_PYTHON.get(flag, f"`{keyword}`" if value is None else f"{keyword}={value!r}")


@contextmanager
def command_line() -> Iterator[None]:
    """Messages that are made in this block name flags."""
    _commands.append(object())
    try:
        yield
    finally:
        _commands.pop()
