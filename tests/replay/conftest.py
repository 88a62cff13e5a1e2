import pytest

from modhost import SyncHost
from tests.replay.ledger import Ledger


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def recording(tape, mods, monkeypatch, tmp_path):
    """Gives a host to enter, which records to `tape`."""
    monkeypatch.chdir(tmp_path)
    return lambda game=Ledger, **options: SyncHost(game(), mods, record=tape, **options)


@pytest.fixture
def record(recording):
    def play(*lines, **options):
        with recording(**options) as host:
            for line in lines:
                host.command(line)
        return host

    return play
