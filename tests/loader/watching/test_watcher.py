"""The watcher runs on real time, so these tests wait for what they expect."""

import contextlib
import logging
import os
import shutil
import time

import anyio
import pytest

from modhost import Host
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
async def test_what_is_half_copied_or_half_saved_is_left_until_it_is_whole(mods, game):
    settings, data = 'disabled = ["off"]', zipped({"main.lua": lua("'zip'")})
    fill(mods, {"settings.toml": settings, "off.lua": lua("'off'"), "a.lua": lua("'a'")})
    async with Host(game, mods, watch=True) as host:
        watched = Watched(mods, host)
        await watched.notes("a")
        fill(mods, {"settings.toml": "", "a.lua": "", "b.zip": data[:50]})
        mods.write("c/main.lua", lua("(require('utils'))"))
        await anyio.sleep(0.3)
        fill(mods, {"settings.toml": settings, "a.lua": lua("'a'"), "b.zip": data})
        mods.write("c/utils.lua", "return 'folder'")
        await watched.notes("zip", "folder")
        assert (host.mods["off"].state, host.faults) == ("unloaded", [])


@pytest.mark.anyio
async def test_a_folder_that_arrives_slowly_starts_once_and_whole(mods, game):
    main = lua("require('a') .. require('b') .. mod.version") + "function migrate() error() end"
    files = {"main.lua": main, "a.lua": "return 'a'", "b.lua": "return 'b'", "mod.toml": ""}
    async with Host(game, mods, watch=True) as host:
        for name, text in [*files.items(), ("mod.toml", "version = '2'")]:
            mods.write(f"lava/{name}", text)
            await anyio.sleep(0.35)
        await Watched(mods, host).notes("ab2")
        assert host.faults == []


def test_a_mod_that_keeps_writing_its_own_file_still_takes_an_update(mods, game, start):
    mods.write("lava/main.lua", lua("1"))
    host = start(watch=True)
    fill(mods, {"lava/new.lua": "return 2", "lava/main.lua": lua("(require('new'))")})
    deadline = time.monotonic() + PATIENCE
    while game.notes == [1] and time.monotonic() < deadline:
        mods.write("lava/log.txt", str(time.monotonic()))
        host.tick()
        time.sleep(0.01)
    assert game.notes == [1, 2]


@pytest.mark.anyio
@pytest.mark.skipif("sys.platform == 'win32'", reason="making links needs a privilege")
async def test_polling_sees_a_second_save_within_a_second_and_survives_a_link_loop(
    mods, game, monkeypatch
):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    file = mods.write("lava.lua", lua(1))
    async with Host(game, mods, watch=True) as host:
        watched = Watched(mods, host)
        await watched.notes(1)
        await watched.looked()
        second = int(time.time()) + 1
        for edit in (2, 3):
            mods.write("lava.lua", lua(edit))
            os.utime(file, (second, second))
            await watched.notes(edit)
        mods.write(".notes/a.txt", "").with_name("up").symlink_to(mods.path)
        await watched.looked()
        await watched.looked()


@pytest.mark.anyio
@pytest.mark.skipif("sys.platform != 'linux'", reason="inotify is Linux's")
async def test_the_folder_is_still_watched_when_the_system_has_no_watch_to_give(mods, game, caplog):
    caplog.set_level(logging.DEBUG, logger="modhost")
    resource = pytest.importorskip("resource")
    pytest.importorskip("watchfiles")
    await anyio.to_thread.run_sync(int)  # Whatever is imported on first use needs a file too.
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.ExitStack() as stack:
        # inotify_init fails with EMFILE at this limit, just as it does at max_user_instances.
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        spare = os.dup(1)
        os.close(spare)
        resource.setrlimit(resource.RLIMIT_NOFILE, (spare + 1, limits[1]))
        host = Host(game, mods, watch=True)
        async with host:
            await Watched(mods, host).looked()
    assert "Too many open files" in caplog.text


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
