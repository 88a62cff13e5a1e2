"""Order, pluggy's options, changes during dispatch, and errors."""

import pytest

from modhost import Hookable, ModError, hookimpl, hookspec
from tests.hooks.workshop import both, lua, py


def python_noting(*texts, hook="on_ring", options=""):
    return py("\n".join(f"a.add_hook({hook}=lambda: note({t!r}), {options})" for t in texts))


def lua_noting(*texts, hook="on_ring", options=""):
    add = "a:add_hook({{ {} = function() note({!r}) end }}, {{ {} }})"
    return lua("\n".join(add.format(hook, text, options) for text in texts))


@pytest.mark.parametrize("reloaded", ["m1", "m2"])
def test_order_is_the_game_then_load_order_then_registration_across_reloads(play, shop, reloaded):
    host = play(m3=python_noting(5), m2=lua_noting(3, 4), m1=python_noting(1, 2))
    shop.a.add_hook(on_ring=lambda: shop.note(0), trylast=True)
    shop.a.ring()
    host.reload(reloaded)
    shop.a.ring()
    assert shop.take() == [0, 1, 2, 3, 4, 5] * 2


def test_a_mod_that_arrives_later_takes_its_place_in_the_order(play, install, shop):
    host = play(m1=lua_noting(1), m3=python_noting(3))
    shop.a.ring()
    install({"m2": lua_noting(2)})
    host.rescan()
    shop.a.ring()
    assert shop.take() == [1, 3, 1, 2, 3]


def test_bands_come_before_load_order(play, shop):
    play(
        m1=py("a.add_hook(on_ring=hookimpl(trylast=True)(lambda: note(4)))"),
        m2=lua_noting(5, options="trylast = true"),
        m3=python_noting(3),
        m4=lua_noting(1, options="tryfirst = true"),
        m5=python_noting(2, options="tryfirst=True"),
    )
    shop.a.ring()
    assert shop.take() == [1, 2, 3, 4, 5]


@both("a.add_hook(on_ask=lambda: False)", "a:add_hook { on_ask = function() return false end }")
def test_firstresult_asks_the_last_loaded_mod_first_and_stops_at_false(play, shop, source):
    assert shop.a.ask() is None
    host = play(
        m1=py("a.add_hook(on_ask=lambda: note(1) or 'base')"),
        m2=source,
        m3=lua_noting(3, hook="on_ask"),
        m4=py("a.add_hook(on_ask=lambda: 1 / 0)"),
    )
    assert (shop.a.ask(), shop.take()) == (False, [3])
    host.unload("m2")
    assert (shop.a.ask(), shop.take()) == ("base", [3, 1])


def test_specname_and_optionalhook_work_as_in_pluggy(shop):
    class Hook:
        @hookimpl(specname="on_ring")
        def chime(self):
            shop.note("chime")

        @hookimpl(optionalhook=True)
        def on_a_later_version(self, anything): ...

        def on_ring(self):
            shop.note("ring")

        @property
        def on_fire(self):
            raise AssertionError("a property ran")

    shop.a.add_hook(Hook())
    shop.a.ring()
    assert shop.take() == ["chime", "ring"]


@both(
    """
    def first():
        note(1); c1.unload(); c2.unload(); a.add_hook(on_ring=lambda: note(4))
    c1 = a.add_hook(on_ring=first)
    c2 = a.add_hook(on_ring=lambda: note(2))
    a.add_hook(on_ring=lambda: note(3))
    """,
    """
    local c1, c2
    c1 = a:add_hook { on_ring = function()
      note(1) c1:unload() c2:unload() a:add_hook { on_ring = function() note(4) end }
    end }
    c2 = a:add_hook { on_ring = function() note(2) end }
    a:add_hook { on_ring = function() note(3) end }
    """,
)
def test_in_a_dispatch_the_removed_stop_at_once_and_the_added_wait(play, shop, source):
    play(m=source)
    shop.a.ring()
    assert shop.take() == [1, 3]
    shop.a.ring()
    assert shop.take() == [3, 4]


FAILS = both(
    """
    def on_ring():
        note("tried")
        if game.broken:
            raise ValueError("boom")  # here
    a.add_hook(on_ring=on_ring, on_turn=lambda: note("turn"))
    """,
    """
    a:add_hook { on_turn = function() note("turn") end, on_ring = function()
      note("tried")
      if game.broken then
        error("boom") -- here
      end
    end }
    """,
)


