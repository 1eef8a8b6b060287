"""The filter against the exact objective, with errors planted that are as large as its bounds allow."""

from fractions import Fraction

import numpy as np
import pytest

from lmnn_verify import engine as reference
from lmnn_verify.exact import Exact
from lmnn_verify.fast import bounds, engine, gradient, hinges, rows, scan, windows
from lmnn_verify.fast.ball import Ball
from lmnn_verify.fast.engine import FastEngine
from lmnn_verify.fast.rows import Rows
from lmnn_verify.objective import Objective
from lmnn_verify.problem import Problem
from support import cases
from support.literal import fractions, from_exact

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a replay turns numpy's warnings off


class Case:
    """Matrices on a problem, with the exact objective at each."""

    def __init__(self, problem, M):
        self.problem, self.M = problem, np.array(M, dtype=float)
        self.points = [Objective(problem).at(Exact.of(matrix).symmetric()) for matrix in self.M]

    def check(self):
        source = FastEngine(self.problem)
        point, pieces = source.enclose(self.M)
        for name in ("F", "G", "terms"):
            low, high = getattr(point, name).bounds()
            for t, expected in enumerate(getattr(exact, name) for exact in self.points):
                assert min((expected - low[t]).sign().min(), (high[t] - expected).sign().min()) >= 0, (
                    name,
                    t,
                )
        assert not any(
            (self.points[piece].G - exact.G).sign().any()
            for piece, exact in zip(pieces, self.points, strict=True)
        )
        return source, pieces


def scattered(seed, grid=None, spread=0.0):
    """Rows with none, one and many targets, in classes of several sizes, and matrices that wander."""
    rng = np.random.default_rng(seed)
    y = rng.permutation([0] * 5 + [1] + [2] * 6 + [3] * 2)
    X = rng.normal(size=(14, 3))
    X = np.round(X * grid) / grid if grid else X
    X = (X + spread * (np.arange(14) % 2)[:, None]) * [1, 64, 0] + [0, 1024, 7]
    targets = [
        (i, j) for i, j in cases.all_targets(y) if rng.random() < i / 16 and (not spread or (i - j) % 2 == 0)
    ]
    D = np.outer([1, 1 / 64, 9], [1, 1 / 64, 9])
    if grid:  # many hinges are exactly zero, and then an ulp to each side
        M = [np.eye(3) * D * size for size in (1 + 2.0**-52, 1, 1, 1 - 2.0**-53, 0.5)]
    else:
        M = [(np.eye(3) * size + rng.normal(size=(3, 3)) / 6) * D for size in (2, 1, 1.5, 3)]
        M.insert(2, M[1])
    return Case(Problem(X, y, rng.permutation(targets), 0.3), M)


ROUGH, TIED, APART = scattered(0), scattered(1, grid=1), scattered(2, grid=1, spread=2.0**30 / 3)


def tiny_blocks(monkeypatch):
    for module, name, size in [
        (rows, "BLOCK", 32),
        (hinges, "BLOCK", 24),
        (gradient, "BLOCK", 8),
        (gradient, "LENGTH", 3),
        (scan, "HEIGHT", 4),
        (scan, "WIDTH", 5),
    ]:
        monkeypatch.setattr(module, name, size)


def test_rough_data_needs_no_exact_decision():
    source, pieces = ROUGH.check()
    assert (pieces.tolist(), source.escalations) == ([0, 1, 1, 3, 4], 0)


@pytest.mark.parametrize("case", [TIED, APART], ids=["tied", "apart"])
def test_hinges_at_zero_and_an_ulp_from_it(case):
    assert case.check()[0].escalations > 0


def test_with_tiny_blocks(monkeypatch):
    tiny_blocks(monkeypatch)
    TIED.check()


def test_with_few_distances_held_at_a_time(monkeypatch):
    monkeypatch.setattr(engine, "HELD", 3 * (14 + len(TIED.problem.targets)))
    TIED.check()


@pytest.mark.parametrize("case", [ROUGH, TIED], ids=["rough", "tied"])
def test_with_wrong_guesses_at_the_windows(case, monkeypatch):
    def plan(rows, M, reach):
        for steps in (slice(0, 1), slice(1, 3), slice(3, 5)):
            yield windows.Window(steps, M[0] * 5 + np.tri(3) * 40, 0)

    monkeypatch.setattr(windows, "plan", plan)
    case.check()


