"""Storage is a graph of data, game objects and the mod's own classes."""

import gc
import pickle
import weakref
from collections import Counter, defaultdict, deque

import pytest

from modhost import Exposed, Snapshot, SyncHost
from modhost.tower import Tower


def lua(host, code):
    return host.command(f"lua m {code}")


def test_lua_keeps_cycles_deep_chains_and_any_scalar_key(tower, restart):
    host = tower("""mod:once("x", function()
      local s, hero = mod.storage, mod.game.hero
      s.me, s.keys = s, { [true] = "t", [1] = "one", [1.5] = "f", [hero] = "h", ["$"] = "d" }
      for i = 1, 5000 do s.chain = { next = s.chain, n = i } end
      s.chain.keys = s.keys
    end)""")
    restart(host)
    s = "local s, hero = mod.storage, mod.game.hero"
    found = "s.keys[true] .. s.keys[1] .. s.keys[1.5] .. s.keys[hero] .. s.keys['$']"
    assert lua(host, f"{s} return s.me == s and s.chain.keys == s.keys and {found}") == "tonefhd"
    walk = "local n, at = 0, s.chain while at do n, at = n + 1, at.next end return n"
    assert (lua(host, f"{s} {walk}"), host.faults) == ("5000", [])


def test_python_keeps_its_own_types(tower, restart):
    host = tower("def awake(mod): pass")
    shared = [1]
    kept = {
        (1, "a"): {1, 2},
        None: frozenset({(3,)}),
        2.5: b"\xff",
        "queue": deque([shared], maxlen=3),
        "counts": Counter("aab"),
        "lists": defaultdict(list, a=shared),
        "pair": (shared, host.game.hero),
    }
    host.mods["m"].storage.update(kept)
    restart(host)
    storage = host.mods["m"].storage
    assert repr(storage) == repr(kept)
    assert storage["queue"][0] is storage["lists"]["a"] is storage["pair"][0] is not shared


PETS = {
    "lua": """
        local Pet = {}
        Pet.__index = Pet
        function Pet:speak() return self.name .. " says SOUND" end
        mod:storable("Pet", Pet)
        mod:once("x", function() mod.storage.pets = { setmetatable({ name = "Rex" }, Pet) } end)
        mod:command("speak", function() return mod.storage.pets[1]:speak() end)
        """,
    "py": """
        from dataclasses import dataclass
        @dataclass(frozen=True, slots=True)
        class Pet:
            name: str
            def speak(self): return self.name + " says SOUND"
        def awake(mod):
            storage = mod.storage
            mod.storable("Pet", Pet)
            mod.once("x", lambda: storage.update(pets={Pet("Rex"): 1}))
            pets = storage["pets"]
            mod.command("speak", lambda: pets[Pet("Rex")] and [*pets][0].speak())
        """,
}


@pytest.mark.parametrize("language", PETS)
def test_an_instance_gets_the_methods_of_the_new_code(tower, mods, restart, language):
    host = tower(PETS[language])
    restart(host)
    mods.write(f"m.{language}", PETS[language].replace("SOUND", "woof"))
    host.reload("m")
    assert (host.command("speak"), host.faults) == ("Rex says woof", [])


def test_an_unregistered_class_comes_back_plain_and_is_named_once(tower, restart, log):
    host = tower("""
        class Pet:
            def __init__(self): self.level = 7
        def awake(mod): mod.once("x", lambda: mod.storage.update(pet=Pet()))
        """)
    restart(host)
    restart(host)
    assert host.mods["m"].storage == {"pet": {"level": 7}}
    assert sum("mod.storable" in line and "Pet" in line for line in log()) == 1


def test_what_cannot_be_kept_costs_one_leaf_and_the_reply_names_it(tower, tmp_path):
    host = tower("")
    lua(host, "mod.storage.pets = { { level = 7, task = coroutine.create(print) } }")
    reply = host.command(f"save {tmp_path / 's.json'}")
    assert "m: mod.storage['pets'][1]['task'] holds a coroutine" in reply
    assert ["['task']" in fault.message for fault in host.faults] == [True]
    host.restore(tmp_path / "s.json")
    assert host.mods["m"].storage == {"pets": [{"level": 7}]}


def test_an_object_that_is_gone_comes_back_as_none(tower, restart):
    host = tower("""mod:once("x", function()
      local bat = mod.game.hero.map:spawn_enemy("bat", 6, 11)
      mod.storage.pet = { target = bat, seen = { [bat] = 1 }, level = 7 }
      bat:remove()
    end)""")
    restart(host)
    found = (
        "local pet = mod.storage.pet return pet.target == nil and not next(pet.seen) and pet.level"
    )
    assert (lua(host, found), host.faults) == ("7", [])


