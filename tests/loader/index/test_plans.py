"""What a plan may change: sources, renamed mods, held mods, and plans that have gone stale."""

import zipfile
from pathlib import Path

import pytest

from modhost import ModError
from tests.loader.index.conftest import contents, run

RENAMED = 'former_ids = ["lava"]'


@pytest.fixture
def publish(tmp_path, mods):
    """Adds mods to the index "one" or "two". The player has both, in that order."""

    def publish(index, releases):
        (folder := tmp_path / index).mkdir(exist_ok=True)
        for name, manifest in releases.items():
            id, version = name.split()
            with zipfile.ZipFile(folder / f"{id}-{version}.zip", "w") as archive:
                archive.writestr("mod.toml", f'id = "{id}"\nversion = "{version}"\n{manifest}')
                archive.writestr("main.lua", f"-- {index}")
        assert run("index", folder).startswith("Wrote")
        return folder

    mods.write("settings.toml", f"indexes = {[str(publish(e, {})) for e in ('one', 'two')]}\n")
    return publish


def withdraw(index, name):
    Path(index, name).unlink()
    run("index", index)


def test_an_update_stays_with_the_index_of_the_installed_zip(publish, cli, zips):
    two = publish("two", {"lava 1.0": ""})
    assert f"install lava 1.0 from {two}, 1 kB" in cli("install", "lava")
    publish("two", {"lava 1.1": ""})
    one = publish("one", {"lava 1.0": "", "lava 9.0": "", "boots 1.0": 'depends = ["lava > 2"]'})
    assert cli("search", "lava").startswith("lava 1.1")
    assert "To take it: update lava" in cli("update", "--yes")
    assert 'install "lava == 9.0"' in cli("install", "boots", "--yes")
    assert zips() == ["lava-1.1"]
    assert f"replace lava 1.1 with 9.0 from {one}" in cli("update", "lava")
    assert zips() == ["lava-9.0"]


def test_a_zip_that_no_index_lists_is_replaced_only_by_name(publish, cli, zips):
    two = publish("two", {"lava 1.0": "", "lava 2.0": ""})
    cli("install", "lava < 2")
    withdraw(two, "lava-1.0.zip")
    assert "does not list your copy" in cli("update")
    assert zips() == ["lava-1.0"]
    cli("install", "lava == 2")
    assert zips() == ["lava-2.0"]


def test_a_save_cannot_change_a_mods_index_but_a_hash_can(publish, cli, zips, start, tmp_path):
    publish("two", {"lava 1.0": ""})
    cli("install", "lava")
    cli("lock", "--out", lock := tmp_path / "mods.lock")
    publish("one", {"lava 9.0": ""})
    host = start()
    host.command("update lava --yes")
    host.save(save := tmp_path / "save.json")
    host.command(f"sync {lock} --yes")
    assert zips() == ["lava-1.0"]
    assert 'install "lava == 9.0"' in host.command(f"sync {save} --yes")
    assert zips() == ["lava-1.0"]


@pytest.mark.parametrize("meanwhile", [("install", "lib"), ("install", "base"), ("hold", "old")])
def test_a_stale_plan_is_refused(meanwhile, publish, cli, mods, start):
    needs = 'depends = ["lib", "old >= 2"]'
    base = 'conflicts = ["top"]'
    publish("one", {"top 1": needs, "lib 1": "", "old 1": "", "old 2": "", "base 1": base})
    cli("install", "old == 1")
    host = start()
    assert "replace old 1 with 2" in host.command("install top")
    cli(*meanwhile)
    before = contents(mods)
    assert "Give the command again" in host.command("yes")
    assert contents(mods) == before


def test_a_plan_outlives_a_change_that_does_not_touch_it(publish, cli, zips, start):
    publish("one", {"lava 1": "", "ice 1": ""})
    host = start()
    plan = host.run(host.store.plan_install, "lava")
    cli("install", "ice")
    host.run(host.store.apply, plan)
    with pytest.raises(ModError, match="stale"):
        host.run(host.store.apply, plan)
    assert zips() == ["ice-1", "lava-1"]


