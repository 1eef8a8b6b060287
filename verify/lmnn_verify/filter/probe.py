"""Tests, on this thread and its BLAS, the model of floating point that `bounds` assumes."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

SIZE = 160  # large enough for a BLAS to use its threads and its blocked kernels
Matrix = NDArray[Any]
FLAWS = (
    "rounding is not to nearest",
    "underflow is not gradual",
    "matrix products are not sums of their terms",
)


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
    # numpy gives a matrix times its own transpose to another routine of the BLAS, syrk.
    for name, A, expected in (*_squares(np.float64), *_squares(np.float32)):
        B = np.ascontiguousarray(A.T)
        if any(got.tobytes() != expected.tobytes() for got in (product(A, A.T), product(B.T, B))):
            return name
    return None


def _floats(dtype: type[np.floating[Any]], bits: ArrayLike) -> Matrix:
    return np.broadcast_to(bits, (SIZE, SIZE)).astype(f"i{np.dtype(dtype).itemsize}", order="C").view(dtype)


def _power(dtype: type[np.floating[Any]], exponent: ArrayLike) -> Matrix:
    """The bits of a power of two that is a normal number."""
    kind = np.finfo(dtype)
    return (np.asarray(exponent, dtype=np.int64) + kind.maxexp - 1) << kind.nmant


@cache
def _squares(dtype: type[np.floating[Any]]) -> list[tuple[str, Matrix, Matrix]]:
    """The same three tests, as matrices A with one right A Aᵀ."""
    kind, index = np.finfo(dtype), np.arange(SIZE)
    p, odd, floats, power = kind.nmant, index % 2, partial(_floats, dtype), partial(_power, dtype)
    first, second = index == 0, index == 1
    # Rows (1, a) with a² = 1/4 ulp, and (1, 3a): their products are 1 + 1/4, 1 + 3/4 and 1 + 9/4 ulp.
    # In float32 that is no square, so rows (1, 1, a) and (1, 1, 3a) take 2 as their base.
    a = -((p + 2) // 2)
    ones = first | ((index == 2) & bool(p % 2))
    small = np.where(odd, power(a + 1) + (1 << p - 1), power(a))
    nearest = floats(power(0) * ones + small[:, None] * second), floats(power(p % 2) + odd[:, None] + odd)
    # Half of a subnormal in one pair of rows. Their own squares are 1/4, and nothing.
    column = np.where(odd, 6, power(-1))
    products = np.choose(odd[:, None] + odd, [power(-2), 3, 0])
    gradual = floats(column[:, None] * first), floats(products)
    scale = (index * 37) % 101 - 50
    classical = floats(power(scale)[:, None] * (index < 128)), floats(power(scale[:, None] + scale + 7))
    return [(name, *case) for name, case in zip(FLAWS, (nearest, gradual, classical), strict=True)]


@cache
def _cases(dtype: type[np.floating[Any]]) -> list[tuple[str, Matrix, Matrix, Matrix]]:
    """Products with one right answer, whatever the order of their sums. No float operation makes them."""
    kind, index = np.finfo(dtype), np.arange(SIZE)
    p, odd, floats, power = kind.nmant, index % 2, partial(_floats, dtype), partial(_power, dtype)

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
    return [(name, *case) for name, case in zip(FLAWS, (nearest, gradual, classical), strict=True)]
