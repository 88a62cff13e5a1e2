"""Mods that are only TOML, and files that stand in for the game's."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from unittest import mock

import anyio
import pytest

from modhost import Replay, SyncHost
from modhost.tower import Tower
from tests.content.conftest import Dungeon

IMP = '[define.imp]\nhp = 4\ntags = ["small"]\n\n[patch.orc]\npower = 5\n\n[alias]\ndevil = "imp"\n'


def test_a_mod_of_toml_alone_loads_reloads_saves_and_replays(mods, game, tmp_path):
    mods.write("imps/content/monster.toml", IMP)
    with SyncHost(game, mods, record=tmp_path / "tape") as host:
        get = game.monsters.get
        assert (get("imps:devil").tags, get("orc").power) == (["small"], 5)
        assert "no code" in host.command("mods")
        mods.write("imps/content/monster.toml", IMP.replace("5", "6"))
        host.rescan()
        host.restore(host.snapshot())
        assert (get("orc").power, host.faults) == (6, [])
    assert (game.monsters.names(), get("orc").power) == (["orc"], 3)

    async def replay():
        async with Replay(tmp_path / "tape", Dungeon(), as_recorded=True) as replay:
            return await replay.play(), replay.host.game.monsters.get("orc").power

    assert anyio.run(replay) == (None, 6)


def test_content_comes_from_a_zip_and_from_a_file_that_notepad_saved(mods, game, start):
    with zipfile.ZipFile(mods / "imps-1.0.zip", "w") as archive:
        archive.writestr("imps/Content/monster.toml", "\ufeff" + IMP.replace("\n", "\r\n"))
    assert (start().faults, game.monsters.get("imps:imp").hp) == ([], 4)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[define.bad]\nhp = 1\npower = 'x'", 11, "'power' must be an integer"),
        ("[define.bad]\nhp = 1\npowr = 2", 11, "Did you mean 'power'?"),
        ("[define.bad]\npower = 2", 9, "requires the field 'hp'"),
        ("[patch.imp]\n\nhp = 'x'", 11, "'hp' must be an integer"),
        ("[patch.ork]\nhp = 1", 9, "Did you mean 'orc'?"),
        ("[defines.bad]\nhp = 1", 9, "Did you mean 'define'?"),
    ],
)
def test_a_bad_table_is_one_fault_with_its_line(text, line, message, mods, game, start):
    name = "imps/content/monster.toml"
    mods.write(name, IMP.replace("\n\n[alias]", "\n[alias]") + text)
    [fault] = start().faults
    assert (fault.where, message in fault.message) == (mods.line(name, line), True)
    assert (game.monsters.names(), game.monsters.get("imp").hp) == (["imps:imp", "orc"], 4)


def test_a_file_for_no_registry_is_a_fault_unless_it_is_the_mods_own_data(mods, start):
    mods.write("a/main.lua", "")
    mods.write("a/content/monsters.toml", IMP)
    mods.write("a/content/levels.toml", "first = 1")
    [fault] = start().faults
    assert "Did you mean 'monster'?" in fault.message


def test_toml_fills_the_worlds_registries_and_the_mods_own(mods, start):
    mods.write("a/main.lua", "recipes = mod:new_registry('recipe', { cost = 1 })")
    mods.write("a/content/recipe.toml", "[define.tea]\ncost = 2")
    mods.write(
        "a/content/enemy_kind.toml",
        "[define.imp]\nhp = 3\natk = 1\ndefence = 0\nspecials = ['magic']",
    )
    mods.write("a/content/item.toml", "[patch.sword]\nglyph = '!'")
    host = start(tower := Tower())
    assert (list(tower.enemy_kinds.get("a:imp").specials), host.faults) == (["magic"], [])
    assert (
        host.command("lua a recipes:get('tea').cost"),
        tower.items.get("sword").properties["glyph"],
    ) == ("2", "!")


def test_the_last_override_wins_and_each_change_is_announced_once(mods, start):
    for id in "ab":
        mods.write(f"{id}/overrides/sprites/Orc.png", id)
    mods.write("b/overrides/same.png", "same")
    host, changed = start(), []
    host.assets.on_change.add(changed.append)
    assert (host.assets.find("sprites/orc.png").read_text(), host.assets.find("../x")) == (
        "b",
        None,
    )
    assert "comes from b" in host.command("why sprites/orc.png")
    mods.write("a/overrides/sprites/Orc.png", "hidden")
    host.rescan()
    assert changed == []
    mods.write("b/overrides/sprites/Orc.png", "new")
    host.rescan()
    assert (changed, host.assets.find("sprites\\orc.png").read_text()) == (
        ["sprites/orc.png"],
        "new",
    )
    host.unload("b")
    assert (host.assets.find("sprites/orc.png").read_text(), len(changed)) == ("hidden", 3)


@pytest.mark.skipif(sys.platform == "win32", reason="makes links")
@pytest.mark.parametrize("target", ["../../../secret", "gone"])
def test_an_override_that_leads_outside_or_nowhere_is_a_fault(target, mods, start, tmp_path):
    (tmp_path / "secret").write_text("secret")
    mods.write("a/overrides/good.png", "good")
    (mods / "a/overrides/orc.png").symlink_to(target)
    host = start()
    assert [(each.mod, each.where) for each in host.faults] == [
        ("a", str(mods / "a/overrides/orc.png"))
    ]
    assert (host.assets.find("orc.png"), host.assets.find("good.png").read_text()) == (None, "good")


def test_media_serves_the_games_own_file_for_a_damaged_override(mods, start, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame = pytest.importorskip("pygame")
    from modhost.pygame import Media

    pygame.image.save(pygame.Surface((2, 2)), tmp_path / "orc.png")
    override = mods.write("a/overrides/orc.png", b"\x89PNG broken")
    host = start()
    media = Media(host.assets, tmp_path)
    assert (media.image("orc.png").size, media.image("orc.png").size) == ((2, 2), (2, 2))
    assert [(each.mod, each.where) for each in host.faults] == [("a", str(override))]
    pygame.image.save(pygame.Surface((5, 5)), override)
    host.rescan()
    assert media.image("orc.png").size == (5, 5)


def test_the_sdk_needs_only_the_class_and_writes_a_schema_for_each_registry(tmp_path):
    source = """if True:
        from dataclasses import dataclass
        from modhost import Registry, hookable
        @dataclass
        class Monster:
            hp: int
            tags: tuple[str, ...] = ()
        monsters = Registry("beast", Monster)
        class Fighter:
            @hookable
            def hurt(self, amount: int) -> None: ...
        class Game:
            def __init__(self): raise SystemExit("a window opened")
    """
    (tmp_path / "game.py").write_text(source)
    command = [sys.executable, "-m", "modhost.cli", "sdk", "--game", "game:Game"]
    subprocess.run(command, cwd=tmp_path, check=True, env=os.environ, capture_output=True)
    schema = json.loads((tmp_path / "sdk/content.beast.schema.json").read_text())
    define = schema["properties"]["define"]["additionalProperties"]
    assert (define["else"]["required"], define["properties"]["hp"]) == (["hp"], {"type": "integer"})
    assert (
        "before_hurt? fun(fighter: Fighter, amount: integer)"
        in (tmp_path / "sdk/modhost.lua").read_text()
    )


def test_the_last_good_content_stays_while_an_edit_is_not_toml(mods, game, start):
    mods.write("imps/content/monster.toml", IMP)
    host = start()
    mods.write("imps/content/monster.toml", IMP.replace("5", ""))
    host.rescan()
    [fault] = host.faults
    assert fault.where.endswith("monster.toml:6")
    assert "straight quotes" not in fault.message
    assert (game.monsters.get("imp").hp, game.monsters.get("orc").power) == (4, 5)


def test_an_alias_of_nothing_is_a_conflict(mods, game, start):
    mods.write("imps/content/monster.toml", IMP.replace('= "imp"', '= "imps"'))
    start()
    [conflict] = game.monsters.conflicts()
    assert "'imps:devil' is renamed to 'imps:imps', which is not defined. Did you" in conflict


@pytest.mark.parametrize(
    "table", ["[patch.slime]\nhpp = 4", "[define.x]\nhp = 4\natk = 1\ndefence = 1\ngodl = 5"]
)
def test_a_mistyped_field_of_the_tower_is_a_fault(mods, start, table):
    mods.write("typo/content/enemy_kind.toml", table)
    [fault] = start(Tower()).faults
    assert "Did you mean" in fault.message


BREW = """
from dataclasses import dataclass

