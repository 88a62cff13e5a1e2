"""Which function a saved one is, and what it has captured, after its source is edited."""

import pytest

from modhost.tower import Tower

LUA = """
local s = mod.storage
local function fire(n) s.hit = "fire " .. n end
local function ice(n) s.hit = "ice " .. n end
mod:command("cast", function()
  local power = 3
  mod:after(5, function() fire(power) end)
  mod:after(9, function() ice(power) end)
end)
"""
PYTHON = """
def awake(mod):
    s = mod.storage
    def fire(n): s["hit"] = f"fire {n}"
    def ice(n): s["hit"] = f"ice {n}"
    def cast():
        power = 3
        mod.after(5, lambda: fire(power))
        mod.after(9, lambda: ice(power))
    mod.command("cast", cast)
"""
FIRE = {LUA: "  mod:after(5, function() fire(power) end)\n"}
FIRE[PYTHON] = "        mod.after(5, lambda: fire(power))\n"
both = pytest.mark.parametrize("source", [LUA, PYTHON], ids=["lua", "python"])


@pytest.fixture
def after_edit(tower, mods):
    """Casts, edits and reloads. Returns the reply, and what has hit after 6 and 10 seconds."""

    def after_edit(source, edit):
        host = tower(source)
        host.command("cast")
        mods.write("m.py" if "def " in source else "m.lua", edit(source))
        reply, hits = host.command("reload m"), []
        for seconds in (6, 4):
            host.tick(seconds)
            hits.append(host.mods["m"].storage.get("hit"))
        assert host.faults == []
        return reply, hits

    return after_edit


@both
@pytest.mark.parametrize(
    ("old", "new", "hits"),
    [
        ("fire(power)", "fire(power + 1)", ["fire 4", "ice 3"]),
        ('"cast"', '"conjure"', ["fire 3", "ice 3"]),
        ("fire ", "blaze ", ["blaze 3", "ice 3"]),
        ("power = 3", "power = 7", ["fire 3", "ice 3"]),
    ],
    ids=["its body", "the command's name", "what it calls", "a local's value"],
)
def test_a_timer_follows_an_edit(after_edit, source, old, new, hits):
    assert after_edit(source, lambda text: text.replace(old, new)) == ("m reloaded", hits)


@both
def test_a_timer_follows_a_local_that_is_renamed(after_edit, source):
    alone = source.replace(FIRE[source], "")
    assert after_edit(alone, lambda text: text.replace("power", "might"))[1] == [None, "ice 3"]


@both
def test_two_timers_that_change_places_keep_their_functions(after_edit, source):
    def swap(text):
        line = FIRE[source]
        return (
            text.replace(line, "")
            .replace("\nend)", f"\n{line}end)")
            .replace("    mod.command", f"{line}    mod.command")
        )

    assert after_edit(source, swap) == ("m reloaded", ["fire 3", "ice 3"])


@both
def test_a_deleted_functions_place_goes_to_no_other(after_edit, source):
    reply, hits = after_edit(source, lambda text: text.replace(FIRE[source], ""))
    assert reply.count("mod.after is lost: its function is gone") == 1
    assert hits == [None, "ice 3"]


@both
def test_two_edited_functions_of_one_label_are_lost_and_not_guessed(after_edit, source):
    reply, hits = after_edit(source, lambda text: text.replace("(power)", "(power + 1)"))
    assert (reply.count(" is lost"), hits) == (2, [None, None])


@both
def test_a_function_that_needs_a_local_which_was_not_saved_is_lost(after_edit, source):
    def edit(text):
        text = text.replace("local power = 3", "local power, more = 3, 1")
        return text.replace(" power = 3", " power, more = 3, 1").replace(
            "fire(power)", "fire(power + more)"
        )

    reply, hits = after_edit(source, edit)
    assert "needs the local 'more', which was not saved" in reply
    assert hits == [None, "ice 3"]


