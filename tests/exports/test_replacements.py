import gc
import itertools

import pytest


@pytest.fixture
def rules(lib):
    lib(
        """local rules = { toll = function() return "lib" end, bells = {} }
        mod:export("rules", function() return rules end)
        mod:command("toll", function() return rules.toll() end)
        mod:command("bells", function()
          local heard = ""
          for _, bell in ipairs(rules.bells) do heard = heard .. bell() end
          return heard
        end)""",
        """
            rules = {"toll": lambda: "lib", "bells": []}
            mod.export("rules", lambda: rules)
            mod.command("toll", lambda: rules["toll"]())
            mod.command("bells", lambda: "".join(bell() for bell in rules["bells"]))
        """,
    )


def wrap(write, id, language):
    write(
        id,
        language,
        f"""local rules = lib.rules()
        local old = rules.toll
        rules.toll = function() return old() .. "{id}" end
        table.insert(rules.bells, 1, function() return "{id}" end)""",
        f"""
            rules = lib.rules()
            old = rules["toll"]
            rules["toll"] = lambda: old() + "{id}"
            rules["bells"].insert(0, lambda: "{id}")
        """,
    )


@pytest.mark.parametrize("order", list(itertools.permutations("abc")), ids="".join)
def test_wrappers_leave_in_any_order(order, rules, write, start):
    for id, language in zip("abc", ("lua", "py", "lua"), strict=True):
        wrap(write, id, language)
    host, left = start(), "abc"
    for id in order:
        assert (host.command("toll"), host.command("bells")) == (f"lib{left}", left[::-1])
        host.unload(id)
        left = left.replace(id, "")
    assert (host.command("toll"), host.command("bells"), host.faults) == ("lib", "", [])


def test_reloads_and_restores_wrap_once(rules, write, start, log):
    wrap(write, "a", "lua")
    wrap(write, "b", "py")
    host = start()
    for id in ("a", "b", "lib", "a"):
        host.reload(id)
        assert host.command("toll") == "libab"
    host.command("move b before a")
    assert host.command("toll") == "libba"
    host.command("move b after a")
    host.restore(host.snapshot())
    assert (host.command("toll"), host.command("bells"), host.faults) == ("libab", "ba", [])
    assert not [line for line in log() if "lost" in line]


def test_one_made_in_a_keep_is_saved_and_ends_with_it(rules, user, start):
    user(
        """mod:command("curse", function()
          mod:keep(function() lib.rules().toll = function() return "cursed" end end, 5)
        end)""",
        """
            def curse():
                mod.api("lib").rules()["toll"] = lambda: "cursed"
            mod.command("curse", lambda: mod.keep(curse, 5))
        """,
    )
    host = start()
    host.command("curse")
    host.restore(host.snapshot())
    assert host.command("toll") == "cursed"
    host.command("wait 6")
    assert (host.command("toll"), host.faults) == ("lib", [])


def test_one_made_in_play_is_undone_and_its_loss_is_named(rules, user, start, log):
    file = user(
        """local function curse() lib.rules().toll = function() return "cursed" end end
        mod:script("tale", { mod.actions.say("a"), curse, mod.actions.say("b") })""",
        """
            def curse():
                lib.rules()["toll"] = lambda: "cursed"
            mod.script("tale", [mod.actions["say"]("a"), curse, mod.actions["say"]("b")])
        """,
    )
    host = start()
    host.scripts.play("user:tale")
    tolls = [host.command(line) or host.command("toll") for line in ("next", "back", "next")]
    assert tolls == ["cursed", "lib", "cursed"]
    host.restore(host.snapshot())
    assert [line for line in log() if str(file) in line and "mod.keep" in line]


def test_an_inherited_method_returns_and_the_librarys_later_choice_stays(write, start):
    write(
        "lib",
        "lua",
        """local dog = setmetatable({}, { __index = { bark = function() return "woof" end } })
        mod:export("dog", function() return dog end)
        mod:command("train", function() dog.bark = function() return "yap" end end)
        mod:command("bark", function()
          return dog.bark() .. (rawget(dog, "bark") and "!" or "")
        end)""",
    )
    write("user", "lua", 'lib.dog().bark = function() return "meow" end')
    host = start()
    host.unload("user")
    assert host.command("bark") == "woof"
    host.load("user")
    host.command("train")
    host.unload("user")
    assert host.command("bark") == "yap!"


def test_assigning_in_every_tick_piles_nothing_up(write, start):
    write(
        "lib",
        "lua",
        """local rules = { toll = print }
        mod:export("rules", function() return rules end)
        mod:export("new", function() return { show = print } end)
        mod:command("sweep", function() collectgarbage() end)""",
    )
    write(
        "user",
        "lua",
        """mod:command("go", function()
          for n = 1, 200 do
            lib.rules().toll = function() return n end
            lib.new().on_click = function() end
            if n % 100 == 0 then collectgarbage() end
          end
        end)""",
    )
    host = start()
    counts = []
    for _ in range(12):
        host.command("go")
        host.command("sweep")
        gc.collect()
        counts.append(len(host.mods["user"].instance.owner.registrations))
    assert (host.faults, counts[-1] < 1200) == ([], True)


@pytest.mark.parametrize("body", ["error('no')", "old() error('no')"])
def test_a_wrapper_that_fails_gives_way_to_what_it_replaced(body, write, start):
    write(
        "lib",
        "lua",
        """local count, rules = 0, {}
        function rules.toll() count = count + 1 return count end
        mod:export("rules", function() return rules end)
        mod:command("toll", function() return rules.toll() end)""",
    )
    write("a", "lua", f"local old = lib.rules().toll lib.rules().toll = function() {body} end")
    write(
        "b", "lua", "local r = lib.rules() local old = r.toll r.toll = function() return -old() end"
    )
    host = start()
    assert [host.command("toll") for _ in range(8)] == [str(-n) for n in range(1, 9)]
    assert [each.mod for each in host.faults] == ["a"] * 5


def test_one_is_taken_out_of_a_list_that_has_an_array(mods, start):
    source = """
        import numpy
        def awake(mod):
            rules = {"toll": lambda: 1, "bells": [numpy.zeros(2)]}
            mod.export("rules", lambda: rules)
            mod.command("count", lambda: str(len(rules["bells"])))
    """
    mods.write("lib.py", source)
    mods.write("user.py", 'def awake(mod): mod.api("lib").rules()["bells"].append(lambda: 1)')
    host = start()
    assert host.command("count") == "2"
    host.unload("user")
    assert (host.command("count"), host.faults) == ("1", [])
