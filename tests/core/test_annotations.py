"""Annotations that name what a module lacks at run time, and the fields inside a table."""

import compileall
import importlib
import subprocess
import sys

import pytest

from modhost import SyncHost
from tests.support import ModFolder

ACTOR = """
from modhost import Exposed
class Actor:
    hp: Exposed[int] = 1
"""
GAME = """
from __future__ import annotations
from dataclasses import InitVar, dataclass
from typing import *
from modhost import Exposed, Hookable, expose, hookspec

if TYPE_CHECKING:
    import keep.heroes as people
    from .heroes import Actor
    from .late import Actor as Late

T = TypeVar("T")

class Named(Protocol):
    name: str

class Options(TypedDict):
    size: int
    owner: Actor | None
    extra: NotRequired[list[Options]]

class Spot(NamedTuple):
    x: int
    options: Options | None

@dataclass
class Order(Generic[T]):
    spot: Spot
    amount: T
    then: Callable[[Late], int] | None
    named: Named | None = None
    scale: InitVar[int] = 1

class Hooks:
    @hookspec(firstresult=True)
    def on_pick(self, game: Game) -> Actor | None: ...

class Game(Hookable[Hooks]):
    hero: Exposed[Actor]
    foe: Exposed[object]
    late: Exposed[Late | None] = None
    got = None

    @property
    @expose
    def leader(self) -> people.Actor: ...
    @leader.setter
    def leader(self, value): self.got = value
    @expose
    def heal(self, who: Actor, unused: Late.Part[int] | None = None): self.got = who
    @expose
    def meet(self, who: Late): self.got = who
    @expose
    def order(self, order: Order[int]): self.got = order
    @expose
    def greet(self, who: Stranger): self.got = who
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = ModFolder(tmp_path / "source" / "keep")
    folder.write("__init__.py", "")
    folder.write("game.py", GAME)
    for name in ("heroes", "foes", "late"):
        folder.write(f"{name}.py", ACTOR)
    monkeypatch.syspath_prepend(folder.path.parent)
    yield folder
    for name in [name for name in sys.modules if name.partition(".")[0] == "keep"]:
        del sys.modules[name]


def make_game():
    game = importlib.import_module("keep.game").Game()
    game.foe = importlib.import_module("keep.foes").Actor()
    game.hero = importlib.import_module("keep.heroes").Actor()
    return game


def faults_of(game, mods, line):
    mods.write("a.lua", f"local game = mod.game; {line}")
    with SyncHost(game, mods) as host:
        game.hooks.on_pick(game)
        return " ".join(fault.message for fault in host.faults)


@pytest.mark.parametrize(
    "line",
    [
        "game:heal(game.WHO)",
        "game.hero = game.WHO",
        "game.leader = game.WHO",
        "game:add_hook { on_pick = function() return game.WHO end }",
        "game:order { amount = 1, spot = { 1, { size = 1, owner = game.WHO } } }",
    ],
)
def test_a_name_is_the_class_that_its_import_names(folder, mods, line):
    assert faults_of(make_game(), mods, line.replace("WHO", "hero")) == ""
    assert "must be" in faults_of(make_game(), mods, line.replace("WHO", "foe"))


def test_a_game_needs_no_source(folder, mods):
    compileall.compile_dir(folder.path, legacy=True, quiet=1)
    for file in folder.path.glob("*.py"):
        file.unlink()
    assert "must be an actor" in faults_of(make_game(), mods, "game:heal(game.foe)")


def test_a_missing_name_is_an_error_until_its_module_is_loaded(folder, mods):
    game = make_game()
    assert faults_of(game, mods, "game.late = nil") == ""
    assert "Game.late names 'Late'" in faults_of(game, mods, "game.late = 1")
    assert (
        "the annotation of Game.meet names 'Late', but 'keep.late' is not loaded. Import"
    ) in faults_of(game, mods, "game:meet { a = 1 }")
    game.foe = importlib.import_module("keep.late").Actor()
    assert (faults_of(game, mods, "game:meet(game.foe)"), game.got) == ("", game.foe)


def test_a_name_with_no_import_must_be_that_of_one_class(folder, mods):
    for name in ("one", "two"):
        folder.write(f"{name}.py", ACTOR.replace("Actor", "Stranger"))
        importlib.import_module(f"keep.{name}")
    problem = faults_of(make_game(), mods, "game:greet(1)")
    assert "it could be keep.one.Stranger or keep.two.Stranger" in problem


def test_a_mod_finds_its_own_module_first(mods, start):
    mods.write("shop/mod.toml", 'id = "shop"\nversion = "1.0.0"')
    mods.write("shop/json.py", "Price = int")
    mods.write(
        "shop/main.py",
        """
        import json
        from typing import TYPE_CHECKING
        from modhost import expose
        if TYPE_CHECKING:
            from json import Price
        class Till:
            @expose
            def pay(self, price: "Price"): ...
        def awake(mod):
            mod.export("till", lambda: Till())
        """,
    )
    mods.write("user.lua", 'mod:api("shop").till():pay("x")')
    assert "'price' must be an integer" in start().faults[0].message


def test_sdk_lists_what_is_missing(folder):
    command = [sys.executable, "-m", "modhost.cli", "sdk", "--game", "keep.game:Game"]
    done = subprocess.run(command, cwd=folder.path.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "the annotation of Game.meet names 'Late'" in done.stderr


def test_a_field_that_may_be_none_can_be_left_out(folder, mods):
    game = make_game()
    line = "game:order { amount = 2.0, spot = { x = 1, options = { size = 3 } }, scale = 2 }"
    assert faults_of(game, mods, line) == ""
    assert (game.got.spot, game.got.then) == ((1, {"size": 3, "owner": None}), None)
    line = "game:order { amount = 1, spot = { 1 }, ['then'] = print, named = game.hero }"
    assert (faults_of(game, mods, line), game.got.spot) == ("", (1, None))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("amount = '1', spot = { 1 }", "holds '1'"),
        ("amount = 1, spot = { true }", "holds true"),
        ("amount = 1, spot = { 1, nil, 3 }", "must be"),
        ("amount = 1, spot = { 1 }, ['then'] = 5", "holds 5"),
        ("amount = 1, spot = { 1, { size = 1, extra = { { size = '2' } } } }", "holds '2'"),
        ("amount = 1, spot = { 1, { sise = 1 } }", "no field 'sise'. Did you mean 'size'?"),
        ("amount = 1, spot = { x = 1, y = 2 }", "Spot has no field 'y'"),
        ("amount = 1, spot = { 1 }, nmed = 1", "Order has no field 'nmed'"),
        ("amount = 1, spot = {}", "Spot requires the field 'x'"),
    ],
)
def test_fields_are_checked_at_any_depth(folder, mods, fields, message):
    assert message in faults_of(make_game(), mods, f"game:order {{ {fields} }}")


@pytest.mark.skipif("sys.version_info < (3, 12)", reason="needs the type statement")
def test_an_alias_is_checked_inside(folder, mods):
    source = GAME.replace("who: Actor,", "who: Tree[int],")
    if sys.version_info >= (3, 14):
        source = source.replace("from __future__ import annotations", "")
    folder.write("game.py", source + "type Tree[T] = T | Actor | Spot | list[Tree[T]]")
    assert faults_of(make_game(), mods, "game:heal { 1, { game.hero, { x = 1 } } }") == ""
    assert "must be" in faults_of(make_game(), mods, "game:heal { 1, { game.foe } }")
    assert "must be" in faults_of(make_game(), mods, "game:heal { 1, { '2' } }")
