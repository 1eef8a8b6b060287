"""The extracted checker on brackets and audits among metrics of bounded trace."""

import json
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from sklearn.datasets import load_iris

import lmnncert
from formal.coq_agrees import judge_alterations
from lmnn_solver.witnesses import Finder
from lmnn_verify.input.problem import Problem
from lmnn_verify.kernel.bounded import Shifted
from lmnn_verify.kernel.status import Status
from lmnn_verify.numbers.interval import Interval
from lmnn_verify.replays import fast
from lmnncert.cli import main
from support import checker
from support.certificates import call, of_proof, read, sample
from support.checker import forged
from support.claims import false_claims
from support.redundant import OFF, TABLES, audited, nearly_in_line, shares, with_total
from support.small_runs import pick, small_problem, with_kinks

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
AMONG = "among metrics of trace at most trace_limit"
#: It measures the distance from the line, so its F is 0. Its trace is 8 / OFF².
HUGE = np.array([[1, -1]]) * 2 / OFF


@cache
def found(table):
    return lmnncert.optimum(*TABLES[table](), bounded=True)


def changed(bracket, **fields):
    return forged(bracket, bounded=bracket.bounded._replace(**fields))


def verdicts(proof):
    """The check that rejects the proof's certificate, and its false claims by Fractions."""
    text = of_proof(proof)
    return call(text).check, false_claims(read(text))


def ends(line):
    return [Fraction(end) for end in line[line.index("[") + 1 : line.index("]")].split(", ")]


@pytest.mark.parametrize("table", TABLES)
def test_redundant_columns_are_accepted_with_all_their_values(table, tmp_path, capsys):
    bracket, path = found(table), str(tmp_path / "proof.npz")
    assert bracket.rests_on_bound
    for proof in (bracket, audited(bracket, "metric", np.eye(bracket.problem.d))):
        lmnncert.save(proof, path)
        assert main(["verify", path, "--replay", "coq", "--json"]) == 0
        printed = json.loads(capsys.readouterr().out)
        assert (printed["verdict"], printed["coq"]) == ("certified", "accepted")
        assert main(["export", path, "-o", str(tmp_path / "out")]) == 0
        lines = call((tmp_path / "out").read_text()).lines
        assert "beyond the limit may have a lower F, as low as F_star's lower end" in lines["meaning"]
        assert f"only {AMONG}" in lines["meaning"] and "F_star_bounded" in printed["values"]
        printed["values"].pop("F_rescaled", None)  # a certificate has no place for it
        for name, value in printed["values"].items():
            assert ends(lines[name]) == pytest.approx(list(map(Fraction, value)), rel=1e-10, abs=0)
        capsys.readouterr()


@pytest.mark.parametrize("table", TABLES)
def test_each_way_to_claim_more_is_rejected(table):
    bracket = found(table)
    limit, trace = bracket.bounded.limit, np.vdot(bracket.components, bracket.components)
    for check, fields in [
        ("bounded_duality", {"shift": 0.0}),
        ("bounded_duality", {"shift": -bracket.bounded.shift}),
        ("bounded_duality", {"weights": bracket.bounded.weights * 3}),
        ("F_star_bounded", {"limit": limit * 1.001}),
        ("F_star_bounded", {"lower": bracket.bounded.lower + 1e-30}),
        ("trace_limit", {"limit": trace * 0.999}),
        ("trace_room", {"limit": trace * 9_999}),
    ]:
        assert call(of_proof(changed(bracket, **fields))).check == check, fields


def test_the_narrow_bracket_does_not_pass_for_a_plain_one():
    bracket = nearly_in_line()
    assert verdicts(forged(bracket, bounded=None)) == ("width", ["width"])
    dual = {name: getattr(bracket.bounded, name) for name in ("lower", "triples", "weights", "witness")}
    assert verdicts(forged(bracket, bounded=None, **dual)) == ("weak_duality", ["weak_duality"])


