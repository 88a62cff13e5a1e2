"""Switching on what a mod needs, and finding it under a former id."""

import pytest

from modhost.tower import Tower

CHAIN = {"base": "", "mid": 'depends = ["base"]', "other": "", "top": 'depends = ["mid"]'}


def add(mods, id, manifest="", code=""):
    mods.write(f"{id}/main.lua", code)
    mods.write(f"{id}/mod.toml", manifest)


@pytest.mark.parametrize("how", ["enable", "install"])
def test_all_that_a_mod_needs_is_switched_on_and_that_is_said(mods, start, log, how, tmp_path):
    for id, manifest in CHAIN.items():
        add(mods, id, manifest)
    mods.write("settings.toml", f"disabled = {[*CHAIN][: 4 if how == 'enable' else 3]}")
    if how == "install":
        (mods / "top").rename(tmp_path / "top")
    host = start()
    host.enable("top") if how == "enable" else host.install(tmp_path / "top")
    assert [id for id, each in host.mods.items() if each.state != "loaded"] == ["other"]
    assert "top: it needs base, mid, which the game has switched on too." in log()


def test_a_renamed_mod_serves_an_add_on_by_its_old_id(mods, start):
    define = 'mod.game.enemy_kinds:define("imp", { hp = 1, atk = 1, defence = 0 })'
    export = 'mod:export("heat", function() return 7 end)'
    add(mods, "magma", 'version = "2.0"\nformer_ids = ["lava"]', f"{define} {export}")
    patch = 'mod.game.enemy_kinds:patch("lava:imp", { hp = mod:api("lava").heat() })'
    add(mods, "boots", 'depends = ["lava >= 1"]', patch)
    host = start(Tower())
    assert (list(host.mods), host.faults) == (["magma", "boots"], [])
    assert host.game.enemy_kinds.get("magma:imp").hp == 7


@pytest.mark.parametrize(("rival", "manifest"), [("fake", 'former_ids = ["lava"]'), ("lava", "")])
def test_a_claim_counts_for_nothing_beside_another_or_the_mod_itself(mods, start, rival, manifest):
    add(mods, "magma", 'version = "2.0"\nformer_ids = ["lava"]')
    add(mods, "boots", 'depends = ["lava >= 1"]')
    add(mods, rival, manifest)
    assert start().mods["boots"].state == "waiting"


def test_a_mod_may_conflict_with_its_own_former_id(mods, start):
    add(mods, "magma", 'former_ids = ["lava"]\nconflicts = ["lava"]')
    assert start().mods["magma"].state == "loaded"
