"""What users are handed: a result of the kernel, beside remarks that no check backs.

The remarks can lower a verdict, and never raise one. docs/reference.md lists the attributes and the JSON.
"""

from .proofs import Audit, Bracket, Gate
from .record import Record
from .runs import Failure, Result
from .view import Coq

__all__ = ["Audit", "Bracket", "Coq", "Failure", "Gate", "Record", "Result"]
