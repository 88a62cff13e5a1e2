import enum
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import pytest
from lupa.lua54 import LuaRuntime
from typer.testing import CliRunner

from modhost import Event, Exposed, Hookable, LiveCollection, Registry, SyncHost, expose, hookspec
from modhost.cli import app
from modhost.cli.commands.sdk import write_editor_setup
from modhost.cli.sdkgen.luals import definitions
from modhost.cli.sdkgen.reference import reference
from modhost.cli.sdkgen.walk import api_of

ROOT = Path(__file__).parents[3]


class Side(enum.Enum):
    LEFT = "left"
    RIGHT = 'ri"ght'


class PaddleHooks:
    @hookspec
    def on_hit(self, paddle: "Paddle", speed: float) -> None:
        """The ball bounced."""

    @hookspec
    async def on_break(self, paddle: "Paddle") -> None: ...


class Paddle(Hookable[PaddleHooks]):
    side: Final[Exposed[Side]] = Side.LEFT
    """Where it stands."""
    end: Exposed[tuple[int, int] | None]
    secret: int

    @expose
    def widen(self, by: int = 1, *, until: float) -> None:
        """@class Forged
        ]] forged = true <script> `<kept>`

        ```python
        raise SystemExit
        ```
        """

    @expose
    def paint(self, name: str, shade: int, *, gloss: bool = False) -> None: ...

    @expose
    async def repeat(self, choose: Callable[[], int | None]) -> list[int | str]: ...


@expose
@dataclass(frozen=True)
class Score:
    points: int


class Goal(Event, name="goal"):
    score: Score


class Pong:
    paddles: Exposed[LiveCollection[Paddle]]


def sdk(*arguments):
    return CliRunner().invoke(app, ["sdk", *map(str, arguments)])


@pytest.fixture(scope="module")
def lua():
    return definitions(api_of(Pong))


@pytest.fixture(scope="module")
def page():
    return reference(api_of(Pong))


def test_the_checked_in_sdk_and_reference_are_fresh(tmp_path):
    assert sdk("--out", tmp_path).exit_code == 0
    written = sorted(path.name for path in tmp_path.iterdir())
    schemas = [f"content.{name}.schema.json" for name in ("block", "enemy_kind", "item", "special")]
    kept_files = [*schemas, "mod.schema.json", "modhost.lua", "plugin.lua", "reference.md"]
    assert written == sorted(["api.json", "modhost-debug.vsix", *kept_files])
    for name in kept_files:
        kept = ROOT / ("docs/reference/api.md" if name == "reference.md" else f"sdk/{name}")
        is_fresh = kept.read_text("utf-8") == (tmp_path / name).read_text("utf-8")
        assert is_fresh, f"{kept} is stale. Run `make sdk`."


@pytest.mark.parametrize(
    "line",
    [
        "---@field game Pong # Read-only. The object that the game passed to its host.",
        "---@field paddles LiveCollection<Paddle>",
        "---@class LiveCollection<T>: { [integer]: T }",
        "---@param fn fun(arg1: T): any",
        '---@field side "left"|"ri\\034ght" # Read-only. Where it stands.',
        '---@field ["end"] [integer, integer]|nil',
        "---@param hook PaddleHooks",
        "---@field on_hit? fun(paddle: Paddle, speed: number) # The ball bounced.",
        "---@field on_break? async fun(paddle: Paddle) # It may wait.",
        "---@field awake? fun(controller: HookController<Paddle>)",
        "---@param by? integer # Default: `1`.",
        "---@param options Paddle.widen",
        '---@field ["until"] number',
        "---@overload fun(self: Paddle, options: Paddle.widen)",
        "---@overload fun(self: Paddle, name: string, options: Paddle.paint)",
        "---@param choose fun(): integer|nil",
        "---@return (integer|string)[]",
        "---@field points integer # Read-only.",
        "function class.when(condition, then_, otherwise) end",
    ],
)
def test_definitions_of_another_game_describe_its_api(lua, line):
    assert line in lua.splitlines()


def test_definitions_type_a_listener_by_the_name_of_its_event(lua):
    assert 'name_or_type: "goal", fn: (fun(event: Goal): any)' in lua


def test_definitions_leave_out_what_is_not_exposed_and_other_games(lua):
    assert not re.search("secret|entity_hurt|MapLayer", lua)


