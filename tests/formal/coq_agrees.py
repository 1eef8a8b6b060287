"""The extracted checker against both Python replays and against Fractions, on seeded small cases."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

import lmnncert
from lmnn_verify.kernel.status import Cause
from support.cases import outcome
from support.certificates import call, claimed, of_proof, read, sample
from support.claims import false_claims
from support.small_runs import pick, small_problem, small_run

BATCHES, RUNS, PROOFS, ALTERATIONS = 10, 40, 6, 10
GAPS = {"F_star", "gap_best", "gap_average", "ledger_gap", "theorem_gap"}
#: The check that rejects a run which Python does not certify, by Python's cause.
CHECKS = {
    Cause.MISSED: "update",
    Cause.FAR_KINKS: "kink_weights",
    Cause.OVER_MARGIN: "update",
    Cause.OVER_MOVES: "update",
    Cause.OVER_EFFECT: "update",
    Cause.HARMFUL_SHIFT: "psd",
    Cause.OVER_LIMIT: "guarantee",
}


def altered(text, rng):
    """One word of one field is changed: a little, a lot, or in its sign."""
    words, places = text.split(), read(text).places
    field = pick(rng, *places)
    place = pick(rng, *places[field])
    old = int(words[place])
    words[place] = str(pick(rng, *sorted({old + 1, old - 1, -old, 0, 2 * old, old + (old >> 20)} - {old})))
    return field, " ".join(words)


def judge_alterations(text, rng, count, seen):
    """An altered certificate is rejected, unless all that it then claims is true."""
    for _ in range(count):
        field, other = altered(text, rng)
        answer = call(other)
        seen[answer.check] += 1
        if answer.accepted:
            assert false_claims(read(other)) == [], f"{field} in {other}"


@cache
def runs(batch):
    """Counts of the kinds of run, and of the checks that rejected their alterations."""
    kinds, seen = Counter(), Counter()
    for seed in range(batch * RUNS, (batch + 1) * RUNS):
        run, options = small_run(seed)
        writer, other = ("fast", "mpmath") if seed % 2 else ("mpmath", "fast")
        result, text = claimed(run, writer, **options)
        assert outcome(lmnncert.verify(run, replay=other, **options)) == outcome(result), seed
        answer = call(text)
        assert answer.check == (result.finding and CHECKS[result.finding.cause]), (seed, answer)
        assert not result.first_failure or answer.step == result.first_failure.step, (seed, answer)
        kinds[result.finding.cause if result.finding else result.checks["update"]] += 1
        if answer.accepted:
            kinds["kinks"] += result.kinks > 0
            assert false_claims(read(text)) == [], seed
            judge_alterations(text, np.random.default_rng(seed), ALTERATIONS, seen)
    return kinds, seen


@pytest.mark.parametrize("batch", range(BATCHES))
def test_all_three_agree_on_small_runs(batch):
    kinds, seen = runs(batch)
    assert kinds["proved"] and kinds["within_tolerance"] and kinds[Cause.MISSED] and seen[None]


def test_the_small_runs_reach_every_rule():
    kinds, seen = (sum(counts, Counter()) for counts in zip(*map(runs, range(BATCHES)), strict=True))
    assert kinds.keys() >= {"kinks", Cause.MISSED, Cause.OVER_MOVES}
    rules = {"format", "problem", "hypotheses", "psd", "update", "best", "comparator"}
    assert seen.keys() >= rules | read(sample("run")).values.keys() - GAPS


@pytest.mark.parametrize("batch", range(BATCHES))
def test_all_three_agree_on_small_proofs(batch, tmp_path):
    seen = Counter()
    for seed in range(batch * PROOFS, (batch + 1) * PROOFS):
        rng = np.random.default_rng(seed)
        X, y, targets, mu = small_problem(rng)
        L = rng.normal(size=(1, X.shape[1]))
        model = pick(rng, {}, {"components": L}, {"metric": L.T @ L})
        proof = (lmnncert.audit if model else lmnncert.optimum)(X, y, targets=targets, mu=mu, **model)
        lmnncert.save(proof, tmp_path / "proof.npz")
        assert lmnncert.check_proof(tmp_path / "proof.npz", replay="mpmath").verdict == proof.verdict
        text = of_proof(proof)
        assert bool(call(text).accepted) == (proof.verdict == "certified"), seed
        assert (false_claims(read(text)) == []) == (proof.verdict == "certified"), seed
        judge_alterations(text, rng, ALTERATIONS, seen)
    assert seen[None] and len(seen) > 3


@pytest.mark.parametrize(
    ("kind", "rules"),
    [
        ("run", {"kink_weights", "weak_duality", *GAPS}),
        ("audit", {"weak_duality", "F_star", "width", "psd", "shift", "F_model", "gap", "relative_gap"}),
    ],
)
def test_every_field_of_a_sample_is_held_to_the_truth(kind, rules):
    seen = Counter()
    judge_alterations(sample(kind), np.random.default_rng(0), 400, seen)
    assert seen.keys() >= rules
