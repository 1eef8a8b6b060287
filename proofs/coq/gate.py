"""Fails unless every claim is proved, under its own name, from no assumption but those listed here.

Two tests overlap. Coq's `Print Assumptions` is the authority on the final statements. The scan also
catches an unfinished proof that nothing uses yet, and needs no Coq.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CLOSED = "Closed under the global context"

#: Comments are scanned too, so that no mistake in finding where one ends can hide a word.
BANNED = re.compile(
    r"\b(Admitted|Admit|admit|give_up|Abort|Axioms?|Parameters?|Conjectures?|Primitive|Load|Declare(?!\s+Scope)"
    r"|Checking|bypass_check|UIP|native_compute|type-in-type|impredicative-set|vos)\b"
)

#: Every directive, option and module of extraction has such a word. Any of them could put unproved OCaml in
#: the program, as ExtrOcamlNatInt would with integers that overflow.
EXTRACTION = re.compile(r"\b(?!Extract\.v\b)\w*Extr\w*")
TRUSTED_MODULES = ("ExtrOcamlBasic", "ExtrOcamlZBigInt", "ExtrOcamlNatBigInt", "ExtrOcamlNativeString")
#: The one command that writes the program, and the one file that may hold it.
COMMAND, DRIVER = 'Extraction "extracted.ml" check_file report table.', "checker/driver/Extract.v"

#: What the real numbers of Coq's standard library rest on.
REALS = (
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
)
#: MathComp asks every ring for a way to choose an element.
CHOICE = "ClassicalEpsilon.constructive_indefinite_description"


class Part(NamedTuple):
    """A file of claims, and the file that proves them."""

    stated: str
    proved: str
    #: A part with no axioms is proved for every ordered field K, and the others for the reals.
    axioms: tuple[str, ...] = ()


THEOREM = Part("Statements.v", "Proved.v")
CHECKER = Part("checker/Acceptance.v", "checker/Sound.v")
FILTER = Part("real/FilterClaims.v", "real/FilterProved.v", REALS)
EXISTENCE = Part("real/ExistenceClaims.v", "real/ExistenceProved.v", (*REALS, CHOICE))
PARTS = (THEOREM, CHECKER, FILTER, EXISTENCE)


def claims(part: Part, folder: Path = HERE) -> list[str]:
    """The names of the final statements."""
    module = (folder / part.stated).read_text("utf-8").split("\nModule Claim.\n")[1]
    return re.findall(r"\bDefinition\s+(\w+)", module)


def theorems(part: Part, folder: Path = HERE) -> list[str]:
    return re.findall(r"^Theorem\s+(\w+)", (folder / part.proved).read_text("utf-8"), re.MULTILINE)


def _banned(name: str, line: str) -> list[str]:
    if (name, line) == (DRIVER, COMMAND):
        return []
    return BANNED.findall(line) + [word for word in EXTRACTION.findall(line) if word not in TRUSTED_MODULES]


def scan(folder: Path = HERE) -> list[str]:
    """A complaint for each word that could let an unproved statement, or unproved code, through."""
    # A flag of coqc can import a module or set an option too.
    paths = [*sorted(folder.rglob("*.v")), *sorted(folder.rglob("Makefile")), folder / "_CoqProject"]
    return [
        f"{name}:{number}: {word} is not allowed"
        for name in (path.relative_to(folder).as_posix() for path in paths)
        for number, line in enumerate((folder / name).read_text("utf-8").splitlines(), 1)
        for word in _banned(name, line)
    ]


def coq(script: str, folder: Path = HERE) -> subprocess.CompletedProcess[str]:
    """Run a script against the compiled proofs."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "Script.v").write_text(script, "utf-8")
        quiet = "-notation-overridden,-ambiguous-paths"
        command = ["coqc", "-q", "-w", quiet, "-Q", str(folder), "LMNN", "Script.v"]
        return subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)


def _module(path: str) -> str:
    return "LMNN." + path.removesuffix(".v").replace("/", ".")


def _listed(printed: str) -> set[str]:
    """The entries that `Print Assumptions` gives. Each starts a line, and its type is indented."""
    lines = [line for line in printed.splitlines() if line[:1].strip()]
    return {line.split(" : ")[0].strip() for line in lines} - {CLOSED, "Axioms:"}


def assumptions(part: Part, folder: Path = HERE) -> list[str]:
    """Complaints if a claim has no proof of exactly its statement, or the proofs have other axioms."""
    stated, proved = _module(part.stated), _module(part.proved)
    statement = "{}" if part.axioms else "forall K, {} K"
    proofs = [
        f"({proved}.{name} : {statement.format(f'{stated}.Claim.{name}')})" for name in claims(part, folder)
    ]
    # One tuple, so that Coq walks through the libraries once and not once for each statement.
    answer = coq(
        f"Require {stated} {proved}.\n"
        f"Definition everything := ({', '.join(proofs)}).\n"
        "Print Assumptions everything.\n",
        folder,
    )
    if answer.returncode != 0 or not answer.stdout.strip():
        return [f"{part.proved} does not prove every claim of {part.stated}:\n{answer.stdout}{answer.stderr}"]
    found, allowed = _listed(answer.stdout), set(part.axioms)
    return [
        *(f"{part.proved} may not assume: {entry}" for entry in sorted(found - allowed)),
        *(f"{part.proved} does not need {name}: take it off the list" for name in sorted(allowed - found)),
    ]


def main() -> int:
    complaints = scan() + [complaint for part in PARTS for complaint in assumptions(part)]
    if complaints:
        print(*complaints, sep="\n", file=sys.stderr)
        return 1
    for part in PARTS:
        axioms = f"the axioms {', '.join(part.axioms)}" if part.axioms else "no axioms"
        print(f"{part.stated} is proved with {axioms}: {', '.join(claims(part))}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
