"""What a newcomer tries first either works, or is answered with the right spelling."""

import asyncio
from dataclasses import dataclass
from functools import cached_property

import pytest

from modhost import EventChain, Host, ModError, SyncHost, expose
from tests.support import Arcade


@pytest.mark.parametrize(
    ("file", "source", "cure"),
    [
        ("a.lua", "local function awake(mod) end", "Remove the word 'local'"),
        ("a.lua", "return { awake = function(mod) end }", "function awake(mod)"),
        ("a.lua", "for e in mod.events:queue('q').reader do end", "in ipairs("),
        ("a.lua", "mod:script('s', { say 'hi' })", "mod.actions.say"),
        ("a.lua", "mod:script('s', { mod:menu 'hi' })", "It has: actions,"),
        ("a.lua", "mod:script('s', { { say = 'hi' } })", "from mod.actions"),
        ("a.lua", "local s = {} s:on('add', print)", "what mod.services:register returns"),
        ("a.lua", "Signal()", "mod.events:new_signal()"),
        ("a.py", "def awake(mod): mod.evnts", "Did you mean"),
        ("a.py", "def awake(mod): mod.events.queue('q').send(1)", "It has: reader, writer."),
        ("a.py", "def awake(mod): mod.spawn(print, 1)", "Call it as spawn(fn, transient=False)."),
        ("a.py", "def awake(mod): mod.events.emit('e', x=1)", "emit(name_or_event, data=None)"),
        ("a.py", "def awake(mod): mod.spawn(lambda: (yield))", "await mod.wait"),
    ],
)
def test_a_wrong_guess_fails_at_its_line_with_the_cure(mods, start, file, source, cure):
    mods.write(file, source)
    (fault,) = start().faults
    assert fault.where.endswith(f"{file}:1")
    assert cure in fault.message


@pytest.mark.parametrize(
    "source",
    [
        "local function awake() mod.game:note('up') end awake()",
        "local M = {} function M.awake() mod.game:note('up') end awake = M.awake return M",
    ],
)
def test_a_local_awake_that_is_used_loads(mods, game, start, source):
    mods.write("a.lua", source)
    assert (start().faults, game.notes) == ([], ["up"])


def test_script_actions_come_from_modhost_and_hide_no_builtin(mods, game, start):
    mods.write(
        "a.py",
        """
        from modhost import *
        from modhost import all as together
        def awake(mod):
            mod.script("s", [label("top"), together(wait(1), wait(2)), say("hi")])
            mod.game.note(all([]), any([]))
        """,
    )
    assert (start().faults, game.notes) == ([], [(True, False)])


def test_a_plain_event_converts_to_a_dict():
    assert dict(EventChain().emit({"damage": 3})) == {"damage": 3}


def test_lua_reads_an_exposed_cached_property(mods, start):
    class Game(Arcade):
        @cached_property
        @expose
        def title(self) -> str:
            return "Pong"

    mods.write("a.lua", "mod.game:note(mod.game.title)")
    assert start(Game()).game.notes == ["Pong"]


@pytest.mark.parametrize("kind", [staticmethod, classmethod])
def test_an_exposed_method_without_self_is_refused(mods, start, kind):
    class Game(Arcade):
        roll = kind(expose(lambda *_: 4))

    mods.write("a.lua", "mod.game:roll()")
    (fault,) = start(Game()).faults
    assert f"Game.roll cannot be exposed as a {kind.__name__}" in fault.message


@dataclass
class Point:
    x: int
    y: int


class Aiming(Arcade):
    @expose
    def aim(self, at: Point) -> None:
        self.note(at)

    @expose
    def step(self, by: tuple[int, int], fast: bool = False) -> None:
        self.note(by)


@pytest.mark.parametrize("table", ["{ x = 1, y = 2 }", "{ at = { x = 1, y = 2 } }"])
def test_a_trailing_table_serves_as_a_dataclass(mods, start, table):
    mods.write("a.lua", f"mod.game:aim {table}")
    assert start(Aiming()).game.notes == [Point(1, 2)]


def test_named_keys_for_a_tuple_are_answered_with_its_shape(mods, start):
    mods.write("a.lua", "mod.game:step({ x = 1, y = 2 }, true)")
    (fault,) = start(Aiming()).faults
    assert "must be {an integer, an integer}, not a table with named keys." in fault.message


def test_entering_a_host_the_other_way_names_the_right_one(mods, game):
    async def enter():
        async with SyncHost(game, mods):
            pass

    with pytest.raises(ModError, match="use SyncHost"), Host(game, mods):
        pass
    with pytest.raises(ModError, match="use Host"):
        asyncio.run(enter())


def test_entering_a_sync_host_again_is_refused(mods, game):
    with SyncHost(game, mods) as host:
        with pytest.raises(ModError, match="entered once"), host:
            pass
        host.tick(1)
        assert host.clock.now == 1
    with pytest.raises(ModError, match="entered once"), host:
        pass


def test_running_a_coroutine_says_to_pass_its_function(game, start):
    with pytest.raises(ModError, match=r"run\(fn, \*args\)"):
        start().run(game.paddle.smash())


def test_a_list_of_folders_is_refused(mods, game):
    with pytest.raises(ModError, match="one folder"):
        SyncHost(game, [mods])
