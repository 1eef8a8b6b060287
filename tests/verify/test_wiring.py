"""Every step gets its turn, and every check that fails reaches the verdict."""

import re
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from lmnn_verify.bracket import upper_bracket
from lmnn_verify.checks import EXACT, Steps
from lmnn_verify.conclusion import Conclusion
from lmnn_verify.engine import engine
from lmnn_verify.filter.engine import FastEngine
from lmnn_verify.ledger import Ledger
from lmnn_verify.replay import replay
from lmnn_verify.stretch import Stretch

from lmnn_verify import ranges
from lmnn_verify import replay as module
from lmnn_verify.filter import probe
from lmnn_verify.input.errors import InputError
from lmnn_verify.kernel.hypotheses import Problem
from lmnn_verify.kernel.objective import Objective
from lmnn_verify.numbers.exact import Exact
from support import literal
from support.cases import changed, honest
from support.literal import from_exact
from support.tiny_runs import LINE, ROUNDED, ZIGZAG, methods, plane, replayed

pytestmark = pytest.mark.usefixtures("probed_elsewhere")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tolerance": -1}, "tolerance is -1"),
        ({"precision": "half"}, "precision is 'half'"),
        ({"method": "guess"}, "must be fast or mpmath"),
        ({"comparator": np.eye(2)}, "has shape (2, 2)"),
        ({"comparator": [[np.nan]]}, "the comparator[0, 0] is nan"),
        *(
            (
                {"comparator": upper_bracket(changed(ZIGZAG, **other).problem, [[1]], 1, "mpmath")},
                "another problem",
            )
            for other in ({"X": [[0], [1], [4]]}, {"mu": 0.5}, {"targets": [(1, 0)]}, {"y": [0, 0, 0]})
        ),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        replay(ZIGZAG, **options)


def test_untrusted_floats_leave_everything_to_mpmath(monkeypatch):
    monkeypatch.setattr(probe, "flaw", lambda: "rounding is odd")
    with pytest.warns(RuntimeWarning, match="rounding is odd"):
        assert replay(ZIGZAG).replay == "mpmath"


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("method", ["mpmath", "fast"])
def test_the_ranges_hold_every_step_once(workers, method):
    for T in (1, 2, 11, 200):
        run = SimpleNamespace(T=T, M=np.arange(T + 1), eta=np.arange(T), problem=LINE)
        tasks = list(module._tasks(run, ranges.Task(*[None] * 3, method, *[None] * 6), workers))
        assert [t for task in tasks for t in task.eta] == list(range(T))
        assert all(
            task.M.tolist() == [task.start, *task.eta + 1] and 0 < len(task.eta) <= 64 for task in tasks
        )


@pytest.mark.parametrize(
    "mangle",
    [
        lambda first, rest: [],
        lambda first, rest: [first],
        lambda first, rest: [rest, first, rest],
        lambda first, rest: [first, first, rest],
        lambda first, rest: [first, replace(rest, token="another run")],
        lambda first, rest: [first, replace(rest, entries=rest.entries[:1])],
    ],
)
def test_a_step_that_nobody_checked_is_never_certified(mangle, short_ranges):
    result = replay(ZIGZAG, method="mpmath", mapper=lambda check, tasks: mangle(*map(check, tasks)))
    assert (result.verdict, set(result.checks.values()), set(result.values)) == (
        "undecided",
        {"undecided"},
        {"B_data"},
    )
    assert result.steps_checked < 3


def test_answers_about_one_replay_do_not_cover_another():
    kept = []
    assert replay(ZIGZAG, method="mpmath", mapper=lambda check, tasks: kept.extend(map(check, tasks)) or kept)
    assert replay(ZIGZAG, method="mpmath", mapper=lambda check, tasks: kept).verdict == "undecided"


def test_the_average_meets_the_hinges_of_every_range(short_ranges):
    # The hinge is active at M_0 alone, and at the average.
    assert replayed(honest(LINE, [[0]], [0.25, 2.0**-6])).certified


def spoil(monkeypatch, name, value):
    method = getattr(Steps, name)
    if callable(method):
        monkeypatch.setattr(Steps, name, lambda *arguments: value(method(*arguments)))
    else:
        monkeypatch.setattr(Steps, name, property(lambda steps: value(method.func(steps))))


