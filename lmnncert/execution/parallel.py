"""Running the checker's tasks on other processes. The checker itself makes sure that none goes missing."""

import hashlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import lmnn_verify
from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError
from lmnn_verify.ranges import Answer, Task
from lmnn_verify.replay import Mapper

from .heap import keep_freed_arrays

MOST_WORKERS = 256
CONNECT_SECONDS = 10.0
IDLE_SECONDS = 60.0  # how long a cluster may have no worker before the rest of the run is given up


def require(workers: int, scheduler: str | None) -> None:
    limits.require_count("workers", workers)
    limits.require("workers", workers, MOST_WORKERS)
    if scheduler is not None and workers != 1:
        raise InputError("give workers or a scheduler, not both: a cluster brings its own workers")


@contextmanager
def mapper(workers: int, scheduler: str | None) -> Iterator[tuple[Mapper, int]]:
    """A way to run tasks, and how many run at once."""
    if scheduler is not None:
        with _client(scheduler) as client:
            width = max(sum(client.nthreads().values()), 1)
            submit = partial(client.submit, pure=False)
            yield partial(_in_order, submit, partial(_wait, client), width), width
    elif workers == 1:
        yield map, 1
    else:
        with _processes(workers) as pool:
            yield partial(_in_order, pool.submit, lambda future: future.result(), workers), workers


@contextmanager
def _processes(count: int) -> Iterator[Any]:
    """A pool that is killed on the way out, so that an interrupt does not wait for its tasks."""
    before = set(multiprocessing.active_children())
    # A fork saves a third of a second of imports, but is safe only on Linux and with no other thread.
    # Before Python 3.11.5 its pool could hang once a worker had died. Of the other ways to start
    # workers, only loky's does not run the user's script again.
    if sys.platform == "linux" and threading.active_count() == 1 and sys.version_info >= (3, 11, 5):
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker)
    else:
        import loky

        pool = loky.ProcessPoolExecutor(count, initializer=_start_worker)
    started: set[Any] = set()
    try:
        pool.submit(fingerprint)  # the workers start while this process prepares their tasks
        started = set(multiprocessing.active_children()) - before
        yield pool
    finally:
        for process in started:
            process.terminate()
        # A worker may have been halfway through an answer. Without this the pool would wait for the rest.
        with suppress(AttributeError):
            pool._result_queue._writer.close()  # type: ignore[attr-defined]
        pool.shutdown()


def _start_worker() -> None:
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    """A parent that is killed outright cannot end its workers."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _in_order(
    submit: Callable[..., Any],
    wait: Callable[[Any], Answer],
    width: int,
    check: Callable[[Task], Answer],
    tasks: Iterable[Task],
) -> Iterator[Answer]:
    """Keeps a few tasks in flight for each worker, so that memory does not grow with the run."""
    tasks, flying = iter(tasks), deque[tuple[int, Any]]()
    start = 0
    try:
        while True:
            for task in islice(tasks, 3 * width - len(flying)):
                with warnings.catch_warnings(action="ignore"):  # Dask frowns on large arguments
                    flying.append((task.start, submit(_work, fingerprint(), pickle.dumps((check, task)))))
            if not flying:
                return
            start, future = flying.popleft()
            yield wait(future)
    except Exception as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        warnings.warn(f"no worker checked the steps from {start} on: {cause}", RuntimeWarning, stacklevel=1)


def _work(expected: str, job: bytes) -> Answer:
    if fingerprint() != expected:
        raise RuntimeError("a worker has another version of lmnncert; install the same one everywhere")
    keep_freed_arrays()
    check, task = pickle.loads(job)
    answer: Answer = check(task)
    return answer


@cache
def fingerprint() -> str:
    """A digest of the checker's source."""
    files = sorted(Path(lmnn_verify.__file__).parent.rglob("*.py"))
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install lmnncert with its `dask` extra") from None
    if not isinstance(address, str) or not address.strip():
        raise InputError("the scheduler must be an address, such as tcp://HOST:8786")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _wait(client: Any, future: Any) -> Answer:
    """Dask gives a dead worker's tasks to another, but would wait for ever if none is left."""
    seen = time.monotonic()
    while True:
        try:
            answer: Answer = future.result(timeout=1)
            return answer
        except TimeoutError:
            if client.nthreads():
                seen = time.monotonic()
            elif time.monotonic() - seen > IDLE_SECONDS:
                raise RuntimeError(f"the cluster has had no worker for {IDLE_SECONDS:g} s") from None
