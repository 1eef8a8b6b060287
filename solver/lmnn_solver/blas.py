"""Holding BLAS to one thread, since it rounds differently on several.

With OpenMP or MKL, a limit belongs to the thread that sets it, so each thread sets and lifts its own. With
other builds it belongs to the process, so the last thread to leave lifts it. A limit that is set from a
thread of its own reaches only the second kind, so nothing here needs to know which kind a library is.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from threadpoolctl import OpenBLASController, get_cached_controller

_lock = threading.Lock()
_holds: dict[int, tuple[set[object], ExitStack]] = {}  #: each thread's open blocks, and its own limit
_originals: dict[str, tuple[Any, int]] = {}  #: each library, and its setting outside our blocks


def limit_this_thread() -> Any:
    """For a worker, whose life lies within a block of `one_blas_thread`."""
    return get_cached_controller().limit(limits=1, user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Blocks may overlap in any order, in any threads."""
    me, block = threading.get_ident(), object()
    blocks, own = _holds.setdefault(me, (set(), ExitStack()))
    try:
        blocks.add(block)
        if len(blocks) == 1:
            _from_elsewhere()
            own.enter_context(limit_this_thread())
        yield
    finally:
        blocks.discard(block)
        if not blocks:
            own.close()
            del _holds[me]
            _from_elsewhere()


def _from_elsewhere() -> None:
    with suppress(RuntimeError):  # where no thread can start, the caller's own limit is enough
        (thread := threading.Thread(target=_settle)).start()
        thread.join()


def _settle() -> None:
    with _lock:
        # threadpoolctl ignores all threads but the first that set a limit, which may be one of the user's.
        OpenBLASController.clear_controlling_thread(force=True)
        if _holds:
            for library in get_cached_controller().select(user_api="blas").lib_controllers:
                _originals.setdefault(library.filepath, (library, library.num_threads))
                library.set_num_threads(1)
        else:
            for library, threads in _originals.values():
                library.set_num_threads(threads)
            _originals.clear()
        OpenBLASController.clear_controlling_thread()
