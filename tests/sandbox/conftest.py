import pytest


@pytest.fixture(autouse=True)
def _built(sandbox):
    """Every test here uses the guest."""
