import collections

import pytest

from modhost import Exposed, Snapshot


def test_an_exports_changes_land_at_every_depth_and_keep_the_callers_tables(lib, user, start, game):
    lib(
        """mod:export("pack", function(bag)
          bag.coins, bag.junk = bag.coins + 5, nil
          table.insert(bag.items, "rope")
          table.sort(bag.rows, function(a, b) return a.n < b.n end)
          return bag
        end)""",
        """
            def pack(bag):
                bag["coins"] += 5
                del bag["junk"]
                bag["items"].append("rope")
                bag["rows"].sort(key=lambda row: row["n"])
                return bag
            mod.export("pack", pack)
        """,
    )
    user(
        """local items, low = { "saw" }, { n = 1 }
        local bag = { coins = 1, junk = true, items = items, rows = { { n = 2 }, low } }
        game:note(lib.pack(bag) == bag, bag.items == items, bag.rows[1] == low, bag)""",
        """
            items, low = ["saw"], {"n": 1}
            bag = {"coins": 1, "junk": True, "items": items, "rows": [{"n": 2}, low]}
            game.note(lib.pack(bag) is bag, bag["items"] is items, bag["rows"][0] is low, bag)
        """,
    )
    assert start().faults == []
    bag = {"coins": 6, "items": ["saw", "rope"], "rows": [{"n": 1}, {"n": 2}]}
    assert game.notes == [(True, True, True, bag)]


def test_what_a_library_keeps_is_its_own_copy(lib, user, start, game):
    lib(
        """local kept
        mod:export("keep", function(t) kept = t end)
        mod:export("bump", function() kept.n = kept.n + 1 return kept end)""",
        """
            kept = []
            def bump():
                kept[0]["n"] += 1
                return kept[0]
            mod.export("keep", kept.append)
            mod.export("bump", bump)
        """,
    )
    user(
        """local t = { n = 1 }
        lib.keep(t) t.n = 50 lib.bump().n = 70
        game:note(t.n, lib.bump().n)""",
        """
            t = {"n": 1}
            lib.keep(t)
            t["n"] = 50
            lib.bump()["n"] = 70
            game.note(t["n"], lib.bump()["n"])
        """,
    )
    assert (start().faults, game.notes) == ([], [(50, 3)])


def test_changes_land_after_a_wait_beside_the_callers_own(lib, user, start, game):
    lib(
        'mod:export("slow", function(t) mod:wait(1) t.a = 2 end)',
        """
            async def slow(t):
                await mod.wait(1)
                t["a"] = 2
            mod.export("slow", slow)
        """,
    )
    user(
        """local t = { a = 1, b = 1 }
        mod:spawn(function() lib.slow(t) game:note(t) end)
        mod:spawn(function() mod:wait(0.5) t.b = 3 end)""",
        """
            t = {"a": 1, "b": 1}
            async def call():
                await lib.slow(t)
                game.note(t)
            async def change():
                await mod.wait(0.5)
                t["b"] = 3
            mod.spawn(call)
            mod.spawn(change)
        """,
    )
    host = start()
    host.command("wait 2")
    assert (host.faults, game.notes) == ([], [{"a": 2, "b": 3}])


def test_a_function_or_table_is_the_same_each_time_that_it_crosses(lib, user, start, game):
    lib(
        """local seen = {}
        mod:export("count", function(key)
          seen[key] = (seen[key] or 0) + 1
          return seen[key], key
        end)""",
        """
            seen = {}
            def count(key):
                seen[key] = seen.get(key, 0) + 1
                return seen[key]
            mod.export("count", count)
        """,
    )
    user(
        """local function fn() end
        local object = { fn = fn }
        for _, each in ipairs { fn, object, fn, object } do game:note((lib.count(each))) end""",
        """
            def fn(): pass
            table = {"fn": fn}
            for each in (fn, table, fn, table):
                count = lib.count(each)
                game.note(count if isinstance(count, int) else count[0])
        """,
    )
    assert (start().faults, game.notes) == ([], [1, 1, 2, 2])


def test_a_table_with_methods_goes_in_by_reference(lib, user, start, game):
    lib(
        """mod:export("heal", function(pet) pet.stats.hp = 9 return pet.speak(), pet end)""",
        """
            def heal(pet):
                pet["stats"]["hp"] = 9
                return pet["speak"]()
            mod.export("heal", heal)
        """,
    )
    user(
        """local pet = { stats = { hp = 1 } }
        function pet.speak() return pet.stats.hp end
        game:note((lib.heal(pet)))""",
        """
            pet = {"stats": {"hp": 1}, "speak": lambda: pet["stats"]["hp"]}
            said = lib.heal(pet)
            game.note(said if said == 9 else said[0])
        """,
    )
    assert (start().faults, game.notes) == ([], [9])


