from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lmnn_solver.descent import scan, scatter
from lmnn_solver.descent.distances import Distances, Points
from lmnn_solver.descent.subgradient import Subgradient
from lmnn_solver.descent.targets import nearest
from lmnn_verify.input.errors import InputError
from support import literal
from support.literal import fractions


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """Lets a few rows reach the code for many: several tiles, several batches, the Laplacian form."""
    monkeypatch.setattr(scan, "TILE_ROWS", 4)
    monkeypatch.setattr(scan, "TILE_COLUMNS", 5)
    monkeypatch.setattr(scan, "batch_size", lambda n: 50)
    monkeypatch.setattr(scatter, "OVERHEAD", -20)
    monkeypatch.setattr(scatter, "SYMMETRIC", 20)


def assert_matches(X, labels, targets, mu, M):
    subgradient = Subgradient(X, labels, targets, mu)
    G = subgradient(M)
    expected, size = (part(X, labels, targets, mu, fractions(M)) for part in (literal.G, literal.terms))
    assert (G == G.T).all()
    assert abs(fractions(G) * Fraction(2) ** subgradient.exp - expected).max() <= size / 10**13


@settings(max_examples=200)
@given(st.data(), st.integers(1, 10), st.integers(1, 4), st.sampled_from([0, 0.3, 0.5, 1]))
def test_ties_duplicates_and_ragged_targets(data, n, d, mu):
    unit = data.draw(st.sampled_from([1.0, 0.1, 2.0**-400, 1e150]))
    shift = data.draw(st.sampled_from([0, 1e9]))
    X = (data.draw(arrays(int, (n, d), elements=st.integers(-2, 2), fill=st.nothing())) + shift) * unit
    labels = data.draw(arrays(int, n, elements=st.integers(0, 3), fill=st.nothing()))
    allowed = np.argwhere((labels[:, None] == labels) & ~np.eye(n, dtype=bool))
    targets = allowed[data.draw(arrays(bool, len(allowed), fill=st.nothing()))][::-1]
    L = data.draw(arrays(int, (d, d), elements=st.integers(-1, 1)))
    M = data.draw(st.sampled_from([np.eye(d), 1.0 * L @ L.T])) / data.draw(st.sampled_from([1, unit**2]))
    assert_matches(X, labels, targets, mu, M)


@pytest.mark.parametrize(
    "labels",
    [[0] * 12, list(range(12)), [0, 1] * 6, [0] * 8 + [1] * 3 + [2], [0, 1, 2, 3, 4, 5] * 2],
    ids=["one class", "no targets", "two classes", "classes of k rows and of one", "many classes"],
)
@pytest.mark.parametrize("d", [1, 3, 13])
def test_shapes_of_data(labels, d):
    X, labels = np.random.default_rng(d).integers(0, 30, (12, d)) / 10, np.array(labels)
    X[:, 2:3] = 1e200
    assert_matches(X, labels, nearest(X, labels, 3), 0.5, np.eye(d) / d)


@pytest.mark.parametrize("ulps, G", [(-1, -3.5), (0, 0.5), (1, 0.5)])
def test_the_kink_itself_is_inactive(ulps, G):
    X, M = np.array([[0.0], [1.0], [3.0]]), np.array([[0.125]])
    subgradient = Subgradient(X, np.array([0, 0, 1]), np.array([[0, 1]]), 0.5)
    assert np.ldexp(subgradient(np.nextafter(M, M + ulps)), subgradient.exp) == G


@pytest.mark.parametrize("seed", range(25))
def test_hinges_an_ulp_from_zero(seed):
    rng = np.random.default_rng(seed)
    X, L = rng.normal(size=(5, 3)), rng.normal(size=(3, 2))
    X[1] = X[0] + X[1] / 100
    M, u, w = L @ L.T, X[0] - X[1], X[0] - X[2]
    M /= w @ M @ w - u @ M @ u
    for ulps in range(-2, 3):
        assert_matches(X, np.array([0, 0, 1, 1, 1]), np.array([[0, 1]]), 0.5, M * (1 + ulps * 2.0**-52))


@pytest.mark.parametrize("gap", [1e3, 1e6, 1e13])
def test_far_apart_clusters(gap):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(36, 2)) + gap * (np.arange(36) % 3)[:, None], rng.integers(0, 2, 36)
    assert_matches(X, labels, nearest(X, labels, 2), 0.5, np.array([[1.0, 0.3], [0.3, 0.5]]))


def test_a_start_that_is_symmetric_and_psd_only_up_to_rounding():
    X, labels = np.random.default_rng(0).integers(0, 4, (16, 2)).astype(float), np.arange(16) % 2
    assert_matches(X, labels, nearest(X, labels, 3), 0.5, np.array([[1.0, 3e-17], [-1e-17, 0.0]]))


@pytest.mark.parametrize("scale", [1e-30, 1e-3, 1, 1e6])
def test_the_scan_encloses_every_distance(scale):
    rng = np.random.default_rng(0)
    X, labels, L = (
        rng.normal(size=(20, 3)) * [1, 1, scale],
        np.sort(rng.integers(0, 5, 20)),
        rng.normal(size=(3, 2)),
    )
    distances = Distances(Points(X), L @ L.T)
    Z, M, seen = fractions(distances.points.scaled), fractions(distances.M), []
    for pairs in scan.close_pairs(distances, labels, np.full(20, 100.0)):
        for a, b, q, error in zip(pairs.a, pairs.b, pairs.q, pairs.errors(), strict=True):
            assert abs((Z[a] - Z[b]) @ M @ (Z[a] - Z[b]) - Fraction(q)) <= error
            seen.append([a, b])
    assert sorted(seen) == np.argwhere(labels[:, None] < labels).tolist()


def test_a_subgradient_lost_beside_an_outlier_is_refused():
    subgradient = Subgradient(np.array([[0], [1], [1e200]]), np.array([0, 0, 1]), np.array([[0, 1]]), 0.5)
    with pytest.raises(InputError, match="outlying rows"):
        subgradient(np.eye(1))
