"""A result as a certificate of format 1: its statuses and enclosures as claims, and the kernel's witnesses.

The verdict is not consulted. The certificate of a faulty run claims that it is certified, and is rejected.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from lmnn_solver.witnesses import Finder
from lmnn_verify.findings import Status
from lmnn_verify.input.arrays import real_array
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.objective import Objective
from lmnn_verify.kernel.psd import require_psd, standing
from lmnn_verify.kernel.results import Bracket, Result
from lmnn_verify.kernel.step import is_exact_step
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.numbers.interval import Interval
from lmnn_verify.replays import fast

from ..io.files import atomic
from . import definite
from .encoding import array, eigenpairs, enclosure, integers, listed, number, optional, rows, weights, witness
from .recording import Taken

FIRST_WORD, VERSION = "lmnncert-certificate", 1
KINDS = {"run": 1, "optimum": 2, "audit": 3, "bounded optimum": 4, "bounded audit": 5}
BITS = {"float64": 64, "float32": 32}
STATUSES = ("psd", "update", "guarantee")
VALUES = (
    *("B_data", "F_best", "F_average", "A_T", "W", "W_limit", "epsilon", "step_error", "psd_shift"),
    *("F_comparator", "R", "ledger_bound", "theorem_bound"),
)
GAPS = ("gap_best", "gap_average", "ledger_gap", "theorem_gap")


#: Takes the lines of a certificate, which are made as they are read.
Sink = Callable[[Iterable[str]], None]


@np.errstate(all="ignore")
def write(file: BinaryIO, lines: Iterable[str]) -> None:
    file.writelines(f"{line}\n".encode() for line in lines)


def save(path: str | os.PathLike[str], lines: Iterable[str]) -> None:
    with atomic(path) as file:
        write(file, lines)


def is_one(path: str) -> bool:
    """Whether a regular file starts as a certificate does. A pipe is left unread."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(len(FIRST_WORD)) == FIRST_WORD.encode()


def of_run(
    result: Result, steps: Iterable[Taken | None], comparator: Bracket | ArrayLike | None
) -> Iterator[str]:
    """The lines for a run of which every step was checked, with the comparator that the kernel was given."""
    return _file("run", result.run.problem, _run(result, steps, comparator))


def of_proof(proof: Bracket | Audit) -> Iterator[str]:
    return _file(kind_of(proof), proof.problem, _proof(proof))


def kind_of(proof: Bracket | Audit) -> str:
    kind, bracket = ("audit", proof.bracket) if isinstance(proof, Audit) else ("optimum", proof)
    return f"bounded {kind}" if bracket.bounded else kind


def _file(kind: str, problem: Problem, body: Iterable[str]) -> Iterator[str]:
    return chain([f"{FIRST_WORD} {VERSION} {KINDS[kind]}"], _problem(problem), body, ["-1"])


def _problem(problem: Problem) -> Iterator[str]:
    X, targets = Exact.of(problem.X), list[list[int]]([] for _ in range(problem.n))
    for i, j in sorted(problem.targets.tolist()):
        targets[i].append(j)
    yield f"{problem.d} {number(problem.mu)} {X.exp} {problem.n}"
    for label, x, own in zip(problem.labels.tolist(), X.ints, targets, strict=True):
        yield integers([label, *x, len(own), *own])


def _run(
    result: Result, steps: Iterable[Taken | None], comparator: Bracket | ArrayLike | None
) -> Iterator[str]:
    run, values = result.run, result.values
    start, objective = require_psd("M_0", run.M[0], result.tolerance, Finder()), fast(run.problem, Finder())
    yield f"{BITS[result.precision]} {number(result.tolerance)}"
    yield array(run.M[0])
    yield _lift(start.M.exact, start.shift)
    yield str(run.T)
    shift = values["psd_shift"].ends()[1]
    for t, taken in enumerate(steps):
        kinks, stored = result.kink_weights.get(t), Exact.of(run.M[t + 1])
        yield number(run.eta[t])
        yield weights(kinks.triples, kinks.weights) if kinks else listed([])
        yield array(stored)
        if (N := _exact_remainder(result, objective, t)) is not None:
            yield f"1 {witness(definite.of_matrix(stored))}"
            yield witness(definite.of_matrix(N))
            yield optional(None)
        else:
            assert taken is not None, "a step that is not exact is checked by its eigenpairs"
            yield f"0 {eigenpairs(taken.U, taken.spectrum)}"
            yield optional(_lift(stored.symmetric(), shift, taken))
    yield from _comparator(result, comparator)
    yield " ".join([*(_flag(result.checks[name]) for name in STATUSES), str(result.best_index)])
    yield from (enclosure(values[name]) for name in VALUES)


