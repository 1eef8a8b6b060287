"""Fixtures for replays of tiny runs."""

from dataclasses import replace

import pytest

from lmnn_verify import replay as module
from lmnn_verify.filter import probe


@pytest.fixture
def probed_elsewhere(monkeypatch):
    """The probe of the floats has its own tests, and takes longer than a tiny replay."""
    monkeypatch.setattr(probe, "flaw", lambda: None)


@pytest.fixture
def short_ranges(monkeypatch):
    """Step 0, and then all the others."""

    def tasks(run, task, workers):
        for a, b in ((0, 1), (1, run.T)):
            yield replace(task, start=a, M=run.M[a : b + 1], eta=run.eta[a:b])

    monkeypatch.setattr(module, "_tasks", tasks)