@dataclass
class Recipe:
    cost: int = 1

def awake(mod):
    recipes = mod.new_registry("recipe", Recipe)
    mod.command("recipes", lambda: str([recipes.get(name) for name in recipes.names()]))
"""


def test_entries_outlast_a_reload_of_the_library_whose_class_they_have(mods, start):
    mods.write("brew.py", BREW)
    mods.write("tea/content/recipe.toml", "[define.tea]\ncost = 3")
    host = start()
    mods.write("brew.py", BREW.replace("= 1", "= 1\n    heat: int = 7"))
    host.rescan()
    assert (host.command("recipes"), host.faults) == ("[Recipe(cost=3, heat=7)]", [])
    mods.write("brew.py", BREW.replace("cost", "price"))
    host.rescan()
    assert [fault.mod for fault in host.faults] == ["tea"]


def test_the_commands_take_mods_without_code_and_registries_of_a_class(mods, tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "modhost.cli", *words, "--mods", mods]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout

    mods.write("brew.py", BREW)
    mods.write("tea/content/recipe.toml", "[define.tea]\ncost = 3")
    mods.write("skin/overrides/sprites/wall.png", "junk")
    (tmp_path / "apart.lua").write_text("return {}")
    assert run("list").count("no code") == 2
    assert "1 fault, 0 leftovers" in run("check", "--seconds", "0")
    assert run("pack", str(tmp_path / "apart.lua")).startswith("Packed apart")


@pytest.mark.parametrize("path", ["content/monster.toml", "locale/en.ftl"])
def test_a_file_that_notepad_gave_a_hidden_ending_is_named_with_the_cure(mods, start, path):
    mods.write("a/main.lua", "mod:t 'hello'")
    mods.write(f"a/{path}.txt", "")
    [fault] = start().faults
    assert fault.message.endswith(f"Explorer hides. Rename it to {path.partition('/')[2]}.")


def test_a_reload_parses_a_content_file_once(mods, game, start):
    mods.write("imps/content/monster.toml", IMP)
    host = start()
    mods.write("imps/content/monster.toml", edited := IMP.replace("5", "6"))
    with mock.patch("tomllib.loads", wraps=tomllib.loads) as loads:
        host.rescan()
    assert (game.monsters.get("orc").power, loads.call_args_list.count(mock.call(edited))) == (6, 1)
