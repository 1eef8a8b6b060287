"""The lower end of a bracket among the metrics of trace at most ρ.

Where columns are collinear up to rounding, the true optimum uses their rounding errors as a feature, with
weights near 1e32. A limit on the trace leaves such metrics out: by lemma bounded_duality, all others have
F ≥ Σ a_k − e ρ. F(LᵀL) stays an upper end as long as LᵀL is itself within the limit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..input.arrays import Floats, Indices, nonnegative
from ..input.problem import Problem
from ..input.witnesses import Factor
from ..numbers.exact import Exact
from ..numbers.interval import Interval
from ..objective.exact import Objective
from .dual import hinges, no_relations, total, weak_duality
from .status import Rejection
from .tolerances import TRACE_ROOM


class Shifted(NamedTuple):
    """A limit ρ on the trace, and weights whose dual matrix is PSD once e·I is added."""

    limit: ArrayLike
    triples: ArrayLike = ()
    weights: ArrayLike = ()
    shift: ArrayLike = 0.0


class Bounded(NamedTuple):
    """The lower end of a second bracket, which holds only among metrics whose trace is at most `limit`."""

    triples: Indices
    weights: Floats
    shift: float  #: their dual matrix is PSD once this multiple of I is added
    witness: Factor | None
    limit: float
    lower: Interval  #: Σ a_k − shift · limit, or the lower end among all metrics if that is higher
    roomy: bool  #: whether the limit is wide enough for a verdict to rest on. See TRACE_ROOM.


def lower_end(objective: Objective, L: Floats, plain: Interval, offer: Shifted) -> Bounded | Rejection:
    """What the offer proves beside the factor L and the `plain` lower end of a bracket."""
    problem = objective.problem
    limit, shift = nonnegative("trace_limit", offer.limit), nonnegative("shift", offer.shift)
    triples, a = hinges(problem, offer.triples, offer.weights)
    rho, trace = Exact.of(limit), trace_of_gram(L)
    if (rho - trace).sign() < 0:
        return Rejection("bounded_duality", f"the trace of L'L is above the limit of {limit}")
    witness = weak_duality(objective, triples, a, no_relations(problem), shift)
    if isinstance(witness, Rejection):
        return witness
    lower = (total(a) - rho * Exact.of(shift)).max(plain)
    return Bounded(triples, a, shift, witness, limit, lower, _is_roomy(problem, trace, rho))


def trace_of_gram(L: Floats) -> Exact:
    rows = Exact.of(L)
    return rows.inner(rows)


def _is_roomy(problem: Problem, trace: Exact, rho: Exact) -> bool:
    """Whether the limit is far from binding. Any model is optimal under a limit that is tight enough."""

    def reaches(length: Exact) -> bool:
        return bool(length.known_zero() or (length * length * rho - TRACE_ROOM).sign() >= 0)

    lengths = (length for column in problem.X.T for length in _lengths(column, problem.targets))
    return bool((rho - trace * TRACE_ROOM).sign() >= 0) and all(map(reaches, lengths))


def _lengths(column: Floats, targets: Indices) -> Iterator[Exact]:
    """The column's range, and the median of its differences between targets, which no outlier can inflate.

    Rounding is monotone, so floats can only confuse differences that agree to the last bit.
    """
    yield Exact.of(column.max()) - Exact.of(column.min())
    first, second = column[targets[column[targets[:, 0]] != column[targets[:, 1]]].T]
    if len(first):
        middle = np.argpartition(np.abs(first - second), len(first) // 2)[len(first) // 2]
        yield Exact.of(first[middle]) - Exact.of(second[middle])
