"""A title screen, and a second game."""

import itertools

import anyio
import pytest

from modhost import Host, ModError, Replay, SyncHost
from modhost.tower import Tower
from tests.support import Arcade

MOD = """
    function awake(mod)
      mod.game:note("awake")
      mod:once("gift", function() mod.game:note("once") mod.storage.n = math.random(1e9) end)
    end
    function on_game_start(mod)
      mod.game:note("start")
      mod:every(1, function() mod.game:note("timer") end)
    end
    function on_tick() ticks = (ticks or 0) + 1 end
"""


def test_a_game_is_going_from_the_start_by_default(mods, game, start):
    mods.write("a.lua", MOD)
    host = start()
    host.reload("a")
    assert (host.in_game, game.notes) == (True, ["awake", "once", "start", "awake", "start"])


def test_each_new_game_restarts_the_mods_before_setup_and_starts_clean(mods, game, start):
    mods.write("a.lua", MOD)
    host, drawn = start(in_game=False), []
    host.tick(2)
    assert (host.in_game, game.take_notes()) == (False, ["awake"])
    for seed in (None, None, 5):
        host.new_game(lambda: game.note("setup"), seed)
        assert (host.clock.now, game.take_notes()) == (0, ["awake", "setup", "once", "start"])
        drawn.append(host.mods["a"].storage["n"])
        host.tick(1)
        assert game.take_notes() == ["timer"]
    assert (drawn[0] == drawn[1] != drawn[2], host.faults) == (True, [])


def test_the_title_has_none_of_the_games_timers_and_a_restore_begins_a_game(mods, game, start):
    mods.write("a.lua", MOD)
    host = start(in_game=False)
    host.new_game()
    host.tick(0.75)
    snapshot = host.snapshot()
    game.take_notes()
    host.end_game()
    host.tick(5)
    assert (host.in_game, game.notes, host.command("lua a ticks")) == (False, [], "2")
    with pytest.raises(ModError, match="no game is going"):
        host.snapshot()
    host.restore(snapshot)
    host.tick(0.3)
    assert (host.in_game, game.notes) == (True, ["awake", "start", "timer"])


def test_a_mod_whose_game_start_fails_leaves_nothing_and_tries_again_next_game(mods, game, start):
    source = """
        def on_game_start(mod):
            mod.storage["x"] = 1
            mod.game.paddle.add_hook(on_hit=lambda: mod.game.note("hit"))
            assert mod.game.paddle.width == 11
    """
    mods.write("a.py", source)
    mods.write("b/mod.toml", "depends = ['a']")
    mods.write("b/main.lua", MOD)
    host = start(in_game=False)
    host.new_game()
    game.paddle.hit()
    states = [each.state for each in host.mods.values()]
    assert (states, host.mods["a"].storage, len(host.faults)) == (["failed", "waiting"], {}, 1)
    assert "start" not in game.notes and "hit" not in game.notes  # noqa: PT018
    host.new_game(lambda: game.paddle.widen(1))
    assert [each.state for each in host.mods.values()] == ["loaded", "loaded"]


def test_a_setup_that_raises_leaves_the_title(mods, start):
    mods.write("a.lua", MOD)
    host = start(in_game=False)
    with pytest.raises(ZeroDivisionError):
        host.new_game(lambda: 1 / 0)
    assert (host.in_game, host.mods["a"].state) == (False, "loaded")


def test_the_towers_new_game_is_its_first_again_and_replays(mods, tmp_path):
    source = """
        mod.game.hero.map:spawn_enemy("slime", 6, 8)
        mod:once("gift", function() mod.game.hero.gold = 50 mod.storage.n = 1 end)
        mod.storage.n = mod.storage.n + 0
    """
    mods.write("a.lua", source)
    with SyncHost(tower := Tower(), mods, record=tmp_path / "tape") as host:
        first = host.snapshot().to_json()
        for line in ("up 3", "wait 2", "new"):
            host.command(line)
        assert (host.snapshot().to_json(), host.faults) == (first, [])
        host.command("up")
    assert replayed(tmp_path / "tape", Tower(), mods).host.game.serialize() == tower.serialize()


def replayed(tape, game, mods):
    async def play():
        async with Replay(tape, game, mods) as replay:
            await replay.play()
            return replay

    return anyio.run(play)


class Runner(Arcade):
    """A real-time game."""

    def __init__(self, keys=None):
        super().__init__()
        self.x, self.laps, self._keys = 0, 0, keys

    def attach(self, context):
        self.context, self.keys = context, context.input("keys", lambda: next(self._keys))
        context.on_tick(self.update)
        context.every(0.5, lambda: setattr(self, "laps", self.laps + 1))

    def update(self, dt):
        step, held = self.keys()
        self.x += step * self.paddle.width
        if "new" in held:
            self.context.new_game()

    def serialize(self):
        return [self.x, self.laps]

    def deserialize(self, data):
        self.x, self.laps = data


def test_a_real_time_game_replays_from_its_recorded_input(mods, tmp_path):
    mods.write("a.lua", "mod:after(1, function() error('once') end)")
    keys = [(n // 100, {"new"} if n == 250 else set()) for n in range(400)]
    with SyncHost(
        game := Runner(iter(keys)), mods, record=(tape := tmp_path / "tape"), in_game=False
    ) as host:
        host.new_game(lambda: setattr(game, "x", 7))
        for _ in keys:
            host.tick()
    assert (game.x, game.laps, tape.read_text().count('"input"')) == (6007, 12, 6)
    mods.write("a.lua", "")
    replay = replayed(tape, Runner(), mods)
    assert (replay.mismatch, replay.host.game.serialize()) == (None, [6007, 12])
    assert ["did not recur" in note and "once" in note for note in replay.notes()] == [True]
    mods.write("a.lua", "mod:after(2, function() mod.game.paddle.width = 1 end)")
    assert replayed(tape, Runner(), mods).mismatch.differences[0].startswith("game: recorded")


def test_a_command_in_the_tick_of_a_periodic_check_replays(mods, tmp_path):
    mods.write("a.lua", 'mod:command("count", function() mod.storage.n = mod.time end)')
    keys = itertools.repeat((0, ()))
    with SyncHost(Runner(keys), mods, record=(tape := tmp_path / "tape")) as host:
        for tick in range(1, 320):
            host.tick()
            if 298 < tick < 303:
                host.start(Host.command, host, "count")  # As the overlay does.
    assert ('"check"' in tape.read_text(), replayed(tape, Runner(), mods).mismatch) == (True, None)


def test_an_input_that_is_not_plain_data_is_refused(start):
    with pytest.raises(ModError, match="must be plain data"):
        start(Runner(iter([object()]))).tick()
