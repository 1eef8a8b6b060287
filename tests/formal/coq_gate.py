"""The gate must fail on a proof that is not one. Run by `make formal`, after the build."""

import shutil
import subprocess
import sys

import pytest

from formal.proofs import FOLDER, gate

JENSEN = "Theorem jensen : Claim.jensen K.\nProof. by hnf=> *; apply: average_below_mean. Qed.\n"


@pytest.fixture
def copy(tmp_path):
    """The compiled proofs with their time stamps, so that make rebuilds only what a test changes."""
    return shutil.copytree(FOLDER, tmp_path / "coq")


def plant(folder, *, jensen=JENSEN, before=""):
    source = folder / "Proved.v"
    text = source.read_text("utf-8")
    assert JENSEN in text
    text = text.replace(JENSEN, jensen).replace("Section Proved.", before + "\nSection Proved.")
    source.write_text(text, "utf-8")


def make_gate(folder):
    command = ["make", "-C", str(folder), "gate", f"PYTHON={sys.executable}"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_an_untouched_copy_passes(copy):
    done = make_gate(copy)
    assert done.returncode == 0, done.stderr
    assert "Proved with no axioms: theorem," in done.stdout


@pytest.mark.parametrize(
    ("before", "proof", "from_scan", "from_coq"),
    [
        ("", "Admitted.", "Admitted is not allowed", "Proved.jensen :"),
        ("Axiom wish : False.", "case: wish. Qed.", "Axiom is not allowed", "Proved.wish : False"),
        (
            "Unset Guard Checking. Fixpoint loop (k : nat) : False := loop k. Set Guard Checking.",
            "case: (loop 0). Qed.",
            "Checking is not allowed",
            "Proved.loop is assumed to be guarded",
        ),
    ],
    ids=["Admitted", "axiom", "unchecked recursion"],
)
def test_the_scan_and_coq_each_catch_a_planted_gap(copy, before, proof, from_scan, from_coq):
    plant(copy, before=before, jensen=f"Theorem jensen : Claim.jensen K.\nProof. {proof}\n")
    done = make_gate(copy)
    assert done.returncode != 0
    assert from_scan in done.stderr
    assert from_coq in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("jensen", "complaint"),
    [
        ("", "Proved.jensen was not found"),
        ("Theorem jensen : Claim.psd K -> Claim.psd K.\nProof. by []. Qed.\n", "expected to have type"),
        ("Hypothesis wish : False.\nTheorem jensen : Claim.jensen K.\nProof. case: wish. Qed.\n", "False ->"),
    ],
    ids=["no proof", "a proof of something else", "an extra hypothesis"],
)
def test_each_claim_needs_a_proof_of_exactly_its_statement(copy, jensen, complaint):
    plant(copy, jensen=jensen)
    assert gate.scan(copy) == []
    done = make_gate(copy)
    assert done.returncode != 0
    assert complaint in " ".join(done.stderr.split())


def test_a_hypothesis_outside_a_section_does_not_compile(copy):
    plant(copy, before="Hypothesis wish : False.")
    done = make_gate(copy)
    assert done.returncode != 0
    assert "local-declaration" in done.stderr
