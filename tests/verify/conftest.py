"""Fixtures for checks of tiny runs."""

import pytest

from lmnn_verify.filter import probe


@pytest.fixture
def probed_elsewhere(monkeypatch):
    """The probe of the floats has its own tests, and takes longer than a tiny check."""
    monkeypatch.setattr(probe, "flaw", lambda: None)
