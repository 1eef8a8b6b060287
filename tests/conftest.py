import signal
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import numpy  # noqa: F401  isort: skip  (loaded first, so that the limit below finds its BLAS)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The tests' matrices are small, and BLAS threads only get in each other's way.
threadpool_limits(1)

#: A test that starts a browser or a Dask cluster is slow.
SLOW_FIXTURES = {"browsers", "scheduler"}


def pytest_configure(config):
    config.addinivalue_line(
        "markers",
        "quick_slice(every=1, **values): a sweep whose cases are slow, except for each `every`-th of those "
        "whose parameters are among the listed `values`",
    )


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    met = Counter()

    def in_slice(item, every=1, **values):
        if any(item.callspec.params[name] not in listed for name, listed in values.items()):
            return False
        met[item.function] += 1
        return (met[item.function] - 1) % every == 0

    for item in items:
        sweep = item.get_closest_marker("quick_slice")
        if SLOW_FIXTURES.intersection(item.fixturenames) or (sweep and not in_slice(item, **sweep.kwargs)):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def ctrl_c_as_in_a_terminal():
    """A background job ignores SIGINT, and so would every process that a test starts."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    for number, handler in before.items():
        signal.signal(number, handler)
