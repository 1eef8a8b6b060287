"""The terminal's text for a result of any kind."""

from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.gate import Gate
from lmnn_verify.kernel.results import Bracket, Result

from . import gap_words, gate_words, words


def summary(result: Result | Bracket | Audit | Gate) -> str:
    """One screen that says what was proved, and what was not."""
    if isinstance(result, Gate):
        return gate_words.summary(result)
    return words.summary(result) if isinstance(result, Result) else gap_words.summary(result)