@pytest.mark.parametrize(("steps", "Ref", "error"), [(2, 0, RuntimeError), (5, np.nan, TypeError)])
def test_a_plan_that_cannot_be_used_gives_no_enclosure(steps, Ref, error, monkeypatch):
    monkeypatch.setattr(windows, "plan", lambda *_: [windows.Window(slice(0, steps), np.eye(3) * Ref, 0)])
    if error is RuntimeError:
        with pytest.raises(RuntimeError, match="do not cover"):
            ROUGH.check()
    else:
        assert FastEngine(ROUGH.problem).enclose(ROUGH.M) is None


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("steps", [slice(1, 2), slice(0, 5)], ids=["one", "many"])
def test_distances_that_are_off_by_all_of_their_slack(sign, steps, monkeypatch):
    """Targets seem nearer and impostors farther than they are, or the other way round."""
    slack, products = np.random.default_rng(0).choice([0.01, 0.1, 0.5], 14), Rows.products

    def planted(self, M, a, b):
        error = np.where(self.labels[a] == self.labels[b], -sign, sign) * (slack[a] + slack[b]) * (a != b)
        return products(self, M, a, b) - 0.499 * error[:, None]

    def close_pairs(rows, Ref, reach, batch):  # with no pair to spare
        differences = rows.Z[:, None] - rows.Z
        close = np.vecdot(differences @ Ref.mid, differences) < np.maximum(reach, reach[:, None])
        yield np.nonzero(close & (rows.labels[:, None] < rows.labels))

    monkeypatch.setattr(Rows, "slack", lambda *_: slack)
    monkeypatch.setattr(Rows, "products", planted)
    monkeypatch.setattr(hinges, "close_pairs", close_pairs)
    part = Case(ROUGH.problem, [])
    part.M, part.points = ROUGH.M[steps], ROUGH.points[steps]
    part.check()


def test_the_slack_covers_the_largest_matrix_and_its_radius():
    table, rng = Rows(ROUGH.problem), np.random.default_rng(0)
    mid, rad = rng.normal(size=(2, 4, 3, 3))
    mid, rad = mid + mid.mT, abs(rad + rad.mT)
    assert np.abs(table.Z).max() <= 1
    for M, floor in [
        (Ball(mid), bounds.distance(np.einsum("ar,trc->ta", table.Z**2, abs(mid)), 3)),
        (Ball(mid, rad), bounds.uncertain_matrix(np.einsum("ar,trc->ta", table.Z**2, rad))),
    ]:
        assert (table.slack(M) > floor).all()


def test_scaling_keeps_the_distances_and_the_radius():
    table, M = Rows(ROUGH.problem), Ball(ROUGH.M[:1] + ROUGH.M[:1].mT, np.full((1, 3, 3), 0.25))
    x, z, scaled = abs(table.X[0] - table.X[1]), abs(table.Z[0] - table.Z[1]), table.scaled(M)
    assert z @ scaled.mid[0] @ z == pytest.approx(x @ M.mid[0] @ x)
    assert z @ scaled.rad[0] @ z == pytest.approx(x @ M.rad[0] @ x, rel=1e-5)
    assert (table.scaled(Ball(M.mid)).rad > 0).all()  # a power of two may underflow


@pytest.mark.parametrize(("share", "size"), [(0, 1), (2.0**-29 / 300, 1), (0.3, 1), (0, 2.0**130)])
@pytest.mark.parametrize("batch", [3, 1000])
def test_the_scan_keeps_each_pair_that_its_slack_could_hide(share, size, batch, monkeypatch):
    tiny_blocks(monkeypatch)
    rng, table = np.random.default_rng(1), Rows(ROUGH.problem)
    Ref, differences = cases.psd_matrix(rng, 3) * 8 * size, table.Z[:, None] - table.Z
    slack = rng.uniform(0.5, 1, 14) * (share + 1e-14) * size
    monkeypatch.setattr(Rows, "slack", lambda *_: slack)
    coarse = slack * (2**29 if 0 < share < 0.1 else 1)  # these are the scans in single precision
    low = np.vecdot(differences @ Ref, differences) - 0.9 * (coarse[:, None] + coarse)
    reach = np.sort(low, axis=1)[np.arange(14), rng.integers(6, 10, 14)]
    found = [
        pair for a, b in scan.close_pairs(table, Ball(Ref), reach, batch) for pair in zip(a, b, strict=True)
    ]
    differ = table.labels[:, None] < table.labels
    due = set(zip(*np.nonzero(differ & (low <= np.maximum(reach[:, None], reach))), strict=True))
    assert len(found) == len(set(found)) <= len(due) + 6
    assert due <= set(found) <= set(zip(*np.nonzero(differ), strict=True))


@pytest.mark.parametrize("height", [1, 8, 128])
def test_the_tiles_cover_each_pair_of_classes_once(height, monkeypatch):
    monkeypatch.setattr(scan, "HEIGHT", height)
    monkeypatch.setattr(scan, "WIDTH", 4)
    labels = np.repeat(np.arange(6), [1, 1, 11, 2, 1, 1])
    covered = np.zeros((17, 17), dtype=int)
    for top, bottom, start, stop in scan._tiles(labels):
        covered[top:bottom, start:stop] += 1
        assert stop <= 17
    assert (covered[labels[:, None] < labels] == 1).all()


@pytest.mark.parametrize("count", [5, 700])
def test_products_of_any_list_of_pairs(count):
    rng = np.random.default_rng(0)
    table, M = Rows(cases.blobs(rng, 300, k=0)), rng.normal(size=(2, 3, 3))
    M, (a, b) = M + M.mT, rng.integers(0, 300, (2, count))
    a[::3] = 7
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "BLOCK", 1)
        found = table.products(M, a, b)
    assert np.allclose(found, np.einsum("pr,trc,pc->pt", table.Z[a], M, table.Z[b]))


