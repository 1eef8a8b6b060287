"""What the checker makes of proposed kink weights. The search is untrusted, so it may propose anything."""

import numpy as np
import pytest

from lmnn_verify.input.problem import Problem
from lmnn_verify.kernel.kink_weights import accept
from lmnn_verify.kernel.tolerances import ROUNDING
from lmnn_verify.numbers.exact import Exact

# Under M = m, triple (0, 1, 2) has h = 1 − 3m, and (0, 1, 3) has h = 1 − 24m.
X, y, KINK, FAR = [[0], [1], [2], [5]], [0, 0, 1, 1], (0, 1, 2), (0, 1, 3)
PROBLEM = Problem(X, y, [(0, 1)], 0.25)
ABOVE = np.nextafter(1 / 3, 1)  # h is just under zero


def accepted(m, triples, weights, precision="float64", problem=PROBLEM):
    return accept(problem, Exact.of([[m]]), triples, weights, precision)


@pytest.mark.parametrize(
    ("triples", "weights"),
    [
        ([KINK], [1 + 2**-52]),
        ([KINK], [-(2.0**-1074)]),
        ([KINK], [np.nan]),
        ([KINK], [1, 1]),
        ([KINK, KINK], [1, 1]),
        ([FAR], [1]),
        ([KINK, FAR], [1, 1]),
        ([(1, 0, 2)], [1]),
        ([(0, 1, 1)], [1]),
        ([(0, 1, -2)], [1]),
        ([], []),
        ("nonsense", None),
    ],
)
def test_anything_else_is_refused(triples, weights):
    assert accepted(ABOVE, [KINK], [1]) is not None
    assert accepted(ABOVE, triples, weights) is None


@pytest.mark.parametrize("precision", ROUNDING)
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("offset", [0, 100, 1e9])
def test_rounding_level_ends_where_it_is_said_to(precision, side, offset):
    level, cap = ROUNDING[precision]
    gram = level * (1 + (offset**2 + (offset + 1) ** 2 + (offset + 2) ** 2) / 3)
    limit = min(gram, cap * (1 + 5 / 3))
    problem = Problem(np.add(X, offset), y, [(0, 1)], 0.25)
    for factor in (0.9, 1.1):
        m = (1 - side * factor * limit) / 3
        assert (accepted(m, [KINK], [0.5], precision, problem) is not None) == (factor < 1)