POISON = {
    "lua": """
        local function bat() return mod.game.hero.map.enemies[1] end
        local Act = {}
        function Act:slay(ctx) bat():remove() end
        mod:command("poison", function() mod:data(bat()).poison = 3 end)
        mod:command("ask", function() return mod:data(bat()).poison or 0 end)
        local A = mod.actions
        mod:script("slay", { A.say("a"), mod.services:register("act", Act):slay(), A.say("b") })
        """,
    "py": """
        from modhost import Service, say
        def awake(mod):
            def bat(): return mod.game.hero.map.enemies[0]
            act = mod.services.register("act", Service())
            act.on("slay", lambda ctx: bat().remove())
            mod.command("poison", lambda: mod.data(bat()).update(poison=3))
            mod.command("ask", lambda: str(mod.data(bat()).get("poison", 0)))
            mod.script("slay", [say("a"), act.trigger("slay"), say("b")])
        """,
}


@pytest.mark.parametrize("language", POISON)
def test_data_is_saved_goes_with_its_object_and_returns_on_undo(tower, restart, language):
    host = tower(POISON[language])
    host.command("poison")
    restart(host)
    host.scripts.play("m:slay")
    answers = [host.command("ask")]
    for line in ("next", "back"):
        host.command(line)
        answers.append(host.command("ask"))
    assert (answers, host.faults) == (["3", "0", "3"], [])


class Orc:
    hp: Exposed[int] = 5


class Dungeon:
    orc: Exposed[Orc]

    def __init__(self):
        self.orc = Orc()


MARKS = """mod:once("x", function()
  mod.storage.foe = mod.game.orc
  mod:data(mod.game.orc).mark = "x"
end)"""


def test_a_pickled_snapshot_keeps_its_references(mods, start):
    mods.write("m.lua", MARKS)
    first = start(Dungeon())
    orc, snapshot = pickle.loads(pickle.dumps((first.game.orc, first.snapshot())))
    host = start(Dungeon())
    host.game.orc = orc
    host.restore(snapshot)
    assert lua(host, "mod.storage.foe == mod.game.orc and mod:data(mod.game.orc).mark") == "x"


def test_a_file_names_each_object_that_has_no_key(mods, start, tmp_path):
    mods.write("m.lua", MARKS)
    lacks = start(Dungeon()).save(tmp_path / "s.json")
    assert [line.partition(" holds a game object")[0] for line in lacks] == [
        "m: mod.storage['foe']",
        "m: mod.data",
    ]


def test_data_does_not_keep_its_object_alive(mods, start):
    mods.write("m.py", "def awake(mod): mod.data(mod.game.orc)['mark'] = 1")
    host = start(Dungeon())
    host.snapshot()
    orc, host.game.orc = weakref.ref(host.game.orc), Orc()
    gc.collect()
    assert orc() is None


def test_a_snapshot_as_json_restores_in_another_host(tower, mods):
    source = 'mod:once("x", function() mod.storage.map = mod.game.hero.map end)'
    text = tower(source).snapshot().to_json()
    with SyncHost(Tower(), mods) as host:
        lua(host, "mod.storage.map = nil")
        host.restore(Snapshot.from_json(text))
        assert host.mods["m"].storage == {"map": host.game.hero.map}


def test_a_restore_says_which_mods_differ(mods, start, tmp_path):
    mods.write("gone.lua", "")
    mods.write("lava/main.lua", "")
    mods.write("lava/mod.toml", 'version = "2"')
    host = start()
    host.save(tmp_path / "s.json")
    (mods / "gone.lua").unlink()
    mods.write("lava/mod.toml", 'version = "1"')
    host.rescan()
    result = host.restore(tmp_path / "s.json")
    assert (result.missing, result.changed) == (["gone"], {"lava": ("2", "1")})
    reply = host.command(f"restore {tmp_path / 's.json'}")
    assert "gone is missing" in reply
    assert "lava 1 is older than the save's 2" in reply


def test_a_lua_services_data_keeps_sharing_classes_and_objects(tower, restart):
    host = tower("""
        local Pet = {}
        Pet.__index, Pet.sound = Pet, "woof"
        mod:storable("Pet", Pet)
        kennel = {}
        function kennel:serialize() return self.data end
        function kennel:deserialize(data) self.data = data end
        mod.services:register("kennel", kennel)
        mod:once("x", function()
          local rex = setmetatable({ owner = mod.game.hero }, Pet)
          kennel.data = { rex, best = rex }
          rex.home = kennel.data
        end)
        """)
    restart(host)
    same = "d.best == d[1] and d.best.home == d and d.best.owner == mod.game.hero"
    assert lua(host, f"local d = kennel.data return {same} and d.best.sound") == "woof"
    assert host.faults == []


def test_unchanged_storage_is_dumped_once_and_a_change_in_a_deque_is_noticed(tower):
    host = tower("def awake(mod): pass")
    host.mods["m"].storage["log"] = log = deque([1])
    first, second = (host.snapshot().mods["m"].values for _ in range(2))
    log.append(2)
    assert first.packed is second.packed
    assert host.snapshot().mods["m"].values != first
