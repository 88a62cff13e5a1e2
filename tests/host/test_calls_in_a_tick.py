"""A call of the host from the game's own update gives its result, or raises with the cure."""

import json

import pytest

from modhost import Host, ModError, SyncHost
from tests.replay.ledger import Ledger, replayed


class Updating(Ledger):
    update = None

    def attach(self, context):
        super().attach(context)
        self.context = context
        context.on_tick(self._tick)
        context.commands.add("autosave", lambda file: context.save(file) and None)

    def _tick(self, dt):
        update, self.update = self.update, None
        if update:
            self.result = update()


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Updating()


def outcome(call):
    try:
        return call()
    except ModError as error:
        return str(error)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("snapshot", []),
        ("save", ["slot.json"]),
        ("restore", ["slot.json"]),
        ("command", ["split"]),
        ("install", ["new.lua"]),
    ],
)
def test_a_call_with_a_result_raises_and_its_cure_works(game, start, tmp_path, name, args):
    (tmp_path / "new.lua").write_text("")
    host = start()
    host.save("slot.json")
    game.update = lambda: outcome(lambda: getattr(host, name)(*args))
    host.tick()
    assert f"host.start(host.{name}, ...)" in game.result
    game.update = lambda: host.start(getattr(host, name), *args)
    host.tick()
    host.tick()
    assert game.result.done
    assert game.result.result() is not None


def test_a_call_with_no_result_happens_when_the_tick_has_ended(mods, game, start):
    mods.write("m.lua", "")
    host = start()
    game.update = lambda: host.unload("m")
    host.tick()
    assert host.mods["m"].state == "unloaded"


def saved_gold(path):
    return json.loads(path.read_text())["state"]["game"]["gold"]


def test_a_game_saves_from_its_own_update(game, start, tmp_path):
    host, game.gold = start(), 7
    game.update = lambda: game.context.save("auto.json")
    host.tick()
    assert (game.result.result(), saved_gold(tmp_path / "auto.json")) == ([], 7)


@pytest.mark.anyio
async def test_an_async_game_saves_from_its_own_update(game, mods, tmp_path):
    async with Host(game, mods) as host:
        game.gold, game.update = 7, lambda: game.context.save("auto.json")
        await host.tick()
        await host.tick()
    assert saved_gold(tmp_path / "auto.json") == 7


def test_an_autosave_that_fails_is_logged_and_the_game_goes_on(game, start, tmp_path, log):
    (tmp_path / "auto.json").mkdir()
    host = start()
    game.update = lambda: game.context.save("auto.json")
    host.tick()
    host.tick()
    assert [line for line in log() if line.startswith("not saved: auto.json")]


def test_a_replay_writes_no_autosave(game, mods, tmp_path, monkeypatch):
    with SyncHost(game, mods, record="run.jsonl") as host:
        for line in ("earn", "autosave auto.json", "earn"):
            host.command(line)
    (tmp_path / "auto.json").unlink()
    monkeypatch.setattr("tests.replay.ledger.Ledger", Updating)
    assert replayed("run.jsonl", mods).mismatch is None
    assert not (tmp_path / "auto.json").exists()
