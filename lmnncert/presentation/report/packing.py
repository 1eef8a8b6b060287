"""Numbers on their way into the page. Each takes a fixed number of bytes, which bounds the page's size."""

import base64
import math

import numpy as np
from numpy.typing import ArrayLike

from lmnn_verify.input.arrays import Indices


def doubles(values: ArrayLike) -> str:
    return base64.b64encode(np.asarray(values, dtype="<f8").tobytes()).decode()


def shorts(values: ArrayLike) -> str:
    return base64.b64encode(np.rint(values).astype("<i2").tobytes()).decode()


def finite(value: float) -> float | None:
    """JSON has no infinity, and a proved number may be beyond the range of floats."""
    return float(value) if math.isfinite(value) else None


def spread(size: int, most: int) -> Indices:
    """At most `most` of 0 .. size − 1, evenly spaced, with both ends."""
    return np.unique(np.rint(np.linspace(0, size - 1, min(size, most))).astype(np.int64))
