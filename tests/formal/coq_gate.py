"""The gate must fail on a proof that is not one. Run by `make formal`, after the build."""

import re
import shutil
import subprocess
import sys

import pytest

from formal.proofs import FOLDER, gate

#: For each part, a claim whose proof is replaced.
VICTIMS = {
    gate.THEOREM: "jensen",
    gate.CHECKER: "printing",
    gate.FILTER: "any_order",
    gate.EXISTENCE: "same_numbers",
}
each_part = pytest.mark.parametrize("part", gate.PARTS, ids=lambda part: part.proved)


@pytest.fixture
def copy(tmp_path):
    """The compiled proofs with their time stamps, so that make rebuilds only what a test changes."""
    return shutil.copytree(FOLDER, tmp_path / "coq")


def make(folder, target):
    command = ["make", "-C", str(folder), target, f"PYTHON={sys.executable}"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def plant(folder, part, change, before=""):
    """Rewrites the victim's theorem and proof, and puts some lines before the first section or theorem."""
    source = folder / part.proved
    victim = re.compile(rf"^Theorem {VICTIMS[part]} :.*?Qed\.", re.MULTILINE | re.DOTALL)
    text = re.sub(r"^(?=Section |Theorem )", f"{before}\n", source.read_text("utf-8"), count=1, flags=re.M)
    text, changes = victim.subn(lambda found: change(found[0]), text)
    assert changes == 1
    source.write_text(text, "utf-8")


def complaints(folder, part):
    built = make(folder, part.proved + "o")
    assert built.returncode == 0, built.stderr
    return " ".join(" ".join(gate.assumptions(part, folder)).split())


def proved_by(proof):
    return lambda theorem: f"{theorem.split('Proof.')[0]}Proof. {proof}"


def citing(name):
    """The same proof, which now also mentions `name`."""
    return lambda theorem: theorem.replace("Proof.", f"Proof. pose proof (@{name}) as cited; clear cited.")


def test_an_untouched_copy_passes(copy):
    done = make(copy, "gate")
    assert done.returncode == 0, done.stderr
    assert "Statements.v is proved with no axioms: theorem," in done.stdout
    assert "checker/Acceptance.v is proved with no axioms: " in done.stdout


@each_part
def test_the_scan_and_coq_each_catch_an_unfinished_proof(copy, part):
    plant(copy, part, proved_by("Admitted."))
    (from_scan,) = gate.scan(copy)
    assert re.fullmatch(rf"{part.proved}:\d+: Admitted is not allowed", from_scan)
    assert re.search(rf"may not assume: \S*\.{VICTIMS[part]}\b", complaints(copy, part))


@each_part
def test_an_axiom_of_our_own_is_caught(copy, part):
    plant(copy, part, proved_by("case: wish. Qed."), before="Axiom wish : False.")
    assert "Axiom is not allowed" in gate.scan(copy)[0]
    assert re.search(rf"{part.proved} may not assume: \S*\.wish", complaints(copy, part))


def test_make_fails_with_the_complaints_of_both(copy):
    plant(copy, gate.FILTER, proved_by("case: wish. Qed."), before="Axiom wish : False.")
    done = make(copy, "gate")
    assert done.returncode != 0
    assert "Axiom is not allowed" in done.stderr
    assert "real/FilterProved.v may not assume" in done.stderr


@pytest.mark.parametrize(
    ("part", "library", "axiom"),
    [
        (gate.THEOREM, "Classical_Prop", "classic"),
        (gate.CHECKER, "FunctionalExtensionality", "functional_extensionality_dep"),
        (gate.FILTER, "ClassicalEpsilon", "constructive_indefinite_description"),
        (gate.EXISTENCE, "ProofIrrelevance", "proof_irrelevance"),
    ],
    ids=lambda value: getattr(value, "proved", value),
)
def test_a_standard_axiom_is_refused_where_it_is_not_listed(copy, part, library, axiom):
    plant(copy, part, citing(f"{library}.{axiom}"), before=f"From Coq Require {library}.")
    assert gate.scan(copy) == []
    assert complaints(copy, part) == f"{part.proved} may not assume: {library}.{axiom}"


def test_the_list_holds_no_axiom_that_is_not_used():
    (complaint,) = gate.assumptions(gate.FILTER._replace(axioms=gate.EXISTENCE.axioms))
    assert f"does not need {gate.CHOICE}" in complaint


@pytest.mark.parametrize("part", [gate.THEOREM, gate.FILTER], ids=lambda part: part.proved)
def test_unchecked_recursion_is_caught(copy, part):
    loop = "Unset Guard Checking. Fixpoint loop (k : nat) : False := loop k. Set Guard Checking."
    plant(copy, part, proved_by("case: (loop 0%nat). Qed."), before=loop)
    assert "Checking is not allowed" in gate.scan(copy)[0]
    assert "loop is assumed to be guarded" in complaints(copy, part)


@each_part
def test_each_claim_needs_a_proof_of_exactly_its_statement(copy, part):
    plant(copy, part, lambda _: f"Theorem {VICTIMS[part]} : True.\nProof. by []. Qed.")
    assert gate.scan(copy) == []
    assert "expected to have type" in complaints(copy, part)


def test_a_missing_proof_is_caught(copy):
    plant(copy, gate.THEOREM, lambda _: "")
    assert "Proved.jensen was not found" in complaints(copy, gate.THEOREM)


def test_an_extra_hypothesis_is_caught(copy):
    plant(copy, gate.THEOREM, lambda old: "Hypothesis wish : False.\n" + proved_by("case: wish. Qed.")(old))
    assert gate.scan(copy) == []
    assert "False ->" in complaints(copy, gate.THEOREM)


def test_a_hypothesis_outside_a_section_does_not_compile(copy):
    plant(copy, gate.THEOREM, lambda old: old, before="Hypothesis wish : False.")
    done = make(copy, "gate")
    assert done.returncode != 0
    assert "local-declaration" in done.stderr


@pytest.fixture
def sources(tmp_path):
    """The proofs without their build, which the scan does not need."""
    built = shutil.ignore_patterns("*.vo*", "*.glob", ".*")
    return shutil.copytree(FOLDER, tmp_path / "coq", ignore=built)


def scanned_with(folder, name, line):
    """The scan's complaints once the file starts with this line."""
    (folder / name).write_text(f"{line}\n{(folder / name).read_text('utf-8')}", "utf-8")
    return gate.scan(folder)


@pytest.mark.parametrize("name", [gate.DRIVER, "checker/Dyadic.v"])
@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("From Coq Require Import ExtrOcamlNatInt.", "ExtrOcamlNatInt"),
        ("From Coq Require Import ExtrOcamlBasic ExtrOcamlZInt.", "ExtrOcamlZInt"),
        ("Require Coq.extraction.ExtrOCamlInt63.", "ExtrOCamlInt63"),
        ("Require Import Coq.micromega.MExtraction.", "MExtraction"),
        ("Extraction Implicit dadd [1].", "Extraction"),
        ("Unset Extraction SafeImplicits.", "Extraction"),
        ('Extract Constant dle => "fun _ _ -> true".', "Extract"),
        ('Extraction "extracted.ml" read_file report table.', "Extraction"),
        (f"{gate.COMMAND} Extraction Inline dle.", "Extraction"),
    ],
)
def test_nothing_else_may_steer_the_extraction(sources, name, line, word):
    assert set(scanned_with(sources, name, line)) == {f"{name}:1: {word} is not allowed"}


def test_only_the_driver_may_write_the_program(sources):
    (complaint,) = scanned_with(sources, "checker/Report.v", gate.COMMAND)
    assert complaint == "checker/Report.v:1: Extraction is not allowed"


@pytest.mark.parametrize("name", ["checker/Makefile", "_CoqProject"])
def test_a_flag_may_not_import_a_module_of_extraction(sources, name):
    (complaint,) = scanned_with(sources, name, "FLAGS = -ri Coq.extraction.ExtrOcamlNatInt")
    assert complaint == f"{name}:1: ExtrOcamlNatInt is not allowed"
