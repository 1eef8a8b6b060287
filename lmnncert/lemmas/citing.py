"""Using one lemma in the proof of another."""

import difflib
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from lmnn_proofs import LEMMAS, Lemma, language, tactics
from lmnn_proofs.check import leading_to
from lmnn_proofs.kernel import rules
from lmnn_proofs.kernel.algebra import equal, over
from lmnn_proofs.kernel.claim import Claim
from lmnn_proofs.kernel.indices import ProofError
from lmnn_proofs.kernel.terms import Var
from lmnn_proofs.notation import show
from lmnn_verify.input.errors import InputError

from ..text import count
from .checked import Checked
from .facts import Fact, during, fact_of
from .formulas import shaped
from .letters import letter, spelled


class Source(NamedTuple):
    name: str
    assumes: tuple[str, ...]


_z = language.z


@tactics.claim([_z > 0], [equal(_z * over(1, _z), 1), over(1, _z) > 0])
def _reciprocal(positive: rules.Fact) -> list[rules.Fact]:
    return [rules.reciprocal(_z, positive), tactics.inverse_positive(_z, positive)]


#: Each claim that has been cited.
SOURCES = WeakKeyDictionary({_reciprocal: Source("reciprocal", ())})


def built_in(name: str) -> Lemma:
    if name not in LEMMAS:
        near = difflib.get_close_matches(name, LEMMAS, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise InputError(f"there is no lemma {name!r:.40}.{hint} The lemmas are {', '.join(LEMMAS)}")
    return LEMMAS[name]


def cite(lemma: object, /, *facts: object, part: int = 1, **letters: object) -> Any:
    """A lemma's conclusion, or a tuple of them, given one fact for each of its hypotheses.

    `lemma` is one of your own, or the name of one that `lmnncert prove` lists. Keywords replace its letters,
    and `part` picks one of its statements, if it has several.
    """
    cited, assumes = _lemma(lemma)
    if type(part) is not int or not 1 <= part <= len(cited.claims):
        raise InputError(f"{cited.name} has {count(len(cited.claims), 'part')}, so no part {part!r:.20}")
    claim = cited.claims[part - 1]
    if len(facts) != len(claim.given):
        needed = "; ".join(show(hypothesis).text for hypothesis in claim.given) or "it has none"
        raise ProofError(f"{cited.name} needs one fact for each hypothesis ({needed}), but got {len(facts)}")
    SOURCES[claim] = Source(cited.name, assumes)
    with during(f"in citing {cited.name}"):
        found = tuple(map(Fact, claim(*map(fact_of, facts), where=_where(cited.name, claim, letters))))
    return found[0] if len(found) == 1 else found


def reciprocal(z: object, positive: object) -> tuple[Fact, Fact]:
    """From z > 0: z (1/z) = 1, and 1/z > 0."""
    with during("where reciprocal needs a positive number"):
        one, above = _reciprocal(fact_of(positive), where={_z: shaped(z, (), "reciprocal")})
    return Fact(one), Fact(above)


def _lemma(lemma: object) -> tuple[Lemma, tuple[str, ...]]:
    if isinstance(lemma, str):
        found = built_in(lemma)
        return found, tuple(fact for other in leading_to(found) for fact in other.trusts)
    if not isinstance(lemma, Checked):
        raise InputError(f"cite takes a lemma of your own, or a built-in lemma's name, not {lemma!r:.60}")
    if not lemma.proved:
        raise ProofError(f"it cites {lemma.lemma.name}, which is not proved")
    return lemma.lemma, lemma.assumes


def _where(name: str, claim: Claim, letters: dict[str, object]) -> dict[Var, Any]:
    """A letter that is not replaced stands for the student's letter of the same name."""
    own = [var for var in claim.free if isinstance(var, Var)]
    where = {var: letter(var.name, var.shape, var.symmetric).term for var in own}
    for key, value in letters.items():
        old = next((var for var in own if var.name == spelled(key)), None)
        if old is None:
            raise InputError(f"{name} has no letter {key}, only {', '.join(sorted(var.name for var in own))}")
        where[old] = shaped(value, old.shape, f"the letter {key} of {name}")
    return {old: new for old, new in where.items() if new is not old}
