"""Rows and distances under a map L."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from ..warning import warn


def product(A: Any, B: Floats) -> Floats:
    """Some BLAS builds set floating-point flags in a correct product, so its entries are judged instead."""
    with np.errstate(all="ignore"):
        result = np.asarray(A @ B)
    if not np.isfinite(result).all():
        warn("the result overflows float64: rescale the features", RuntimeWarning)
    return result


def of_pairs(L: Floats, pairs: Floats) -> Floats:
    """The rows are subtracted first, so that a large offset costs no digits."""
    if pairs.shape[1:] != (2, L.shape[1]):
        raise InputError(f"pairs has shape {pairs.shape}, but it must be (n_pairs, 2, {L.shape[1]})")
    lengths: Floats = np.hypot.reduce(product(pairs[:, 0] - pairs[:, 1], L.T), axis=1, initial=0.0)
    return lengths


def between(L: Floats, u: ArrayLike, v: ArrayLike, squared: bool = False) -> float:
    """The distance between two rows. Pickles of `get_metric()` name this function."""
    first, second = _row("u", u, L.shape[1]), _row("v", v, L.shape[1])
    length = float(np.hypot.reduce(product(L, first - second), initial=0.0))
    return length * length if squared else length


def _row(name: str, given: Any, d: int) -> Floats:
    row = np.asarray(given.toarray() if hasattr(given, "toarray") else given, dtype=np.float64)
    if np.atleast_1d(row.squeeze()).shape != (d,):
        raise InputError(f"{name} has shape {row.shape}, but it must be one row of {d} features")
    if not np.isfinite(row).all():
        raise InputError(f"{name} contains NaN or infinity")
    return row.reshape(d)
