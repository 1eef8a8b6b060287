"""An ordered map over threads, for work that numpy does without the interpreter's lock."""

import contextvars
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from lmnn_verify.input.errors import InputError

from .blas import limit_this_thread, one_blas_thread

Item = TypeVar("Item")
Answer = TypeVar("Answer")

#: From this many rows on, a pass over the data is long enough to share among workers.
MANY = 4000
#: How many items a worker may be ahead of the caller. It bounds the memory that waiting answers take.
LOOKAHEAD = 2


@contextmanager
def mapped(
    function: Callable[[Item], Answer], items: Iterable[Item], workers: int
) -> Iterator[Iterator[Answer]]:
    """`map(function, items)` on `workers` threads, which last as long as the block.

    The answers come in order, and `items` is read in the caller's thread. However the block is left, calls
    that have not begun are dropped and those under way are waited for, so each should be short.

    >>> with mapped(abs, [-1, 2, -3], workers=2) as answers:
    ...     list(answers)
    [1, 2, 3]
    """
    if workers == 1 or (isinstance(items, Sized) and len(items) < 2):
        yield map(function, items)
        return
    with one_blas_thread():
        pool = ThreadPoolExecutor(workers, thread_name_prefix="lmnncert", initializer=limit_this_thread)
        try:
            yield _in_order(pool, function, items, LOOKAHEAD * workers)
        finally:
            pool.shutdown(cancel_futures=True)


def _in_order(
    pool: ThreadPoolExecutor, function: Callable[[Item], Answer], items: Iterable[Item], ahead: int
) -> Iterator[Answer]:
    waiting: deque[Future[Answer]] = deque()
    for item in items:
        try:
            # The context carries the caller's `numpy.errstate`.
            waiting.append(pool.submit(contextvars.copy_context().run, function, item))
        except RuntimeError as error:
            raise InputError(f"cannot start a worker: {error}. Use fewer workers") from None
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
