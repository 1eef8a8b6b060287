"""Nobody can change what the kernel reads, and a bracket is believed only if its witnesses prove it."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

from lmnn_solver.witnesses import Finder
from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.audit import Model, audit
from lmnn_verify.kernel.duality import Dual, bracket, remarked
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.objective import Objective
from lmnn_verify.numbers.exact import Exact
from lmnn_verify.numbers.interval import Interval
from support.cases import arrays_in
from support.tiny_runs import LINE, ZIGZAG, checked, offering

COPIES = {
    "itself": lambda value: value,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda value: pickle.loads(pickle.dumps(value, 4)),
    "pickle 5": lambda value: pickle.loads(pickle.dumps(value, 5)),
}
copies = pytest.mark.parametrize("copied", COPIES.values(), ids=COPIES)


def proved(weight=1 / 16):
    """inf F is 3/32, and these witnesses give [1/16, 3/16]."""
    return bracket(LINE, Objective, Finder, [[0.5]], [Dual([(0, 1, 2)], [weight], Exact.of([[1]]))], 2)


def as_comparator(given, search=Finder):
    return checked(ZIGZAG, "mpmath", search, comparator=given).values["F_star"].fractions()


def in_audit(given, search=Finder):
    found = audit(Model(LINE, Finder, "components", [[1]]), given, Objective, search)
    return found.values["F_star"].fractions()


uses = pytest.mark.parametrize("use", [as_comparator, in_audit])


@copies
@pytest.mark.parametrize(
    ("make", "count"),
    [
        (lambda: LINE, 4),
        (lambda: ZIGZAG, 8),
        (proved, 8),
        (lambda: bracket(LINE, Objective, Finder, [[1]], [], 1), 8),
    ],
    ids=["problem", "run", "bracket", "bracket with no dual"],
)
def test_no_array_can_be_written(make, count, copied):
    arrays = list(arrays_in(copied(make())))
    assert len(arrays) == count
    for array in arrays:
        with pytest.raises(ValueError, match="read-only"):
            array[...] = 0
        if array.dtype != object:  # the relations, which only help a search
            with pytest.raises(ValueError, match="WRITEABLE"):
                array.setflags(write=True)


@copies
def test_no_iterate_can_be_written(copied):
    run = copied(ZIGZAG)
    for view in (run.M[1], run.M[:], next(iter(run.M))):
        with pytest.raises(ValueError, match="WRITEABLE"):
            view.setflags(write=True)
    np.asarray(run.M)[...] = 9
    assert run.M[:].ravel().tolist() == [0, 5 / 32, 7 / 64, 17 / 64]


@copies
@pytest.mark.parametrize(("make", "name"), [(lambda: LINE, "mu"), (lambda: ZIGZAG, "eta"), (proved, "lower")])
def test_no_attribute_can_be_set_or_removed(make, name, copied):
    value = copied(make())
    with pytest.raises(AttributeError):
        setattr(value, name, 1)
    with pytest.raises(AttributeError):
        delattr(value, name)


def test_a_problem_that_was_pickled_as_its_attributes_is_frozen_and_checked():
    def unpickled(**changes):
        class Old:
            def __reduce__(self):
                return object.__new__, (Problem,), vars(LINE) | changes

        return pickle.loads(pickle.dumps(Old(), 4))

    assert not any(array.flags.writeable for array in arrays_in(unpickled()))
    assert unpickled().X.tolist() == LINE.X.tolist()
    with pytest.raises(InputError, match="0 <= mu <= 1"):
        unpickled(mu=2)


@uses
@pytest.mark.parametrize("copied", [*COPIES.values(), replace], ids=[*COPIES, "replace"])
def test_a_bracket_that_is_not_edited_is_believed(use, copied):
    assert use(copied(proved())) == (1 / 16, 3 / 16)
    assert use(copied(proved(0.25))) == (0, 3 / 16)


@uses
@pytest.mark.parametrize("copied", [*COPIES.values(), remarked], ids=[*COPIES, "remarked"])
@pytest.mark.parametrize(
    "edit",
    [
        {"lower": Interval.of(0.25), "upper": Interval.of(0.25)},
        {"lower": Interval.of(1 / 16) + 2.0**-200},
        {"upper": Interval.of(3 / 16) - 2.0**-200},
        {"components": np.array([[0.25]])},
        {"weights": np.array([1 / 32])},
        {"weights": np.array([0.25]), "lower": Interval.of(0.25)},
    ],
    ids=" ".join,
)
def test_an_edited_bracket_is_refused(use, copied, edit):
    with pytest.raises(InputError, match="the bracket has been edited"):
        use(copied(replace(proved(), **edit)))


def test_a_flaw_cannot_be_edited_out_of_a_bracket():
    cleaned = replace(proved(0.25), first_failure=None, gap=1e9)
    assert audit(Model(LINE, Finder, "components", [[1]]), cleaned, Objective, Finder).verdict == "refuted"


def test_the_kernels_own_bracket_is_not_proved_twice():
    blind = offering(definite=lambda A, relations: [])
    assert in_audit(proved(), blind) == in_audit(remarked(proved(), notes=("wide",)), blind)


def test_a_bracket_keeps_copies_of_its_witnesses():
    L, triples, weights, relations = (
        np.array([[0.5]]),
        np.array([[0, 1, 2]]),
        np.array([1 / 16]),
        Exact([[1]]),
    )
    found = bracket(LINE, Objective, Finder, L, [Dual(triples, weights, relations)], 2)
    for array in (L, triples, weights, relations.ints):
        array[...] = 0
    assert (in_audit(replace(found)), found.relations.fraction()) == ((1 / 16, 3 / 16), 1)
