"""Proofs that LMNN's convergence guarantee held for a real floating-point run.

The names below, `lmnncert.testing`, `lmnncert.estimator` and the command line are the public interface.
"""

from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.hypotheses import Run
from lmnn_verify.kernel.results import Bracket, Result
from lmnn_verify.numbers.interval import Interval

from .api.auditing import audit
from .api.checking import certify, verify
from .api.optimum import check_proof, optimum
from .api.recorder import Recorder
from .api.solving import solve
from .data import Data, read_data
from .io.models import load_model
from .io.storage import load, save
from .presentation.notebook import attach_displays as _attach_displays
from .presentation.report import write_report
from .presentation.summary import summary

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
