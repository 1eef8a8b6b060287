"""Coq confirms the numbers of the mpmath replay, and notices wrong ones. Run by `make formal`."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from lmnn_verify.conclusion import Conclusion
from lmnn_verify.ledger import Ledger
from lmnn_verify.objective import ONE

from formal.runs import RUNS
from formal.tie import disagreements
from lmnn_verify import definite, kinks
from lmnn_verify.kernel.objective import Objective
from lmnn_verify.numbers.exact import Exact

TINY = Exact(1, -200)


@pytest.mark.parametrize("name", RUNS)
def test_coq_confirms_every_number(name):
    assert disagreements(RUNS[name]) == set()


def alter(monkeypatch, owner, name, change):
    """Pass what a function or a property of the checker returns through `change`."""
    right = vars(owner)[name]
    if callable(right):
        monkeypatch.setattr(owner, name, lambda *args, **options: change(right(*args, **options)))
    else:
        function = right.fget if isinstance(right, property) else right.func
        monkeypatch.setattr(owner, name, property(lambda self: change(function(self))))


def test_the_tiny_error_is_two_to_the_minus_200():
    assert TINY.fraction() == Fraction(1, 2**200)


def test_a_changed_kink_rule_fails_the_tie(monkeypatch):
    right = Objective.at

    def gamma_one_at_the_kink(self, M, margin=ONE):
        # No hinge of these runs lies strictly between 0 and this, so it switches on only those with h = 0.
        return replace(right(self, M, margin + Exact(1, -2000)), F=right(self, M, margin).F)

    monkeypatch.setattr(Objective, "at", gamma_one_at_the_kink)
    wrong = disagreements(RUNS["exact kinks"])
    assert "G_0" in wrong
    assert "F_0" not in wrong
    assert disagreements(RUNS["floats"]) == set(), "away from kinks the rule should make no difference"


@pytest.mark.parametrize("error", [TINY, -TINY], ids=["too high", "too low"])
def test_F_off_by_two_to_the_minus_200_fails_the_tie(monkeypatch, error):
    alter(monkeypatch, Objective, "at", lambda point: replace(point, F=point.F + error))
    wrong = disagreements(RUNS["exact kinks"])
    assert {"F_0", "F_1", "F_2", "F_best", "F_comparator"} <= wrong
    assert not {"G_0", "B_data", "W"} & wrong


def corner(point):
    return replace(point, G=point.G + Exact.of(np.diag([0, 1])) * TINY)


@pytest.mark.parametrize(
    ("owner", "name", "change", "expected"),
    [
        (Objective, "at", corner, {"G_0", "W"}),
        (Objective, "B", lambda B: B + TINY, {"B_data", "W_limit"}),
        (Conclusion, "W", lambda W: W - TINY, {"W"}),
        (Ledger, "best", lambda best: (1 - best[0], best[1]), {"best_index", "F_best", "guarantee"}),
        (Ledger, "weighted_iterates", lambda total: total + Exact(1, -100), {"F_average"}),
        (kinks, "accept", lambda k: k and replace(k, kappa=k.kappa - TINY), {"kappa_0", "W"}),
        (definite, "shift", lambda eps: eps * 0, {"guarantee"}),
    ],
    ids=["G", "B_data", "W", "best", "average", "kappa", "eps"],
)
def test_any_other_wrong_number_fails_the_tie(monkeypatch, owner, name, change, expected):
    alter(monkeypatch, owner, name, change)
    assert expected <= disagreements(RUNS["kink weights"])
