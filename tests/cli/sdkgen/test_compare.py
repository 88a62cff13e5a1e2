"""`api.json`, and `modhost sdk --compare`."""

import json
import textwrap

import pytest
from typer.testing import CliRunner

from modhost.cli import app
from modhost.cli.sdkgen.compatibility.comparison import compare_apis
from modhost.cli.sdkgen.model import Class, GameApi, Value

HEAD = """\
import enum
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Final, Literal, NamedTuple
from pydantic import Field
from modhost import Event, Exposed, Hookable, Registry, expose, hookspec
"""


def sdk(*arguments):
    return CliRunner().invoke(app, ["sdk", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Writes a game into a folder of its own, and returns the option that names it."""

    def release(name, source):
        module = f"{name}_{tmp_path.name}"
        (folder := tmp_path / name).mkdir()
        (folder / f"{module}.py").write_text(HEAD + source)
        monkeypatch.syspath_prepend(folder)
        return f"--game={module}:Game"

    return release


@pytest.fixture
def compare(release, tmp_path):
    """Compares two releases of a source, in which `«old¦new»` marks what changes."""

    def compare(source, edit=lambda text: text):
        parts = textwrap.dedent(source).replace("»", "«").split("«")
        old, new = ("".join(each.split("¦")[side] for each in parts) for side in (0, -1))
        sdk(release("old", old), "--out", tmp_path / "sdk")
        file = tmp_path / "sdk/api.json"
        file.write_text(edit(file.read_text("utf-8")), "utf-8")
        result = sdk(release("new", new), "--compare", file)
        assert result.exit_code == ("breaks: " in result.output)
        return result.output.splitlines()[:-1]

    return compare


def test_members_that_break(compare):
    assert compare(
        """
        @expose
        class Ball: size: Exposed[int]
        class Goal(Event, name="«goal¦score»"): points: int
        class Point(NamedTuple): «x: int; y: int¦y: int; x: int»
        class Game:
            «ball: Exposed[Ball]¦»
            at: Final[Exposed[Point]]
            lives: «Exposed[int]¦Final[Exposed[int]]»
            speed: Final[Exposed[«int¦float»]]
            tilt: Exposed[«float¦int»]
            names: Final[Exposed[dict[str, list[«str¦str | None»]]]]
            «@expose
            def size(self) -> int: ...¦size: Exposed[int]»
            @expose
            def move(self, «x: int, y: int¦y: int, x: int») -> None: ...
            @expose
            def serve(self, side: «str¦Literal["left"]», *, «spin: int = 0¦force: int») -> None: ...
            @expose
            «¦async »def pause(self, seconds: int« = 1¦») -> «int¦None»: ...
            @expose
            def each(self, fn: Callable[[«int¦int, str»], None]«, **rest: int¦») -> None: ...
        """
    ) == [
        "added: event score",
        "added: item 1 as y of Point",
        "added: item 2 as x of Point",
        "breaks: Game.ball: it is gone",
        "breaks: Game.each: 'fn' was fun(arg1: integer), and is fun(arg1: integer, arg2: string)",
        "breaks: Game.each: it no longer takes any other keyword",
        "breaks: Game.lives: it is now read-only",
        "breaks: Game.move: its parameters were (x, y), and are (y, x)",
        "breaks: Game.names: it was table<string, string[]>, and is table<string, (string|nil)[]>",
        "breaks: Game.pause: it now waits",
        "breaks: Game.pause: its parameter 'seconds' is now required",
        "breaks: Game.pause: its result was integer, and is nil",
        "breaks: Game.serve: 'side' was string, and is \"left\"",
        "breaks: Game.serve: its new parameter 'force' is required",
        "breaks: Game.serve: its parameter 'spin' is gone",
        "breaks: Game.size: it was a method, and is a field",
        "breaks: Game.speed: it was integer, and is number",
        "breaks: Game.tilt: it was number, and is integer",
        "breaks: class Ball: it is gone",
        "breaks: event goal: it is gone",
        "breaks: item 1 as x of Point: it is gone",
        "breaks: item 2 as y of Point: it is gone",
    ]


def test_changes_that_break_nothing(compare):
    assert compare(
        '''
        class Side(enum.Enum): LEFT = "left"
        class Point(NamedTuple): x: int; y: int«¦; z: int = 0»
        class «Thing¦Body»:
            mass: Exposed[int]
            «¦size: Exposed[int]»
        class Ball(«Thing¦Body»):
            """«Round.¦A sphere.»"""
            «size: Exposed[int]¦»
        class Comet(Ball): tail: Exposed[int]
        class Game:
            comet: Exposed[Comet]
            side: «Final[Exposed[Side]]¦Exposed[Side]»
            at: «Final[Exposed[Point]]¦Exposed[Point]»
            @expose
            def find(self, n: «int¦float | str» = «1¦2»«¦, near: int = 0») -> «Ball¦Comet»: ...
            @expose
            def hit(self, what: «Comet¦Ball», «*, ¦»at: «tuple[int, int]¦Point») -> «None¦int»: ...
            @expose
            def each(self, fn: Callable[[«float¦int»], «int¦object»], of: «list[int]¦Any»): ...
        '''
    ) == [
        "added: Game.at: it may be written",
        "added: Game.find: the parameter 'near'",
        "added: Game.side: it may be written",
        "added: Point.z",
        "added: item 3 as z of Point",
        "changed: Game.find: the default of 'n' was 1, and is 2",
    ]


def test_a_change_in_a_parent_is_listed_once(compare):
    assert compare(
        """
        class Body: mass: Exposed[int]«; size: Exposed[int]¦»
        class Ball(Body): spin: Exposed[int]
        class Wall«(Body)¦»: mass: Exposed[int]
        class Game: body: Exposed[Body]; ball: Exposed[Ball]; wall: Exposed[Wall]
        """
    ) == ["breaks: Body.size: it is gone", "breaks: Wall: it is no longer a kind of Body"]


def test_hooks_are_given_their_parameters_and_give_their_result(compare):
    assert compare(
        """
        class «Hooks¦GameHooks»:
            @hookspec
            def «on_win¦on_end»(self, game) -> None: ...
            @hookspec
            def on_lob(self, game, «speed¦force»: int) -> None: ...
            @hookspec
            «async ¦»def on_dent(self, game, by: «str¦str | None») -> «float¦int»: ...
            @hookspec
            «¦async »def on_serve(self, game, speed: «float¦int»«¦, side: str») -> «int¦float»: ...
        class Game(Hookable[«Hooks¦GameHooks»]): ...
        """
    ) == [
        "added: hook on_end of Game",
        "added: hook on_lob of Game: the parameter 'force'",
        "added: hook on_serve of Game: it may wait",
        "added: hook on_serve of Game: the parameter 'side'",
        "breaks: hook on_dent of Game: 'by' was string, and is string|nil",
        "breaks: hook on_dent of Game: it may no longer wait",
        "breaks: hook on_dent of Game: its result was number, and is integer",
        "breaks: hook on_lob of Game: its parameters were (game, speed), and are (game, force)",
        "breaks: hook on_win of Game: it is gone",
    ]


def test_content_that_a_file_may_no_longer_hold(compare):
    assert compare(
        """
        @dataclass
        class Loot: «gold¦coins»: int = 0
        @dataclass(kw_only=True)
        class Monster:
            «¦level: int»
            hp: Annotated[int, Field(ge=«0¦1»)]
            speed: «int¦float» = 1
            weight: «float¦int» = 1
            kind: Literal["bat", «"rat"¦"cat"»] = "bat"
            loot: list[Loot] = field(default_factory=list)
            «roar¦purr»: str = ""
        @dataclass
        class Trap: damage: int
        class Game: ...
        monsters, traps = Registry("monster", Monster), Registry("«trap¦snare»", Trap)
        """
    ) == [
        "added: Loot.coins",
        "added: Monster.level",
        "added: Monster.purr",
        "added: content monster.loot[].coins",
        "added: content monster.purr",
        "added: registry snare",
        "breaks: Loot.gold: it is gone",
        'breaks: Monster.kind: it was "bat"|"rat", and is "bat"|"cat"',
        "breaks: Monster.roar: it is gone",
        "breaks: Monster.speed: it was integer, and is number",
        "breaks: content monster.hp: its minimum is now 1",
        "breaks: content monster.kind: it no longer takes 'rat'",
        "breaks: content monster.level: it is now required",
        "breaks: content monster.loot[].gold: it is gone",
        "breaks: content monster.roar: it is gone",
        "breaks: content monster.weight: it no longer takes any number",
        "breaks: registry trap: it is gone",
    ]


def test_an_old_name_that_is_still_listed_is_no_break():
    def api(*fields):
        return GameApi("Game", "Mod", [], [Class("Game", "", fields=[*fields])], [], {}, [], [], {})

    old = api(Value("hp", "integer"))
    new = api(Value("health", "integer"), Value("hp", "integer", deprecated="health"))
    assert list(map(str, compare_apis(old, new))) == [
        "added: Game.health",
        "deprecated: Game.hp: it is now called health",
    ]
    assert compare_apis(new, new) == []


def test_keys_of_a_later_modhost_are_ignored(compare):
    source = "class Game: lives: Exposed[int]"
    assert compare(source, lambda text: text.replace('"doc":', '"since": 1, "doc":')) == []


def test_the_file_has_the_version_and_no_path_and_is_replaced(release, tmp_path):
    source = 'class Game:\n odd: "Exposed[Nowhere]"\n def __init__(self): self.api_version = "1.4"'
    game, file = release("game", source), tmp_path / "sdk/api.json"
    for _ in range(2):
        assert sdk(game, "--out", file.parent).exit_code == 0
    data = json.loads(text := file.read_text("utf-8"))
    assert (data["format"], data["api_version"], tmp_path.name in text) == (1, "1.4", False)
    result = sdk(game, "--compare", file, "--out", tmp_path / "other")
    assert result.stdout == "From Game 1.4 to Game 1.4: 0 additions, 0 breaks.\n"
    assert not (tmp_path / "other").exists()
    for wrong, message in {
        text[:500]: "is not JSON, or is cut short",
        '{"openapi": "3.0"}': "does not describe a game's API",
        json.dumps(data | {"format": 2}): "newer format 2. Update modhost.",
        json.dumps(data | {"classes": [{"name": 1}]}): "damaged at classes.0.name",
        json.dumps(data | {"content_schemas": {"a": {"type": 1}}}): "damaged at content_schemas.a",
    }.items():
        file.write_text(wrong, "utf-8")
        result = sdk(game, "--compare", file)
        assert (result.exit_code, result.stdout) == (1, "")
        assert f"{file}: this file " in result.stderr
        assert message in result.stderr