def test_docstrings_and_reserved_words_leave_the_definitions_valid_and_inert(lua):
    runtime = LuaRuntime()
    runtime.execute(lua)
    assert runtime.globals().forged is None
    assert "--- \\@class Forged ]] forged = true \\<script> `<kept>`" in lua.splitlines()


def test_the_reference_marks_waits_and_keeps_docstrings_text(page):
    assert "- `:repeat(choose: (fun(): integer|nil)): (integer|string)[]` *(waits)*" in page
    assert "- `:widen(by: integer = 1, { until: number })` \\@class" in page
    assert "- `goal`: [Goal](#goal)" in page
    assert "```" not in page


def test_the_plugin_annotates_entry_functions_only(tmp_path):
    write_editor_setup(tmp_path, Pong)
    runtime = LuaRuntime()
    runtime.execute((tmp_path / ".modhost/plugin.lua").read_text("utf-8"))
    text = "function awake(mod) end\r\nfunction other(x) end\r\nfunction on_tick(m, dt) end"
    insertions = runtime.globals().OnSetText("main.lua", text).values()
    assert [(each.start - 1, each.finish, each.text) for each in insertions] == [
        (at, at, f"---@type fun({parameters})\n")
        for at, parameters in [(0, "mod: Mod"), (text.rindex("function"), "mod: Mod, dt: number")]
    ]


def test_the_schema_takes_the_short_forms_and_no_unknown_key():
    schema = json.loads((ROOT / "sdk/mod.schema.json").read_text("utf-8"))
    assert "required" not in schema
    assert schema["additionalProperties"] is False
    assert "string" in schema["properties"]["depends"]["type"]
    assert {"type": "integer"} in schema["properties"]["settings"]["additionalProperties"]["anyOf"]


def test_editor_setup_is_no_mod(tmp_path):
    written = write_editor_setup(tmp_path, Pong)
    assert set(written) == {path for path in tmp_path.rglob("*") if path.is_file()}
    with SyncHost(Pong(), tmp_path) as host:
        assert not host.mods
        assert not host.faults


def test_editor_setup_renews_its_own_files_and_keeps_the_users(tmp_path):
    write_editor_setup(tmp_path, object)
    for name in (".luarc.json", ".taplo.toml", ".modhost/plugin.lua"):
        (tmp_path / name).write_text("mine")
    written = write_editor_setup(tmp_path, Pong)
    assert [path.name for path in written] == [
        "modhost.lua",
        "mod.schema.json",
        "modhost-debug.vsix",
    ]
    assert "Paddle" in written[0].read_text("utf-8")
    assert (tmp_path / ".luarc.json").read_text() == "mine"


def test_sdk_over_a_users_file_writes_nothing(tmp_path):
    (tmp_path / "reference.md").write_text("mine")
    result = sdk("--game", "builtins:object", "--out", tmp_path)
    assert result.exit_code == 1
    assert "did not write this" in result.output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_sdk_into_a_file_says_that_it_cannot_write(tmp_path):
    (tmp_path / "file").touch()
    result = sdk("--game", "builtins:object", "--out", tmp_path / "file")
    assert result.exit_code == 1
    assert "cannot be written" in result.output


@dataclass
class Kind:
    worth: int = 1


class Orchard:
    kinds: Exposed[Registry[Kind]]

    def __init__(self):
        self.kinds = Registry("fruit", Kind)


def test_a_schema_has_the_name_of_its_registry_and_not_of_the_class(tmp_path):
    sdk("--game", f"{__name__}:Orchard", "--out", tmp_path)
    assert [each.name for each in tmp_path.glob("content.*")] == ["content.fruit.schema.json"]


def test_init_sets_up_debugging(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["init"]).exit_code == 0
    lua, python = json.loads(Path("mods/.vscode/launch.json").read_text())["configurations"]
    with zipfile.ZipFile("mods/.modhost/modhost-debug.vsix") as extension:
        package = json.loads(extension.read("extension/package.json"))
    assert [each["type"] for each in package["contributes"]["debuggers"]] == [lua["type"]]
    assert (python["type"], python["cwd"]) == ("debugpy", "${workspaceFolder}/..")
    assert "modhost-debug.vsix" in CliRunner().invoke(app, ["init"]).output
