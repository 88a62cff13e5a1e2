import json

import pytest

from modhost import ModError
from tests.support import Arcade

pytestmark = pytest.mark.parametrize("language", ["lua", "py"])

PURSE = {
    "lua": """
        function migrate(mod, from_version)
          mod.game:note("migrate " .. from_version)
          mod.storage.purse.coins = mod.storage.purse.coins * 100
          assert(FAILS ~= "migrate", "broken")
        end
        function awake(mod)
          mod.storage.purse = mod.storage.purse or { coins = 3 }
          mod.game:note(mod.storage.purse.coins)
          assert(FAILS ~= "awake", "broken")
        end
        """,
    "py": """
        def migrate(mod, from_version):
            mod.game.note(f"migrate {from_version}")
            mod.storage["purse"]["coins"] *= 100
            assert FAILS != "migrate", "broken"

        def awake(mod):
            mod.game.note(mod.storage.setdefault("purse", {"coins": 3})["coins"])
            assert FAILS != "awake", "broken"
        """,
}


@pytest.fixture
def release(language, mods):
    def write(version, fails=""):
        mods.write("purse/mod.toml", f'version = "{version}"')
        mods.write(f"purse/main.{language}", PURSE[language].replace("FAILS", repr(fails)))

    return write


@pytest.fixture
def file(tmp_path):
    return tmp_path / "save.json"


@pytest.fixture
def old(release, start, game, file):
    """A host that runs version 1.9, and has saved."""
    release("1.9")
    host = start()
    host.save(file)
    assert game.take_notes() == [3]
    return host


def stored(host, file):
    host.save(file)
    data = json.loads(file.read_text())["state"]["mods"]["purse"]
    return data["version"], data["storage"]["purse"]["coins"]


def test_a_reload_migrates_once_and_before_awake(old, release, game, file):
    release("1.10")
    old.reload("purse")
    old.reload("purse")
    assert game.notes == ["migrate 1.9", 300, 300]
    assert stored(old, file) == ("1.10", 300)


def test_a_restore_migrates_once_and_before_awake(old, release, start, file):
    release("2.0")
    host = start(game := Arcade())
    host.restore(file)
    assert stored(host, file) == ("2.0", 300)
    host.restore(file)
    assert game.notes == [3, "migrate 1.9", 300, 300]


@pytest.mark.parametrize("fails", ["migrate", "awake"])
def test_an_update_that_fails_on_reload_leaves_the_old_version_and_data(fails, old, release, file):
    release("2.0", fails)
    with pytest.raises(ModError, match="broken"):
        old.reload("purse")
    assert (old.mods["purse"].state, old.mods["purse"].version) == ("loaded", "1.9")
    assert stored(old, file) == ("1.9", 3)


def test_a_migrate_that_fails_on_restore_leaves_the_data_for_a_mended_one(
    old, release, start, file
):
    release("2.0", "migrate")
    host = start(Arcade())
    host.restore(file)
    assert (host.mods["purse"].state, [each.mod for each in host.faults]) == ("failed", ["purse"])
    assert stored(host, file) == ("1.9", 3)
    release("2.0")
    host.reload("purse")
    assert stored(host, file) == ("2.0", 300)


def test_a_downgrade_migrates_neither_down_nor_up_again(old, release, game, file):
    release("1.0")
    old.reload("purse")
    old.restore(file)
    assert stored(old, file) == ("1.9", 3)
    release("1.9")
    old.reload("purse")
    assert game.notes == [3, 3, 3]
