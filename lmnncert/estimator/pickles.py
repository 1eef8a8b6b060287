"""An estimator's certificate as plain arrays and numbers, so that a pickle names no class of the checker."""

from typing import Any

from lmnn_verify.input.errors import InputError

from ..api.pickling import rechecked, state_of
from ..presentation.headline import headline
from ..presentation.summary import summary
from ..results import Audit, Bracket, Gate, Record, Result

FORMAT = 3  # `migration` reads the two before it


def state(certificate: Result | Bracket | Audit | Record, *, keep_data: bool) -> dict[str, Any]:
    if isinstance(certificate, Record):
        return {"format": FORMAT, "record": certificate.state}
    if keep_data:
        return {"format": FORMAT, "proof": state_of(certificate)}
    return state(Record.of(certificate, str(headline(certificate)), summary(certificate)), keep_data=False)


def opened(stored: dict[str, Any]) -> Result | Bracket | Audit | Gate | Record:
    if stored["format"] != FORMAT:
        raise InputError(f"the certificate has format {stored['format']!r:.40}, which needs a later lmnncert")
    return rechecked(stored["proof"]) if "proof" in stored else Record(stored["record"])
