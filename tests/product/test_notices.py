"""Long work is never silent: notices for every caller, and progress on the command line."""

import logging
import queue
import re
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

import lmnncert
from lmnn_verify import stored
from lmnncert.api import bracketing
from lmnncert.cli import main
from lmnncert.data import bundled
from lmnncert.estimator import LMNN
from lmnncert.execution import cost, notices, progress

X, y = [[0, 0], [1, 0], [3, 1], [4, 2]], ["a", "a", "b", "b"]
RUN = lmnncert.solve(X, y, steps=2)
IRIS = str(bundled("iris"))

#: Each call, and the remedy that each of its notices must name.
CALLS = {
    "optimum": (lambda **given: lmnncert.optimum(RUN, **given), ["`time_limit`"]),
    "audit": (lambda **given: lmnncert.audit(RUN, metric=np.eye(2), **given), ["`gap`"]),
    "solve": (lambda **given: lmnncert.solve(RUN, steps=2, **given), ["`steps`"]),
    "verify": (lambda **given: lmnncert.verify(RUN, **given), ["`workers`"]),
    "mpmath": (lambda **given: lmnncert.verify(RUN, replay="mpmath", **given), ["replay='fast'"]),
    "certify": (lambda: lmnncert.certify(X, y, steps=2), ["PCA", "`workers`", "comparator='best'"]),
    "fit": (lambda: LMNN(1).fit(X, y), ["`time_limit`"]),
}

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("name", CALLS)
def test_a_job_is_announced_only_if_it_is_forecast_to_be_long(name, monkeypatch, caplog):
    call, remedies = CALLS[name]
    monkeypatch.setattr(notices, "PATIENCE", 1e6)
    threads = set(threading.enumerate())
    call()
    assert caplog.messages == [] and set(threading.enumerate()) <= threads
    monkeypatch.setattr(cost, "LONG", 0)
    call()
    for message, remedy in zip(caplog.messages, remedies, strict=True):
        assert "may take about" in message and remedy in message and "--" not in message


def test_a_time_limit_caps_the_forecast(monkeypatch, caplog):
    monkeypatch.setattr(cost, "optimum", lambda problem, gap: 7200)
    lmnncert.optimum(RUN, time_limit=100)
    lmnncert.optimum(RUN, time_limit=600)
    (message,) = caplog.messages
    assert "about 10 minutes" in message and "shorter `time_limit`" in message


@pytest.mark.parametrize("name", ["optimum", "solve", "verify"])
def test_a_job_that_turns_out_long_speaks_up_once(name, monkeypatch, caplog):
    call, (remedy,) = CALLS[name]
    heard = threading.Event()
    monkeypatch.setattr(notices, "PATIENCE", 1e-3)
    monkeypatch.setattr(notices.LOG, "filters", [lambda record: heard.set() or True])
    call(progress=lambda *_: heard.wait(120))  # the job lasts until the notice comes
    (message,) = caplog.messages
    assert "still under way" in message and remedy in message


def test_the_check_of_a_stored_proof_speaks_up_too(monkeypatch, caplog, tmp_path):
    lmnncert.save(lmnncert.optimum(RUN), tmp_path / "proof.npz")
    heard, check = threading.Event(), stored.check_proof
    monkeypatch.setattr(notices, "PATIENCE", 1e-3)
    monkeypatch.setattr(notices.LOG, "filters", [lambda record: heard.set() or True])
    monkeypatch.setattr(
        stored, "check_proof", lambda *given, **marks: heard.wait(120) and check(*given, **marks)
    )
    assert lmnncert.check_proof(tmp_path / "proof.npz", replay="mpmath").verdict == "certified"
    (message,) = caplog.messages
    assert "still under way" in message and "replay='fast'" in message


def test_a_job_that_was_announced_does_not_speak_again(monkeypatch, caplog):
    monkeypatch.setattr(notices, "PATIENCE", 1e-3)
    monkeypatch.setattr(cost, "LONG", 0)
    lmnncert.optimum(RUN, progress=lambda *_: time.sleep(2e-3))
    assert len(caplog.messages) == 1