def test_the_shift_must_cover_the_least_eigenvalue():
    bracket = nearly_in_line(shift=0.29 * OFF**2)
    assert verdicts(bracket) == (None, [])
    assert verdicts(changed(bracket, shift=0.28 * OFF**2)) == ("bounded_duality", ["bounded_duality"])


@pytest.mark.parametrize(("L", "least"), [([[0, 0]], 10_000), ([[1, -1]], 20_000)], ids=["column", "trace"])
def test_the_least_roomy_limit_is_the_same_for_all_three(L, least):
    roomy, tight = (nearly_in_line(limit, L=L) for limit in (least, np.nextafter(least, 0)))
    assert (roomy.verdict, verdicts(roomy)) == ("certified", (None, []))
    assert (tight.verdict, verdicts(tight)) == ("undecided", ("trace_room", ["trace_room"]))


def at_zero(X, y, targets, impostors, limit, shift):
    """The bracket of M = 0, with the full weight on each hinge of these impostors."""
    plain = checker.bracket(Problem(X, y, targets, 0.5), fast, Finder, np.zeros((1, len(X[0]))), [], 0.01)
    triples = [(i, j, other) for i, j in targets for other in impostors if y[other] != y[i]]
    return checker.bounded(plain, fast, Finder, [Shifted(limit, triples, [0.5] * len(triples), shift)])


def test_a_row_of_fill_values_makes_no_room():
    X, y = load_iris(return_X_y=True)
    X[7] = 99_999
    targets = [(i, i + 1) for i in range(0, 150, 2)]
    bracket = at_zero(X, y, targets, np.delete(np.arange(150), 7), limit=1.01e-6, shift=1e6)
    assert (bracket.bounded.limit * np.ptp(X, axis=0) ** 2 > 10_000).all()
    assert (bracket.verdict, verdicts(bracket)) == ("undecided", ("trace_room", ["trace_room"]))


@pytest.mark.parametrize(
    ("steps", "deciding"),
    [
        ([64, 1, -2], 2),
        ([4, 64, 1, 2], 4),
        ([1, 64], 64),
        ([0, 0, 0, 1, 2, 64], 2),
        ([0, 1, 2, -4, 64], 4),
        ([2, 2, 2, 64], 2),
    ],
    ids=["odd", "even", "two", "odd beside equal pairs", "even beside an equal pair", "ties"],
)
def test_half_of_the_differing_pairs_need_room_for_all_three(steps, deciding):
    """As in `nearly_in_line`, but the first row has a target at each of these steps along the line."""
    X = [[0, 0], *([step, step] for step in steps), [0.5, 0.5 + OFF]]
    y, targets = [0] * (len(X) - 1) + [1], [(0, j + 1) for j in range(len(steps))]
    least = 10_000 / deciding**2
    roomy, tight = (
        at_zero(X, y, targets, [len(X) - 1], limit, 16 * OFF**2) for limit in (least, np.nextafter(least, 0))
    )
    assert (roomy.verdict, verdicts(roomy)) == ("certified", (None, []))
    assert (tight.verdict, verdicts(tight)) == ("undecided", ("trace_room", ["trace_room"]))


def test_a_limit_so_high_that_the_bracket_is_wide_is_rejected():
    bracket = nearly_in_line(limit=0.25 / OFF**2)
    assert (bracket.verdict, verdicts(bracket)) == ("undecided", ("width_bounded", ["width_bounded"]))


def test_a_narrow_plain_bracket_needs_no_room():
    bracket = lmnncert.optimum(with_kinks(), bounded=True)
    limit = 2 * np.vdot(bracket.components, bracket.components)
    assert verdicts(changed(bracket, limit=limit)) == (None, [])


