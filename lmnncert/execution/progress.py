"""How a long job reports on itself."""

from collections.abc import Callable

#: Told how much is done, and the total.
Progress = Callable[[int, int], None]
