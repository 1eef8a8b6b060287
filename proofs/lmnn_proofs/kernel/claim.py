"""A claim: hypotheses, conclusions, a proof, and an example that shows the hypotheses can all be met."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .evaluate import Values
from .indices import Index, letters, require, within
from .rules import Fact, _fact, _with, assume, derive, symmetric
from .terms import Statement, Var, substitute, term

_UNDER_WAY: ContextVar[tuple[Claim, ...]] = ContextVar("claims being checked", default=())


@dataclass(frozen=True, eq=False)
class Claim:
    """For all values of the variables: if everything `given` holds, `then` does."""

    given: tuple[Statement, ...]
    then: tuple[Statement, ...]
    #: Takes one fact for each hypothesis, and returns one certificate for each conclusion.
    proof: Callable[..., Fact | Sequence[Fact]]
    example: Mapping[Any, Any]
    #: Whether a hypothesis may go unused. In our own lemmas that is a slip.
    lenient: bool = False

    @property
    def free(self) -> frozenset[Var | Index]:
        return frozenset().union(*(statement.free for statement in self.given + self.then))

    @cached_property
    def derived(self) -> tuple[Fact, ...]:
        """The conclusions, from the hypotheses. Raises ProofError if the proof is wrong or circular."""
        require(self not in _UNDER_WAY.get(), "the proof is circular")
        token = _UNDER_WAY.set((*_UNDER_WAY.get(), self))
        try:
            result = self.proof(*map(assume, self.given))
        finally:
            _UNDER_WAY.reset(token)
        certificates = [result] if isinstance(result, Fact) else result
        require(len(certificates) == len(self.then) > 0, "each conclusion needs one certificate")
        facts = tuple(map(derive, self.then, certificates))
        used = frozenset().union(*(fact.assumptions for fact in facts))
        require(used <= set(self.given), "the proof assumes something that is not a hypothesis")
        require(self.lenient or used >= set(self.given), "a hypothesis is never used")
        # A range may be empty, so a proof may not help itself to an index from it.
        require(all(fact.indices <= self.free for fact in facts), "the proof picks an index out of nowhere")
        return facts

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """The conclusions, proved. Also raises ProofError if the claim may be vacuous."""
        facts, values = self.derived, Values(self.example)
        require(
            all(map(values.holds, self.given)), "the example fails a hypothesis: the claim may be vacuous"
        )
        require(all(map(values.holds, self.then)), "the example fails a conclusion")
        return facts

    def __call__(self, *premises: Fact, where: Mapping[Any, Any] | None = None) -> tuple[Fact, ...]:
        """The conclusions with the variables replaced, given a proof of each hypothesis so replaced."""
        require(self.facts, "only a checked claim can be cited")
        where = {old: term(new) if isinstance(old, Var) else new for old, new in (where or {}).items()}
        for old, new in where.items():
            require(old in self.free, f"the claim has no variable {old.name}")
            if isinstance(old, Index):
                require(letters(old.bound).isdisjoint(where), f"the range of {old.name} would change")
                require(within(new, old.bound), f"{old.name} is replaced by an index out of its range")
            elif old.symmetric:
                require(symmetric(new), f"{old.name} is replaced by a matrix that is not symmetric")
        require(len(premises) == len(self.given), "each hypothesis needs one proof")
        met = [derive(substitute(h, where), premise) for h, premise in zip(self.given, premises, strict=True)]
        indices = [i for old in self.free if isinstance(old, Index) for i in letters(where.get(old, old))]
        facts = [_fact(substitute(then, where), *met, using=indices, by=self) for then in self.then]
        return tuple(_with(fact, sources=fact.sources | {self}) for fact in facts)
