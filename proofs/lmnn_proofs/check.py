"""Checks lemmas, and that each rests on just what it says it does."""

from dataclasses import dataclass

from . import LEMMAS, Lemma
from .kernel.indices import ProofError, require
from .kernel.rules import Mismatch
from .leftover import leftover
from .notation import show


@dataclass(frozen=True)
class Outcome:
    lemma: Lemma
    #: Why the lemma is not proved, or None if it is.
    complaint: str | None

    @property
    def proved(self) -> bool:
        return self.complaint is None

    @property
    def assumes(self) -> list[str]:
        """What is assumed anywhere on the way to the lemma."""
        return list(dict.fromkeys(fact for other in leading_to(self.lemma) for fact in other.assumes))


def check(lemma: Lemma) -> Outcome:
    """Citing a claim checks it, so this also proves whatever the lemma rests on."""
    owner = {claim: other.name for other in LEMMAS.values() for claim in other.claims}
    try:
        require(lemma.claims, "there is nothing to prove")
        sources = {source for claim in lemma.claims for fact in claim.facts for source in fact.sources}
        found = {owner.get(source, source) for source in sources.difference(lemma.claims)}  # type: ignore[call-overload]
        require(found == {*lemma.uses, *lemma.trusts}, "the proof rests on other facts than the lemma lists")
    except Mismatch as error:
        left = leftover(error)
        rest = "" if left is None else f", and what is left over is {show(left).text}"
        return Outcome(lemma, f"{error}. The goal is {show(error.goal).text}{rest}")
    except ProofError as error:
        return Outcome(lemma, str(error))
    return Outcome(lemma, None)


def leading_to(lemma: Lemma) -> list[Lemma]:
    """Everything that the lemma rests on, in reading order, and then the lemma."""
    needed = set(lemma.uses)
    for other in reversed(LEMMAS.values()):
        if other.name in needed:
            needed.update(other.uses)
    return [*(other for other in LEMMAS.values() if other.name in needed), lemma]
