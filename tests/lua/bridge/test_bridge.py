import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal

import pytest

from modhost import Exposed, expose
from tests.support import Arcade, Paddle


class Colour(enum.Enum):
    RED = "red"


@expose
@dataclass(frozen=True)
class Score:
    points: int
    _hidden: int = 0


class Game(Arcade):
    title: Final[Exposed[str]] = "Arcade"

    @expose
    def give(self, name: str) -> object:
        return {
            "list": [10, None, "c"],
            "mapping": {"a": (1, 2), 5: None},
            "score": Score(3),
            "colour": Colour.RED,
        }[name]

    @expose
    def serve(self, x: int, y: int = 0, *, spin: bool = False) -> None:
        self.note(x, y, spin)

    @expose
    def steer(self, way: Literal["left", "right"], colour: Colour | None = None) -> None:
        self.note(way, colour)

    @expose
    def stack(self, rows: Sequence[list[int]], names: dict[str, float] | None = None) -> None:
        self.note(rows, names)

    @expose
    def pair(self, other: Paddle, cell: tuple[int, int]) -> None:
        self.note(other, cell)

    @expose
    def keep(self, fn: Callable[[int], int]) -> None:
        self.kept = fn

    @expose
    def peek(self, path: Path) -> str:
        return path.read_text()

    @expose
    def explode(self) -> None:
        raise KeyError("boom")


@pytest.fixture
def game():
    return Game()


@pytest.fixture
def lua(mods, game, start):
    """Runs Lua as a mod. Gives its notes, or the message of its fault."""

    def run(source):
        mods.write("a.lua", "local game, paddle = mod.game, mod.game.paddle\n" + source)
        host = start()
        if not host.faults:
            return game.notes
        assert host.faults[0].where == mods.line("a.lua", 2)
        return host.faults[0].message

    return run


def test_a_game_object_is_the_same_value_every_time(lua):
    assert lua(
        """local seen = { [paddle] = "mine" }
        paddle:add_hook { on_hit = function(p) game:note(seen[p], p == game.paddles[1]) end }
        paddle:hit()
        game:note(game:add_paddle() == paddle, #game.paddles)
        for i, p in ipairs(game.paddles) do game:note(i, p.width) end"""
    ) == [("mine", True), (False, 2), (1, 10), (2, 10)]


def test_python_values_arrive_as_lua_ones(lua):
    assert lua(
        """local list, mapping = game:give("list"), game:give("mapping")
        game:note(list[1], list[2], list[3], mapping.a[2], mapping[5])
        game:note(game:give("score").points, game:give("colour"), tostring(paddle))"""
    ) == [(10, None, "c", 2, None), (3, "red", "paddle")]


@pytest.mark.parametrize(
    ("call", "note"),
    [
        ("serve(3.0)", (3, 0, False)),
        ("serve(1, nil, { spin = true })", (1, 0, True)),
        ("serve(1, { y = 2 })", (1, 2, False)),
        ("serve { x = 1, spin = true }", (1, 0, True)),
        ("serve(1, 2, {})", (1, 2, False)),
        ("steer('left', 'red')", ("left", Colour.RED)),
        ("stack({ { 1, 2.0 }, {} }, {})", ([[1, 2], []], {})),
        ("stack({}, { a = 1.5 })", ([], {"a": 1.5})),
    ],
)
def test_arguments_are_fitted_to_the_annotations(lua, call, note):
    assert repr(lua(f"game:{call}")) == repr([note])


