"""Tests, on this thread and its BLAS, the model of floating point that `bounds` assumes."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..problem import Floats

SIZE = 160  # large enough for a BLAS to use its threads and its blocked kernels
ONE = 0x3FF << 52  # the bits of 1.0

Product = Callable[[Floats, Floats], Floats]


def flaw(product: Product = np.matmul) -> str | None:
    """What is wrong with the floats here, if anything."""
    with np.errstate(all="ignore"):
        for name, A, B, expected in _cases():
            few = slice(0, 4)
            found = (
                (product(A, B), expected),
                (product(A[None, few], B[None, :, few])[0], expected[few, few]),
                (product(A, B[:, :1]), expected[:, :1]),
                (np.vecdot(A[few, None], B.T[None, few]), expected[few, few]),
                ((A[few, :, None] * B[:, few]).sum(1), expected[few, few]),
            )
            # Compare bits: a processor that takes subnormals for zero does so in comparisons too.
            if any((got.view(np.int64) != bits.view(np.int64)).any() for got, bits in found):
                return name
    return None


@cache
def _cases() -> list[tuple[str, Floats, Floats, Floats]]:
    """Products with one right answer, whatever the order of their sums. No float operation makes them."""
    index = np.arange(SIZE)
    odd = index % 2

    def floats(bits: object) -> Floats:
        return np.broadcast_to(np.asarray(bits, dtype=np.int64), (SIZE, SIZE)).copy().view(np.float64)

    def power(exponent: object) -> np.ndarray:
        return ONE + (np.asarray(exponent, dtype=np.int64) << 52)

    def rows(*first: object) -> Floats:
        matrix = floats(0)
        for r, bits in enumerate(first):
            matrix[r] = floats(bits)[0]
        return matrix

    # 1 + 1/4 ulp goes down and 1 + 3/4 ulp goes up, in no other rounding mode.
    nearest = floats(ONE), rows(ONE, np.where(odd, power(-53) + (1 << 51), power(-54))), floats(ONE + odd)
    # Half of a subnormal, and half of the least normal number.
    gradual = floats(power(-1)), rows(np.where(odd, 6, 1 << 52)), floats(np.where(odd, 3, 1 << 51))
    # Strassen's method adds up blocks, so the large rows and columns would wipe out the small ones.
    scale = (index * 37) % 401 - 200
    left = floats(power(scale)[:, None] * (index < 128))
    classical = left, floats(power(scale)), floats(power(scale[:, None] + scale + 7))
    return [
        ("rounding is not to nearest", *nearest),
        ("underflow is not gradual", *gradual),
        ("matrix products are not sums of their terms", *classical),
    ]
