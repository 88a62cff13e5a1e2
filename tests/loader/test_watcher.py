"""The watcher runs on real time, so these tests wait for what they expect."""

import shutil
import time

import anyio
import pytest

from modhost import Host
from modhost.loader import shelf
from tests.loader.packing import fill, lua, states, zipped

PATIENCE = 10


async def until(condition):
    with anyio.fail_after(PATIENCE):
        while not condition():
            await anyio.sleep(0.005)


class Watched:
    def __init__(self, mods, host):
        self.mods, self.host, self.looks = mods, host, 0

    async def notes(self, *expected):
        await until(lambda: len(self.host.game.notes) >= len(expected))
        assert self.host.game.take_notes() == list(expected)

    async def looked(self):
        """Returns once the watcher has seen the folder as it is now."""
        self.looks += 1
        self.mods.write("probe.lua", lua(self.looks))
        await self.notes(self.looks)


@pytest.mark.anyio
async def test_a_save_by_rename_reloads_and_a_deletion_unloads(mods, game):
    file = mods.write("lava.lua", lua("'old'"))
    async with Host(game, mods, watch=True) as host:
        watched = Watched(mods, host)
        await watched.notes("old")
        file.rename(mods / "lava.lua~")
        mods.write("lava.lua.tmp", lua("'new'")).rename(file)
        await watched.notes("new")
        file.unlink()
        await until(lambda: "lava" not in host.mods)
        assert (host.mods["lava"].state, host.faults) == ("unloaded", [])


@pytest.mark.anyio
async def test_what_is_half_copied_or_half_saved_is_left_until_it_is_whole(mods, game, monkeypatch):
    monkeypatch.setattr(shelf, "_PATIENCE_SECONDS", PATIENCE)  # However slow this machine is.
    settings, data = 'disabled = ["off"]', zipped({"main.lua": lua("'zip'")})
    fill(mods, {"settings.toml": settings, "off.lua": lua("'off'"), "a.lua": lua("'a'")})
    async with Host(game, mods, watch=True) as host:
        watched = Watched(mods, host)
        await watched.notes("a")
        fill(mods, {"settings.toml": "", "a.lua": "", "b.zip": data[:50]})
        mods.write("c/main.lua", lua("(require('utils'))"))
        await watched.looked()
        assert states(host) == {"a": "loaded", "off": "unloaded", "probe": "loaded"}
        fill(mods, {"settings.toml": settings, "a.lua": lua("'a'"), "b.zip": data})
        mods.write("c/utils.lua", "return 'folder'")
        monkeypatch.setattr(shelf, "_PATIENCE_SECONDS", 0)
        await watched.notes("zip", "folder")
        assert host.faults == []


@pytest.mark.anyio
@pytest.mark.skipif("sys.platform == 'win32'", reason="making links needs a privilege")
async def test_an_edit_behind_a_link_is_seen(mods, game, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/main.lua").write_text(lua("1"))
    (mods / "lava").symlink_to(tmp_path / "work")
    (tmp_path / "link").symlink_to(mods.path)
    (mods / "dead").symlink_to(tmp_path / "nowhere")
    (mods / "loop").symlink_to(mods / "loop")
    async with Host(game, tmp_path / "link", watch=True) as host:
        (tmp_path / "work/main.lua").write_text(lua("2"))
        await Watched(mods, host).notes(1, 2)


@pytest.mark.anyio
async def test_a_mod_folder_that_appears_later_or_is_replaced_is_watched(mods, game):
    mods.path.rmdir()
    async with Host(game, mods, watch=True) as host:
        watched = Watched(mods, host)
        for _ in range(2):
            await watched.looked()
            await watched.looked()
            shutil.rmtree(mods.path)
            mods.path.mkdir()
        assert host.faults == []


def test_a_sync_host_applies_edits_as_it_ticks_but_not_to_an_unloaded_mod(mods, game, start):
    fill(mods, {"held.lua": "", "lava.lua": ""})
    host = start(watch=True)
    host.unload("held")
    fill(mods, {"held.lua": lua("'held'"), "lava.lua": lua("'lava'")})
    deadline = time.monotonic() + PATIENCE
    while not game.notes and time.monotonic() < deadline:
        host.tick()
        time.sleep(0.002)
    assert (game.notes, states(host)) == (["lava"], {"held": "unloaded", "lava": "loaded"})
