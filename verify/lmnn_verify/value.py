"""An enclosure of F at one matrix."""

from .exact import Exact
from .interval import Interval
from .objective import Objective
from .problem import Problem


def objective(problem: Problem, M: Exact, replay: str = "fast") -> Interval:
    return Interval.of(Objective(problem).at(M.symmetric()).F)
