"""Installing while the game runs."""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import anyio
import pygame
import pytest

from modhost import Replay, SyncHost
from modhost.pygame import Overlay
from modhost.tower import Tower
from tests.loader.index.conftest import run
from tests.loader.index.test_failures import answering
from tests.support import Arcade

SAMPLES = Path(__file__).parents[3] / "mods"


def test_the_console_asks_first_and_the_game_ticks_meanwhile(stocked, mods, tmp_path):
    has_ticked, body = threading.Event(), (stocked.folder / "lib-1.5.zip").read_bytes()
    stocked.routes["lib-1.5.zip"] = lambda h: (has_ticked.wait(10), answering(body=body)(h))
    with SyncHost(Arcade(), mods, record=tmp_path / "tape") as host:
        assert stocked.requests == []
        assert host.command("install lava").endswith("Type yes to go ahead, or no.")
        assert list(host.mods) == []
        host.context.every(1, lambda: host.store.progress and has_ticked.set())
        assert (host.command("yes"), host.mods["lava"].state) == ("done", "loaded")
        for line in ("remove lava", "no"):
            host.command(line)
        assert host.command("yes") == "there is no plan to go ahead with."
        assert has_ticked.is_set()

    async def replay():
        async with Replay(tmp_path / "tape", Arcade(), None, as_recorded=True) as replay:
            return await replay.play(), list(replay.host.mods)

    assert anyio.run(replay) == (None, ["lib", "lava"])


def test_a_real_game_survives_the_imports_of_its_first_download(stocked, mods):
    command = [sys.executable, "-m", "modhost.cli", "run", "--mods", mods]
    done = subprocess.run(command, input="install lava\n", capture_output=True, text=True)
    assert (done.returncode, done.stderr, "lava loaded" in done.stdout) == (0, "", True)


def test_a_restore_that_misses_mods_offers_to_fetch_them(stocked, mods, start, tmp_path, log):
    host = start()
    host.command("install lava == 1.0 --yes")
    mine = mods.write("mine.lua", "")
    host.rescan()
    save = host.snapshot()
    mine.unlink()
    for id in ("lava", "lib"):
        host.command(f"remove {id} --yes")
    assert sorted(host.restore(save).missing) == ["lava", "lib", "mine"]
    assert "type fetch" in log()[-1]
    assert "no index has mine 0" in host.command("fetch --yes")
    assert {id: each.version for id, each in host.mods.items()} == {"lib": "1.0", "lava": "1.0"}


def test_an_add_on_is_installed_in_the_window_updated_and_sent_on(
    site, mods, tmp_path, monkeypatch
):
    for id in ("alchemy", "stoneskin"):
        run("pack", id, "--mods", SAMPLES, "--out", site.folder / f"{id}-1.0.0.zip")
    site.publish()
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    screen = pygame.display.set_mode((800, 600))

    def press(*names):
        for name in names:
            overlay.handle(pygame.Event(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0))
            for _ in range(2000):
                overlay.draw(screen)
                host.tick()
                if not host.clock.waits_for_io:
                    break
                time.sleep(0.005)
            overlay.draw(screen)

    with SyncHost(Tower(), mods, index=site.url) as host:
        overlay = Overlay(host)
        press("tab", "g", "up", "return", "return", "escape")
        host.game.hero.inventory.add("moonleaf", 2)
        host.game.hero.inventory.add("redcap")
        assert host.command("ui cauldron stoneskin") == "You brew a stoneskin salve."

        newer = shutil.copytree(SAMPLES / "stoneskin", tmp_path / "next" / "stoneskin")
        (newer / "mod.toml").write_text('version = "1.1"\ndepends = ["alchemy"]')
        with (newer / "main.lua").open("a") as file:
            file.write("function migrate(mod, version) mod.storage.came_from = version end")
        run("pack", newer, "--mods", mods, "--out", site.folder / "stoneskin-1.1.zip")
        site.publish()
        assert "replace stoneskin 1.0.0 with 1.1" in host.command("update --yes")
        host.save(save := tmp_path / "save.json")
    pygame.quit()

    run("sync", save, "--index", site.url, "--mods", other := tmp_path / "other")
    with SyncHost(Tower(), other) as host:
        assert (host.restore(save).lines(), host.faults) == ([], [])
        assert host.mods["stoneskin"].storage == {"came_from": "1.0.0"}
        assert host.game.hero.inventory.to_dict() == {"stoneskin:salve": 1}


@pytest.mark.parametrize("name", [".", "9" * 999, "~a\ud800"], ids=["folder", "long", "not text"])
@pytest.mark.parametrize("command", ["lock", "sync", "save", "restore"])
def test_a_name_that_no_file_can_have_gets_a_message(command, name, start):
    host = start()
    reply = host.command(f"{command} {name}")
    assert reply
    assert ("Traceback" in reply, "Locked" in reply, host.faults) == (False, False, [])


@pytest.mark.parametrize(("mode", "cause"), [(0o600, "not a lock file"), (0o200, "cannot be read")])
def test_lock_does_not_replace_another_file(mode, cause, start, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    notes.chmod(mode)
    if mode == 0o200 and os.access(notes, os.R_OK):
        pytest.skip("this user can read every file")
    assert cause in start().command(f"lock {notes}")
    notes.chmod(0o600)
    assert notes.read_text() == "mine"
