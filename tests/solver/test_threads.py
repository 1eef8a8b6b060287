import itertools
import threading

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


def test_blas_is_restored_by_the_last_of_two_overlapping_maps():
    with threadpool_limits(2):
        before = blas_threads()
        first, second = mapped(abs, [0, 1], 2), mapped(blas_threads, [0, 1], 2)
        first.__enter__()
        with second as answers:
            first.__exit__(None, None, None)
            assert next(answers) <= {1}
        assert blas_threads() == before