def _exact_remainder(result: Result, objective: Objective, t: int) -> Exact | None:
    """N = M_{t+1} − Y, if the kernel found that step t misses by nothing at all."""
    if result.trace["miss"][t] != 0:
        return None
    run, kinks = result.run, result.kink_weights.get(t)
    G, change = objective.at_iterate(run.M[t]).G, Exact.of(run.M[t + 1]) - Exact.of(run.M[t]).symmetric()
    N = change + (G + kinks.G if kinks else G) * run.eta[t]
    # The trace is rounded, so a miss may only have underflowed.
    return N if is_exact_step(run.M[t + 1], N, objective.finder) else None


def _comparator(result: Result, comparator: Bracket | ArrayLike | None) -> Iterator[str]:
    if isinstance(comparator, Bracket):
        yield "1"
        yield from _bracket(comparator)
        yield from (_claim(result.values, name) for name in GAPS)
        return
    if comparator is None:
        assert result.best_index is not None
        found = standing(result.run.M[result.best_index], None, Finder())
    else:
        given = real_array("the comparator", comparator, 2)
        found = require_psd("the comparator", given, result.tolerance, Finder())
    yield f"0 {array(found.lifted.exact)}"
    yield witness(definite.of_lifted(found.M.exact, found.shift))


def _bracket(bracket: Bracket) -> Iterator[str]:
    yield rows(bracket.components)
    if bracket.lower.low > 0:
        yield weights(bracket.triples, bracket.weights)
        yield optional(witness(definite.of_dual_matrix(bracket)))
    else:  # F ≥ 0 needs no witness
        yield listed([])
        yield optional(None)
    yield enclosure(bracket.values["F_star"])


def _proof(proof: Bracket | Audit) -> Iterator[str]:
    if isinstance(proof, Bracket):
        yield from _optimum(proof)
        yield from _bounded(proof)
        return
    yield from _audit(proof)
    yield from _bounded(proof.bracket)
    if proof.bracket.bounded:
        yield enclosure(proof.values["gap_bounded"])
        yield _claim(proof.values, "relative_gap_bounded")


def _optimum(bracket: Bracket) -> Iterator[str]:
    yield from _bracket(bracket)
    yield number(bracket.gap)
    yield enclosure(bracket.values["width"])


def _bounded(bracket: Bracket) -> Iterator[str]:
    if (bounded := bracket.bounded) is None:
        return
    yield number(bounded.limit)
    if bounded.lower.low > bracket.lower.low:
        yield optional(weights(bounded.triples, bounded.weights))
        yield f"{number(bounded.shift)} {witness(definite.of_shifted_dual(bracket.problem, bounded))}"
    else:  # what holds of all metrics holds within the limit
        yield optional(None)
    yield from (enclosure(bracket.values[name]) for name in ("F_star_bounded", "width_bounded"))


def _audit(audit: Audit) -> Iterator[str]:
    model = audit.model
    given = real_array(model.form, model.given, 2)
    yield from _optimum(audit.bracket)
    yield number(model.tolerance)
    if model.form == "components":
        yield f"0 {rows(given)}"
    else:
        yield f"1 {array(given)}"
        yield _lift(model.M.exact, model.standing.shift)
    yield _flag(audit.psd)
    yield from (enclosure(audit.values[name]) for name in ("shift", "F_model", "gap"))
    yield _claim(audit.values, "relative_gap")


def _lift(M: Exact, shift: Exact, taken: Taken | None = None) -> str:
    factor = (taken.R, taken.weights) if taken else None
    return f"{number(shift)} {witness(definite.of_lifted(M, shift, factor))}"


def _flag(status: Status) -> str:
    return "1" if status == Status.PROVED else "0"


def _claim(values: dict[str, Interval], name: str) -> str:
    return optional(enclosure(values[name]) if name in values else None)
