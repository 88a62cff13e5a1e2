"""An exception in one of the game's own listeners is raised in whoever sent the event."""

import pytest

from modhost import Delegate, EventChain, EventTarget, Signal, SyncHost
from tests.events.helpers import faults, only_fault, put


def broken(*args):
    raise KeyError("the game's bug")


@pytest.mark.parametrize(
    ("kind", "add", "send", "name"),
    [
        (EventChain, "on", "emit", ()),
        (lambda: EventChain(guarded=True), "on", "emit", ()),
        (Signal, "on", "emit", ()),
        (Delegate, "bind", "call", ()),
        (EventTarget, "on", "dispatch", ("x",)),
    ],
)
def test_it_is_raised_every_time(kind, add, send, name):
    sender = kind()
    getattr(sender, add)(*name, broken)
    for _ in range(10):
        with pytest.raises(KeyError, match="the game's bug"):
            getattr(sender, send)(*name)


def test_it_is_raised_from_the_games_emit_after_a_mods_error_is_not(mods, start):
    put(mods, "a.lua", "events:on('x', function() error('jammed') end)")
    host = start()
    host.events.on("x", broken)
    with pytest.raises(KeyError, match="the game's bug"):
        host.events.emit("x", {})
    assert "jammed" in only_fault(host, "a")


@pytest.mark.parametrize("signal", ["preloaded", "initialized"])
def test_it_is_raised_from_the_hosts_start(mods, game, signal):
    put(mods, "a.lua", "")
    host = SyncHost(game, mods)
    getattr(host, signal).on(broken)
    with pytest.raises(KeyError, match="the game's bug"), host:
        pytest.fail("the host started")


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.lua", "mod:system(function() events:emit('pay', { price = 'much' }) end)"),
        ("a.py", "mod.system(lambda: events.emit('pay', {'price': 'much'}))"),
    ],
)
def test_it_is_the_fault_of_a_mod_that_sent_the_event(mods, game, start, name, body):
    put(mods, name, body)
    host = start()
    host.events.on("pay", lambda event: game.note(event.price + 1), custom=True)
    host.tick()
    assert "TypeError" in only_fault(host, "a")
    host.unload("a")
    assert host.events.chain("pay", custom=True).emit({"price": 1}).price == 1
    assert game.notes == [2]


def test_stop_still_ends_the_outer_dispatch_after_it_is_caught(start):
    host, inner, heard = start(), EventChain(), []

    def forward(event):
        with pytest.raises(KeyError):
            inner.emit(event)
        event.stop()

    inner.on(broken)
    host.events.on("x", heard.append)
    host.events.on("x", forward)
    host.events.emit("x", {})
    assert (heard, faults(host)) == ([], [])
