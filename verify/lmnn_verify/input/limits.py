"""Size limits. They are checked against headers, before anything is allocated."""

from numbers import Integral

from .errors import InputError

ROWS = 2_000_000
FEATURES = 4_096
STEPS = 10_000_000
TARGETS = 50_000_000
ARRAY_BYTES = 4 << 30  # any array that is held in memory whole
ITERATE_BYTES = 256 << 30  # the iterates, which are streamed


def require(what: str, size: int, limit: int) -> None:
    """Refuse a `size` above `limit`; `what` is the plural noun that it counts."""
    if size > limit:
        raise InputError(f"too many {what}: {size:,}, and the limit is {limit:,}")


def require_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} is {value!r:.40}, but it must be a whole number, at least 1")
