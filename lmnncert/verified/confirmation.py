"""The coq replay: a result of the Python kernel stays certified only if the extracted checker accepts it."""

import os
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from lmnn_verify.facts import CHECKS
from lmnn_verify.findings import Coq, Status, Verdict
from lmnn_verify.input.iterates import in_tmpdir
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.results import Bracket, Result

from ..warning import warn
from . import certificate, program

Checked = TypeVar("Checked", bound=Result | Bracket | Audit)


def confirmed(export: Callable[[certificate.Sink], Checked]) -> Checked:
    """`export` makes a result, and hands on its certificate if it is certified."""
    with in_tmpdir():
        folder = tempfile.TemporaryDirectory(prefix="lmnncert-")
    with folder:
        path = os.path.join(folder.name, "certificate")
        result = export(partial(_keep, path))
        if result.verdict != Verdict.CERTIFIED:
            return replace(result, coq=Coq.NOT_RUN)
        objection = program.objection(result, path)
    if objection is None:
        if isinstance(result, Result):
            return replace(result, coq=Coq.ACCEPTED, replay="coq")
        return replace(result, coq=Coq.ACCEPTED)
    reason = (
        f"Python would certify this, but {program.NAME} {objection}. So nothing is claimed. Build it again "
        "with `make verified`, and if that does not help, report this with the file from `lmnncert export`."
    )
    warn(reason, RuntimeWarning)
    lowered = replace(result, coq=Coq.NOT_ACCEPTED, reason=reason)
    return cast(Checked, _unproved(lowered)) if isinstance(lowered, Result) else lowered


def _keep(path: str, lines: Iterable[str]) -> None:
    with in_tmpdir(), open(path, "xb") as file:
        certificate.write(file, lines)


def _unproved(result: Result) -> Result:
    """As if no step had been checked, because Python's numbers are in doubt too."""
    return replace(
        result,
        verdict=Verdict.UNDECIDED,
        checks=dict.fromkeys(CHECKS, Status.UNDECIDED),
        best_index=None,
        values={"B_data": result.values["B_data"]},
        steps_checked=0,
        comparator=None,
        not_psd=(),
        coverage=dict.fromkeys(result.coverage, 0),
        kink_weights={},
        trace={},
    )
