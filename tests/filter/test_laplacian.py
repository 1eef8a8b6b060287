"""The short cut for a crowd of pairs, against Fractions and against the exact replay."""

import numpy as np
import pytest

from lmnn_solver.witnesses import Finder
from lmnn_verify.filter import bounds, gradient, laplacian
from lmnn_verify.filter.objective import FilteredObjective
from lmnn_verify.input.problem import Problem
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.objective.exact import Objective
from support.literal import fractions, from_exact
from support.soundness import inside


def pairs_and_their_sum(X, seed=0):
    rng = np.random.default_rng(seed)
    (a, b), k = rng.integers(0, len(X), (2, 200)), rng.integers(0, 4, 200)
    W = fractions(X)[a] - fractions(X)[b]
    return (a, b, k), (W.T * k.astype(object)) @ W


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (1, 1e9), ([1e-20, 1, 1e20], 1), (1e-170, 0), (1e-310, 0), (0, 0.1)]
)
def test_it_holds_the_literal_sum(scale, offset, monkeypatch):
    monkeypatch.setattr(laplacian, "ROWS", 5)
    monkeypatch.setattr(laplacian, "BLOCK", 84)
    X = np.random.default_rng(1).normal(size=(12, 3)) * scale + offset
    pairs, expected = pairs_and_their_sum(X)
    with np.errstate(all="ignore"):
        assert inside(laplacian.laplacian(X, *pairs), expected)


def test_its_radius_covers_the_longest_sum_of_neighbours():
    """Row 0 has row 1 as its neighbour, many times over. The other rows only place the centre, at 0."""
    X, count = np.array([[1.0], [-64.0], *[[1.0]] * 63]), 100_000
    found = laplacian.laplacian(X, *np.tile([[0], [1], [1]], count))
    assert found.rad.item() >= 2 * (64 * count) * count * bounds.U
    assert inside(found, 65**2 * count)


@pytest.mark.parametrize(("apart", "kept"), [(0, True), (1e6, False)])
def test_G_is_enclosed_narrowly_with_it_or_without(apart, kept, monkeypatch):
    """Two groups that lie far apart make it cancel, and it is then dropped."""
    rng, n, d = np.random.default_rng(0), 40, 56
    X, y = rng.normal(size=(n, d)) + apart * (np.arange(n) // 20)[:, None], np.arange(n) % 2
    problem = Problem(X, y, [(i, i + 2) for i in range(n) if i % 20 < 18], 0.3)
    M = np.array([np.eye(d) * size for size in (0.5, 1e-2, 1e-3)])
    monkeypatch.setattr(gradient, "CROWD", 0)
    point, _ = FilteredObjective(problem, Finder()).enclose(M)
    monkeypatch.setattr(gradient, "CROWD", np.inf)
    assert np.array_equal(FilteredObjective(problem, Finder()).enclose(M)[0].G.rad, point.G.rad) != kept
    for t, matrix in enumerate(M):
        exact = Objective(problem, Finder()).at(Exact.of(matrix))
        assert all(inside(getattr(point, x)[t], from_exact(getattr(exact, x))) for x in ("F", "G", "terms"))
        assert point.G.rad[t].max() < 1e-11 * point.terms.mid[t]