def test_objects_and_tuples_pass_as_arguments(lua, game):
    assert lua("game:pair(paddle, { 1, 2 })") == [(game.paddle, (1, 2))]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("paddle.widen(2)", "Call it with a colon, as in paddle:widen(...)."),
        ("game.pair(paddle, { 1, 2 })", "'pair' is a method of a game. Call it with a colon."),
        ("paddle:widn(2)", "a paddle has no member 'widn'. Did you mean 'widen'?"),
        ("print(paddle.secret)", "a paddle has no member 'secret'."),
        ("print(game:give('score')._hidden)", "a score has no member '_hidden'."),
        ("paddle.colour = 1", "Keep your own data in a table with the object as key."),
        ("paddle.width = 1.5", "'width' must be an integer, not 1.5."),
        ("game.title = 'x'", "'title' of a game is read-only."),
        ("game:give('score').points = 1", "'points' of a score is read-only."),
        ("paddle:widen('2')", "widen(by): 'by' must be an integer, not '2'."),
        ("paddle:widen(true)", "'by' must be an integer, not true."),
        ("paddle:widen()", "widen(by) needs its argument 'by'."),
        ("paddle:widen(1, 2)", "takes 1 argument by position, not 2."),
        ("game:serve(1, { spinn = true })", "has no argument 'spinn'. Did you mean 'spin'?"),
        ("game:steer('lef')", "one of 'left', 'right', not 'lef'. Did you mean 'left'?"),
        ("game:stack { { 'x' } }", "but holds 'x'."),
        ("game:pair(game, { 1, 2 })", "'other' must be a paddle, not a game."),
        ("game:keep(3)", "'fn' must be a function, not 3."),
        ("game:explode()", "KeyError: 'boom'"),
        ("game:note(coroutine.create(print))", "a coroutine cannot be passed to the game."),
        ("local t = {} t.t = t game:note(t)", "a table that contains itself"),
        ("game:peek('/etc/hostname')", "is outside the mod"),
        ("error({ code = 1 })", "(error object is a table value)"),
        ("error(setmetatable({}, { __tostring = function() return 'mine' end }))", "mine"),
        ("paddle:smash()", "mod:spawn"),
    ],
)
def test_a_mistake_is_an_error_at_its_line_with_its_cure(lua, source, message):
    assert message in lua(source)


def test_a_path_argument_is_resolved_inside_the_mod(mods, game, start):
    mods.write("a/note.txt", "mine")
    mods.write("a/main.lua", "mod.game:note(mod.game:peek('note.txt'))")
    start()
    assert game.notes == ["mine"]


def test_a_python_exception_is_only_text_to_pcall(lua):
    assert lua("game:note(pcall(function() game:explode() end))") == [
        (False, "a.lua:2: KeyError: 'boom'")
    ]


def test_using_a_disposed_object_says_so(mods, game, start):
    mods.write(
        "a.lua",
        """
        local p = mod.game.paddle
        mod:command('x', function()
          mod.game:note(p.disposed) p:widen(1)
        end)
        """,
    )
    host = start()
    game.paddle.dispose()
    assert host.command("x").startswith(f"a: {mods.line('a.lua', 3)}: this paddle is disposed")
    assert game.notes == [True]


def test_a_function_that_the_game_keeps_runs_as_its_mod_and_dies_with_it(mods, game, start):
    mods.write("a.lua", "mod.game:keep(function(n) return 10 // n end)")
    host = start()
    assert (game.kept(2), game.kept(0)) == (5, None)
    assert host.faults[0].where == mods.line("a.lua", 1)
    host.unload("a")
    assert game.kept(2) is None


def test_a_fault_has_the_mods_frames_and_none_of_the_hosts(mods, game, start):
    mods.write(
        "a.lua",
        """
        local function inner()
          mod.game.paddle:widen("x")
        end
        mod.game.paddle:add_hook {
          on_hit = function()
            inner()
          end,
        }
        """,
    )
    host = start()
    game.paddle.hit()
    assert host.faults[0].trace.splitlines() == [
        f"{mods.line('a.lua', 2)}: in function 'inner'",
        f"{mods.line('a.lua', 6)}: in function <a.lua:5>",
    ]


def test_a_long_file_name_still_gives_file_and_line(mods, start):
    name = "模组" * 20 + ".lua"
    mods.write(name, "local x\nx.y = 1")
    (fault,) = start().faults
    assert (fault.where, fault.message[:16]) == (mods.line(name, 2), "attempt to index")


def test_a_wait_passes_through_the_mods_own_coroutines(mods, game, start):
    mods.write(
        "a.lua",
        """
        local numbers = coroutine.wrap(function()
          for i = 1, 2 do mod:wait(1) coroutine.yield(i) end
        end)
        mod:spawn(function() for i in numbers do mod.game:note(i) end end)
        """,
    )
    host = start()
    host.tick(1)
    assert game.notes == [1]
    host.tick(1)
    assert (game.notes, host.faults) == ([1, 2], [])


def test_a_sync_hook_cannot_wait_even_when_a_task_fired_it(mods, start):
    mods.write(
        "a.lua",
        """
        mod.game.paddle:add_hook { on_hit = function() mod:wait(1) end }
        mod:spawn(function() mod.game.paddle:hit() mod:wait(1) mod.storage.done = true end)
        """,
    )
    host = start()
    host.tick(1)
    assert ["mod:spawn" in fault.message for fault in host.faults] == [True]
    assert host.mods["a"].storage == {"done": True}


def test_the_environment_has_no_files_programs_or_python(lua):
    assert lua(
        "game:note(io, python, dofile, loadfile, os.execute, os.remove, os.getenv, string.dump)"
    ) == [(None,) * 8]
