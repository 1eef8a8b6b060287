"""Progress on standard error: a bar in a terminal, and a few lines in a log. Quick jobs show nothing."""

import logging
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

DELAY = 1.0  #: seconds before a job is shown
SHOWN = ContextVar("shown", default=False)


@cache
def _bars() -> Any:
    """tqdm, imported only when there is something to show."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        """tqdm's defaults would leave a thread running, and fix the start method of the user's processes."""

        monitor_interval = 0

    Bar.set_lock(threading.RLock())
    return Bar


@contextmanager
def showing(wanted: bool = True) -> Iterator[None]:
    """The jobs in this block show their progress."""
    token = SHOWN.set(wanted)
    try:
        yield
    finally:
        SHOWN.reset(token)


def write(line: str) -> None:
    """Above any bar. Ctrl-C also ends the reader of a pipe, and that must not cost the result."""
    if sys.stderr is not None:
        with suppress(OSError):
            _bars().write(line, file=sys.stderr)


class Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        write(record.getMessage())


def duration(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"


class Line:
    """One job's progress. A log gets it after 1, 2, 4 … s, and then each minute."""

    def __init__(self, name: str) -> None:
        self._name, self._due = name, DELAY
        self._bar: Any = None
        self._shown = False

    def show(self, done: int, total: int, spent: float, state: str) -> None:
        if spent < self._due:
            return
        self._shown = True
        terminal = sys.stderr is not None and sys.stderr.isatty()
        counted = "{percentage:.0f}%" + (" |{bar}| " if terminal else ", ") + "{remaining} left"
        figures = counted if total else duration(spent) + "{postfix}"
        shape: dict[str, Any] = {"total": total, "postfix": state, "bar_format": "{desc}: " + figures}
        if not terminal:
            self._due = spent + min(spent, 60)
            write(_bars().format_meter(done, elapsed=spent, prefix=self._name, **shape))
            return
        with suppress(OSError):
            if self._bar is None:
                columns, rows = shutil.get_terminal_size()
                self._bar = _bars()(
                    desc=self._name, initial=done, leave=False, ncols=columns - 1, nrows=rows, **shape
                )
            vars(self._bar).update(shape, n=done)
            self._bar.refresh()

    def close(self, outcome: str) -> None:
        if self._bar is not None:
            with suppress(OSError):
                self._bar.close()
        if self._shown:
            write(f"{self._name}: {outcome}")
