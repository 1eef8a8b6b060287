"""Data that breaks other LMNN tools, from a file to a certificate, against a literal triple loop."""

import json
from fractions import Fraction

import numpy as np
import pytest

import lmnncert
from lmnncert.cli import main
from support import literal
from support.textbook import Loop

RNG = np.random.default_rng(5)
POINTS, HALVES = RNG.normal(size=(10, 3)).round(2), np.arange(10) % 2
CASES = {
    "class_of_exactly_k": (POINTS, np.arange(10) < 3),
    "class_of_one": (POINTS, np.append(HALVES[:9], 2)),
    "every_class_of_one": (POINTS[:3], np.arange(3)),
    "one_class": (POINTS, 0 * HALVES),
    "no_impostors": (POINTS + 1000 * HALVES[:, None], HALVES),
    "equal_rows_different_labels": (np.repeat(POINTS[:5], 2, axis=0), HALVES),
    "all_rows_equal": (np.ones((10, 3)), HALVES),
    "constant_columns": (POINTS * [1, 0, 0] + [0, 7, 0], HALVES),
    "more_columns_than_rows": (RNG.normal(size=(5, 7)).round(2), HALVES[:5]),
    "scaled_by_1e-3": (POINTS * 1e-3, HALVES),
    "scaled_by_1e6": (POINTS * 1e6, HALVES),
    "scaled_both_ways": (POINTS * [1e-3, 1, 1e6], HALVES),
}


def literal_targets(X, y, k=3):
    X = literal.fractions(X)
    return sorted(
        [i, j]
        for i in range(len(X))
        for _, j in sorted(
            ((X[i] - X[j]) @ (X[i] - X[j]), j) for j in range(len(X)) if j != i and y[j] == y[i]
        )[:k]
    )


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


@pytest.mark.parametrize("case", CASES)
def test_from_a_file_to_the_right_values(case, tmp_path, capsys):
    X, y = CASES[case]
    data, saved = write(tmp_path / "data.csv", X.tolist(), [f"c{int(c)}" for c in y]), tmp_path / "run.npz"
    assert main(["certify", data, "--steps", "4", "-o", str(saved), "--json"]) == 0
    run = lmnncert.load(saved)
    assert np.array_equal(run.X, X)
    assert sorted(run.targets.tolist()) == literal_targets(X, y)
    assert_right(json.loads(capsys.readouterr().out), run)
    assert_right(lmnncert.verify(run, replay="mpmath").to_json(), run)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("case", CASES)
def test_a_plain_loop_gets_the_right_values(case, dtype):
    X, y = CASES[case]
    run = Loop(X.astype(dtype), y, np.array(literal_targets(X, y), dtype=int).reshape(-1, 2)).run(3)
    swamped = dtype == "float32" and np.ptp(X, axis=0).max() > 1e3  # rounding then outweighs the margin
    assert_right(lmnncert.verify(run).to_json(), run, "undecided" if swamped else "certified")


def at(M, X, y, **options):
    """F(M), as the checker finds it."""
    value = lmnncert.certify(X, y, M0=M, steps=1, comparator="best", **options).values["F_best"]
    assert value.low == value.high
    return value.low


def test_a_class_of_exactly_k_rows_gives_each_row_the_others():
    run = lmnncert.solve([[0], [1], [3], [9]], list("AAAB"), k=3, steps=1)
    assert sorted(run.targets.tolist()) == [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]


def test_a_class_of_one_is_still_an_impostor():
    # Two pulls of 4, and two hinges of 1 + 4 − 1.
    assert at([[1]], [[0], [2], [1]], list("AAB")) == (8 + 8) / 2


def test_without_impostors_only_the_pull_is_left():
    assert at([[1]], [[0], [2]], list("AA")) == at([[1]], [[0], [2], [99]], list("AAB")) == 8 / 2


def test_equal_rows_with_different_labels_cost_the_margin_under_every_metric():
    X, y = [[1, 2]] * 3, list("AAB")
    assert at(np.eye(2), X, y) == at(np.zeros((2, 2)), X, y) == 1
    bracket = lmnncert.optimum(X, y).values["F_star"]
    assert 1 - 1e-6 <= bracket.low <= 1 <= bracket.high <= 1 + 1e-6


@pytest.mark.parametrize("case", ["scaled_by_1e-3", "scaled_by_1e6", "scaled_both_ways", "constant_columns"])
def test_units_and_constant_columns_do_not_change_the_optimum(case):
    X, y = CASES[case]
    targets = literal_targets(X, y)
    plain = POINTS[:, :1] if case == "constant_columns" else POINTS
    ours, theirs = (lmnncert.optimum(Z, y, targets=targets).values["F_star"] for Z in (X, plain))
    assert [float(ours.low), float(ours.high)] == pytest.approx([float(theirs.low)] * 2, rel=1e-5)


@pytest.mark.parametrize("scale", [1e-3, 1e6])
def test_units_do_not_change_the_progress_of_a_run(scale):
    F = [
        lmnncert.certify(POINTS * s, HALVES, steps=10, comparator="best").values["F_best"] for s in (1, scale)
    ]
    assert float(F[1].low) == pytest.approx(float(F[0].low), rel=1e-6)


@pytest.mark.parametrize("missing", ["", "NaN", "?"])
def test_a_missing_value_is_named(missing, tmp_path, capsys):
    rows = POINTS.tolist()
    rows[4][1] = missing
    assert main(["certify", write(tmp_path / "data.csv", rows, HALVES)]) == 2
    said = capsys.readouterr()
    assert said.out == ""
    assert all(words in said.err for words in ("row 6", "x1", "missing"))


def test_a_label_column_that_looks_continuous_is_refused(tmp_path, capsys):
    assert main(["certify", write(tmp_path / "data.csv", POINTS.tolist(), RNG.random(10).round(3))]) == 2
    assert "--label" in capsys.readouterr().err
    with pytest.raises(lmnncert.InputError, match="whole number"):
        lmnncert.certify(POINTS, POINTS[:, 0])
