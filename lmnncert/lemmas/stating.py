"""That a student's statement means what its print says, and what the letters in it range over."""

from collections.abc import Iterator, Sequence

from lmnn_proofs.kernel.indices import Index
from lmnn_proofs.kernel.polynomial import polynomial
from lmnn_proofs.kernel.rules import Fact
from lmnn_proofs.kernel.terms import (
    Add,
    Every,
    Mul,
    Named,
    Node,
    Number,
    Relation,
    Shape,
    Statement,
    Term,
    Var,
)
from lmnn_proofs.language import K, a, b, d, m, u
from lmnn_proofs.notation import show, visible
from lmnn_verify.input.errors import InputError

KINDS: dict[Shape, str] = {(): "number", (d,): "d-vector", (K,): "K-vector", (d, d): "d × d matrix"}


def require_clear(given: Sequence[Statement], then: Sequence[Statement]) -> None:
    if not then:
        raise InputError("a lemma needs a conclusion: then=...")
    for statement in (*given, *then):
        for index in statement.free:
            if isinstance(index, Index) and index.bound is not None:
                name = index.name
                raise InputError(f"{show(statement).text} does not say which {name}: use every({name}, ...)")
    _require_distinct([*given, *then])
    for statement in (*given, *then):
        for part in visible(statement):
            match part:
                case Named("/", (_, Term() as bottom)) if not _positive(bottom, given):
                    text = show(bottom).text
                    raise InputError(f"it divides by {text}, which may be 0. Add the hypothesis {text} > 0")


def require_clear_steps(statements: Sequence[Statement], facts: Sequence[Fact]) -> None:
    """A proof may bring in names that its statement does not have, above all from a lemma that it cites."""
    queue, seen = list(facts), set(facts)
    for fact in queue:
        queue += [premise for premise in fact.premises if premise not in seen]
        seen.update(fact.premises)
    _require_distinct([*statements, *(fact.statement for fact in queue)])


def _printed(node: Node) -> Iterator[Node]:
    """All that is printed of a statement, with the definitions under it."""
    for part in visible(node):
        yield part
        if isinstance(part, Named) and part.definition:
            yield from _printed(part.body)


def _require_distinct(statements: Sequence[Statement]) -> None:
    """Two things must not be printed alike."""
    parts = [part for statement in statements for part in _printed(statement)]
    taken = {token for part in parts if isinstance(part, Named) for token in part.notation.split()}
    indices = [index for part in parts for index in (*part.free, *part.parts()) if isinstance(index, Index)]
    taken |= {index.name for index in indices}
    for letter in dict.fromkeys(part for part in parts if isinstance(part, Var)):
        if letter.name in taken:
            raise InputError(f"{letter.name} would stand for two things in this lemma: choose another name")
        if letter.name.isalnum():  # each v′ is local to its own call of psd
            taken.add(letter.name)


def _positive(term: Term, given: Sequence[Statement]) -> bool:
    """Whether the term is made, by sums and products, of numbers that the hypotheses say are positive."""
    for hypothesis in given:
        while isinstance(hypothesis, Every) and hypothesis.index in term.free:
            hypothesis = hypothesis.body
        if isinstance(hypothesis, Relation) and hypothesis.strict:
            spare = polynomial(term - hypothesis.slack)
            if spare.is_Rational and spare >= 0:
                return True
    match term:
        case Number(value):
            return value > 0
        case Add(left, right):
            parts = [part for part in (left, right) if not _square(part)]
            return bool(parts) and all(_positive(part, given) for part in parts)
        case Mul(left, right):
            return _positive(left, given) and _positive(right, given)
        case Named(body=Mul() as product):
            return _positive(product, given)
    return False


def _square(term: Term) -> bool:
    return isinstance(term, Named) and term.notation.endswith(" ^2")


def ranges(statements: Sequence[Statement]) -> str:
    """What each letter may be. That a matrix is symmetric is a hypothesis, so it must be in view."""
    free = frozenset().union(*(statement.free for statement in statements))
    kinds: dict[str, list[str]] = {}
    for letter in sorted((v for v in free - {u, a, b} if isinstance(v, Var)), key=lambda v: v.name):
        kind = KINDS[letter.shape]
        kinds.setdefault(f"symmetric {kind}" if letter.symmetric else kind, []).append(letter.name)
    said = [
        f"every {kind} {', '.join(names)}" for kind, names in sorted(kinds.items(), key=lambda k: len(k[0]))
    ]
    if data := [letter.name for letter in (u, a, b) if letter in free]:
        said.append(f"all data {', '.join(data)}")
    if sizes := [size.name for size in (d, m, K) if size in free]:
        said.append(f"every size {', '.join(sizes)}")
    return "; ".join(said)
