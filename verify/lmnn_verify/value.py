"""F at one matrix."""

import numpy as np

from .engine import engine
from .exact import Exact
from .interval import Interval
from .problem import Problem


@np.errstate(all="ignore")
def objective(problem: Problem, M: Exact, replay: str = "fast") -> Interval:
    """Both replays give the exact value."""
    return Interval.of(engine(replay, problem).exactly(M.symmetric()).F)
