import collections
import datetime
import functools
import gc
import sys
import weakref
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from modhost import Event, Exposed, ModError, expose, expose_type
from tests.support import Arcade, corpus


class Vec:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __mul__(self, factor: float):
        return Vec(self.x * factor, self.y * factor)

    __rmul__ = __mul__

    def __neg__(self):
        return self * -1

    def __eq__(self, other):
        return (self.x, self.y) == (other.x, other.y)

    def __lt__(self, other: "Vec"):
        return self.x < other.x


class Flip:
    def __rmul__(self, other: Vec):
        return Vec(other.y, other.x)


class Slotted:
    __slots__ = ("hp", "name", "speed")

    def __init__(self):
        self.hp, self.name, self.speed = 1, "orc", 1.5

    def heal(self, by: int):
        self.hp += by


class Renamed(Slotted):
    name = property(lambda self: "boss", lambda self, name: None)


@dataclass(frozen=True)
class Cell:
    row: int
    column: int = 0


@dataclass
class Path:
    start: Vec


class Span(NamedTuple):
    low: int
    high: int


class Moved(Event, name="vec_moved"):
    to: Vec


class Complex(complex):
    pass


ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
ARITHMETIC |= {"pow": "^", "and": "&", "or": "|", "xor": "~", "lshift": "<<", "rshift": ">>"}
SPECIAL = [f"__{side}{name}__" for name in ARITHMETIC for side in ("", "r")]
SPECIAL += ["__neg__", "__invert__"]
Echo = type("Echo", (), {name: lambda *args, name=name: name for name in SPECIAL})

expose_type(
    Vec,
    fields={"x": float, "y": float},
    methods=["__add__", "__mul__", "__rmul__", "__neg__", "__eq__", "__lt__"],
    construct=True,
)
expose_type(Flip, methods=["__rmul__"])
expose_type(Echo, methods=SPECIAL)
expose_type(Slotted, fields=["hp", "speed", "name"], readonly=["name"], methods=["heal"])
expose_type(Cell, fields=["row", "column"], construct=True)
expose_type(Span, fields=["low", "high"])
expose_type(Complex, readonly={"real": float, "imag": float}, methods=["__add__"], construct=True)


class Game(Arcade):
    at: Exposed[Vec]
    trail: Exposed[list[Vec]]
    cell: Exposed[Cell]
    number: Exposed[Complex]
    things: Exposed[dict[str, object]]

    def __init__(self):
        super().__init__()
        self.at, self.trail, self.cell, self.number = Vec(1, 2), [], Cell(1), Complex(1, 2)
        self.things = {"orc": Slotted(), "boss": Renamed(), "flip": Flip(), "echo": Echo()}
        self.things |= {"span": Span(1, 2)}

    def attach(self, context):
        self.events = context.events

    @expose
    def aim(self, at: Vec, x: int = 0, y: int = 0) -> None:
        self.note(at.x, at.y, x)

    @expose
    def follow(self, path: Path, *more: Vec) -> None:
        self.note(path.start.y, len(more))

    @expose
    def either(self, value: Vec | list[str]) -> None:
        self.note(type(value))


@pytest.fixture
def game():
    return Game()


