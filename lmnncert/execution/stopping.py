"""When a search must end early: its time is up, or the user pressed Ctrl-C."""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from numbers import Real
from types import FrameType
from typing import Any

from lmnn_solver.advice import option
from lmnn_verify.input.errors import InputError

from .jobs import notify

#: Seconds. Two signals this close belong together.
DOUBLE_PRESS = 0.5


class Stop:
    """Call it to ask whether to stop. Its clock starts when it is made."""

    def __init__(self, time_limit: float | None = None) -> None:
        self.time_limit = _seconds(time_limit)
        self._started = time.monotonic()
        self._interrupted_at: float | None = None

    @property
    def interrupted(self) -> bool:
        return self._interrupted_at is not None

    def __call__(self) -> bool:
        limit = self.time_limit
        return self.interrupted or (limit is not None and time.monotonic() - self._started >= limit)

    @contextmanager
    def on_interrupt(self, *others: signal.Signals) -> Iterator[None]:
        """In this block the first Ctrl-C, or one of the `others`, only sets `interrupted`."""
        with ExitStack() as stack:
            for number in (signal.SIGINT, *others):
                stack.enter_context(self._holding(number))
            yield
            if self._interrupted_at is not None:
                # A double press must end a loop over quick calls, so both presses must land in one call.
                time.sleep(max(0, self._interrupted_at + DOUBLE_PRESS - time.monotonic()))

    @contextmanager
    def _holding(self, number: signal.Signals) -> Iterator[None]:
        """The signal's own handler still runs, and only a KeyboardInterrupt from it is held back."""
        theirs = signal.getsignal(number)

        def ours(received: int, frame: FrameType | None) -> None:
            assert callable(theirs)
            try:
                theirs(received, frame)
            except KeyboardInterrupt:
                if not self._hold(received):
                    raise

        try:
            if callable(theirs):  # else the signal is ignored, or kills outright
                with suppress(ValueError):  # only the main thread hears signals
                    signal.signal(number, ours)
            yield
        finally:
            if signal.getsignal(number) is ours:  # their handler may have installed another
                signal.signal(number, theirs)

    def _hold(self, number: int) -> bool:
        if self._interrupted_at is not None:
            # The `timeout` program sends its one SIGTERM twice: to the process, and to its group.
            return number == signal.SIGTERM and time.monotonic() - self._interrupted_at < DOUBLE_PRESS
        self._interrupted_at = time.monotonic()
        with suppress(RuntimeError):  # the signal may have come in the middle of a write to the same stream
            notify("Interrupted. The best result so far is being proved. Press Ctrl-C again to abort.")
        return True


def _seconds(time_limit: Any) -> float | None:
    """None if there is no limit, as with an infinite one."""
    if time_limit is None:
        return None
    seconds = math.nan
    if isinstance(time_limit, Real) and not isinstance(time_limit, bool) and not time_limit < 0:
        try:
            seconds = float(time_limit)
        except OverflowError:  # a whole number beyond any float
            seconds = math.inf
    if math.isnan(seconds):
        name = option("--time-limit")
        raise InputError(f"{name} is {time_limit!r:.40}, but it must be a number of seconds, at least 0")
    return seconds if seconds < math.inf else None
