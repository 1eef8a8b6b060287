"""U and λ for a step's Y, the witness of its distance from the exact step."""

from typing import Any

import numpy as np
from mpmath import MPContext

from lmnn_verify.input.arrays import Floats
from lmnn_verify.numbers.exact import Exact

from .rounding import fixed, unit

FINE_BITS = 192


def of_floats(Y: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(Y if np.isfinite(Y).all() else np.zeros_like(Y))
    return vectors, values


def of_exact(Y: Exact) -> tuple[Exact, Exact]:
    floats, exp = unit(Y)
    vectors, values = of_floats(floats)
    spectrum = Exact.of(np.where(np.abs(values) > 2.0**-80, values, 0))
    return fixed(vectors), Exact(spectrum.ints, spectrum.exp + exp)


def fine(Y: Exact) -> tuple[Exact, Exact]:
    """Of one matrix, to FINE_BITS bits: for a tolerance that floats cannot resolve."""
    context, bits = MPContext(), Y.bits()
    context.prec = FINE_BITS
    values, vectors = context.eigsy(context.matrix(Y.ints.tolist()) * context.ldexp(1, -bits))

    def cut(matrix: Any, exp: int) -> Exact:
        ints = [[int(context.ldexp(x, FINE_BITS)) for x in row] for row in matrix.tolist()]
        return Exact(np.array(ints, dtype=object), exp - FINE_BITS)

    return cut(vectors, 0), cut(values, Y.exp + bits)[:, 0]
