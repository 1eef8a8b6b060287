"""F at one matrix."""

import numpy as np

from .engine import engine
from .kernel.hypotheses import Problem
from .numbers.exact import Exact
from .numbers.interval import Interval


@np.errstate(all="ignore")
def objective(problem: Problem, M: Exact, replay: str = "fast") -> Interval:
    """Both replays give the exact value."""
    return Interval.of(engine(replay, problem).exactly(M.symmetric()).F)
