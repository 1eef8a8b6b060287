"""The terminal's text for a result of any kind."""

from ..results import Audit, Bracket, Gate, Record, Result
from ..results.record import NO_DATA
from ..text import wrap
from . import gap_words, words
from .headline import headline


def summary(result: Result | Bracket | Audit | Gate | Record) -> str:
    """One screen that says what was proved, and what was not."""
    if isinstance(result, Record):
        notice = f"This is a record, which cannot be checked again: {NO_DATA}."
        return f"{result.state['summary']}\n\n{wrap(notice)}"
    if isinstance(result, Result):
        return words.summary(result)
    details = gap_words.details(result.audit if isinstance(result, Gate) else result)
    return f"{wrap(str(headline(result)))}\n\n{details}"
