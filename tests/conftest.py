import signal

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


@pytest.fixture(autouse=True)
def ctrl_c_as_in_a_terminal():
    """A background job ignores SIGINT, and so would every process that a test starts."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    for number, handler in before.items():
        signal.signal(number, handler)
