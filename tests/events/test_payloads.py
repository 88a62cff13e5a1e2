import pytest

from modhost import Limits
from tests.events.helpers import faults, only_fault, put


@pytest.mark.parametrize(
    "call",
    [
        "events:on(name, print)",
        "events:emit(name, {})",
        "events:chain(name)",
        "events:queue(name)",
        "events:new_target():on(name, print)",
    ],
)
def test_a_long_name_is_refused(mods, start, call):
    put(mods, "a.lua", f"local name = ('x'):rep(201) {call}")
    assert "too long (the limit is 200)" in only_fault(start(), "a")


@pytest.mark.parametrize(
    "growth",
    [
        "e['k' .. i] = text",
        "e:set(text .. i, 1)",
        "e:update { ['k' .. i] = text }",
        "e = events:emit('x', { a = e, b = e })",
        "e = events:new_chain():emit { before = e, text = text }",
        "e['k' .. i] = e",
    ],
)
def test_an_event_cannot_grow_without_bound(mods, start, growth):
    body = f"local e, text = events:emit('x'), ('x'):rep(10000) for i = 1, 30 do {growth} end"
    put(mods, "a.lua", body)
    assert "Limits.value_bytes" in only_fault(start(limits=Limits(value_bytes=100_000)), "a")


def test_an_event_in_a_field_set_from_lua_becomes_its_fields(mods, game, start):
    put(mods, "a.lua", "note(events:emit('x', { cause = events:emit('y', { n = 1 }) }))")
    assert faults(start()) == []
    assert type(game.notes[0].cause) is dict
    assert game.notes[0].cause == {"n": 1}


def test_a_field_cannot_hide_a_method(mods, start):
    put(mods, "a.lua", "events:emit('x', { stop = 1 })")
    assert "cannot have a field 'stop'" in only_fault(start(), "a")
