from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import numpy  # noqa: F401  isort: skip  (loaded first, so that the limit below finds its BLAS)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The tests' matrices are small, and BLAS threads only get in each other's way.
threadpool_limits(1)