@FAILS
def test_an_error_is_a_fault_with_its_place_and_the_other_hooks_run(play, shop, source):
    host = play(m=source, z=python_noting("next"))
    shop.a.ring()
    (fault,) = host.faults
    assert (fault.mod, fault.hook, shop.take()) == ("m", "on_ring", ["tried", "next"])
    assert fault.where.endswith(source.place("m"))
    assert "boom" in fault.message


@FAILS
def test_five_failures_running_switch_a_hook_off_until_reload(play, shop, source, caplog):
    host = play(m=source)
    for _ in range(8):
        shop.a.ring()
    shop.a.turn()
    assert (shop.take(), len(host.faults)) == (["tried"] * 5 + ["turn"], 5)
    assert caplog.text.count("switched off") == 1
    assert "on_ring (off)" in host.command("hooks")
    host.reload("m")
    shop.a.ring()
    assert shop.take() == ["tried"]


@FAILS
def test_a_success_starts_the_count_of_failures_again(play, shop, source):
    play(m=source)
    for shop.broken in ([True] * 4 + [False]) * 3:
        shop.a.ring()
    assert len(shop.take()) == 15


def test_a_mod_that_calls_exit_in_a_hook_does_not_end_the_game(play, shop):
    host = play(m=py("import sys; a.add_hook(on_ring=lambda: sys.exit(1))"))
    shop.a.ring()
    assert "SystemExit" in host.faults[0].message


@pytest.mark.parametrize("branches", [1, 3])
@pytest.mark.parametrize("language", [py, lua])
def test_hooks_that_trigger_each_other_end_in_one_fault_naming_them(play, shop, branches, language):
    ping = {
        py: f"a.add_hook(on_ring=lambda: [{'a.turn(), ' * branches}])  # here",
        lua: f"a:add_hook {{ on_ring = function() {'a:turn() ' * branches} end }} -- here",
    }
    sources = {"ping": language(ping[language])}
    sources["pong"] = lua(
        f"a:add_hook {{on_turn = function() {'a:ring() ' * branches}end}} -- here"
    )
    host = play(**sources, z=python_noting("bystander"))
    for count in (1, 2):
        shop.a.ring()
        assert len(host.faults) == count
        assert 0 < len(shop.take()) < 200
    message = host.faults[0].message
    assert "ping's on_ring" in message
    assert "pong's on_turn" in message
    assert all(source.place(name) in message for name, source in sources.items())
    assert "z's" not in message


def test_hooks_that_trigger_each_other_and_stop_by_themselves_are_left_alone(play, shop):
    host = play(m=py("a.add_hook(on_turn=lambda angle: a.turn(angle - 1) if angle else note(0))"))
    shop.a.turn(25)
    assert (shop.take(), host.faults) == ([0], [])


def test_the_games_own_error_reaches_the_caller_and_never_switches_it_off(play, shop):
    host = play(m=python_noting("mod"))
    shop.a.add_hook(on_ring=lambda: 1 / 0)
    for _ in range(8):
        with pytest.raises(ZeroDivisionError):
            shop.a.ring()
    assert host.faults == []


def test_the_games_own_endless_hook_raises_with_no_host(shop):
    shop.a.add_hook(on_ring=lambda gadget: gadget.ring())
    with pytest.raises(ModError, match=r"keep triggering each other.*game's on_ring"):
        shop.a.ring()


def test_every_mod_is_a_plugin_of_the_host(play):
    host = play(m1=python_noting(1), m2=lua_noting(2))
    host.unload("m1")
    assert [name for name, _ in host.plugin_manager.list_name_plugin()] == ["m2"]


async def _waits(self, thing): ...


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        (hookspec(firstresult=True)(_waits), "both async and firstresult"),
        (hookspec(historic=True)(lambda self, thing: None), "historic"),
        (hookspec(lambda self: None), "the object that fires it"),
        (hookspec(lambda self, *things: None), "plain parameters"),
    ],
)
def test_a_spec_that_cannot_be_dispatched_is_refused_where_it_is_declared(spec, problem):
    with pytest.raises(TypeError, match=problem):

        class Thing(Hookable[type("Specs", (), {"on_thing": spec})]): ...
