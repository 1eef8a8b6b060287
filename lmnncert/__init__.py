"""Proofs that LMNN's convergence guarantee held for a real floating-point run.

The names below, `lmnncert.testing`, `lmnncert.estimator` and the command line are the public interface.
"""

from lmnn_verify.audit import Audit
from lmnn_verify.bracket import Bracket
from lmnn_verify.errors import InputError
from lmnn_verify.interval import Interval
from lmnn_verify.result import Result
from lmnn_verify.run import Run

from .api import certify, solve, verify
from .data import Data, read_data
from .optimal import audit, check_proof, optimum
from .recorder import Recorder
from .report import write_report
from .storage import load, save
from .words import summary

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
    "optimum",
    "read_data",
    "save",
    "solve",
    "summary",
    "verify",
    "write_report",
]
