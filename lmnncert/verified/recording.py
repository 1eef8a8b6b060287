"""A second check of a run, which keeps the witnesses that the kernel takes for each step.

A certificate has one witness for a step, and all its claims must follow from that one. The kernel may use
two: it sums enclosures, and later takes a step again exactly, to settle a doubt about the 1% rule or to call
it exact. Here such a step's range is checked exactly from the start, so both are the same witness.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from numpy.typing import ArrayLike

from lmnn_solver.witnesses import Finder
from lmnn_verify.findings import Status
from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.iterates import Scratch
from lmnn_verify.kernel.ranges import Answer, Task
from lmnn_verify.kernel.results import Result
from lmnn_verify.kernel.witnesses import Offer, Sketch, own
from lmnn_verify.numbers.bounds import Number
from lmnn_verify.numbers.exact import Exact

from ..execution.parallel import Mapper

Check = Callable[[Task], Answer]
Weights = dict[int, tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True)
class Taken:
    """For one step: U and λ of its Y, and a factor R of the next iterate with the weights of its columns."""

    U: Exact | Floats
    spectrum: Exact | Floats
    R: Exact | Floats
    weights: Exact | Floats


class Tape(Finder):
    """Keeps each step's last offer. That is the one taken, for a step is only asked for again if it failed.

    It offers the kink weights that were accepted before, so none are tried and then dropped.
    """

    def __init__(self, kink_weights: Weights) -> None:
        super().__init__()
        self._kink_weights = kink_weights
        self._factor: tuple[Offer, Offer] = ((), ())
        self.taken: dict[int, Taken] = {}

    def factors(self, A: Number) -> tuple[Offer, Offer]:
        self._factor = super().factors(A)
        return self._factor

    def spectra(self, start: int, Y: Number) -> Iterator[tuple[Offer, Offer]]:
        shapes = (Y.shape, Y.shape[:-1]) * 2
        for offer in super().spectra(start, Y):
            stacks = list(map(own, (*offer, *self._factor), shapes))
            for k in range(Y.shape[0]):
                self.taken[start + k] = Taken(*(stack[k] for stack in stacks))
            yield offer

    def kinks(self, sketch: Sketch) -> Weights:
        return self._kink_weights


class Recording:
    """A mapper for the kernel, given the `first` result on the same run. It keeps its records in TMPDIR."""

    def __init__(self, first: Result, mapper: Mapper) -> None:
        self._first, self._mapper = first, mapper
        self._scratch = Scratch()
        self._spans: list[tuple[int, int]] = []

    def __call__(self, check: Check, tasks: Iterable[Task]) -> Iterator[Answer]:
        self._spans = []  # the kernel starts again if W is too near its limit for enclosures
        for answer, taken in self._mapper(partial(_taped, check), map(self._prepared, tasks)):
            record = pickle.dumps(taken)
            self._spans.append((self._scratch.size, len(record)))
            self._scratch.append(record)
            yield answer

    def steps(self) -> Iterator[Taken | None]:
        """In order. A step that was proved exact may have none."""
        for offset, size in self._spans:
            yield from pickle.loads(self._scratch.read(offset, size))

    def _prepared(self, task: Task) -> Task:
        known, steps = self._first.kink_weights, range(task.start, task.start + len(task.eta))
        offers: Weights = {t: (known[t].triples, known[t].weights) for t in steps if t in known}
        exact = task.exact or self._first.checks["update"] == Status.PROVED
        return replace(task, search=partial(Tape, offers), exact=exact)


def _taped(check: Check, task: Task) -> tuple[Answer, list[Taken | None]]:
    tape = task.search()
    assert isinstance(tape, Tape)
    answer = check(replace(task, search=lambda: tape))
    if answer.summary.doubts and not task.exact:
        return _taped(check, replace(task, exact=True))
    return answer, [tape.taken.get(t) for t in range(answer.summary.start, answer.summary.stop)]
