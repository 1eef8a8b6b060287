"""Data that breaks other LMNN tools, from a file to a certificate, against a literal triple loop."""

import json
from fractions import Fraction

import numpy as np
import pytest

import lmnncert
from lmnncert.cli import main
from support import literal
from support.hard_cases import EXTREME, HALVES, HARD_CASES, POINTS
from support.textbook import Loop

#: In float32, rounding outweighs the margin on these.
SWAMPED = ("no_impostors", "scaled_by_1e6", "scaled_both_ways")


def literal_values(run):
    data = run.X, run.y, run.targets, run.mu
    iterates, eta = [literal.symmetric(M) for M in run.M[:-1]], literal.fractions(run.eta)
    F = [literal.F(*data, M) for M in iterates]
    average = sum(size * M for size, M in zip(eta, iterates, strict=True)) / eta.sum()
    values = {"B_data": literal.B_data(*data), "F_best": min(F), "F_average": literal.F(*data, average)}
    return values, F.index(min(F))


def assert_right(printed, run, verdict="certified"):
    values, best = literal_values(run)
    assert (printed["verdict"], printed["best_index"]) == (verdict, best)
    for name, value in values.items():
        low, high = map(Fraction, printed["values"][name])
        assert low <= value <= high
        assert high - low <= value / 10**8


def write(path, X, labels):
    rows = [
        [*(f"x{c}" for c in range(len(X[0]))), "label"],
        *([*x, label] for x, label in zip(X, labels, strict=True)),
    ]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return str(path)


@pytest.mark.quick_slice(every=5)
@pytest.mark.parametrize("case", HARD_CASES)
def test_from_a_file_to_the_right_values(case, tmp_path, capsys):
    X, y = HARD_CASES[case]
    data, saved = write(tmp_path / "data.csv", X.tolist(), [f"c{int(c)}" for c in y]), tmp_path / "run.npz"
    assert main(["certify", data, "--steps", "4", "-o", str(saved), "--json"]) == 0
    run = lmnncert.load(saved)
    assert np.array_equal(run.X, X)
    assert sorted(run.targets.tolist()) == sorted(literal.nearest(X, y))
    assert_right(json.loads(capsys.readouterr().out), run)
    assert_right(lmnncert.verify(run, replay="mpmath").to_json(), run)


@pytest.mark.quick_slice(every=5)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("case", [case for case in HARD_CASES if case not in EXTREME])
def test_a_plain_loop_gets_the_right_values(case, dtype):
    X, y = HARD_CASES[case]
    run = Loop(X.astype(dtype), y, np.array(sorted(literal.nearest(X, y)), dtype=int).reshape(-1, 2)).run(3)
    swamped = dtype == "float32" and case in SWAMPED
    assert_right(lmnncert.verify(run).to_json(), run, "undecided" if swamped else "certified")


@pytest.mark.parametrize(
    ("x", "y", "F"),
    [
        # Each of the two pairs pulls 1, and the lone row is 3 and 2 away: the hinges are 1+1-9 and 1+1-4.
        ([0, 1, 3], "aab", 1),
        # Moved between them it is an impostor of both: two hinges of 1 + 4 - 1.
        ([0, 2, 1], "aab", (8 + 8) / 2),
        # One class has only the pull, over all six ordered pairs.
        ([0, 1, 3], "aaa", 1 + 9 + 4),
        # Equal rows: four pairs with two impostors each, and every hinge is 1 whatever M is.
        ([5, 5, 5, 5], "aabb", 8 / 2),
    ],
)
def test_values_worked_out_by_hand(x, y, F, tmp_path):
    data = write(tmp_path / "data.csv", np.c_[x].tolist(), y)
    result = lmnncert.certify(data, steps=1, M0=[[1]], comparator="best")
    assert result.certified
    assert result.values["F_best"].fractions() == (F, F)


@pytest.mark.parametrize(("y", "noted"), [("aaaa", True), ("aaab", True), ("aabb", False)])
def test_one_class_and_a_class_of_one_are_pointed_out(y, noted, tmp_path):
    said = lmnncert.read_data(write(tmp_path / "data.csv", [[0], [1], [3], [4]], y)).describe()
    assert ("impostor" in said) == noted


@pytest.mark.parametrize("case", ["scaled_by_1e-3", "scaled_by_1e6", "scaled_both_ways", "constant_columns"])
def test_units_and_constant_columns_do_not_change_the_optimum(case):
    X, y = HARD_CASES[case]
    targets = sorted(literal.nearest(X, y))
    plain = POINTS[:, :1] if case == "constant_columns" else POINTS
    ours, theirs = (lmnncert.optimum(Z, y, targets=targets).values["F_star"] for Z in (X, plain))
    assert [float(ours.low), float(ours.high)] == pytest.approx([float(theirs.low)] * 2, rel=1e-5)


@pytest.mark.parametrize("scale", [1e-3, 1e6])
def test_units_do_not_change_the_progress_of_a_run(scale):
    F = [
        lmnncert.certify(POINTS * s, HALVES, steps=10, comparator="best").values["F_best"] for s in (1, scale)
    ]
    assert float(F[1].low) == pytest.approx(float(F[0].low), rel=1e-6)
