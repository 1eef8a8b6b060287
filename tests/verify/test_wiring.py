"""Every step gets its turn, whatever the cuts and whatever the workers answer."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from lmnn_solver.witnesses import Finder
from lmnn_verify.filter import probe
from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.summary import merge
from lmnn_verify.objective.exact import Objective
from lmnn_verify.replays import require_replay
from support.cases import changed
from support.checker import bracket
from support.tiny_runs import ZIGZAG, checked, named, plane, replays

pytestmark = pytest.mark.usefixtures("probed_elsewhere")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tolerance": -1}, "tolerance is -1"),
        ({"precision": "half"}, "precision is 'half'"),
        ({"comparator": np.eye(2)}, "has shape (2, 2)"),
        ({"comparator": [[np.nan]]}, "the comparator[0, 0] is nan"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        checked(ZIGZAG, **options)


def test_there_are_two_replays():
    assert [checked(ZIGZAG, require_replay(name)).replay for name in ("fast", "mpmath")] == ["fast", "mpmath"]
    with pytest.raises(InputError, match="replay is 'guess', but it must be"):
        require_replay("guess")


@pytest.mark.parametrize(
    "other", [{"X": [[0], [1], [4]]}, {"mu": 0.5}, {"targets": [(1, 0)]}, {"y": [0, 0, 0]}], ids=str
)
def test_the_optimum_of_another_problem_is_refused(other):
    with pytest.raises(InputError, match="another problem"):
        checked(ZIGZAG, comparator=bracket(changed(ZIGZAG, **other).problem, Objective, Finder, [[1]], [], 1))


def test_the_hypotheses_are_checked_again_on_whatever_is_given():
    names = ("X", "y", "targets", "mu", "M", "precision")
    unchecked = SimpleNamespace(eta=-ZIGZAG.eta, **{name: getattr(ZIGZAG, name) for name in names})
    with pytest.raises(InputError, match="positive step sizes"):
        checked(unchecked)


def test_untrusted_floats_leave_everything_to_mpmath(monkeypatch):
    monkeypatch.setattr(probe, "flaw", lambda: "rounding is odd")
    with pytest.warns(RuntimeWarning, match="rounding is odd"):
        assert checked(ZIGZAG).replay == "mpmath"


@pytest.mark.parametrize(
    ("cuts", "starts"), [((), [0]), ((1,), [0, 1]), ((2, 2, 1), [0, 1, 2]), ((-1, 0, 3, 4), [0])], ids=str
)
def test_the_ranges_hold_every_step_once(cuts, starts):
    given = []
    result = checked(
        ZIGZAG, "mpmath", cuts=cuts, mapper=lambda check, tasks: given.extend(tasks) or map(check, given)
    )
    assert (result.verdict, [task.start for task in given]) == ("certified", starts)
    assert [size for task in given for size in task.eta] == ZIGZAG.eta.tolist()


@replays
@pytest.mark.parametrize(
    ("mangle", "done"),
    [
        (lambda first, rest: [], 0),
        (lambda first, rest: [first], 1),
        (lambda first, rest: [rest], 0),
        (lambda first, rest: [rest, first, rest], 0),
        (lambda first, rest: [first, first, rest], 1),
        (lambda first, rest: [first, replace(rest, summary=checked(ZIGZAG).total)], 1),
    ],
)
def test_a_step_that_nobody_checked_is_never_certified(replay, mangle, done):
    result = checked(ZIGZAG, replay, cuts=[1], mapper=lambda check, tasks: mangle(*map(check, tasks)))
    assert (named(result), result.steps_checked) == (("undecided", "UNCHECKED", done), done)
    assert (set(result.checks.values()), set(result.values)) == ({"undecided"}, {"B_data"})
    assert (result.best_index, result.comparator, result.first_failure) == (None, None, None)
    assert (result.not_psd, result.steps_below_tolerance) == ((), 0)
    assert f"steps from {done} on" in result.reason


def test_answers_about_one_check_do_not_cover_another():
    kept = []
    assert checked(ZIGZAG, "mpmath", mapper=lambda check, tasks: kept.extend(map(check, tasks)) or kept)
    assert checked(ZIGZAG, "mpmath", mapper=lambda check, tasks: kept).verdict == "undecided"


def test_workers_that_are_lost_in_the_exact_pass_cost_the_certificate():
    mappers = [lambda check, tasks: [], map]
    at_the_limit = plane(np.diag([2, 1]), np.diag([1, 1]))  # which no enclosure of W can show
    assert named(checked(at_the_limit, mapper=lambda *work: mappers.pop()(*work)))[1] == "UNCHECKED"


@replays
@pytest.mark.parametrize("mapper", [map, lambda check, tasks: [check(next(tasks))]], ids=["all", "one"])
def test_the_first_failure_is_named_even_if_later_ranges_are_lost(replay, mapper):
    run = plane(*(np.diag([m, 1]) for m in (5, 1, -1)))
    result = checked(run, replay, cuts=[1], mapper=mapper)
    assert (named(result), result.checks["update"]) == (("refuted", "MISSED", 0), "refuted")


@replays
@pytest.mark.parametrize("t", range(5))
@pytest.mark.parametrize("cuts", [(), (2, 3)])
def test_the_first_of_several_bad_steps_is_named(replay, t, cuts):
    M = np.array([np.diag([9.0 - step, 1]) for step in range(6)])
    M[[t + 1, 5], 1, 1] += 1
    assert named(checked(plane(*M), replay, cuts=cuts)) == ("refuted", "MISSED", t)


def test_summaries_merge_only_in_order_and_within_one_check():
    one, other = checked(ZIGZAG), checked(ZIGZAG)
    assert merge(one.setting, 0, [one.total]).steps == range(3)
    for start, parts in ((1, [one.total]), (0, [one.total] * 2), (0, [other.total])):
        with pytest.raises(RuntimeError, match="was due"):
            merge(one.setting, start, parts)
