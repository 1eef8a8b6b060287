"""A Run holds exactly the numbers given, and exists only if the theorem's hypotheses hold for them."""

import pickle
import re

import numpy as np
import pytest

from lmnn_verify.input import iterates, limits
from lmnn_verify.input.errors import InputError
from lmnn_verify.input.iterates import IterateLog, Iterates
from lmnn_verify.input.problem import Problem, Run
from lmnn_verify.kernel.tolerances import TOLERANCES

M = np.arange(12.0).reshape(3, 2, 2)
GOOD = {
    "X": [[0, 0.1], [1, 0], [3, 1], [4, 1], [5, 5]],
    "y": [7, 7, 2, 2, 7],
    "targets": [[0, 1], [2, 3], [0, 4], [4, 1]],
    "mu": 0.25,
    "eta": [5e-324, 0.25],
    "M": M,
}


def spoiled(name, index, value):
    array = np.array(GOOD[name]).astype(type(value))
    array[index] = value
    return {name: array}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (spoiled("X", (1, 0), np.nan), "X[1, 0] is nan: every number must be finite"),
        (spoiled("X", (1, 1), np.inf), "X[1, 1] is inf: every"),
        (spoiled("X", (0, 0), 2**53 + 1), "float64 cannot hold it exactly"),
        (spoiled("M", (2, 0, 1), np.inf), "M[2][0, 1] is inf"),
        (spoiled("eta", 1, 0.0), "eta[1] is 0.0, but the theorem needs positive"),
        (spoiled("eta", 0, -1.0), "eta[0] is -1.0"),
        (spoiled("targets", (1, 1), 2), "targets[1] is [2, 2]: no row may be its own target"),
        (spoiled("targets", (1, 1), 0), "targets[1] is [2, 0]: a target must have the same label"),
        (spoiled("targets", (2, 1), 5), "targets[2] is [0, 5], but rows are numbered 0 to 4"),
        (spoiled("targets", (2, 1), -1), "rows are numbered 0 to 4"),
        (spoiled("targets", (1, 1), 3.5), "targets must hold whole numbers"),
        (spoiled("targets", (3, 0), 0), "targets[3] is [0, 1]: it is listed twice"),
        (spoiled("y", 3, 2.5), "y[3] is 2.5: labels must be integers or strings"),
        (spoiled("y", 3, np.inf), "y[3] is inf"),
        ({"targets": [[True, False]]}, "whole numbers"),
        ({"targets": [0, 1]}, "shape (m, 2)"),
        ({"targets": [[0, 1, 4]]}, "shape (m, 2)"),
        ({"targets": np.zeros((1, 0))}, "shape (m, 2)"),
        ({"targets": [0]}, "shape (m, 2)"),
        ({"mu": 1 + 2.0**-52}, "0 <= mu <= 1"),
        ({"mu": -5e-324}, "0 <= mu <= 1"),
        ({"mu": np.nan}, "mu is nan"),
        ({"mu": [0.5]}, "mu must be a single number"),
        ({"eta": 0.5}, "eta must have 1 dimension,"),
        ({"y": [7, "7", 2, 2, 7]}, "y mixes types, so that 7 would become '7'"),
        ({"y": ["a", "a", "b", "b", np.nan]}, "y mixes types"),
        ({"X": [[2**53 + 1, 0.5]] * 5}, "X mixes types"),
        ({"eta": (0.5, -(2**53) - 1)}, "eta mixes types"),
        ({"eta": [0.5, np.int64(2**53 + 1)]}, "eta mixes types"),
        ({"eta": [2.0**60, np.nan]}, "eta[1] is nan"),
        ({"y": [0, 0, 1]}, "one label for each row"),
        ({"y": np.array([7, "7", 2, 2, 7], dtype=object)}, "all integers or all strings"),
        ({"y": np.ones(5) * 1j}, "y must hold integers or strings"),
        ({"X": np.ones((5, 2)) * 1j}, "X must hold real numbers"),
        ({"X": [[1], [1, 2]]}, "X is not a rectangular array"),
        ({"X": np.ma.masked_equal(GOOD["X"], 3)}, "X has masked entries"),
        ({"M": np.ma.masked_equal(M, 3)}, "M has masked entries"),
        ({"X": np.zeros(5)}, "X must have 2 dimensions,"),
        ({"X": np.zeros((5, 0))}, "at least one row and one column"),
        ({"X": np.zeros((0, 2))}, "at least one row and one column"),
        ({"eta": [], "M": M[:1]}, "at least one step"),
        ({"M": M[1:]}, "need (3, 2, 2). Store M_0 as well"),
        ({"M": M.T}, "need (3, 2, 2). The iterates go along the first axis"),
        ({"M": np.zeros((4, 2, 2))}, "need (3, 2, 2)"),
        ({"precision": "float8"}, "must be float64 or float32"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_hypothesis_is_named(change, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        Run(**GOOD | change)


@pytest.mark.parametrize("kind", [int, float, str, bytes, np.uint8, object])
@pytest.mark.parametrize("mu", [0, 1])
def test_a_run_is_a_frozen_copy(kind, mu):
    given = {name: np.array(value) for name, value in GOOD.items()}
    given |= {"y": given["y"].astype(kind), "mu": mu, "targets": given["targets"] * 1.0}
    run = Run(**given)
    for name in ("X", "y", "targets", "eta", "M"):
        given[name][...] = 9
    assert all(np.array_equal(getattr(run, name), GOOD[name]) for name in ("X", "targets", "eta", "M"))
    assert (run.T, run.mu, run.problem.labels.tolist()) == (2, mu, [1, 1, 0, 0, 1])
    assert run.y[0] != run.y[2]
    assert not any(array.flags.writeable for array in (run.X, run.y, run.targets, run.eta))
    assert repr(run) == "<Run: 2 steps on 5 rows and 2 features>"
    with pytest.raises(AttributeError, match="make a new Run"):
        run.eta = -run.eta


@pytest.mark.parametrize("none", [[], np.zeros((0, 0)), np.zeros((0, 2), dtype=object)])
def test_the_least_problem(none):
    assert Problem([[1]], ["a"], none, 0.5).targets.shape == (0, 2)


def test_the_looser_tolerance_needs_short_floats_or_the_users_word():
    X, whole = np.array(GOOD["X"]), np.array(GOOD["X"], dtype=np.int8)
    assert TOLERANCES == {"float64": 1e-10, "float32": 2e-5}
    for change in ({}, {"X": whole}, {"M": Iterates.of(M)}, {"X": X.astype("f4"), "precision": "float64"}):
        assert Run(**GOOD | change).precision == "float64"
    for change in ({"X": X.astype("f4")}, {"M": M.astype("f2")}, {"precision": "float32"}):
        assert Run(**GOOD | change).precision == "float32"


@pytest.mark.parametrize(
    ("limit", "size"), [("ROWS", 5), ("FEATURES", 2), ("STEPS", 2), ("TARGETS", 4), ("ITERATE_BYTES", 96)]
)
@pytest.mark.parametrize("stored", [M, Iterates.of(M)], ids=["array", "iterates"])
def test_a_limit_holds_at_its_number(limit, size, stored, monkeypatch):
    monkeypatch.setattr(limits, limit, size)
    assert Run(**GOOD | {"M": stored}).T == 2
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match=f"too many .*: {size}, and the limit is {size - 1}"):
        Run(**GOOD | {"M": stored})


@pytest.mark.parametrize("count", [0, True, 2.0, "2"])
def test_a_count_is_a_positive_integer(count):
    limits.require_count("k", 1)
    with pytest.raises(InputError, match="whole number"):
        limits.require_count("k", count)


def test_triples_are_exactly_the_hinges_of_F():
    problem, hinges = Run(**GOOD).problem, []
    for i, j, l in np.ndindex(5, 5, 5):
        if [i, j] in GOOD["targets"] and GOOD["y"][i] != GOOD["y"][l]:
            hinges.append([i, j, l])
        elif l in (1, 2):
            with pytest.raises(InputError, match=r"not a target of i|same label as i"):
                problem.triples("triples", [[0, 1, 3], [i, j, l]])
    assert problem.triples("triples", hinges).tolist() == hinges
    for at, hinge in enumerate(hinges):
        with pytest.raises(InputError, match=re.escape(f"triples[9] is {hinge}: it is listed twice")):
            problem.triples("triples", [*hinges, hinges[at]])


@pytest.mark.parametrize("block_bytes", [8, 150, 1 << 21])
def test_iterates_index_like_an_array(block_bytes, monkeypatch):
    monkeypatch.setattr(iterates, "BLOCK_BYTES", block_bytes)
    array = np.arange(63.0).reshape(7, 3, 3)
    log = IterateLog(3)
    log.extend(array[:5])
    assert log.so_far()[0].tolist() == array[0].tolist()  # a read must not move the place of the next write
    log.extend(array[5:])
    stored = log.so_far()
    assert stored.shape == array.shape
    for index in np.s_[0, 6, -2, 2:5, :0, 5:99, ::2, ::-1, [4, 1], (3, 1), (slice(1, 3), 2, 0)]:
        assert np.array_equal(stored[index], array[index])
    assert np.array_equal(list(pickle.loads(pickle.dumps(stored))), array)
    with pytest.raises(IndexError):
        stored[7]
    with pytest.raises(InputError, match=re.escape("M[7] has shape (1, 9)")):
        log.extend(array.reshape(7, 1, 9))
    with pytest.raises(InputError, match=re.escape("M[7][0, 0] is nan")):
        log.extend(array * np.nan)
    monkeypatch.setattr(limits, "ITERATE_BYTES", 8 * 72)
    log.extend(array[:1])
    with pytest.raises(InputError, match="648, and the limit"):
        log.extend(array[:1])
