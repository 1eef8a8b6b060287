"""Columns that are mixtures of others, but for rounding: a proved gap, and advice that works."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

import lmnncert
from lmnncert.cli import main
from lmnncert.data import bundled
from lmnncert.estimator import LMNN
from lmnncert.testing import assert_near_optimal
from support import conic
from support.oracle import judge_bracket
from support.redundant import TABLES, shares, with_total

SAMPLE = Path(__file__).parent / "samples" / "optimum_bounded.npz"


def twice_over():
    """A total, and an exact copy of it."""
    X, y = with_total()
    return np.column_stack([X[:, -1], X]), y


def few_rows():
    return make_classification(16, 24, n_informative=4, n_redundant=16, random_state=0)


@pytest.mark.parametrize("table", [*TABLES.values(), twice_over, few_rows])
def test_the_gap_is_proved_and_the_advice_works(table):
    X, y = table()
    plain, found = lmnncert.optimum(X, y), lmnncert.optimum(X, y, bounded=True)
    assert (plain.verdict, found.verdict, found.rests_on_bound) == ("undecided", "certified", True)
    assert set(plain.values) == {"F_star", "width"}
    assert found.values["F_star"] == plain.values["F_star"]
    assert "bounded=True" in plain.notes[0]
    spare = re.search(r"Dropping features? ([\d, ]+) removes", plain.notes[0])[1]
    assert lmnncert.optimum(np.delete(X, [int(c) - 1 for c in spare.split(",")], 1), y).verdict == "certified"


@pytest.mark.parametrize("table", [with_total, shares])
@pytest.mark.parametrize("mu", [0.5, 0.9])
def test_it_is_the_optimum_without_the_redundant_column(table, mu):
    X, y = table(rows=20)
    found = lmnncert.optimum(X, y, mu=mu, bounded=True)
    judge_bracket(found, found.problem)
    expected = conic.optimum(X[:, :-1], y, found.problem.targets, mu)
    assert [float(end) for end in found.values["F_star_bounded"].fractions()] == pytest.approx(
        [expected] * 2, rel=2e-6
    )


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_limit_follows_the_units(scale):
    X, y = with_total()
    assert lmnncert.optimum(X * scale, y, bounded=True).rests_on_bound


def test_wide_data_is_checked_in_enclosures(monkeypatch):
    monkeypatch.setattr("lmnn_verify.kernel.dual.exact_sum", lambda *_: pytest.fail("too slow"))
    monkeypatch.setattr("lmnn_solver.optimum.EXACT", 100)
    X, y = make_classification(150, 110, n_informative=10, n_redundant=70, random_state=0)
    assert lmnncert.optimum(X, y, gap=1e-3, bounded=True).rests_on_bound


def test_independent_columns_need_no_limit():
    X, y = with_total()
    found = lmnncert.optimum(X[:, :-1], y, bounded=True)
    assert (found.verdict, found.rests_on_bound) == ("certified", False)
    assert found.values["F_star_bounded"] == found.values["F_star"]
    assert lmnncert.summary(found).startswith("certified: the optimum, inf F, lies in")


def test_the_limit_is_not_the_users_to_give():
    with pytest.raises(lmnncert.InputError, match="True or False"):
        lmnncert.optimum(*with_total(), bounded=1e6)


def test_the_commands_name_the_limit_and_the_column(tmp_path, monkeypatch, capsys):
    def run(line, status=0):
        assert main(line.split()) == status
        return " ".join(capsys.readouterr().out.split())

    monkeypatch.chdir(tmp_path)
    X, y = with_total()
    pd.DataFrame(X, columns=["a", "b", "c", "total"]).assign(kind=y).to_csv("t.csv", index=False)
    assert re.search("Dropping 'total' removes the cause.* --bounded seeks", run("optimum t.csv", 3))
    assert run("optimum t.csv --drop total").startswith("certified: the optimum")
    for line in ("optimum t.csv --bounded -o p.npz", "verify p.npz", "verify p.npz --replay mpmath"):
        assert run(line).startswith("certified: among metrics of trace at most 1e+")
    assert "Beyond that limit" in run("report p.npz -o p.html")
    assert json.loads(run("verify p.npz --json"))["rests_on_bound"]

    np.save("L.npy", lmnncert.check_proof("p.npz").components)
    assert run("audit t.csv --components L.npy", 3).startswith("undecided: ")
    for line in ("--bounded -o a.npz", "--max-excess 1e-5"):
        assert "above the optimum among metrics of trace at most" in run(
            f"audit t.csv --components L.npy {line}"
        )
    assert json.loads(run("verify a.npz --json"))["values"].keys() >= {"gap_bounded", "trace_limit"}


def filled():
    """Iris, with one row of fill values. Beside that row, the columns differ only in their last digits."""
    data = lmnncert.read_data(bundled("iris"))
    X = data.X.copy()
    X[7] = 999_999_999_999
    return X, data.y


def timestamps():
    """Start and end in microseconds. The class is the duration, which is 40 or 80 times the last bit."""
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    start = 1.7e15 + rng.integers(0, 3 * 10**13, 80)
    return np.column_stack([start, start + 10 + 10 * y + rng.integers(0, 3, 80)]), y


@pytest.mark.parametrize("table", [filled, timestamps])
def test_no_fallback_shuts_out_a_signal(table):
    X, y = table()
    with pytest.warns(UserWarning, match="mend any extreme outlier"):
        model = LMNN().fit(X, y)
    assert model.certificate_.verdict == "undecided"
    with pytest.raises(AssertionError, match=r"^undecided"):
        assert_near_optimal(X, y, estimator=model)


def test_a_limit_that_was_asked_for_says_what_it_leaves_open():
    assert lmnncert.optimum(*filled(), bounded=True).verdict == "undecided"
    found = lmnncert.optimum(*timestamps(), bounded=True)
    headline = " ".join(lmnncert.summary(found).split("\n\n")[0].split())
    least = re.search(r"Beyond that limit, the objective may go as low as ([\d.]+)\.$", headline)[1]
    assert float(least) <= found.values["F_star"].low < found.values["F_star_bounded"].low / 2


@pytest.mark.filterwarnings("error")
def test_the_estimator_falls_back_and_says_so(caplog):
    """Centring leaves rounding errors that are large for these numbers, but they are worth little."""
    X, y = with_total(rows=120)
    X = np.column_stack([X[:, :-1] + 2000, (X[:, :-1] + 2000).sum(axis=1)])
    assert LMNN().fit(X - X.mean(axis=0), y).certificate_.rests_on_bound
    assert "the optimum is that among metrics of trace at most" in caplog.text


def test_a_column_with_categories_is_named_as_the_table_names_it():
    X, y = with_total()
    colour = np.where(np.arange(len(y)) % 3, "red", "green")
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 0] + 0.1 * (colour == "red"), "colour": colour, "kind": y})
    note = lmnncert.optimum(lmnncert.read_data(table, one_hot=True)).notes[0]
    assert "Dropping 'colour' removes" in note


def altered(tmp_path, **changes):
    with np.load(SAMPLE) as saved:
        arrays = {name: changes.get(name, lambda same: same)(saved[name]) for name in saved}
    np.savez(tmp_path / "proof.npz", **{name: array for name, array in arrays.items() if array is not None})
    return lmnncert.check_proof(tmp_path / "proof.npz")


def test_a_stored_proof_still_holds():
    found = lmnncert.check_proof(SAMPLE)
    assert (found.verdict, found.rests_on_bound) == ("certified", True)
    judge_bracket(found, found.problem)


@pytest.mark.parametrize(
    ("changes", "check"),
    [
        ({"bounded_shift": lambda e: e * 1e-12}, "bounded_duality"),
        ({"bounded_weights": lambda a: np.full_like(a, 0.5)}, "bounded_duality"),
        ({"trace_limit": lambda limit: 1e-9}, "bounded_duality"),
        ({"trace_limit": lambda limit: 10 * limit}, "claim"),
        ({"F_star_bounded": lambda ends: ends[[1, 1]]}, "claim"),
    ],
)
def test_an_altered_proof_is_refuted(tmp_path, changes, check):
    assert altered(tmp_path, **changes).first_failure.check == check


def test_a_proof_with_a_tight_limit_or_a_missing_part(tmp_path):
    tight = altered(tmp_path, trace_limit=lambda limit: 1e3)
    assert tight.verdict == "undecided"
    assert "no verdict rests on it" in " ".join(lmnncert.summary(tight).split())
    with pytest.raises(lmnncert.InputError, match="bounded_shift"):
        altered(tmp_path, bounded_shift=lambda e: None)
