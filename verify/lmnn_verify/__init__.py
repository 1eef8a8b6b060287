"""The checker. Only code in this package decides what is proved."""

import sys

from .kernel import hypotheses, results
from .numbers import exact, interval

# A pickled estimator of format 1 names its classes by these modules.
sys.modules[f"{__name__}.bracket"] = results
sys.modules[f"{__name__}.problem"] = hypotheses
sys.modules[f"{__name__}.exact"] = exact
sys.modules[f"{__name__}.interval"] = interval
