from modhost import Delegate, EventTarget, Signal, SyncHost
from tests.events.helpers import faults, only_fault, put


def test_a_signal_crosses_languages_and_goes_on_after_an_error(mods, game, start):
    put(
        mods, "a.py", "s = Signal()\ns.on(lambda *_: 1 / 0)\ns.on(note)\nmod.export('s', lambda: s)"
    )
    body = """
        local s, f = mod:api("a").s(), function(n) note("lua", n) end
        s:on(f) s:emit(1) s:off(f) note(s)
        """
    put(mods, "b.lua", body)
    host = start()
    signal = game.notes.pop()
    assert isinstance(signal, Signal)
    assert "division" in only_fault(host, "a")
    host.unload("a")
    signal.emit(2)
    assert game.notes == [1, ("lua", 1)]


def test_a_delegate_calls_the_last_function_bound_until_its_mod_goes(mods, game, start):
    body = """
        local d = events:new_delegate()
        d:bind(error) d:bind(function(n) return n * 2 end)
        note(d, d(1), d:call(2))
        """
    put(mods, "a.lua", body)
    host = start()
    delegate, *results = game.notes[0]
    assert [*results, delegate(3)] == [2, 4, 6]
    host.unload("a")
    assert (delegate(3), faults(host)) == (None, [])


def test_an_unbound_delegate_gives_none():
    delegate = Delegate()
    delegate.bind(abs)
    assert delegate.call(-1) == 1
    delegate.unbind()
    assert delegate(-1) is None


def test_a_target_removes_one_listener_one_name_or_all(mods, game, start):
    body = """
        local t = events:new_target()
        for _, name in ipairs { "a", "b", "c", "d" } do t:on(name, note) end
        t:off("a", note) t:clear("b") t:dispatch("c", "from lua") note(t)
        """
    put(mods, "a.lua", body)
    start()
    target = game.notes.pop()
    assert isinstance(target, EventTarget)
    for name in "abcd":
        target.dispatch(name, name)
    target.clear()
    target.dispatch("d", "cleared")
    assert game.notes == ["from lua", "c", "d"]


def test_preloaded_comes_before_any_mod_wakes_and_initialized_after_all(mods, game):
    put(mods, "a.lua", "note('awake') mod.initialized:on(function() note('mod') end)")
    host = SyncHost(game, mods)
    host.preloaded.on(lambda: game.note(list(host.mods)))
    host.initialized.on(lambda: game.note("game"))
    with host:
        assert game.notes == [["a"], "awake", "game", "mod"]
