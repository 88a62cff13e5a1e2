"""A failed start and a refused restore leave nothing, and a migration sees the stored data."""

import json

import pytest

from modhost import ModError, SyncHost

GIFTS = {
    "lua": """
        mod:once("gift", function()
          mod.storage.given, mod.game.hero.gold = math.random(9), mod.game.hero.gold + 5
          mod:after(1, function() mod.game.hero.gold = mod.game.hero.gold + 1 end)
        end)
        FAIL
        """,
    "py": """
        def awake(mod):
            def interest(): mod.game.hero.gold += 1
            def gift():
                mod.storage["given"] = mod.random.randrange(9)
                mod.game.hero.gold += 5
                mod.after(1, interest)
            mod.once("gift", gift)
            FAIL
        """,
}


@pytest.mark.parametrize("language", GIFTS)
def test_a_failed_start_takes_back_its_once(tower, mods, language):
    host = tower(GIFTS[language].replace("FAIL", "no_such_function()"))
    assert (host.mods["m"].state, host.mods["m"].storage, host.game.hero.gold) == ("failed", {}, 0)
    mods.write(f"m.{language}", GIFTS[language].replace("FAIL", ""))
    host.rescan()
    host.command("wait 2")
    assert (list(host.mods["m"].storage), host.game.hero.gold) == (["given"], 6)


def test_migrate_sees_stored_data_and_the_new_defaults_return(mods, start):
    mods.write("m/main.lua", "mod.storage.bag = { gold = 5 }")
    host = start()
    mods.write("m/mod.toml", 'version = "2"')
    mods.write(
        "m/main.lua",
        """
        local bag = mod.storage.bag
        bag.pence, bag.gems = bag.pence or 0, bag.gems or 1
        function migrate() bag.pence, bag.gold = bag.pence or bag.gold * 100, nil end
        """,
    )
    host.reload("m")
    assert host.mods["m"].storage == {"bag": {"pence": 500, "gems": 1}}


class Picky:
    score = 0

    def serialize(self):
        return self.score

    def deserialize(self, score):
        self.score = score
        if score < 0:
            raise ValueError("a score cannot be negative")


def test_a_refused_restore_leaves_tasks_scripts_and_history(mods, start, tmp_path):
    mods.write(
        "m.lua",
        """
        mod:script("t", { mod.actions.say("a"), mod.actions.say("b") })
        mod:command("go", function() mod:spawn(function() mod:wait(1) mod.storage.done = 1 end) end)
        """,
    )
    host, file = start(Picky()), tmp_path / "s.json"
    host.save(file)
    save = json.loads(file.read_text())
    del save["checksum"]
    save["state"]["game"] = -1
    file.write_text(json.dumps(save))
    host.command("go")
    (run := host.scripts.play("m:t")).advance()
    with pytest.raises(ModError, match="cannot be negative"):
        host.restore(file)
    host.tick(2)
    assert (host.game.score, host.mods["m"].storage) == (0, {"done": 1})
    assert (run.undo(), run.line.text) == (True, "a")


def test_storage_larger_than_any_one_value_is_saved(tower, restart):
    host = tower("""mod:once("x", function()
      for i = 1, 200 do mod.storage[i] = i .. ("x"):rep(100000) end
    end)""")
    restart(host)
    assert (host.command("lua m #mod.storage[200]"), host.faults) == ("100003", [])


def test_storage_that_cannot_be_read_keeps_its_last_data_and_the_reply_says_so(tower, tmp_path):
    host = tower("")
    host.command("lua m mod.storage.gold = 5")
    host.save(tmp_path / "s.json")
    host.command("lua m mod.storage = 7")
    assert "Its last stored data is kept" in host.command(f"save {tmp_path / 's.json'}")
    host.restore(tmp_path / "s.json")
    assert host.mods["m"].storage == {"gold": 5}


def test_a_recording_stores_a_save_once_however_often_it_is_restored(mods, tmp_path):
    mods.write("m.py", "def awake(mod): mod.storage['word'] = 'abra' + 'cadabra' + '!' * 80")
    with SyncHost(Picky(), mods, record=tmp_path / "run.jsonl") as host:
        host.save(tmp_path / "s.json")
        for _ in range(3):
            host.restore(tmp_path / "s.json")
    assert (tmp_path / "run.jsonl").read_text().count("abracadabra") == 1