@pytest.fixture
def run(mods, start):
    """Runs Lua on line 2 of a mod, and returns the faults."""

    def run(source):
        head = "function awake() local game = mod.game; local v, t = game.at, game.things"
        mods.write("m.lua", f"{head}\n{source}\nend")
        return start().faults

    return run


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(v + v).y, (v + {1, 1}).y, (v + {x = 1, y = 5}).y", (4, 3, 7)),
        ("(v * 2).y, (3 * v).y, (-v).y, (v * t.flip).y", (4, 6, -2, 1)),
        ("v < v * 2, v > v * 2, v < {x = 5, y = 0}", (True, False, True)),
        ("v == v * 1, v ~= v * 2, v == {1, 2}, {1, 2} == v", (True, True, True, True)),
        ("v == game, game == v, v == {}, v == 1, v == _G, v == {'a'}", (False,) * 6),
        ("game + setmetatable({}, { __add = function() return 7 end })", 7),
        ("-t.echo, ~t.echo", ("__neg__", "__invert__")),
        *(
            (f"t.echo {symbol} 1, 1 {symbol} t.echo", (f"__{name}__", f"__r{name}__"))
            for name, symbol in ARITHMETIC.items()
        ),
        ("game.cell.row, t.span.high, game.number.imag, t.boss.name", (1, 2, 2, "boss")),
    ],
)
def test_fields_and_operators_give_pythons_results(run, game, expression, expected):
    assert run(f"game:note({expression})") == []
    assert game.notes == [expected]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("v.x = 'a'", "'x' must be a number"),
        ("t.orc.hp = 1.5", "'hp' must be an integer"),
        ("t.orc.hp = nil", "'hp' must be an integer"),
        ("t.orc.name = 'x'", "read-only"),
        ("t.boss.name = 'x'", "read-only"),
        ("t.span.low = 3", "read-only"),
        ("t.orc:heal('x')", "'by' must be an integer"),
        ("local _ = v * 'a'", "'factor' must be a number"),
        ("local _ = v + 1", "a vec cannot be used with this operand"),
        ("local _ = v + nil", "a vec cannot be used with this operand"),
        ("local _ = 1 + v", "a vec does not support '+' on its left"),
        ("local _ = v / 2", "a vec does not support '/'"),
        ("local _ = v <= v", "a vec does not support '<='"),
        ("game.at = {1}", "needs its argument 'y'"),
        ("game.at = {1, 2, 3}", "takes 2 arguments"),
        ("game.at = {'a', 2}", "'x' must be a number"),
        ("game.at = {1, x = 2}", "'x' twice"),
        ("game.at = {[2] = 1, [7] = 2}", "numbered from 1"),
        ("game.at = 5", "must be a vec"),
        ("game:aim {x = 1, z = 2}", "has no argument 'z'"),
        ("game.number = {imag = 2}", "needs 'real'"),
        ("table.insert(game.trail, {1})", "needs its argument 'y'"),
    ],
)
def test_a_mods_mistake_is_an_error_at_its_line_and_changes_nothing(
    run, mods, game, source, message
):
    [fault] = run(source)
    assert message in fault.message
    assert fault.where == mods.line("m.lua", 2)
    assert (game.at, game.trail, game.things["orc"].hp) == (Vec(1, 2), [], 1)


def test_a_field_that_holds_a_float_takes_an_integer_and_then_a_fraction(run, game):
    assert run("t.orc.speed = 2; t.orc.speed = 2.5; t.boss:heal(2)") == []
    assert (game.things["orc"].speed, game.things["boss"].hp) == (2.5, 3)


@pytest.mark.parametrize("table", ["{3, 4}", "{x = 3, y = 4}", "{3, y = 4}"])
def test_a_table_serves_wherever_a_constructed_type_is_expected(run, game, table):
    source = """game.at = T; game.trail = {T}; table.insert(game.trail, T)
        game:aim(T); game:aim(T, {x = 9}); game:aim {at = T}; game:follow({start = T}, T, T)
        game:either(T); game:either {"a", "b"}
        mod.events:on("vec_moved", function(event) event.to = T end)"""
    assert run(source.replace("T", table)) == []
    event = Moved(to=Vec(0, 0))
    game.events.emit(event)
    assert [game.at, *game.trail, event.to] == [Vec(3, 4)] * 4
    assert game.notes == [(3, 4, 0), (3, 4, 9), (3, 4, 0), (4, 2), Vec, list]


def test_dataclasses_and_classes_written_in_c_are_constructed(run, game):
    assert run("game.cell = {5}; game.number = {imag = 4, real = 3}") == []
    assert (game.cell, game.number) == (Cell(5), 3 + 4j)


def test_a_running_mod_sees_a_class_that_is_exposed_after_it_crossed(mods, start, game):
    class Late:
        def __init__(self, n: int):
            self.n = n

        def __sub__(self, other: int):
            return self.n - other

    @expose
    class Holder(Arcade):
        late: Late

    holder = Holder()
    holder.late = Late(1)
    mods.write(
        "m.lua",
        """
        local game, late = mod.game, mod.game.late
        assert(not pcall(function() return late.n end))
        assert(not pcall(function() game.late = {5} end))
        function on_tick() late.n = 3; game.late = {5}; game:note(late - 1, game.late.n) end
        """,
    )
    host = start(holder)
    expose_type(Late, fields=["n"], methods=["__sub__"], construct=True)
    host.tick(1)
    assert (host.faults, holder.notes) == ([], [(2, 5)])
    expose_type(Late, readonly=["n"])
    host.tick(1)
    assert "'n' of a late is read-only" in host.faults[0].message


