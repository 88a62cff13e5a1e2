"""The index offers what fits the game. The tower's API version is at least 1, and below 90."""

import json
import shutil

import pygame
import pytest

from modhost.pygame import Overlay
from modhost.tower import Tower

TOO_OLD = f"but the game's API is version {Tower.api_version}. Update the game."


@pytest.fixture
def index(site, mods):
    site.add("lava", "1.0")
    site.add("lava", "1.5", 'depends = ["game >= 1"]')
    site.add("lava", "2.0", 'depends = ["game >= 90"]')
    site.add("volcano", "1.0", 'depends = ["lava >= 2", "game"]')
    site.add("relic", "1.0", 'depends = ["game < 1"]')
    site.publish()
    mods.write("settings.toml", f"indexes = ['{site.folder}']")
    return site.folder


def test_search_lists_the_newest_that_fits_or_says_why_none_does(index, cli):
    lava, relic, volcano = cli("search").splitlines()
    assert (lava, volcano) == ("lava 1.5", "volcano 1.0")
    assert relic.startswith("relic 1.0  [It requires game < 1, but")
    assert "Update the mod" in relic


def test_install_and_update_take_the_newest_that_fits(index, cli, zips):
    assert f"lava 2.0 requires game >= 90, {TOO_OLD}" in cli("install", "lava")
    assert zips() == ["lava-1.5"]
    cli("install", "lava == 1.0")
    assert f"2.0 is not installed, since it requires game >= 90, {TOO_OLD}" in cli("update")
    assert zips() == ["lava-1.5"]


def test_a_refusal_says_why(index, cli, zips):
    for spec in ("volcano", "lava == 2.0", index / "lava-2.0.zip"):
        assert f"lava 2.0 requires game >= 90, {TOO_OLD}" in cli("install", spec)
    assert "lava 2.0 (for game >= 90), 1.5, 1.0" in cli("install", "volcano")
    assert "Update the mod" in cli("install", "relic")
    assert "the game itself" in cli("install", "game >= 2")
    assert zips() == []


def test_a_mod_that_waits_is_in_nobodys_way_and_an_update_replaces_it(index, mods, cli, zips):
    shutil.copy(index / "relic-1.0.zip", mods)
    shutil.copy(index / "lava-2.0.zip", mods)
    output = cli("update")
    assert "downgrade lava 2.0 to 1.5" in output
    assert "relic 1.0 requires game < 1" in output
    assert zips() == ["lava-1.5", "relic-1.0"]


def test_a_lock_has_the_copy_that_runs_and_sync_fetches_only_what_fits(index, mods, cli, tmp_path):
    (lock := tmp_path / "mods.lock").write_text('format = 1\n[mods.lava]\nversion = "2.0"')
    assert f"can be had:\n  lava 2.0 requires game >= 90, {TOO_OLD}" in cli("sync", lock)
    for name in ("lava-1.5", "lava-2.0", "relic-1.0"):
        shutil.copy(index / f"{name}.zip", mods)
    cli("lock", "--out", lock)
    assert '[mods.lava]\nversion = "1.5"' in lock.read_text()
    assert "relic 1.0 requires game < 1" in cli("sync", lock)
    assert not (mods / "lava-2.0.zip").exists()


def test_fetch_leaves_out_a_saves_mod_that_no_longer_fits(index, mods, start):
    host = start()
    for id in ("lava", "relic"):
        host.command(f"install {id} --yes")
    save = host.snapshot()
    for file in mods.path.glob("*.zip"):
        file.unlink()
    host.game.api_version = "1"
    host = start(host.game)
    host.restore(save)
    assert "relic 1.0 requires game < 1" in host.command("fetch --yes")
    assert list(host.mods) == ["lava"]


def test_an_entry_has_nothing_that_a_host_of_api_1_would_refuse(index, cli):
    listed = json.loads((index / "index.json").read_text())
    [entry] = listed["mods"]["volcano"]
    assert entry["manifest"] == {"version": "1.0", "depends": ["lava >= 2"], "api": 2}
    assert (listed["format"], entry["game_depends"]) == (1, ["game"])
    del listed["mods"]["relic"][0]["game_depends"]
    (index / "index.json").write_text(json.dumps(listed))
    assert "it differs in its game from what the index says" in cli("install", "relic")


def test_the_store_page_offers_only_what_fits(index, mods, start, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    screen, host = pygame.display.set_mode((800, 600)), start(Tower())
    overlay = Overlay(host)
    # The last row but one that has a button is lava's, since relic's has none.
    for name in ("tab", "g", "up", "up", "return", "return"):
        overlay.handle(pygame.Event(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0))
        overlay.draw(screen)
        host.tick()
        while host.clock.waits_for_io:
            host.tick()
        overlay.draw(screen)
    pygame.quit()
    assert {id: each.version for id, each in host.mods.items()} == {"lava": "1.5"}
