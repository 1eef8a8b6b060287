"""Fails unless every claim in Statements.v is proved, under its own name, from no assumption.

Two tests overlap. Coq's `Print Assumptions` is the authority on the final statements. The scan also
catches an unfinished proof that nothing uses yet, and needs no Coq.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLOSED = "Closed under the global context"

#: Comments are scanned too, so that no mistake in finding where one ends can hide a word.
BANNED = re.compile(
    r"\b(Admitted|Admit|admit|give_up|Abort|Axioms?|Parameters?|Conjectures?|Primitive|Load|Declare(?!\s+Scope)"
    r"|Checking|bypass_check|UIP|native_compute|type-in-type|impredicative-set|vos)\b"
)


def claims(folder: Path = HERE) -> list[str]:
    """The names of the final statements."""
    module = (folder / "Statements.v").read_text("utf-8").split("\nModule Claim.\n")[1]
    return re.findall(r"\bDefinition\s+(\w+)", module)


def theorems(source: Path) -> list[str]:
    return re.findall(r"^Theorem\s+(\w+)", source.read_text("utf-8"), re.MULTILINE)


def scan(folder: Path = HERE) -> list[str]:
    """A complaint for each word that could let an unproved statement through."""
    return [
        f"{path.name}:{number}: {word} is not allowed"
        for path in [*sorted(folder.glob("*.v")), folder / "_CoqProject"]
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        for word in BANNED.findall(line)
    ]


def coq(script: str, folder: Path = HERE) -> subprocess.CompletedProcess[str]:
    """Run a script against the compiled proofs."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "Script.v").write_text(script, "utf-8")
        quiet = "-notation-overridden,-ambiguous-paths"
        command = ["coqc", "-q", "-w", quiet, "-Q", str(folder), "LMNN", "Script.v"]
        return subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)


def assumptions(folder: Path = HERE) -> list[str]:
    """What Coq says if a claim has no proof of exactly its statement, or a proof rests on anything."""
    proofs = [f"(Proved.{name} : forall K, Statements.Claim.{name} K)" for name in claims(folder)]
    proofs += [f"@Tie.{name}" for name in theorems(folder / "Tie.v")]
    # One tuple, so that Coq walks through MathComp once and not once for each statement.
    answer = coq(
        "From LMNN Require Statements Proved Tie.\n"
        f"Definition everything := ({', '.join(proofs)}).\n"
        "Print Assumptions everything.\n",
        folder,
    )
    if answer.returncode == 0 and answer.stdout.strip() == CLOSED:
        return []
    return [f"Coq does not find every statement proved from nothing:\n{answer.stdout}{answer.stderr}"]


def main() -> int:
    complaints = scan() + assumptions()
    if complaints:
        print(*complaints, sep="\n", file=sys.stderr)
        return 1
    print(f"Proved with no axioms: {', '.join(claims())}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
