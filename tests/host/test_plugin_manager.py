"""`host.plugin_manager` is the real way to the host-wide hooks."""

import pytest

from modhost import HookError, hookimpl

LUA = "function on_tick(mod) mod.game:note(mod.id) end"
PYTHON = """
from modhost import hookimpl

@hookimpl(%s)
def on_tick(mod):
    mod.game.note(mod.id)
"""


@pytest.fixture
def host(mods, start):
    mods.write("a.py", PYTHON % "trylast=True")
    mods.write("b.py", PYTHON % "trylast=True")
    mods.write("c.lua", LUA)
    mods.write("d.py", PYTHON % "")
    mods.write("e.py", PYTHON % "tryfirst=True")
    return start()


def heard(host):
    host.tick()
    return "".join(host.game.take_notes())


def test_the_order_is_the_same_through_pluggy_and_after_a_reload(host):
    assert heard(host) == "ecdab"
    assert host.plugin_manager.has_plugin("c")
    assert heard(host) == "ecdab"
    for id in "ca":
        host.reload(id)
    assert heard(host) == "ecdab"


def test_the_order_follows_a_mod_that_only_changes_the_load_order(host, mods):
    mods.write("c.lua", "").unlink()
    mods.write("c/main.lua", LUA)
    mods.write("c/mod.toml", "optional_depends = ['z']")
    host.rescan()
    assert host.plugin_manager.has_plugin("c")
    assert heard(host) == "ecdab"
    mods.write("z.lua", "error()")
    host.rescan()
    assert heard(host) == "edcab"


@pytest.mark.parametrize(("id", "others"), [("c", "edab"), ("a", "ecdb")])
def test_a_blocked_mod_hears_nothing_until_it_is_unblocked(host, id, others):
    host.plugin_manager.set_blocked(id)
    assert heard(host) == others
    host.reload(id)
    assert heard(host) == others
    host.plugin_manager.unblock(id)
    assert heard(host) == "ecdab"


def test_a_plugin_of_the_game_hears_first_and_may_wrap(host, tmp_path):
    note = host.game.note

    class Plugin:
        @hookimpl(wrapper=True)
        def on_tick(self):
            note("<")
            yield
            note(">")

        @hookimpl
        def on_mod_unloaded(self, id):
            note(f"-{id}")

        @hookimpl
        def on_save(self):
            raise ZeroDivisionError

    host.plugin_manager.register(Plugin())
    host.unload("c")
    assert heard(host) == "-c<edab>"
    with pytest.raises(ZeroDivisionError):
        host.save(tmp_path / "save.json")


def test_monitoring_sees_each_call_and_a_mods_error_stays_its_fault(host, mods):
    calls = []
    host.plugin_manager.add_hookcall_monitoring(
        lambda name, hooks, arguments: calls.append((name, len(hooks), arguments.get("dt"))),
        lambda *_: None,
    )
    mods.write("c.lua", "function on_tick() error('no') end")
    host.reload("c")
    host.tick(0.5)
    assert calls == [("on_mod_unloaded", 0, None), ("on_mod_loaded", 0, None), ("on_tick", 5, 0.5)]
    assert (host.game.notes, [fault.mod for fault in host.faults]) == (list("edab"), ["c"])


def test_a_plugin_with_an_entry_point_that_it_would_never_hear_is_refused(host):
    class Plugin:
        @hookimpl
        def awake(self, mod):
            pass

    with pytest.raises(HookError, match="only a mod has awake"):
        host.plugin_manager.register(Plugin())


@pytest.mark.parametrize("hook", ["on_mod_loaded", "on_mod_unloaded"])
def test_a_plugins_exception_is_raised_once_the_reload_has_finished(host, hook):
    plugin = type("Plugin", (), {hook: hookimpl(lambda self: 1 / 0)})()
    host.plugin_manager.register(plugin)
    host.reload("c")
    host.plugin_manager.unregister(plugin)
    with pytest.raises(ZeroDivisionError):
        host.tick()
    assert "".join(host.game.notes) == "ecdab"


def test_a_mod_may_have_the_name_of_one_of_the_games_plugins(host, mods):
    host.plugin_manager.register(plugin := object(), "f")
    mods.write("f.lua", LUA)
    host.rescan()
    assert heard(host) == "ecdfab"
    host.unload("f")
    assert host.plugin_manager.get_plugin("f") is plugin