def test_a_removal_is_stale_once_another_mod_needs_it(publish, cli, zips, start):
    publish("one", {"lava 1": "", "boots 1": 'depends = ["lava"]'})
    cli("install", "lava")
    host = start()
    host.command("remove lava")
    cli("install", "boots")
    assert "stale" in host.command("yes")
    assert zips() == ["boots-1", "lava-1"]


def test_a_renamed_mod_is_found_and_serves_under_its_old_id(publish, cli, zips, start):
    publish("two", {"magma 2": RENAMED, "magma 3": "", "boots 1": 'depends = ["lava >= 1"]'})
    assert cli("search", "magma").startswith("magma 3")
    assert "lava has been renamed magma" in cli("install", "lava")
    cli("install", "boots")
    assert "magma 3 is not installed" in cli("update", "lava")
    assert "boots cannot run without it" in cli("remove", "magma")
    assert (zips(), start().mods["boots"].state) == (["boots-1", "magma-2"], "loaded")


def test_a_claim_does_not_count_beside_another_or_the_mod_itself(publish, cli, zips):
    publish("one", {"magma 2": RENAMED})
    two = publish("two", {"slag 1": RENAMED})
    assert "claims its id: magma, slag" in cli("install", "lava")
    withdraw(two, "slag-1.zip")
    publish("two", {"lava 1": ""})
    cli("install", "lava")
    cli("update", "lava")
    assert zips() == ["lava-1"]


def test_an_update_across_a_rename_is_asked_for_by_name(publish, cli, mods, zips, start):
    one = publish("one", {"lava 1": "", "boots 1": 'depends = ["lava"]'})
    cli("install", "boots")
    publish("one", {"magma 2": RENAMED})
    withdraw(one, "lava-1.zip")
    assert "To change to it: update lava" in cli("update", "--yes")
    assert zips() == ["boots-1", "lava-1"]
    host = start()
    assert "remove lava 1" in host.command("update lava --yes")
    assert (zips(), host.mods["boots"].state) == (["boots-1", "magma-2"], "loaded")
    assert (mods / ".retired/lava-1.zip").exists()


def test_a_mod_is_switched_on_though_its_old_id_was_disabled(publish, mods, start):
    publish("one", {"magma 2": RENAMED})
    mods.write("settings.toml", (mods / "settings.toml").read_text() + 'disabled = ["lava"]')
    host = start()
    host.command("install magma --yes")
    assert host.mods["magma"].state == "loaded"


def test_installing_mends_all_that_is_needed_however_indirectly(publish, cli, start):
    chain = {f"m{n} 1": f'depends = ["m{n + 1}"]' for n in range(4)}
    publish("one", chain | {"m4 1": "", "other 1": ""})
    cli("install", "m1")
    host = start()
    host.command("disable m3")
    cli("remove", "m4")
    assert "enable" not in cli("install", "other")
    said = host.command("install m0 --yes")
    assert ("enable m3" in said, "install m4" in said) == (True, True)
    assert host.mods["m0"].state == "loaded"


def test_a_held_mod_stays_until_it_is_released(publish, cli, zips, tmp_path):
    one = publish("one", {"lib 1": "", "lib 2": "", "top 1": 'depends = ["lib >= 2"]', "ice 1": ""})
    cli("install", "lib")
    cli("lock", "--out", lock := tmp_path / "mods.lock")
    cli("install", "lib == 1")
    cli("hold", "lib")
    for words in (
        ["update"],
        ["update", "lib"],
        ["install", "top"],
        ["install", "lib == 2"],
        ["install", one / "lib-2.zip"],
        ["sync", lock],
        ["remove", "lib"],
    ):
        assert "lib is held at 1. To let it change: release lib" in cli(*words)
        assert zips() == ["lib-1"]
    assert "lib is held at 1" in cli("install", "ice")
    cli("release", "lib")
    cli("install", "top")
    assert zips() == ["ice-1", "lib-2", "top-1"]
