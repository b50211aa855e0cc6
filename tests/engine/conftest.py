import pytest


@pytest.fixture(scope="session", autouse=True)
def _application_first():
    """The engine knows no Qt, so its tests also run where Qt cannot start."""
