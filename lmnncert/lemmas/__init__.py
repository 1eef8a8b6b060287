"""State lemmas of your own, prove them, and have the proofs checked by the kernel that checks the theorem's.

    >>> x, y = number("x"), number("y")
    >>> @lemma(then=2 * x * y <= x**2 + y**2)
    ... def young():
    ...     return square(x - y)
    >>> young.proved
    True

`lmnncert prove --new lemmas.py` writes a file of examples and exercises, and `--file lemmas.py` checks it.
Only the names below are public.
"""

from .citing import cite, reciprocal
from .facts import cases, derive, every, hinge_at, psd, square, total
from .formulas import diag, gamma, hinge, inner, norm2
from .judging import lemma
from .letters import B_data, F, G, I, h, k, matrix, number, r, vector

__all__ = [
    "B_data",
    "F",
    "G",
    "I",
    "cases",
    "cite",
    "derive",
    "diag",
    "every",
    "gamma",
    "h",
    "hinge",
    "hinge_at",
    "inner",
    "k",
    "lemma",
    "matrix",
    "norm2",
    "number",
    "psd",
    "r",
    "reciprocal",
    "square",
    "total",
    "vector",
]
