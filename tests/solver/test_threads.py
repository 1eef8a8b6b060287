import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from lmnn_solver.threads import mapped


def blas_threads(_=None):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_answers_keep_their_order_when_a_later_one_is_ready_first():
    ready = threading.Event()

    def call(item):
        assert item or ready.wait(60)
        ready.set()
        return item

    with mapped(call, range(20), 2) as answers:
        assert list(answers) == list(range(20))


@pytest.mark.parametrize("workers", [1, 3])
def test_an_interrupt_ends_an_endless_map_and_leaves_no_thread(workers):
    before, items = set(threading.enumerate()), itertools.count()
    with pytest.raises(KeyboardInterrupt), mapped(abs, items, workers) as answers:
        next(answers)
        raise KeyboardInterrupt
    assert next(items) < 10
    assert set(threading.enumerate()) <= before


def test_workers_share_the_callers_float_settings_and_pass_on_errors():
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError), mapped(np.log, [1, 0], 2) as answers:
        list(answers)


@pytest.mark.parametrize("callers", [1, 2])
def test_overlapping_calls_keep_one_blas_thread_and_leave_the_users_setting(callers):
    """The first to come is the first to leave, in one thread or in two."""
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as two, threadpool_limits(2):
        threads = [one, two if callers == 2 else one]
        before = blas_threads(), [thread.submit(blas_threads).result() for thread in threads]
        first, second = mapped(abs, [0, 1], 2), mapped(blas_threads, [0, 1], 2)
        threads[0].submit(first.__enter__).result()
        answers = threads[1].submit(second.__enter__).result()
        threads[0].submit(first.__exit__, None, None, None).result()
        during = threads[1].submit(lambda: [*answers, blas_threads()]).result()
        threads[1].submit(second.__exit__, None, None, None).result()
        assert set.union(*during) <= {1}
        assert (blas_threads(), [thread.submit(blas_threads).result() for thread in threads]) == before
