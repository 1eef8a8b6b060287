"""One HTML file, which works offline, about a checked run, a proved optimum or an audit."""

import os
from collections.abc import Callable

from lmnn_verify.input.errors import InputError
from lmnncert.io.endings import PAGE
from lmnncert.io.files import atomic

from ...execution.jobs import watched
from ...results import Audit, Bracket, Result


def write_report(
    result: Result | Bracket | Audit,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Write a page about a result of `verify`, `certify`, `optimum` or `audit`, whatever its verdict.

    The page shows what the result proves, and then illustrates it. `title` names the data or the run.
    """
    from .page import render

    if not isinstance(result, Result | Bracket | Audit):
        raise InputError(
            f"cannot report on a {type(result).__name__}: "
            "give the result of verify, certify, optimum or audit"
        )
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"the report needs the path of a file, not a {type(path).__name__}")
    PAGE.require(path)
    with atomic(path) as file, watched("Drawing", progress=progress) as job:
        file.write(render(result, title, job.advance).encode())