@pytest.mark.parametrize("usually", [True, False])
def test_the_radius_of_G_covers_every_term_and_every_addition(usually, monkeypatch):
    monkeypatch.setattr(gradient, "LENGTH", 2)
    table, mu, copies = Rows(ROUGH.problem), 0.25, 20
    active = np.tile([True, usually, False], (copies, 1))
    target, a, b = np.arange(copies) % len(table.i), np.arange(copies) % 5, 6 + np.arange(copies) % 8
    found = gradient.Gradient(table, mu, 3, [hinges.Triples(a, b, np.arange(copies), target, active)])
    near, far = (table.X[table.i] - table.X[table.j]) ** 2, (table.X[a] - table.X[b]) ** 2
    hinged = mu * (near[target].sum(0) + far.sum(0))
    # At this step every hinge is an exception: its two terms are added, or added and taken off again.
    t, diagonal = 2 if usually else 0, (1 - mu) * near.sum(0) + hinged * (1 + usually)
    blocks = max(copies // 2 * (1 + (not usually)), -(-len(near) // 2) + copies // 2 * usually)
    depth, (G, terms) = 2 + blocks + 7 + 1, found.enclosures()
    assert (G.rad[t] >= np.sqrt(np.outer(diagonal, diagonal)) * depth * 2.0**-53).all()
    assert terms.rad[t] >= diagonal.sum() * (depth + 3) * 2.0**-53
    assert G.rad[t].max() < 1e-13 * diagonal.max()
    monkeypatch.setattr(bounds, "DEEPEST", depth + 2)
    with pytest.raises(OverflowError):
        gradient.Gradient(table, mu, 3, [hinges.Triples(a, b, np.arange(copies), target, active)])


@pytest.mark.parametrize("most", [0, reference.MOST_SEEN])
def test_exact_values_among_the_iterates_and_elsewhere(most, monkeypatch):
    monkeypatch.setattr(reference, "MOST_SEEN", most)
    monkeypatch.setattr(hinges, "BLOCK", 5)
    source, exact = FastEngine(TIED.problem), Objective(TIED.problem)
    source.enclose(TIED.M[:2])
    for M, margin, among in [(TIED.M[1] * 3, 3, True), (TIED.M[1] / 64, 1, False)]:
        found = source.exactly(Exact.of(M), Exact(margin), **{"among_iterates": True} if among else {})
        for name, expected in vars(exact.at(Exact.of(M), Exact(margin))).items():
            assert not (getattr(found, name) - expected).sign().any(), name


@pytest.mark.parametrize("width", [0, 1e-3, 2.0**500])
def test_the_average_is_enclosed_however_roughly_it_is_known(width):
    source, S, A = FastEngine(TIED.problem), Exact.of(TIED.M[0]) * 3, Exact(3)
    found = source.average(S - abs(S) * width, S + abs(S) * (width / 8), A, lambda: S)
    assert cases.holds(found, 3 * TIED.points[0].F.fraction())


@pytest.mark.parametrize(("mu", "targets"), [(0, [(0, 1)]), (0.5, []), (5e-324, [(0, 1)]), (1, [(0, 1)])])
def test_problems_with_few_hinges_or_none(mu, targets):
    case = Case(Problem([[0], [1], [3]], [0, 0, 1], targets, mu), [[[0]], [[1]], [[-1]]])
    source = case.check()[0]
    assert source.exactly(Exact.of([[0]])).F.fraction() == Fraction(mu) * len(targets)


@pytest.mark.parametrize(("x", "m"), [(2.0**100, 2.0**-200), (1, 2.0**400), (1.7e308, 0)])
def test_numbers_past_the_range_of_the_bounds_are_left_to_exact_arithmetic(x, m):
    problem = Problem([[-x, 1], [-x, 0], [-x, 0], [x * (x > 1e300), 0]], [0, 0, 1, 1], [(0, 1), (2, 3)], 0.5)
    source, M = FastEngine(problem), np.eye(2) * m
    assert source.enclose(M[None]) is None
    assert (
        source.exactly(Exact.of(M * 2), Exact(2)).F.fraction()
        == 2 * Objective(problem).at(Exact.of(M)).F.fraction()
    )


def test_a_plan_covers_the_steps_with_matrices_below_them():
    rng = np.random.default_rng(0)
    table = Rows(cases.blobs(rng, 12))
    M = np.array([cases.psd_matrix(rng, 3) for _ in range(4)])
    (window,) = windows.plan(table, M, np.ones((12, 4)))
    assert window.steps == slice(0, 4)
    assert 0 <= np.linalg.eigvalsh(M - window.Ref).min() < np.abs(M).max() / 2
    assert (fractions(windows.below(M[[0, 0]])) == from_exact(Exact.of(M[0]))).all()
