"""`prove` checks the lemmas with sympy, and `explain` walks through them on an example."""

import difflib
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from lmnn_verify.facts import CHECKS, FACTS
from lmnn_verify.input.errors import InputError

from .options import emit_json, json_option
from .status import UNDECIDED

if TYPE_CHECKING:  # sympy is slow to load, and --help imports this module
    from lmnn_proofs import Lemma
    from lmnn_proofs.check import Outcome

WIDTH = 100
#: The chapters that `explain` walks through when no lemma is named.
TOUR = 2
GLUE = "\N{NO-BREAK SPACE}"


def _lemma(name: str) -> "Lemma":
    from lmnn_proofs import LEMMAS

    if name not in LEMMAS:
        near = difflib.get_close_matches(name, LEMMAS, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise InputError(f"there is no lemma {name!r:.40}.{hint} The lemmas are {', '.join(LEMMAS)}")
    return LEMMAS[name]


def _wrap(text: str, lead: str = "") -> str:
    """A paragraph, hanging from a word in the margin of the statements if there is one."""
    first = f"{lead:>6}  " if lead else ""
    return textwrap.fill(
        text, WIDTH, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
    ).replace(GLUE, " ")


def _status(outcomes: Iterable["Outcome"]) -> int:
    # A proof that fails refutes nothing.
    return 0 if all(outcome.proved for outcome in outcomes) else UNDECIDED


@click.command()
@click.argument("name", metavar="[LEMMA]", required=False)
@json_option
def prove(name: str | None, as_json: bool) -> int:
    """Check the proof with sympy, and show what backs each step.

    With a LEMMA, state it, and check it and all that it rests on.
    """
    from lmnn_proofs import LEMMAS
    from lmnn_proofs.check import check, leading_to

    lemmas = list(LEMMAS.values()) if name is None else leading_to(_lemma(name))
    outcomes = [check(lemma) for lemma in lemmas]
    if as_json:
        verdict = "undecided" if _status(outcomes) else "certified"
        emit_json({"format": 1, "verdict": verdict, "lemmas": [_json(outcome) for outcome in outcomes]})
    else:
        stated = [f"{name}: {lemmas[-1].title}", lemmas[-1].statement] if name else []
        click.echo("\n\n".join([*stated, _table(outcomes), *_remarks(outcomes)]))
    return _status(outcomes)


def _json(outcome: "Outcome") -> dict[str, Any]:
    lemma = outcome.lemma
    return {
        "name": lemma.name,
        "title": lemma.title,
        "statement": lemma.statement,
        "proved": outcome.proved,
        "message": outcome.complaint,
        "uses": list(lemma.uses),
        "scope": lemma.scope,
        "assumes": outcome.assumes,
        "coq": lemma.coq,
        "replay": FACTS.get(lemma.name),
    }


def _assumed(outcomes: Sequence["Outcome"]) -> list[str]:
    return list(dict.fromkeys(fact for outcome in outcomes for fact in outcome.assumes))


def _table(outcomes: Sequence["Outcome"]) -> str:
    from lmnn_proofs.lemma import EVERY_SIZE

    assumed, rows = _assumed(outcomes), [("lemma", "sympy", "Coq", "checker", "")]
    for outcome in outcomes:
        lemma = outcome.lemma
        marks = ",".join(str(assumed.index(fact) + 1) for fact in outcome.assumes)
        how = "proved" if lemma.scope == EVERY_SIZE else "fixed size"
        sympy = f"{how}{f' [{marks}]' if marks else ''}" if outcome.proved else "FAILED"
        use = "check" if lemma.name in CHECKS else "rule" if lemma.name in FACTS else "-"
        rows.append((lemma.name, sympy, "yes" if lemma.coq else "-", use, lemma.title))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _remarks(outcomes: Sequence["Outcome"]) -> list[str]:
    failed = [_wrap(f"{o.lemma.name} is not proved: {o.complaint}.") for o in outcomes if not o.proved]
    legend = (
        '"proved" means for every d, n and T, and "fixed size" on the one example that the lemma is about. '
        '"yes" means that proofs/coq proves it too; `make formal` checks that, and this command does not. '
        'The replay evaluates a "check" on every run, and relies on a "rule".'
    )
    notes = [_wrap(f"[{n}] sympy assumes {fact}.") for n, fact in enumerate(_assumed(outcomes), 1)]
    total = f"sympy proved {len(outcomes) - len(failed)} of {len(outcomes)}."
    return ["\n".join([_wrap(legend), *notes]), "\n".join([*failed, total])]


@click.command()
@click.argument("name", metavar="[LEMMA]", required=False)
def explain(name: str | None) -> int:
    """Walk through the proof, on an example small enough to follow by hand.

    With a LEMMA, explain only that one.
    """
    from lmnn_proofs import CHAPTERS, LETTERS
    from lmnn_proofs.check import check
    from lmnn_proofs.example import STORY

    chapters = list(CHAPTERS.items())
    tour = chapters[:TOUR] if name is None else [("", (_lemma(name),))]
    on_three_points = any(lemma.on_three_points for _, lemmas in tour for lemma in lemmas)
    click.echo("\n\n".join(map(_wrap, [LETTERS, STORY] if on_three_points else [LETTERS])))
    outcomes, defined = [], set[str]()
    for heading, lemmas in tour:
        if heading:
            click.echo(f"\n\n{heading.upper()}\n{'=' * len(heading)}")
        for lemma in lemmas:
            outcomes.append(check(lemma))
            click.echo(f"\n{_page(outcomes[-1], defined)}")
    if name is None:
        click.echo("\n\nThe rest, each by `lmnncert explain LEMMA`:")
        for heading, lemmas in chapters[TOUR:]:
            click.echo(f"  {heading}: {', '.join(lemma.name for lemma in lemmas)}")
    return _status(outcomes)


def _page(outcome: "Outcome", defined: set[str]) -> str:
    """One lemma. Definitions that are in `defined` have been shown before, and the new ones join them."""
    from lmnn_proofs import notation, worked

    lemma = outcome.lemma
    new = [line.text for line in lemma.definitions if line.text not in defined]
    defined.update(new)
    where = [notation.Line("" if place else "where", text, "") for place, text in enumerate(new)]
    heading = f"{lemma.name}: {lemma.title}"
    blocks = [
        f"{heading}\n{'-' * len(heading)}",
        notation.text([*lemma.lines, where]),
        _wrap(lemma.why, "why"),
    ]
    if not outcome.proved:
        return "\n\n".join(
            [*blocks, _wrap(f"sympy did not accept the proof: {outcome.complaint}.", "FAILED")]
        )
    numbers, known = [], set[str]()
    for claim in lemma.claims:
        if letters := [letter for letter in worked.letters(claim) if letter not in known]:
            known.update(letters)
            numbers.append(_wrap(", ".join(letter.replace(" ", GLUE) for letter in letters), "with"))
        numbers += [
            _wrap(line, "gives" if place == 0 else " ")
            for place, line in enumerate(worked.conclusions(claim))
        ]
    return "\n\n".join([*blocks, "\n".join(numbers), _wrap(_backing(outcome), "proof")])


def _backing(outcome: "Outcome") -> str:
    lemma = outcome.lemma
    sentences = [f"Checked by sympy for {lemma.scope}{', and proved in Coq' if lemma.coq else ''}."]
    if lemma.uses:
        sentences.append(f"It uses {', '.join(lemma.uses)}.")
    sentences += [f"sympy assumes {fact}." for fact in outcome.assumes]
    if lemma.name in FACTS:
        sentences.append(f"The checker needs it for {FACTS[lemma.name]}.")
    return " ".join(sentences)
