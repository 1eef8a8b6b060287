"""Where the Coq proofs are, and their gate as a module."""

import importlib.util
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "proofs" / "coq"

_spec = importlib.util.spec_from_file_location("gate", FOLDER / "gate.py")
gate = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(gate)