def test_a_script_hears_on_standard_error_until_it_silences_the_logger():
    script = (
        "import logging, lmnncert; lmnncert.execution.cost.LONG = 0;"
        f"lmnncert.solve({X}, {y}, steps=1); logging.getLogger('lmnncert').setLevel(logging.ERROR);"
        f"lmnncert.verify(lmnncert.solve({X}, {y}, steps=1))"
    )
    done = subprocess.run(
        [sys.executable, "-Werror", "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout == "" and re.fullmatch(r"lmnncert: Solving may take .*\n", done.stderr)


def test_a_command_announces_each_job_once_with_flags(monkeypatch, capsys):
    monkeypatch.setattr(cost, "LONG", 0)
    main(["certify", IRIS, "--steps", "1", "--comparator", "optimum"])
    main(["optimum", IRIS, "--time-limit", "1e3"])
    said = [line for line in capsys.readouterr().err.splitlines() if "may take" in line]
    for line, flag in zip(said, ["--steps", "--comparator best", "--workers", "--time-limit"], strict=True):
        assert flag in line
    assert logging.getLogger("lmnncert").handlers == []


@pytest.fixture
def clock(monkeypatch):
    """Each look at it takes `tick` seconds."""
    clock = SimpleNamespace(now=0.0, tick=1.0)

    def monotonic():
        clock.now += clock.tick
        return clock.now

    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=monotonic))
    return clock


@pytest.mark.parametrize("terminal", [False, True])
def test_a_command_shows_the_width_as_it_narrows(terminal, clock, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    clock.tick = 60
    assert main(["optimum", IRIS]) == 0
    err = capsys.readouterr().err
    widths = [float(width) for width in re.findall(r"width about (\S+),", err)]
    assert widths[0] > 1e-3 and widths[-1] < 1e-6
    assert float(re.search(r"done in .* width at most (\S+) *\n$", err)[1]) <= 1e-6
    assert ("\r" in err) == terminal and (err[err.index("Proving") :].count("\n") == 1) == terminal


def test_the_line_moves_on_while_the_search_and_the_proof_report_nothing(clock, monkeypatch):
    lines, bracket = queue.SimpleQueue(), bracketing.bracket

    def slow_proof(*arguments):
        for _ in range(3):
            while "checking both ends" not in lines.get(timeout=120):
                pass
        return bracket(*arguments)

    clock.tick = 60
    monkeypatch.setattr(progress, "BEAT", 1e-3)
    monkeypatch.setattr(progress, "write", lines.put)
    monkeypatch.setattr(bracketing, "bracket", slow_proof)
    assert LMNN(1, verbose=True).fit(X, y).certificate_.verdict == "certified"


def test_a_log_gets_few_lines_but_no_long_silence(clock, capsys):
    clock.tick, times = 0, []
    report = progress.shown("Solving")
    for clock.now in range(1, 601):
        report(clock.now, 600)
        times += [clock.now] * len(capsys.readouterr().err.splitlines())
    assert len(times) < 20 and times[0] <= 5 and np.diff(times).max() <= 60 and times[-1] == 600


def test_the_estimator_shows_progress_only_if_verbose(clock, capsys):
    data = lmnncert.read_data(IRIS)
    LMNN().fit(data.X, data.y)
    assert capsys.readouterr() == ("", "")
    LMNN(verbose=1).fit(data.X, data.y)
    out, err = capsys.readouterr()
    assert out == "" and "asked for 1e-06" in err and "done in" in err


def test_a_long_diagnosis_does_not_hold_back_the_verdict(monkeypatch, caplog):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cost, "diagnosing", lambda problem: 3600)
    monkeypatch.setattr("lmnncert.diagnosis.diagnosed", interrupted)
    still = lmnncert.Run(RUN.X, RUN.y, RUN.targets, RUN.mu, [0.1], [np.eye(2)] * 2)
    with pytest.raises(KeyboardInterrupt) as caught:
        lmnncert.verify(still)
    (notice,) = caplog.messages
    assert "60 minutes. The run is refuted at step 0" in notice
    assert caught.value.__notes__[0].startswith("The run is refuted at step 0")
