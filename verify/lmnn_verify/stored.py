"""Reading stored runs."""

from .input import limits
from .input.archive import Archive
from .input.arrays import real_array
from .input.errors import InputError
from .input.iterates import Iterates
from .kernel.hypotheses import Problem, Run, _precision, _require_shape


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
        _require_shape(header.shape, len(eta), problem.d)
        iterates.extend_from(stream, header)
    precision = str(archive.setting("precision", _precision(archive.header("X").dtype, header.dtype)))
    return Run(problem.X, problem.y, problem.targets, problem.mu, eta, iterates, precision)
