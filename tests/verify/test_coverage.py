"""The counts of steps that needed each part of a solver, and what the summary makes of them."""

import numpy as np
import pytest

import lmnncert
from lmnncert.testing import assert_certified
from support import oracle

REPLAYS = pytest.mark.parametrize("replay", ["fast", "mpmath"])
LINE = [[0], [1], [3]], ["A", "A", "B"]  # its one hinge is 1 − 8M


def one_step(M0, eta, mu=0.25):
    return lmnncert.solve(*LINE, targets=[(0, 1)], mu=mu, M0=[[M0]], eta=[eta])


def said(run, **options):
    return " ".join(lmnncert.summary(lmnncert.verify(run, **options)).split())


@REPLAYS
@pytest.mark.parametrize(
    ("M0", "eta", "mu", "needed"),
    [
        (0, 0.125, 0.25, {"hinges"}),
        (0.125, 0.125, 0.25, {"kinks"}),
        (0.125, 1, 0.25, {"kinks", "clipping"}),
        (0.125 + 2.0**-55, 0.125, 0.25, set()),
        (0.125 - 2.0**-56, 0.125, 0.25, {"hinges"}),
        (0.75, 1, 0.25, set()),  # Y is exactly 0
        (0.75, 1 + 2.0**-40, 0.25, set()),  # leaving out the projection would be within the tolerance
        (0.75, 1 + 2.0**-20, 0.25, {"clipping"}),
        (0, 0.125, 0, {"clipping"}),  # F has no hinges
    ],
)
def test_one_step(replay, M0, eta, mu, needed):
    result = lmnncert.verify(one_step(M0, eta, mu), replay=replay)
    moved = {"columns": int(result.run.M[1][0, 0] != M0)}
    assert result.coverage == {part: int(part in needed) for part in ("clipping", "hinges", "kinks")} | moved
    assert result.to_json()["coverage"] == result.coverage


@pytest.mark.quick_slice(seed=[0])
@REPLAYS
@pytest.mark.parametrize("seed", range(4))
def test_whole_runs_against_fractions(replay, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 3, (8, 3)), np.arange(8) % 2
    run = lmnncert.solve(X, y, k=2, mu=0.25, M0=np.eye(3), eta=2.0 ** -rng.integers(3, 9, 14))
    steps = [oracle.step(run, t) for t in range(run.T)]
    expected = {
        "clipping": sum(one.clipped > 1e-10 * one.scale for one in steps),
        "hinges": sum(max(one.hinges) > 0 for one in steps),
        "kinks": sum(0 in one.hinges for one in steps),
    }
    assert all(expected.values())
    assert lmnncert.verify(run, replay=replay).coverage == expected | {"columns": 3}


def test_a_step_needs_clipping_even_if_the_solver_left_it_out():
    result = lmnncert.verify(lmnncert.Run(*LINE, [(0, 1)], 0.25, [1], [[[0.25]], [[-0.5]]]))
    assert (result.verdict, result.coverage["clipping"]) == ("refuted", 1)


def test_the_summary_does_not_claim_what_was_never_exercised():
    text = said(one_step(1, 0.125))
    assert "clips the eigenvalues" not in text
    assert "Never tested: clipping and hinges." in text
    text = said(one_step(0.125, 1))
    assert "each step clips the eigenvalues" in text
    assert "clipping 1, hinges 0, kinks 1." in text and "Never tested: hinges." in text


def test_clipping_within_the_tolerance_is_not_denied():
    text = said(one_step(0.75, 1 + 2.0**-40))
    assert "each step is the theorem's" in text
    assert "no need to clip" not in text


def test_a_refuted_run_is_not_said_to_hide_bugs():
    text = said(lmnncert.Run(*LINE, [(0, 1)], 0.5, [0.125], [[[1]], [[2]]]))
    assert "swap" not in text


@REPLAYS
@pytest.mark.parametrize(("width", "tested"), [(2.0**-10, 2), (2.0**-20, 1), (0, 1)])
def test_a_column_counts_only_if_standing_still_in_it_would_be_noticed(replay, width, tested):
    """The second column's weight moves by 2⁻³ width², and the step may miss by about 2⁻³³."""
    a = np.array([1, width])
    run = lmnncert.Run([[0, 0], a], [0, 0], [(0, 1)], 0, [0.125], [np.eye(2), np.eye(2) - np.outer(a, a) / 8])
    result = lmnncert.verify(run, replay=replay)
    assert (result.coverage["columns"], result.varying_columns) == (tested, 2 if width else 1)
    if tested == result.varying_columns:
        assert assert_certified(run, require=("columns",), replay=replay) and "Only" not in said(run)
    else:
        assert "Only 1 of 2 columns" in said(run)
        with pytest.raises(AssertionError, match="tested too little"):
            assert_certified(run, require=("columns",), replay=replay)


def test_the_summary_says_when_mu_hides_a_swap():
    assert "swap" in said(one_step(0, 0.125, mu=0.5))
    assert "swap" not in said(one_step(0, 0.125))


def test_the_summary_says_when_no_iterate_beat_the_start():
    def run(M0):
        return lmnncert.solve(*LINE, targets=[(0, 1)], mu=0.25, M0=[[M0]], eta=[0.125, 0.125])

    assert "No iterate before M_2 beat the start" in said(run(0.125))
    assert "beat the start" not in said(run(0))