@both
def test_a_function_may_begin_to_use_what_start_up_has(after_edit, source):
    assert after_edit(
        source, lambda text: text.replace("fire(power)", "ice(power + mod.time)")
    ) == (
        "m reloaded",
        ["ice 9.0", "ice 3"],
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'local function a() mod.storage.hit = "old" end mod:storable("blast", a)\n'
            'mod:command("cast", function() mod:after(5, a) end)',
            'local M = {} function M.b() mod.storage.hit = "new" end mod:storable("blast", M.b)',
        ),
        (
            'mod:command("cast", function()\n'
            '  mod:after(5, mod:storable("blast", function() mod.storage.hit = "old" end))\nend)',
            'function f() return mod:storable("blast", function() mod.storage.hit = "new" end) end',
        ),
        (
            'def awake(mod):\n  def a(): mod.storage["hit"] = "old"\n  mod.storable("blast", a)\n'
            '  mod.command("cast", lambda: mod.after(5, a))',
            'def awake(mod):\n  def b(): mod.storage["hit"] = "new"\n  mod.storable("blast", b)\n'
            '  mod.command("cast", lambda: mod.after(5, b))',
        ),
    ],
    ids=["lua", "lua in play", "python"],
)
def test_a_storable_function_is_found_after_any_edit(after_edit, before, after):
    reply, hits = after_edit(before, lambda _: after)
    assert (reply, hits[0]) == ("m reloaded", "new")


@pytest.mark.parametrize(
    "source",
    [
        """
        local FIRE, ICE = { name = "fire" }, { name = "ice" }
        local a = mod.storage.knows_ice and ICE or FIRE
        mod:command("cast", function()
          local spell = a
          mod.storage.knows_ice = true
          mod:after(5, function() mod.storage.hit = spell.name end)
        end)
        """,
        """
        a, FIRE, ICE = None, {"name": "fire"}, {"name": "ice"}
        def awake(mod):
            global a
            a = ICE if mod.storage.get("knows_ice") else FIRE
            def cast():
                spell, mod.storage["knows_ice"] = a, True
                mod.after(5, lambda: mod.storage.update(hit=spell["name"]))
            mod.command("cast", cast)
        """,
    ],
    ids=["lua", "python"],
)
def test_a_captured_table_is_not_the_one_that_a_variable_holds_now(after_edit, source):
    assert after_edit(source, lambda text: text)[1][0] == "fire"


@pytest.mark.parametrize(
    "source",
    [
        """
        mod:command("go", function()
          local bat = mod.game.hero.map:spawn_enemy("bat", 4, 9)
          HOOK
          mod:after(5, function() mod.storage.seen = { bat.alive, bat.disposed } end)
          bat:remove()
        end)
        """.replace("HOOK", hook)
        for hook in ("", "bat:add_hook { on_after_combat = function() end }")
    ]
    + [
        """
        def awake(mod):
            def go():
                bat = mod.game.hero.map.spawn_enemy("bat", 4, 9)
                def look():
                    bat.remove()
                    mod.storage["seen"] = [bat.alive, bat.disposed and (bat.x, bat.y) == (4, 9)]
                mod.after(5, look)
                bat.remove()
            mod.command("go", go)
        """
    ],
    ids=["lua", "lua, hooked", "python"],
)
def test_a_captured_enemy_that_has_left_play_comes_back_as_removed(tower, start, source, tmp_path):
    host = tower(source)
    host.command("go")
    for _ in range(2):
        assert host.save(tmp_path / "a.json") == []
        (host := start(Tower())).restore(tmp_path / "a.json")
    host.tick(5)
    assert (host.mods["m"].storage, host.faults) == ({"seen": [False, True]}, [])


def test_a_variable_of_awakes_that_cannot_be_saved_is_the_new_runs(tower, restart):
    host = tower("""
        function awake(mod)
          local panel, floor = mod.ui:panel("bag", function() end), math.floor
          mod:command("go", function() mod:after(5, function() panel:open() floor(1) end) end)
        end
        """)
    host.command("go")
    restart(host)
    host.tick(5)
    assert ([each.name for each in host.ui.windows], host.faults) == (["m:bag"], [])


def test_each_timer_that_cannot_be_saved_is_named_with_the_line_of_its_call(tower, mods, tmp_path):
    host = tower("""
        from functools import partial
        def awake(mod):
            def go():
                mod.after(5, partial(mod.log, "a"))
                mod.after(5, partial(mod.game.hero.heal, 7))
            mod.command("go", go)
        """)
    host.command("go")
    lines = host.save(tmp_path / "a.json")
    assert [line.partition(" is left")[0] for line in lines] == [
        "m: m.py:4: mod.after",
        "m: m.py:5: mod.after",
    ]
    assert host.command("reload m").count(" is lost") == 2


def test_a_timer_on_a_class_method_is_saved(tower, restart):
    host = tower("""
        class Boss:
            @classmethod
            def roar(cls): cls.mod.storage["heard"] = True
        def awake(mod):
            Boss.mod = mod
            mod.command("go", lambda: mod.after(1, Boss.roar) and None)
        """)
    host.command("go")
    restart(host)
    host.tick(1)
    assert host.mods["m"].storage == {"heard": True}