@pytest.mark.parametrize(("L", "ratio"), [([[0, 0]], 1), ([[40, 0]], 2801), (HUGE, 0)])
def test_an_audit_states_its_finding(L, ratio):
    """F = m/2 + [1 + m − m/4]₊/2 for a metric that puts the target at a squared distance of m."""
    audit = audited(nearly_in_line(), "components", L)
    finding = call(of_proof(audit)).lines["finding"]
    assert finding.startswith("the model's F is [") and finding.endswith(f"] times the optimum {AMONG}")
    assert ends(finding) == pytest.approx([ratio, ratio], rel=1e-9, abs=1e-9)
    assert verdicts(audit) == (None, [])


def test_the_finding_is_a_difference_where_the_optimum_is_0():
    audit = lmnncert.audit([[0], [0], [1]], [0, 0, 1], targets=[(0, 1)], metric=[[0.0]], bounded=True)
    finding = call(of_proof(audit)).lines["finding"]
    assert finding.endswith(f"] above the optimum {AMONG}") and ends(finding) == pytest.approx([0.5, 0.5])


def test_a_model_beyond_the_limit_may_be_below_the_bounded_optimum():
    audit = audited(nearly_in_line(), "components", HUGE)
    assert audit.values["gap_bounded"].high < 0
    raised = forged(audit, values=audit.values | {"gap_bounded": Interval.of(0)})
    assert verdicts(raised) == ("gap_bounded", ["gap_bounded"])


def undercutting(bracket, M):
    """The audit of an M that is PSD within a loose tolerance, and a copy that lets it pass."""
    audit = audited(bracket, "metric", M, tolerance=2)
    assert audit.verdict == "refuted"
    return forged(audit, psd=Status.WITHIN_TOLERANCE)


def test_a_model_that_undercuts_the_optimum_is_rejected():
    bracket = lmnncert.optimum([[0], [3], [5]], [0, 0, 1], targets=[(0, 1)], mu=0.1)  # inf F = F(0) = 0.1
    assert verdicts(undercutting(bracket, [[-0.01]])) == ("psd", ["psd"])


def test_a_model_within_the_limit_that_undercuts_the_bounded_optimum_is_rejected():
    audit = undercutting(nearly_in_line(), np.diag([0.5, -0.6]))
    assert 0 < audit.values["F_model"].low < 0.45
    assert verdicts(audit) == ("psd", ["psd"])


def test_a_run_is_compared_with_the_plain_bracket_only():
    run = lmnncert.solve(*with_total(), steps=5)
    result = lmnncert.verify(run, comparator=found("total"), replay="coq")
    assert result.coq == "accepted" and result.values["F_star"].low == found("total").values["F_star"].low


@pytest.mark.parametrize("batch", range(4))
def test_all_three_agree_on_small_proofs(batch):
    seen = Counter()
    for seed in range(6 * batch, 6 * batch + 6):
        rng = np.random.default_rng(seed)
        X, y, targets, mu = small_problem(rng)
        if seed % 3:
            X, y, targets, mu = *pick(rng, shares, with_total)(12, 2, seed), None, pick(rng, 0.3, 0.5, 0.9)
        bracket = lmnncert.optimum(X, y, targets=targets, mu=mu, bounded=True)
        L = rng.normal(size=(1, X.shape[1])) * pick(rng, 1, 1, 1e12)
        model = pick(rng, None, ("components", L), ("metric", L.T @ L))
        proof = audited(bracket, *model) if model else bracket
        check, false = verdicts(proof)
        assert (check is None) == (false == []) == (proof.verdict == "certified"), seed
        seen["rests"] += bracket.rests_on_bound
        judge_alterations(of_proof(proof), rng, 10, seen)
    assert seen["rests"] and seen[None] and len(seen) > 5


def test_every_field_of_a_sample_is_held_to_the_truth():
    seen = Counter()
    judge_alterations(sample("bounded audit"), np.random.default_rng(0), 500, seen)
    rules = {"trace_limit", "trace_room", "bounded_duality", "F_star_bounded", "width_bounded"}
    assert seen.keys() >= rules | {"F_star", "width", "gap", "gap_bounded", "relative_gap_bounded"}