def test_what_a_mod_exposed_is_undone_and_freed_when_it_unloads(mods, start, game):
    mods.write(
        "a.py",
        """
        from modhost import expose_type

        class Own:
            def __init__(self, n: int): self.n = n

        def awake(mod):
            expose_type(Own, fields=["n"], construct=True)
            expose_type(type(mod.game), fields=["own"], readonly={"other": Own})
            mod.game.own = mod.game.other = Own(1)
        """,
    )
    mods.write("b.lua", "mod.game.own = {2}; mod.game:note(mod.game.own.n, mod.game.other.n)")
    host = start()
    assert (host.faults, game.notes) == ([], [(2, 1)])
    own = weakref.ref(type(game.own))
    del game.own, game.other
    host.unload("b")
    host.unload("a")
    gc.collect()
    assert own() is None
    with pytest.raises(ModError, match="no member 'own'"):
        host.load("b")


@pytest.mark.parametrize(
    ("cls", "arguments", "message"),
    [
        (Vec(1, 2), {}, "requires a class"),
        (list, {"methods": ["append"]}, "built-in list"),
        (Vec, {"fields": "xy"}, "a list of names"),
        (Vec, {"methods": [Vec.__add__]}, "a list of names"),
        (Vec, {"readonly": None}, "a list of names"),
        (Vec, {"fields": {"x": 1.0}}, "must be a type"),
        (Vec, {"construct": "yes"}, "a Python function as construct"),
        (Vec, {"methods": ["__init__"]}, "nothing that would call"),
        (Slotted, {"fields": ["sped"]}, "Did you mean 'speed'"),
        (Slotted, {"methods": ["heel"]}, "Did you mean 'heal'"),
        (Slotted, {"fields": ["heal"]}, "List it in methods"),
        (Slotted, {"methods": ["hp"]}, "List it in fields"),
        (datetime.date, {"methods": ["today"]}, "class method"),
        (collections.Counter, {"methods": ["fromkeys"]}, "class method"),
    ],
)
def test_a_games_mistake_is_refused_with_the_cause(cls, arguments, message):
    with pytest.raises(ModError, match=message):
        expose_type(cls, **arguments)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_a_game_that_knows_nothing_of_modhost_can_be_exposed(run, game, monkeypatch, request):
    monkeypatch.syspath_prepend(root := corpus("games/roguelike"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    request.addfinalizer(functools.partial(forget_modules, str(root)))
    import entity_factories

    orc = game.things["orc"] = entity_factories.orc
    expose_type(type(orc), fields=["x", "fighter", "color"], readonly=["name"], methods=["move"])
    expose_type(type(orc.fighter), fields=["hp"], readonly=["power"], methods=["heal"])
    source = """local orc = t.orc; orc:move(2, 0); orc.fighter.hp = 3; orc.color = {1, 2, 3}
        game:note(orc.name, orc.fighter:heal(2), (pcall(function() orc.fighter = orc end)))"""
    assert run(source) == []
    assert (orc.x, orc.fighter.hp, orc.color) == (2, 5, (1, 2, 3))
    assert game.notes == [("Orc", 2, False)]


def forget_modules(folder):
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(folder):
            del sys.modules[name]


def test_a_mods_class_is_freed_while_a_lua_mod_that_used_the_games_class_runs(mods, start, game):
    mods.write(
        "a.py",
        """
        from modhost import expose_type

        class Own: ...

        def awake(mod):
            expose_type(type(mod.game), fields={"own": Own | None})
            mod.game.own, mod.game.kind = None, Own
        """,
    )
    mods.write("b.lua", "mod.game.own = nil; function on_tick() mod.game:note(mod.game.own) end")
    host = start()
    own = weakref.ref(vars(game).pop("kind"))
    host.unload("a")
    gc.collect()
    assert own() is None
    host.tick(1)
    assert "no member 'own'" in host.faults[0].message
