"""Stored runs and proofs, from an open archive to the kernel."""

from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import NDArray

from .input import limits
from .input.archive import Archive
from .input.arrays import real_array
from .input.errors import InputError
from .input.iterates import Iterates
from .kernel.audit import RESTRICTIONS, Audit, Model, audit
from .kernel.bounded import Shifted
from .kernel.duality import Dual, bounded, bracket, overclaim, remarked
from .kernel.hypotheses import Problem, Run, precision_of, require_shape
from .kernel.objective import Replay, with_exact_figures
from .kernel.results import Bracket
from .kernel.witnesses import Search
from .numbers.exact import Exact

DIGIT = 32  #: bits in each stored digit of a relation


def read_problem(archive: Archive) -> Problem:
    """The data in a run file or a proof file."""
    archive.kind()
    for name, nouns, sizes in (
        ("X", ("rows", "features"), (limits.ROWS, limits.FEATURES)),
        ("y", ("labels",), (limits.ROWS,)),
        ("targets", ("target pairs",), (limits.TARGETS,)),
    ):
        for noun, size, limit in zip(nouns, archive.header(name).shape, sizes, strict=False):
            limits.require(noun, size, limit)
    return Problem(*(archive.array(name) for name in ("X", "y", "targets", "mu")))


def read_run(archive: Archive) -> Run:
    if archive.kind() != "run":
        raise InputError(f"{archive.path} holds no run: its kind is {archive.kind()!r:.40}")
    problem = read_problem(archive)
    limits.require("steps", max(archive.header("eta").shape, default=0), limits.STEPS)
    eta = real_array("eta", archive.array("eta"), 1)
    iterates = Iterates(problem.d)
    with archive.stream("M") as (header, stream):
        require_shape(header.shape, len(eta), problem.d)
        iterates.extend_from(stream, header)
    precision = str(archive.setting("precision", precision_of(archive.header("X").dtype, header.dtype)))
    return Run(problem.X, problem.y, problem.targets, problem.mu, eta, iterates, precision)


def check_proof(archive: Archive, replay: Replay, search: Search) -> Bracket | Audit:
    """It is refuted unless it proves all that it claims. A claim may be narrower than an enclosure."""
    found = _check_proof(archive, replay, search)
    if found.first_failure and found.first_failure.check == "claim":
        return _check_proof(archive, partial(with_exact_figures, replay), search)
    return found


def _check_proof(archive: Archive, replay: Replay, search: Search) -> Bracket | Audit:
    kind, array = archive.kind(), archive.array
    if kind not in ("optimum", "audit"):
        raise InputError(f"{archive.path} is of kind {kind!r:.40}, not a proof from `optimum` or `audit`")
    problem = read_problem(archive)
    relations = _relations(array("relations"), problem.d) if "relations" in archive else None
    dual = Dual(array("triples"), array("weights"), relations)
    proved = bracket(problem, replay, search, array("L"), [dual], array("gap"))
    proved = remarked(proved, flaw=overclaim("F_star", proved.values["F_star"], array("F_star")))
    if "trace_limit" in archive:
        proved = _bounded(archive, proved, replay, search)
    if kind == "optimum":
        return proved
    if ("metric" in archive) == ("components" in archive):
        raise InputError(
            f"{archive.path} must hold one model: an array named metric, or one named components"
        )
    form = "metric" if "metric" in archive else "components"
    model = Model(problem, search, form, array(form), array("tolerance"), replay)
    found = audit(model, proved, replay, search)
    flaw = overclaim("F_model", found.values["F_model"], array("F_model"))
    return replace(found, first_failure=found.first_failure or flaw, restricted_to=_restriction(archive))


def _restriction(archive: Archive) -> str | None:
    word = archive.setting("restricted_to", None)
    if word is not None and word not in RESTRICTIONS:
        raise InputError(f"restricted_to is {word!r:.40}, but it must be one of {', '.join(RESTRICTIONS)}")
    return None if word is None else str(word)


def _bounded(archive: Archive, plain: Bracket, replay: Replay, search: Search) -> Bracket:
    names = ("trace_limit", "bounded_triples", "bounded_weights", "bounded_shift")
    proved = bounded(plain, replay, search, [Shifted(*map(archive.array, names))])
    if proved.bounded is None:
        return proved
    claim = archive.array("F_star_bounded")
    return remarked(proved, flaw=overclaim("F_star_bounded", proved.values["F_star_bounded"], claim))


def _relations(digits: NDArray[Any], d: int) -> Exact:
    if digits.dtype.kind != "i" or digits.ndim != 3 or not 0 < len(digits) <= 1024:
        raise InputError("relations must hold integers, in the shape (digits, rows, features)")
    if digits.shape[2] != d or digits.shape[1] > d:
        raise InputError(f"relations has shape {digits.shape}, but the data has {d} features")
    return Exact.from_digits(digits, DIGIT, 0)