@methods
@pytest.mark.parametrize("where", ["gradient_bound", "convexity at the next", "convexity at Z", "descent"])
def test_a_lemma_that_fails_by_a_hair_leaves_the_run_undecided(method, where, monkeypatch):
    # Without the hair, each of these is an equality.
    run, hair = plane(np.diag([2, 1]), np.diag([1, 1])), 2.0**-200
    if where == "gradient_bound":
        monkeypatch.setattr(Objective, "B", Exact(1) - hair)
    elif where == "descent":
        spoil(monkeypatch, "descent_slack", lambda slack: slack - 2.0**-30)  # past the fast ε
    elif where == "convexity at Z":
        run = honest(Problem(LINE.X, LINE.y, LINE.targets, 1), [[0]], [0.125])
        slack = Conclusion._convexity
        monkeypatch.setattr(Conclusion, "_convexity", lambda *arguments: slack(*arguments) - hair)
    else:
        run = honest(LINE, [[0.125]], [0.0625])  # from the kink, whose tangent is not F beyond it
        spoil(monkeypatch, "convexity_next", lambda slack: slack - 3 / 32 - hair)
    result, check = replay(run, method=method), where.split()[0]
    assert (result.verdict, result.first_failure.step, result.first_failure.check) == ("undecided", 0, check)
    assert result.checks[check] == "refuted"
    assert f"`{check}` fails at step 0" in result.first_failure.message


def test_a_refutation_that_exact_arithmetic_denies_is_an_error(monkeypatch):
    enter = Ledger.enter
    monkeypatch.setattr(
        Ledger, "enter", lambda ledger, entry: enter(ledger, replace(entry, failures={"update": 1}))
    )
    with pytest.raises(RuntimeError, match="disagree at step 1"):
        replay(ZIGZAG)


def test_the_average_is_taken_between_true_bounds(short_ranges, monkeypatch):
    given, average = [], FastEngine.average
    monkeypatch.setattr(FastEngine, "average", lambda *ends: given.extend(ends[1:3]) or average(*ends))
    replay(ROUNDED)
    total = sum(Fraction(eta) * literal.symmetric(M) for eta, M in zip(ROUNDED.eta, ROUNDED.M, strict=False))
    low, high = map(from_exact, given)
    assert ((low <= total) & (total <= high) & (high - low < 1e-12)).all()


def test_the_first_failure_of_any_check_is_named_even_if_later_ranges_are_lost(short_ranges):
    run = plane(*(np.diag([m, 1]) for m in (5, 1, -1)))
    for mapper in (map, lambda check, tasks: [check(next(tasks))]):
        result = replay(run, method="mpmath", mapper=mapper)
        assert (result.verdict, result.first_failure.step) == ("refuted", 0)


def test_one_open_check_is_enough_to_withhold_the_certificate(monkeypatch):
    statuses = module._statuses
    monkeypatch.setattr(module, "_statuses", lambda found: statuses(found) | {"descent": "undecided"})
    assert replay(plane(np.eye(2), np.diag([0, 1])), method="mpmath").verdict == "undecided"


@pytest.mark.parametrize(("method", "pieces"), [("mpmath", [7, 8, 8, 9, 9, 10]), ("fast", [7, 8, 9, 10])])
def test_pieces_are_numbered_through_the_whole_run(method, pieces):
    stretches = list(Stretch.cover(engine(method, LINE), 7, ZIGZAG.M[:], ZIGZAG.eta))
    assert [piece for stretch in stretches for piece in stretch.entry.pieces] == pieces
    assert stretches[0].exact(0).eps.sum().fraction() == stretches[0].steps.eps[0].bounds()[1].fraction()


@pytest.mark.parametrize(("m", "eta"), [(1, 2.0**300), (2.0**-120, 2.0**-120)])
def test_steps_that_are_too_long_or_too_short_for_the_filter_are_taken_exactly(m, eta):
    stretches = Stretch.cover(engine("fast", LINE), 0, np.full((3, 1, 1), m * 1.0), np.array([1, eta]))
    assert [stretch.entry.arithmetic for stretch in stretches] == [EXACT] * 2
