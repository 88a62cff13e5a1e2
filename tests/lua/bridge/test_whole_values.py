"""A value arrives as it left, or the line that passed it is an error."""

import enum
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy
import pytest

from modhost import Event, Exposed, Limits, expose, hookable
from tests.support import Arcade


class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


class Point(NamedTuple):
    x: int
    y: int


class Colour(tuple):
    pass


@expose
@dataclass(frozen=True)
class Move:
    way: str
    far: int
    note: str | None = None


class Game(Arcade):
    mood: Exposed[Mood] = Mood.CALM
    home: Exposed[Point] = Point(3, 4)
    colour: Exposed[Colour] = Colour((255, 0, 0))
    data: Exposed[bytes] = b""
    text: Exposed[str] = ""
    anything: Exposed[Any] = None
    move: Exposed[Move] = Move("up", 1)
    slots: Exposed[list[str | None]]
    either: Exposed[dict[int, int] | list[int]]
    huge: Exposed[int] = 2**63

    @expose
    def gaps(self) -> list[str | None]:
        return [None, "b", None]

    @expose
    def step(self, far: int) -> Move:
        return Move("left", far)

    @expose
    def quit(self) -> None:
        raise SystemExit(3)


@pytest.fixture
def game():
    return Game()


@pytest.mark.parametrize(("field", "code", "expected"), [
    ("mood", "2", Mood.CROSS),
    ("mood", "'CROSS'", Mood.CROSS),
    ("home", "{game.home.y, game.home[1]}", Point(4, 3)),
    ("home", "{x = 1, y = 2}", Point(1, 2)),
    ("home", "game.home", Point(3, 4)),
    ("colour", "game.colour", Colour((255, 0, 0))),
    ("data", "'\\xff\\x80\\0'", b"\xff\x80\0"),
    ("slots", "game:gaps()", [None, "b", None]),
    ("slots", "{}", []),
    ("either", "{5, 6}", [5, 6]),
    ("either", "{[2] = 6}", {2: 6}),
    ("move", "game:step(5)", Move("left", 5)),
    ("huge", "math.mininteger", -(2**63)),
])  # fmt: skip
def test_a_value_arrives_whole(notes, game, field, code, expected):
    notes(f"game.{field} = {code}")
    assert (got := getattr(game, field), type(got)) == (expected, type(expected))


@pytest.mark.parametrize(("code", "problem"), [
    ("game.text = '\\xff'", "not valid UTF-8"),
    ("game.mood = 'ANGRY'", "cannot be 'ANGRY'"),
    ("print(game.huge)", "64 bits"),
    ("game.huge = 2^63", "must be an integer"),
    ("game.move.far = 2", "read-only"),
    ("print(game.move.fra)", "has no member 'fra'"),
])  # fmt: skip
def test_what_cannot_arrive_whole_is_an_error(refusal, code, problem):
    assert problem in refusal(code)


def test_bytes_pass_through_any_and_between_mods(mods, notes):
    mods.write("0echo.lua", "mod:export('echo', function(...) return ... end)")
    code = """local raw = "\\xff\\xed\\xa0\\x80é"
    game.anything = {raw}
    game:note(game.anything[1] == raw, mod:api("0echo").echo({[raw] = raw})[raw] == raw)"""
    assert notes(code) == [(True, True)]


def test_a_services_bytes_survive_a_save(play, game, tmp_path):
    host = play(
        """mod.services:register("vault", {
          serialize = function() return {["\\xfe"] = "\\xff\\x80"} end,
          deserialize = function(data) game:note(data["\\xfe"] == "\\xff\\x80") end,
        })"""
    )
    host.save(tmp_path / "save")
    host.restore(tmp_path / "save")
    assert (set(game.notes), host.faults) == ({True}, [])


@pytest.mark.parametrize("far", [1, 2**63])
@pytest.mark.parametrize("parameters", ["move, _", "_, move"])
def test_a_record_crosses_anywhere_among_the_arguments(play, game, parameters, far):
    host = play(f"game.anything = function({parameters}) game:note(move.far, move.note, move) end")
    moves = [Move("up", 0), Move("up", far)]
    for move in moves:
        game.anything(*[move if name == "move" else 0 for name in parameters.split(", ")])
    arrived = moves if far == 1 else moves[:1]
    assert game.notes == [(move.far, None, move) for move in arrived]
    assert ["64 bits" in fault.message for fault in host.faults] == [True] * (far > 1)


def test_records_need_no_handles(notes):
    code = "local all = {} for i = 1, 500 do all[i] = game:step(i) end "
    code += "game:note(all[9] == game:step(9))"
    assert notes(code, limits=Limits(handles=100)) == [True]


BANK = """
local Account = {}
Account.__index = Account
function Account:pay(amount) self.gold = self.gold + amount return self.gold, "paid" end
function Account:pay_later(amount) mod:wait(1) return self:pay(amount) end
function Account:fail() error("no credit") end
local account = setmetatable({ gold = 0, log = {} }, Account)
mod:export("account", function() return account end)
mod:export("blank", function() return setmetatable({}, Account) end)
mod:export("is_mine", function(t) return rawequal(t, account), account.gold, #account.log end)
mod:export("data", function() return account.log end)
mod:export("buy", function() return nil, "no gold", nil end)
"""


@pytest.fixture
def bank(mods):
    mods.write("0bank.lua", BANK)


