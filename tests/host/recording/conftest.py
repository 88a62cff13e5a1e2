"""These tests use the fixtures of the replay tests."""

from tests.replay.conftest import record, recording, tape  # noqa: F401
