"""The mistakes that can be recognised, and a guess that a step made one."""

from dataclasses import dataclass
from enum import Enum, auto

from lmnn_verify.input.arrays import Floats


class Mistake(Enum):
    """Two steps show the same bug if they match the same one of these, whatever numbers were fitted."""

    NO_MOVE = auto()
    SQUARED_HINGE = auto()
    HALF_SQUARED_HINGE = auto()
    NO_PROJECTION = auto()
    ABSOLUTE_EIGENVALUES = auto()
    CLIPPED_ENTRIES = auto()
    DIAGONAL_METRIC = auto()
    TRANSPOSED_EIGENVECTORS = auto()
    WRONG_SIGN = auto()
    NORMALISED_STEP = auto()
    STEP_SIZE_OFF_BY_ONE = auto()
    STEP_ON_FACTOR = auto()
    STALE_GRADIENT = auto()
    GRADIENT_NOT_RESET = auto()
    SWAPPED_WEIGHTS = auto()
    NO_HINGES = auto()
    NO_PULL = auto()
    WRONG_SIGN_ON_HINGES = auto()
    MEAN_FOR_SUM = auto()
    OTHER_STEP_SIZE = auto()
    OTHER_MU = auto()
    MOMENTUM = auto()
    OTHER_WEIGHTS = auto()
    EIGENVALUE_FLOOR = auto()
    RIDGE = auto()
    RESCALING = auto()
    LOW_RANK = auto()
    WEIGHT_DECAY = auto()
    TRACE_PENALTY = auto()
    OTHER_MARGIN = auto()
    LOST_TRIPLE = auto()
    EXTRA_TRIPLE = auto()


@dataclass(frozen=True)
class Guess:
    kind: Mistake
    predicted: Floats  #: the next iterate that the mistake would give
    cause: str  #: the words that follow "step 7 matches"
