"""The inequalities on the whole run, each at its edge, and the statuses that follow from them."""

from types import SimpleNamespace

import numpy as np
import pytest
from lmnn_verify.conclusion import Conclusion
from lmnn_verify.engine import MOST_SEEN, Engine, union
from lmnn_verify.ledger import Ledger, Sums
from lmnn_verify.objective import Point
from lmnn_verify.replay import _statuses
from lmnn_verify.stretch import Entry

from lmnn_verify.filter.ball import Ball
from lmnn_verify.kernel.hypotheses import Run
from lmnn_verify.numbers.exact import FALSE, TRUE, UNKNOWN, Exact
from lmnn_verify.numbers.interval import Interval


def interval(value):
    return Interval.between(*(Exact.of(end) for end in (value if isinstance(value, tuple) else [value] * 2)))


def conclusion(F=40, average=40, best=8, w=23, limit=50, exact=None):
    """With A = 5, F(Z) = 2 and R² = 10, these numbers make every claim an equality. W is w + 27."""
    found, asked = object.__new__(Conclusion), []
    found.ledger = SimpleNamespace(
        run=SimpleNamespace(problem=SimpleNamespace(d=2)),
        best=(0, Point(Exact.of(best), None, None)),
        failures={},
        steps=4,
        exact_sums=lambda own_eps: asked.append(own_eps) or Sums(*map(interval, exact or (40, 23, 3))),
        engine=SimpleNamespace(escalations=0, exactly=lambda *_, **__: Point(Exact(40), None, None)),
        weighted_iterates=None,
        asked=asked,
    )
    found.A, found.comparator, found.last_trace = Exact(5), SimpleNamespace(F=Exact(2)), Exact.of(1.5)
    found.R_squared, found.limit, found.average = map(interval, (10, limit, average))
    found.sums = Sums(*map(interval, (F, w, 3)))
    found._traces = {"scale": [np.array([2.0**28, 2.0**28])]}  # so the fast ε may be 1/2 too large
    return found


HAIR = 2.0**-40


@pytest.mark.parametrize(
    ("numbers", "false"),
    [
        ({}, set()),
        ({"F": 40 - HAIR}, {"jensen"}),
        ({"F": 40 + HAIR}, {"ledger"}),
        ({"w": 23 - HAIR}, {"ledger"}),
        ({"w": 23 + HAIR}, {"limit"}),
        ({"limit": 50 - HAIR}, {"limit"}),
        ({"best": 8 + HAIR}, {"bound"}),
        ({"average": 40 + HAIR}, {"jensen", "bound"}),
    ],
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value),  # the same in every process
)
def test_each_claim_fails_by_a_hair(numbers, false):
    claims = conclusion(**numbers).claims()
    assert claims == {
        name: FALSE if name in false else TRUE for name in ("jensen", "ledger", "limit", "bound")
    }


@pytest.mark.parametrize(
    ("numbers", "own_eps"),
    [
        ({}, []),
        ({"F": (39, 41)}, [False]),
        ({"average": (39, 41)}, [False]),
        ({"w": (23, 24)}, [True]),
        ({"w": 24}, [True]),
    ],
    ids=str,
)
def test_an_open_claim_is_settled_exactly(numbers, own_eps):
    found = conclusion(**numbers)
    found._settle()
    assert (set(found.claims().values()), found.ledger.asked) == ({TRUE}, own_eps)


@pytest.mark.parametrize("answer", [FALSE, UNKNOWN])
@pytest.mark.parametrize(
    ("claim", "check"),
    [("jensen", "convexity"), ("ledger", "guarantee"), ("bound", "guarantee"), ("limit", None)],
)
def test_a_claim_that_is_not_proved_is_never_reported_so(claim, check, answer):
    found = conclusion()
    claims = found.claims() | {claim: answer}
    vars(found).update(claims=lambda: claims, exactly_psd=True, exactly_clipped=lambda: True)
    assert _statuses(found)["guarantee"] == ("proved" if check else "within_tolerance")
    assert found.ledger.failures == ({check: 3} if check else {})
    found.ledger.failures["update"] = 0
    assert _statuses(found)["guarantee"] == ("proved" if check else "refuted")


@pytest.mark.parametrize("cut", [2, 4])
@pytest.mark.parametrize(
    ("mid", "rad"),
    [([3, 4, 1, 1], [0, 2, 0, 0]), ([2.5, 1.5, 4, 2], [0.5, 1, 4, 1]), ([3, 6, 9, 0], [0, 4, 8, 1])],
)
def test_the_best_iterate_is_found_however_wide_the_enclosures(mid, rad, cut):
    F = [3, 2, 1, 1, 0]  # F(m) = m
    run = Run([[0], [1]], [0, 0], [(0, 1)], 0, [1] * 4, np.reshape(F, (5, 1, 1)))
    ledger, enclosed = Ledger(run, Engine(run.problem)), Ball(np.array(mid, float), np.array(rad, float))
    entries = [
        Entry(a, np.arange(a, b + 1), None, Point(enclosed[a:b], None, None), None)
        for a, b in ((0, cut), (cut, 4))
        if a < b
    ]
    for entry in entries:
        ledger.enter(entry)
    assert (ledger.best[0], ledger.best[1].F.fraction()) == (2, 1)
    with pytest.raises(RuntimeError, match="was due"):
        ledger.enter(entries[-1])


def test_a_union_loses_nothing():
    a, b = np.array([0, 3, 4]), np.array([1, 3, 9])
    assert union(a, b).tolist() == [0, 1, 3, 4, 9]
    assert union(a, None) is union(None, b) is union(a, np.broadcast_to(0, MOST_SEEN + 1)) is None


@pytest.mark.parametrize(("w", "own_eps"), [(30, [True]), (30.5, [])])
def test_a_W_that_no_smaller_eps_could_save_is_not_computed_again(w, own_eps):
    found = conclusion(w=w)  # W is w + 20 at ε = 5/2
    found._settle()
    assert found.ledger.asked == own_eps
