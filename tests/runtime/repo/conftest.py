import pytest

import runtime
from runtime.repo import survey


@pytest.fixture(scope="session")
def model():
    return runtime.load("code")


@pytest.fixture
def settled(monkeypatch):
    """Files count as old at once, so that tests reach the path that trusts their status."""
    monkeypatch.setattr(survey, "SETTLING_NANOSECONDS", 0)
