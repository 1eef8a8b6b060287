"""Checks for your own test suite. They need no particular test runner."""

from .certified import assert_certified
from .near_optimal import assert_near_optimal
from .solver import check_solver

__all__ = ["assert_certified", "assert_near_optimal", "check_solver"]
