"""Read-only copies of untrusted arrays, which hold exactly the numbers given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError, RowError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A copy that nobody can make writable, since it is a view of bytes."""
    return np.ndarray(array.shape, array.dtype, array.tobytes())


def bits_of(floats: Floats | float) -> Indices:
    """To compare by: a processor that flushes subnormals takes them for 0 in comparisons too. −0 is 0."""
    bits = np.asarray(floats).view(np.int64)
    return np.where(bits << 1 == 0, 0, bits)


def is_negative(number: float) -> bool:
    return bool(bits_of(number) < 0)


def as_array(name: str, value: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} is not a rectangular array: {error}") from None
    # In a mixed list, numpy silently turns numbers into strings and rounds long integers.
    risky = array.dtype.kind == "U" or (
        array.dtype.kind == "f" and (np.abs(array) >= np.float64(2**53)).any()
    )
    if risky and isinstance(value, list | tuple):
        for given, held in zip(np.array(value, dtype=object).flat, array.ravel().tolist(), strict=True):
            if held == held and (given.item() if isinstance(given, np.generic) else given) != held:
                raise InputError(f"{name} mixes types, so that {given!r:.40} would become {held!r:.40}")
    return array


def real_array(name: str, value: ArrayLike, ndim: int) -> Floats:
    """A read-only float64 copy that holds exactly the numbers given, all finite."""
    given = as_array(name, value)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, but its type is {given.dtype}")
    if given.ndim != ndim:
        wanted = f"have {ndim} dimension{'s' * (ndim > 1)}" if ndim else "be a single number"
        raise InputError(f"{name} must {wanted}, but its shape is {given.shape}")
    with np.errstate(all="ignore"):
        array = _widened(given)
        for bad, cause in (
            (~np.isfinite(given), "every number must be finite"),
            (array.astype(given.dtype) != given, "float64 cannot hold it exactly"),
        ):
            if bad.any():
                at = [int(i) for i in np.argwhere(bad)[0]]
                raise InputError(f"{name}{at or ''} is {given[tuple(at)]}: {cause}")
    return frozen(array)


def _widened(given: NDArray[Any]) -> Floats:
    """As float64. The subnormals of a narrower type are read from their bits, as a cast may flush them."""
    array = np.asarray(given, dtype=np.float64)
    if given.dtype.kind != "f" or given.itemsize >= 8:
        return array
    kind, bits = np.finfo(given.dtype), given.view(given.dtype.str.replace("f", "i"))
    magnitude = bits & np.iinfo(bits.dtype).max
    subnormal = (magnitude > 0) & (magnitude >> kind.nmant == 0)
    signed = np.where(bits < 0, -magnitude, magnitude)[subnormal]
    array[subnormal] = np.ldexp(signed.astype(np.float64), kind.minexp - kind.nmant)
    return array


def index_array(name: str, value: ArrayLike, width: int, n: int) -> Indices:
    """A read-only table of row numbers in 0..n-1, with `width` columns."""
    given = as_array(name, value)
    if given.shape in ((0,), (0, 0), (0, width)):
        given = np.empty((0, width), dtype=np.int64)
    if given.ndim != 2 or given.shape[1] != width:
        raise InputError(f"{name} must have shape (m, {width}), but its shape is {given.shape}")
    if given.dtype.kind not in "iuf" or (given != np.floor(given)).any():
        raise InputError(f"{name} must hold whole numbers")
    outside = ((given < 0) | (given >= n)).any(axis=1)
    if outside.any():
        row = int(outside.argmax())
        raise RowError(name, row, given[row].tolist(), f", but rows are numbered 0 to {n - 1}")
    return frozen(given.astype(np.int64, copy=False))


def label_array(value: ArrayLike, n: int) -> NDArray[Any]:
    """A read-only copy of n labels, all integers or all strings."""
    y = as_array("y", value)
    if y.shape != (n,):
        raise InputError(f"y must have shape ({n},), one label for each row of X, but its shape is {y.shape}")
    if y.dtype.kind in "OT":
        items = y.tolist()
        if not any(all(isinstance(v, kind) for v in items) for kind in (str, int | np.integer)):
            raise InputError("y must be all integers or all strings, with none missing")
        y = np.array(items)
    if y.dtype.kind == "f":
        bad = ~np.isfinite(y) | (y != np.floor(y))
        if bad.any():
            raise InputError(f"y[{bad.argmax()}] is {y[bad.argmax()]}: labels must be integers or strings")
    elif y.dtype.kind not in "biuUS":
        raise InputError(f"y must hold integers or strings, but its type is {y.dtype}")
    return frozen(y)


def nonnegative(name: str, number: ArrayLike) -> float:
    checked = float(real_array(name, number, 0))
    if is_negative(checked):
        raise InputError(f"{name} is {checked}, but it cannot be negative")
    return checked
