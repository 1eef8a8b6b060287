"""The witness by which the kernel's own test finds a matrix PSD."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from lmnn_solver.witnesses import Finder
from lmnn_verify.kernel.dual import no_relations, weak_duality
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.objective import Objective
from lmnn_verify.kernel.psd import is_psd
from lmnn_verify.kernel.results import Bounded, Bracket
from lmnn_verify.kernel.witnesses import Direction, Factor, Offer, own
from lmnn_verify.numbers.exact import Exact, identity

from .encoding import PsdWitness


class LastFactor(Finder):
    """Offers the `known` factors before it searches. The kernel stops asking at the first that passes.

    If none does, the one that is kept proves nothing, and the certificate will be rejected.
    """

    def __init__(self, d: int, *known: Factor) -> None:
        super().__init__()
        self._d, self._known = d, known
        self._last = Factor(np.zeros((d, d)), np.ones(d))

    def definite(self, A: Exact, relations: Exact | None) -> Iterator[Factor | Direction]:
        for offer in chain(self._known, super().definite(A, relations)):
            if isinstance(offer, Factor):
                self._last = offer
            yield offer

    @property
    def witness(self) -> PsdWitness:
        d, (R, weights, T) = self._d, self._last
        basis = None if T is None else Exact.of(own(T, (d, d)))
        return PsdWitness(Exact.of(own(R, (d, d))), Exact.of(own(weights, (d,))), basis)


def of_matrix(A: Exact, *known: Factor) -> PsdWitness:
    finder = LastFactor(A.shape[0], *known)
    is_psd(A, finder)
    return finder.witness


def of_lifted(M: Exact, shift: Exact, factor: tuple[Offer, Offer] | None = None) -> PsdWitness:
    """For M + shift·I. The kernel read a shift off M's `factor`, under its weights or under equal ones."""
    d = M.shape[0]
    if factor is None:
        R, weights = Finder().factors(M[None])
        factor = own(R, (1, d, d))[0], own(weights, (1, d))[0]
    return of_matrix(M + identity(d) * shift, Factor(*factor), Factor(factor[0], np.ones(d)))


def of_dual_matrix(bracket: Bracket) -> PsdWitness:
    finder = LastFactor(bracket.problem.d)
    weak_duality(Objective(bracket.problem, finder), bracket.triples, bracket.weights, bracket.relations)
    return finder.witness


def of_shifted_dual(problem: Problem, bounded: Bounded) -> PsdWitness:
    finder = LastFactor(problem.d)
    objective = Objective(problem, finder)
    weak_duality(objective, bounded.triples, bounded.weights, no_relations(problem), bounded.shift)
    return finder.witness