def test_a_library_can_hand_its_callers_table_to_the_game(lib, user, start, game):
    lib(
        """mod:export("hook", function(hooks) game.paddle:add_hook(hooks) end)
        mod:export("show", function(widget)
          mod.ui:panel("p", function() return mod.ui.column { widget } end, { anchor = "top" })
        end)""",
        """
            mod.export("hook", game.paddle.add_hook)
            mod.export("show", lambda widget: None)
        """,
    )
    user(
        """lib.hook { on_hit = function(paddle, speed) game:note(speed) end }
        lib.show(mod.ui.button("Go", { fn = function() end }))""",
        """
            lib.hook({"on_hit": lambda paddle, speed: game.note(speed)})
            lib.show(mod.ui.button("Go", lambda: None))
        """,
    )
    host = start()
    host.tick(1)
    game.paddle.hit(3.0)
    host.unload("user")
    game.paddle.hit(4.0)
    assert (host.faults, game.notes) == ([], [3.0])


Point = collections.namedtuple("Point", "x y")


@pytest.mark.parametrize(
    "value",
    [(1, (2, 3)), (), {1, 2}, frozenset({(1, 2)}), Point(1, 2), {"at": [(1, None)]}],
    ids=str,
)
def test_a_tuple_or_set_that_lua_has_kept_is_still_one(value, write, start, game):
    write(
        "lib",
        "lua",
        'mod:export("put", function(v) kept = v end) mod:export("get", function() return kept end)',
    )
    write("user", "py", py="            game.lib = lib")
    start()
    game.lib.put(value)
    back = game.lib.get()
    assert (back, isinstance(value, type(back))) == (value, True)


@pytest.mark.parametrize("value", ["(1, 2)", "{1, 2}", "[1, 2]"])
def test_one_that_lua_has_reordered_comes_back_in_that_order(value, write, start, game):
    write(
        "lib",
        "lua",
        """mod:export("reversed", function(t)
          table.sort(t, function(a, b) return a > b end)
          return { table.unpack(t) }
        end)""",
    )
    write("user", "py", py=f"            game.note(lib.reversed({value}))")
    assert (start().faults, game.notes) == ([], [[2, 1]])


def test_a_read_only_table_that_a_library_changes_comes_back_changed(write, start, game):
    write("lib", "lua", 'mod:export("more", function(t) t[#t + 1] = 3 return t end)')
    write(
        "user",
        "py",
        py="            lib.more(given := {1}); game.note(lib.more((1, 2)), given)",
    )
    assert (start().faults, game.notes) == ([], [([1, 2, 3], {1, 3})])


def test_a_table_that_the_library_gave_to_the_game_is_not_emptied(write, start, game):
    write("lib", "lua", 'mod:export("store", function(row) game.rows[1] = row row.n = 2 end)')
    write("user", "lua", "local row = { n = 1 } lib.store(row) game:note(row)")

    class Game(type(game)):
        rows: Exposed[list[dict[str, int]]]

    game = Game()
    game.rows = []
    assert (start(game).faults, game.rows, game.notes) == ([], [{"n": 2}], [{"n": 1}])


def test_a_services_method_is_called_as_an_export(write, user, start, game):
    write(
        "lib",
        "lua",
        """mod.services:register("till", {
          pay = function(self, purse) purse.gold = 0 return nil, "empty" end,
          jam = function() error("jammed") end,
        })""",
    )
    user(
        """local till, purse = mod.services:get("till"), { gold = 3 }
        local _, why = till:pay(purse)
        game:note(why, purse.gold, (pcall(till.jam)))""",
        """
            till, purse = mod.services.get("till"), {"gold": 3}
            why = till.pay(purse)[1]
            try:
                till.jam()
            except Exception:
                game.note(why, purse["gold"], False)
        """,
    )
    host = start()
    assert (host.faults, game.notes) == ([], [("empty", 0, False)])
    purse, till = {"gold": 3}, host.services.get("till")
    assert (till.pay(purse), purse, till.jam()) == ((None, "empty"), {"gold": 3}, None)
    assert [(each.mod, each.message) for each in host.faults] == [("lib", "jammed")]


def test_a_tuple_or_set_in_a_lua_librarys_storage_is_one_after_a_restore(write, start, game):
    write(
        "lib",
        "lua",
        'mod:export("swap", function(v) v, mod.storage.v = mod.storage.v, v return v end)',
    )
    write("user", "py", py="            game.lib = lib")
    host = start()
    game.lib.swap(value := [(1, 2), {"a"}, ()])
    host.restore(Snapshot.from_json(host.snapshot().to_json()))
    assert game.lib.swap(None) == value
