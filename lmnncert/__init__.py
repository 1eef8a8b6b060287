"""Proofs that LMNN's convergence guarantee held for a real floating-point run.

The names below, `lmnncert.testing`, `lmnncert.estimator` and the command line are the public interface.
"""

from lmnn_verify.input.errors import InputError
from lmnn_verify.input.problem import Run
from lmnn_verify.numbers.interval import Interval

from .api.auditing import audit
from .api.checking import certify, verify
from .api.optimum import optimum
from .api.pickling import register as _register_pickling
from .api.proofs import check_proof
from .api.recorder import Recorder
from .api.solving import solve
from .data import Data, read_data
from .io.models import load_model
from .io.storage import load, save
from .presentation.notebook import attach_displays as _attach_displays
from .presentation.report import write_report
from .presentation.summary import summary
from .results import Audit, Bracket, Result

__all__ = [
    "Audit",
    "Bracket",
    "Data",
    "InputError",
    "Interval",
    "Recorder",
    "Result",
    "Run",
    "audit",
    "certify",
    "check_proof",
    "load",
    "load_model",
    "optimum",
    "read_data",
    "save",
    "solve",
    "summary",
    "verify",
    "write_report",
]

_attach_displays()
_register_pickling()
