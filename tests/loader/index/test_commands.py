"""Installing, updating, removing, locking and syncing, from the command line."""

import json
import shutil

import pytest

from modhost import SyncHost
from modhost.tower import Tower
from tests.loader.index.conftest import contents, run


def test_install_brings_the_newest_versions_that_fit(stocked, cli, zips):
    assert cli("install", "lava") == "install lava 1.1, 1 kB\ninstall lib 1.5, 1 kB\nDone.\n"
    assert zips() == ["lava-1.1", "lib-1.5"]
    stocked.requests.clear()
    assert (cli("install", "lava"), stocked.requests) == ("There is nothing to change.\n", [])


def test_a_conflict_moves_another_mod_to_a_version_that_fits(stocked, cli, zips):
    cli("install", "lava")
    assert "downgrade lava 1.1 to 1.0" in cli("install", "ice")
    assert zips() == ["ice-1.0", "lava-1.0", "lib-1.0"]


def test_when_nothing_fits_it_says_who_needs_what(stocked, cli, mods):
    cli("install", "lava")
    before, output = contents(mods), cli("install", "new")
    for line in (
        "new 1.0 needs lib >= 2",
        "lava 1.1 needs lib < 2",
        "the index has lib 3.0b1, 2.0, 1.5",
    ):
        assert line in output
    assert "no index has lavva. Did you mean 'lava'?" in cli("install", "lavva")
    assert contents(mods) == before


def test_a_version_for_a_newer_game_is_passed_over(stocked, cli, zips):
    index = json.loads((file := stocked.folder / "index.json").read_text())
    index["mods"]["lib"][2]["manifest"]["api"] = 99
    file.write_text(json.dumps(index))
    assert "2.0 (for a newer game)" in cli("install", "lib == 2")
    cli("install", "lib")
    assert zips() == ["lib-1.5"]


def test_update_retires_old_copies_and_says_what_it_held_back(stocked, cli, mods, zips):
    cli("install", "lava < 1.1")
    assert "lib 2.0 is not installed, since it does not fit" in cli("update")
    assert (zips(), sorted(contents(mods))[-1]) == (["lava-1.1", "lib-1.5"], "settings.toml")
    assert len(contents(mods)) == 3


def test_what_the_player_wrote_or_edited_is_never_deleted(stocked, cli, mods, zips):
    cli("install", "lib == 1.0")
    with (mods / "lib-1.0.zip").open("ab") as file:
        file.write(b"edited")
    mods.write("lava/main.lua", "")
    assert "your copy is not a zip" in cli("update")
    cli("update", "lib")
    assert (mods / ".retired/lib-1.0.zip").read_bytes().endswith(b"edited")
    assert "may be your own work" in cli("remove", "lava")
    assert "is not a zip to replace" in cli("install", "lava >= 1")
    assert (zips(), (mods / "lava/main.lua").exists()) == (["lib-2.0"], True)


def test_remove_refuses_while_another_needs_it(stocked, cli, zips):
    cli("install", "lava")
    assert "lava cannot run without it" in cli("remove", "lib")
    cli("remove", "lava")
    cli("remove", "lib")
    assert zips() == []


def test_a_mod_that_is_already_broken_blocks_nothing_and_can_be_mended(stocked, cli, mods, zips):
    mods.write("mine/mod.toml", 'depends = ["lava"]')
    mods.write("mine/main.lua", "")
    cli("install", "lib < 2")
    assert zips() == ["lib-1.5"]
    cli("install", "mine")
    assert zips() == ["lava-1.1", "lib-1.5"]


def test_a_path_is_installed_with_what_it_needs(stocked, cli, tmp_path, zips):
    cli("install", shutil.copy(stocked.folder / "new-1.0.zip", tmp_path))
    assert zips() == ["lib-2.0", "new-1.0"]


def test_search_shows_what_is_installed_and_no_markup(stocked, cli):
    cli("install", "lib == 1.0")
    assert cli("search", "LIB") == "lib 2.0  [1.0 is installed]\n"
    (stocked.folder / "lib-2.0.zip").unlink()
    (stocked.folder / "lib-3.0b1.zip").unlink()
    stocked.publish()
    assert "A [red]library" in cli("search", "library")
    assert "\x1b" not in cli("search")


def test_sync_gives_exactly_the_mods_of_a_lock_file_or_a_save(stocked, cli, mods, tmp_path, zips):
    cli("install", "lava == 1.0")
    cli("lock", "--out", lock := tmp_path / "mods.lock")
    with SyncHost(Tower(), mods) as host:
        host.save(save := tmp_path / "save.json")
    for file in (lock, save):
        cli("update")
        mods.write("mine.lua", "")
        cli("sync", file)
        assert zips() == ["lava-1.0", "lib-1.0"]
        assert "disabled" in next(e for e in cli("list").splitlines() if e.startswith("mine"))
    assert "# Mine." in (mods / "settings.toml").read_text()
    lock.write_text(lock.read_text().replace('sha256 = "', 'sha256 = "' + "0" * 64 + '" #'))
    assert "a different file under that version" in cli("sync", lock)


@pytest.mark.usefixtures("no_sandbox")
def test_python_from_an_index_waits_for_trust(site, cli):
    site.add("snake", "1.0", entry="main.py")
    site.publish()
    output = cli("install", "snake", "--index", site.folder)
    assert ("Python with full rights" in output, "snake is waiting" in output) == (True, True)


def test_a_published_version_cannot_change(stocked):
    stocked.add("lib", "1.0", source="-- changed")
    assert "Raise its version" in run("index", stocked.folder)


def test_with_no_index_nothing_is_fetched_and_the_cure_is_named(cli):
    assert all(
        "no index is set" in cli(*words) for words in (["search"], ["install", "x"], ["update"])
    )
