"""The checks that are lemmas can only fail when our own F, G or B_data is wrong. Then they must."""

from dataclasses import replace

import numpy as np
import pytest

from lmnn_verify.filter.objective import FilteredObjective
from lmnn_verify.numbers.bounds import Bounds
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.objective.exact import Objective
from support.cases import changed
from support.tiny_runs import ROUNDED, ZIGZAG, checked, named, pulled

bases = pytest.mark.parametrize("base", [Objective, FilteredObjective], ids=["mpmath", "fast"])
HAIR = 2.0**-200
#: F(m) = m, so every lemma is an equality at the comparator M_2.
STRAIGHT = pulled([[[5]], [[4]], [[2]]], [1, 2])


def spoiled(base, change):
    """Passes the objective at every iterate through `change`."""

    class Spoiled(base):
        def at_iterate(self, stored):
            return change(super().at_iterate(stored))

        def enclose(self, stored):
            found = super().enclose(stored)
            return found and (change(found[0]), found[1])

    return Spoiled


def wrong_F(errors, average=0.0, base=Objective):
    """F at the 1 × 1 matrix m is errors[m] too large, and its enclosure at the average is `average` off."""

    class Wrong(base):
        def at(self, M, *margin, **options):
            point = super().at(M, *margin, **options)
            return replace(point, F=point.F + errors.get(M.fraction(), 0))

        def enclose_F(self, *arguments, among_iterates):
            F = super().enclose_F(*arguments, among_iterates=among_iterates)
            return F + Bounds.of(Exact.of(average * among_iterates))

    return Wrong


def failed(result):
    """The checks that failed, in a result that blames the checker for it."""
    assert (result.verdict, result.finding.cause.name) == ("undecided", "LEMMA_FAILED")
    failure = result.first_failure
    assert f"`{failure.check}` fails at step {failure.step}" in failure.message
    assert "the fault lies in the checker" in result.reason
    return {check for check, status in result.checks.items() if status == "refuted"}


@bases
def test_equalities_pass(base):
    assert set(checked(STRAIGHT, base, comparator=[[2]]).checks.values()) == {"proved"}


@bases
@pytest.mark.parametrize("short", [0.5, HAIR])
def test_a_B_data_that_is_too_small_fails_gradient_bound(base, short):
    result = checked(STRAIGHT, type("Short", (base,), {"B_data": Bounds.of(Exact(1) - short)}))
    assert (failed(result), result.first_failure.step) == ({"gradient_bound"}, 0)


@pytest.mark.parametrize(
    ("errors", "Z", "checks", "step"),
    [
        ({2: -HAIR}, 9, {"convexity"}, 1),  # at the next iterate
        ({9: -HAIR}, 9, {"convexity", "descent"}, 0),  # at Z
        ({5: HAIR}, 2, {"convexity", "descent", "guarantee"}, 0),
    ],
)
def test_an_F_that_is_a_hair_off_fails(errors, Z, checks, step):
    result = checked(STRAIGHT, wrong_F(errors), comparator=[[Z]])
    assert (failed(result), result.first_failure.step) == (checks, step)


def test_convexity_at_the_comparator_fails_alone_where_clipping_leaves_room():
    assert failed(checked(pulled([[[1]], [[0]]], [2]), wrong_F({9: -HAIR}), comparator=[[9]])) == {
        "convexity"
    }


@pytest.mark.parametrize(("Z", "checks"), [(9, {"convexity"}), (2, {"convexity", "guarantee"})])
def test_an_F_at_the_average_that_is_a_hair_too_large_fails(Z, checks):
    result = checked(STRAIGHT, wrong_F({}, HAIR), comparator=[[Z]])
    assert (failed(result), result.first_failure.step) == (checks, 1)


def test_the_ledger_is_checked_on_the_sum_and_on_the_best_iterate():
    lower = wrong_F({5: HAIR}, average=-1.0)  # so that the average and the best iterate keep the bound
    assert "guarantee" in failed(checked(STRAIGHT, lower, comparator=[[2]]))

    class Later(FilteredObjective):
        """Right in its enclosures, and wrong where it is asked for the best iterate."""

        def F(self, M, *margin, among_iterates=False):
            return super().F(M, *margin) + 1000 * (among_iterates and not margin)

    assert failed(checked(ROUNDED, Later, comparator=np.eye(2))) == {"guarantee"}


@bases
def test_a_wrong_G_fails_convexity_and_descent(base):
    wrong = spoiled(base, lambda point: replace(point, G=point.G * 2.0**-10))
    # With longer steps the run follows the wrong G, so nothing but the lemmas can object.
    result = checked(changed(ROUNDED, eta=ROUNDED.eta * 2.0**10), wrong, comparator=ROUNDED.M[3])
    assert result.checks["update"] == "within_tolerance"
    assert failed(result) >= {"convexity", "descent"}


@bases
@pytest.mark.parametrize("comparator", [None, np.eye(2)], ids=["best", "given"])
def test_a_wrong_F_fails_convexity_and_descent(base, comparator):
    wrong = spoiled(base, lambda point: replace(point, F=point.F + 1000.0))
    assert failed(checked(ROUNDED, wrong, comparator=comparator)) >= {"convexity", "descent"}


@bases
def test_a_wrong_F_at_the_average_fails_jensen(base):
    assert "convexity" in failed(checked(ZIGZAG, wrong_F({}, 1.0, base)))


def test_a_checker_that_is_at_fault_refutes_no_run():
    wrong = type("Short", (Objective,), {"B_data": Bounds.of(Exact.of(0.5))})
    assert named(checked(pulled([[[5]], [[9]]], [1]), wrong)) == ("undecided", "LEMMA_FAILED", 0)


def test_a_refutation_that_exact_arithmetic_denies_is_an_error():
    class Astray(FilteredObjective):
        def enclose(self, stored):
            point, of = super().enclose(stored)
            return replace(point, G=point.G * of(np.reshape([1, 0.5, 1, 1], (4, 1, 1)))), of

    with pytest.raises(RuntimeError, match="disagree at step 1"):
        checked(ZIGZAG, Astray)
