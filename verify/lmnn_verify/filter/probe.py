"""Tests, on this thread and its BLAS, the model of floating point that `bounds` assumes."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

SIZE = 160  # large enough for a BLAS to use its threads and its blocked kernels
Matrix = NDArray[Any]


@np.errstate(all="ignore")
def flaw(product: Callable[[Matrix, Matrix], Matrix] = np.matmul) -> str | None:
    """What is wrong with the floats here, if anything."""
    few = slice(0, 4)
    for name, A, B, expected in (*_cases(np.float64), *_cases(np.float32)):
        found = (
            (product(A, B), expected),
            (product(A[None, few], B[None, :, few])[0], expected[few, few]),
            (product(A, B[:, :1]), expected[:, :1]),
            (np.vecdot(A[few, None], B.T[None, few]), expected[few, few]),
            ((A[few, :, None] * B[:, few]).sum(1), expected[few, few]),
        )
        # Compare bits: a processor that takes subnormals for zero does so in comparisons too.
        if any(got.tobytes() != right.tobytes() for got, right in found):
            return name
    return None


@cache
def _cases(dtype: type[np.floating[Any]]) -> list[tuple[str, Matrix, Matrix, Matrix]]:
    """Products with one right answer, whatever the order of their sums. No float operation makes them."""
    kind, index = np.finfo(dtype), np.arange(SIZE)
    p, odd = kind.nmant, index % 2

    def floats(bits: ArrayLike) -> Matrix:
        return np.broadcast_to(bits, (SIZE, SIZE)).astype(f"i{kind.bits // 8}", order="C").view(dtype)

    def power(exponent: ArrayLike) -> Matrix:
        return (np.asarray(exponent, dtype=np.int64) + kind.maxexp - 1) << p

    def rows(first: Matrix, second: ArrayLike = 0) -> Matrix:
        return floats(first * (index[:, None] == 0) + np.asarray(second) * (index[:, None] == 1))

    # 1 + 1/4 ulp goes down and 1 + 3/4 ulp goes up, in no other rounding mode and no other precision.
    small = np.where(odd, power(-p - 1) + (1 << p - 1), power(-p - 2))
    nearest = floats(power(0)), rows(power(0), small), floats(power(0) + odd)
    # Half of a subnormal, and half of the least normal number.
    gradual = floats(power(-1)), rows(np.where(odd, 6, 1 << p)), floats(np.where(odd, 3, 1 << p - 1))
    # Strassen's method adds up blocks, so the large rows and columns would wipe out the small ones.
    scale = (index * 37) % 101 - 50
    left = floats(power(scale)[:, None] * (index < 128))
    classical = left, floats(power(scale)), floats(power(scale[:, None] + scale + 7))
    return [
        ("rounding is not to nearest", *nearest),
        ("underflow is not gradual", *gradual),
        ("matrix products are not sums of their terms", *classical),
    ]
