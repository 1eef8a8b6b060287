"""What `prove` and `explain` share: a student's file, and the exit status."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.status import Verdict

from ..text import count, hanging, plain
from .options import note
from .status import BAD_INPUT, EXIT, UNDECIDED

if TYPE_CHECKING:  # sympy is slow to load, and --help imports this module
    from lmnn_proofs.check import Outcome

    from ..lemmas.files import Findings

file_option = click.option(
    "--file",
    "path",
    metavar="LEMMAS.py",
    help="Take your own lemmas from this file. It is Python, and is run.",
)

LEFT = '"left" is what the goal has to spare, less what the proof accounts for. It must come to 0.'


def status_of(outcomes: Iterable["Outcome"]) -> int:
    # A proof that fails refutes nothing.
    return 0 if all(outcome.proved for outcome in outcomes) else UNDECIDED


def own_lemmas(path: str, name: str | None) -> "Findings":
    """What is found of the file's lemmas, or of the one that is named."""
    from ..lemmas.files import check_file

    found = check_file(path)
    if not found.lemmas and not found.errors:
        raise InputError(f"{path} states no lemma. `lmnncert prove --new FILE` writes some to start from")
    if name is None:
        return found
    named = [checked for checked in found.lemmas if checked.lemma.name == name]
    if not named and not found.errors:
        names = ", ".join(checked.lemma.name for checked in found.lemmas)
        raise InputError(f"{path} has no lemma {name!r:.40}. Its lemmas are {names}")
    return found._replace(lemmas=named)


def tally(found: "Findings") -> str:
    """The closing lines."""
    names: dict[Verdict, list[str]] = {verdict: [] for verdict in Verdict}
    for checked in found.lemmas:
        names[checked.verdict].append(checked.lemma.name)
    said = [f"Proved {len(names[Verdict.CERTIFIED])} of {count(len(found.lemmas), 'lemma')}."]
    for verdict, lead in ((Verdict.REFUTED, "False"), (Verdict.UNDECIDED, "Not proved")):
        said += [f"{lead}: {', '.join(names[verdict])}."] if names[verdict] else []
    if found.errors:
        said.append(f"The file also has {count(len(found.errors), 'error')}, so some of it was not checked.")
    left = any(checked.rejection and checked.rejection.leftover for checked in found.lemmas)
    return "\n".join(hanging(plain(text)) for text in [*[LEFT] * left, " ".join(said)])


def finish(found: "Findings") -> int:
    """Prints the file's errors, and gives the exit status."""
    for error in found.errors:
        note(f"lmnncert: error: {error}")
    return BAD_INPUT if found.errors else EXIT[found.verdict]
