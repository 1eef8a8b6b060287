"""The kernel's entry points, with any replay and search, and results as users are handed them."""

from dataclasses import replace

from lmnn_verify.escalation.runs import replay_run
from lmnn_verify.input.witnesses import Direction, Factor
from lmnn_verify.kernel import duality, models
from lmnn_verify.kernel.cone import psd_witness
from lmnn_verify.kernel.status import SEAL
from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN
from lmnncert.results import Audit, Bracket, Gate, Result


def check_run(run, replay, search, comparator=None, **options):
    comparator = comparator.proof if isinstance(comparator, Bracket) else comparator
    return Result.of(replay_run(run, replay, search, comparator=comparator, **options))


def bracket(*arguments):
    return Bracket(proof=duality.bracket(*arguments))


def bounded(plain, *arguments):
    return Bracket(proof=duality.bounded(plain.proof, *arguments))


def audit(model, optimum, replay, search):
    return Audit(proof=models.audit(model, optimum.proof, replay, search))


def gate(model, optimum, replay, search, max_excess):
    return Gate.of(audit(model, optimum, replay, search), max_excess)


def forged(result, **changes):
    """With the kernel's own seal, for results that no honest check would give."""
    return replace(result, proof=replace(result.proof, seal=SEAL, **changes))


def is_psd(A, finder, relations=None):
    """TRUE, FALSE or UNKNOWN, and with FALSE a vector v that has vᵀAv < 0."""
    witness = psd_witness(A, finder, relations)
    if isinstance(witness, Direction):
        return FALSE, witness.v
    return TRUE if isinstance(witness, Factor) else UNKNOWN, None