def test_lua_uses_another_mods_table_by_reference(bank, notes):
    code = """local bank = mod:api("0bank")
    local account = bank.account()
    game:note(account:pay(2))
    table.insert(account.log, "shared")
    table.insert(bank.data(), "copied")
    game:note(bank.is_mine(account))
    game:note(account == bank.account(), getmetatable(account), select("#", bank.buy()))
    for key in pairs(account) do game:note(key) end"""
    assert notes(code) == [(2, "paid"), (True, 2, 1), (True, False, 3), "gold", "log"]


def test_python_uses_a_mods_table_by_reference(bank, mods, start, game):
    mods.write(
        "user.py",
        """
        def awake(mod):
            bank = mod.api("0bank")
            account = bank.account()
            account.gold = 5
            mod.game.note(account.pay(2), bank.is_mine(account), bank.buy(), bool(bank.blank()))
        """,
    )
    assert start().faults == []
    assert game.notes == [((7, "paid"), (True, 7, 0), (None, "no gold", None), True)]


def test_a_shared_tables_method_can_wait(bank, play, game):
    host = play("mod:spawn(function() game:note(mod:api('0bank').account():pay_later(3)) end)")
    host.tick(0.5)
    assert game.notes == []
    host.tick(1)
    assert (game.notes, host.faults) == ([(3, "paid")], [])


def test_a_shared_methods_error_names_both_lines(bank, mods, refusal):
    message = refusal("mod:api('0bank').account():fail()")
    assert f"{mods.line('0bank.lua', 5)}: no credit" in message


@pytest.mark.parametrize("use", ["print(account.gold)", "account.gold = 1", "pay(account, 1)"])
def test_a_shared_table_is_an_error_after_its_owner_unloads(bank, play, use):
    host = play(
        f"""local account = mod:api('0bank').account() local pay = account.pay
        mod:after(1, function() {use} end)"""
    )
    host.reload("0bank")
    host.tick(2)
    assert ["unloaded" in fault.message for fault in host.faults] == [True]


EXITS = {
    "awake": ("mod.game:quit()", "quit()"),
    "hook": (
        "mod.game.paddle:add_hook { on_hit = quit }",
        "mod.game.paddle.add_hook(on_hit=quit)",
    ),
    "listener": ("mod.events:on('e', quit)", "mod.events.on('e', quit)"),
    "timer": ("mod:after(0.1, quit)", "mod.after(0.1, quit)"),
    "command": ("mod:command('go', quit)", "mod.command('go', quit)"),
    "export": (
        "mod:export('q', quit) mod:after(0.1, function() pcall(mod:api('a').q) end)",
        "mod.export('q', quit); mod.after(0.1, lambda: mod.api('a').q())",
    ),
    "script": (
        "mod:script('s', mod.services:register('v', { q = quit }):q()):play()",
        "mod.script('s', mod.services.register('v', Service().on('q', quit)).trigger('q')).play()",
    ),
    "condition": (
        "mod:script('s', { mod.actions.wait(0.1), mod.actions.when(quit, {}) }):play()",
        "mod.script('s', [mod.actions['wait'](0.1), mod.actions['when'](quit, [])]).play()",
    ),
}


def run_everything(start):
    host = start()
    host.game.paddle.hit()
    host.events.emit("e")
    host.command("go")
    host.tick(1)
    return host


def write_python(mods, way, body):
    mods.write(
        "a.py",
        "import sys\nfrom modhost import Service\n"
        f"def awake(mod):\n  def quit(*_): {body}\n  {EXITS[way][1]}",
    )


@pytest.mark.parametrize("way", EXITS)
@pytest.mark.parametrize("language", ["lua", "python"])
def test_the_games_own_exit_ends_the_game(mods, start, language, way):
    if language == "lua":
        mods.write("a.lua", f"local function quit() mod.game:quit() end {EXITS[way][0]}")
    else:
        write_python(mods, way, "mod.game.quit()")
    with pytest.raises(SystemExit, match="3"):
        run_everything(start)


@pytest.mark.parametrize("way", EXITS)
def test_a_python_mods_own_exit_is_its_fault(mods, start, way):
    write_python(mods, way, "sys.exit(4)")
    [fault] = run_everything(start).faults
    assert (fault.mod, "SystemExit" in fault.message) == ("a", True)


class Reading(Event):
    value: float = 0


class Gauge:
    level: Exposed[float] = 1.0
    spare: Exposed[float | None] = None
    history: Exposed[list[float]]
    grid: Exposed[numpy.ndarray]

    def __init__(self):
        self.history, self.grid = [1.0], numpy.zeros(2)

    @expose
    @hookable
    def scale(self, by: float) -> float:
        self.level *= by
        return self.level


@pytest.mark.parametrize(
    "line",
    [
        "game.level = nan",
        "game.spare = nan",
        "game.history[1] = nan",
        "game.history = { 1, nan }",
        "game.grid[1] = nan",
        "game:scale(nan)",
        "game:scale { by = nan }",
        "game:add_hook { after_scale = function() return nan end } game.level = game:scale(1)",
        "mod.events:on('Reading', function(event) event.value = nan end)",
    ],
)
def test_nan_never_reaches_a_float_of_the_games(line, mods, start):
    mods.write("m.lua", f"local game, nan = mod.game, 0 / 0 game.spare = math.huge {line}")
    host = start(gauge := Gauge())
    host.events.emit(reading := Reading())
    [fault] = host.faults
    assert "NaN" in fault.message
    values = (gauge.level, gauge.spare, gauge.history, gauge.grid.tolist(), reading.value)
    assert values == (1, float("inf"), [1], [0, 0], 0)
