"""What `add_hook` refuses, and what it says."""

import re

import pytest

from modhost import HookError
from tests.hooks.workshop import both, lua, py

NEAREST = "a gadget has no hook '{}'. Did you mean 'on_turn'?"
SIGNATURE = "on_turn(gadget, angle, speed)"
IN_CLASS = "class Hook:\n    {}: pass  # here\na.add_hook(Hook())"
IN_TABLE = "local Hook = {{}}\nfunction Hook:{} end -- here\na:add_hook(Hook)"

MISTAKES = {
    "py misspelt": (py(IN_CLASS.format("def on_trun(self)")), NEAREST.format("on_trun")),
    "lua misspelt": (lua(IN_TABLE.format("on_trun()")), NEAREST.format("on_trun")),
    "py camel case": (py(IN_CLASS.format("def onTurn(self)")), NEAREST.format("onTurn")),
    "lua camel case": (lua(IN_TABLE.format("onTurn()")), NEAREST.format("onTurn")),
    "py no prefix": (py("a.add_hook(turn=lambda: None)  # here"), NEAREST.format("turn")),
    "py other kind": (py(IN_CLASS.format("def on_sweep(self)")), "a hook of a workshop"),
    "lua other kind": (lua(IN_TABLE.format("on_sweep()")), "a hook of a workshop"),
    "py unknown argument": (py(IN_CLASS.format("def on_turn(self, angel)")), SIGNATURE),
    "lua extra argument": (lua(IN_TABLE.format("on_turn(g, x, y, z)")), SIGNATURE),
    "lua wrong position": (lua(IN_TABLE.format("on_turn(angle, speed)")), SIGNATURE),
    "async for sync": (py(IN_CLASS.format("async def on_turn(self)")), "mod.spawn"),
    "async awake": (py(IN_CLASS.format("async def awake(self)")), "mod.spawn"),
    "generator": (py("def f(): yield  # here\na.add_hook(on_ring=f)"), "'yield'"),
    "wrapper": (
        py("f = hookimpl(wrapper=True)(lambda: (yield))  # here\na.add_hook(on_ring=f)"),
        "cannot be a wrapper",
    ),
    "class": (py("class Hook: pass\na.add_hook(Hook)  # here"), "write Hook()"),
    "py bare function": (py("a.add_hook(lambda: None)  # here"), "Name it"),
    "lua bare function": (lua("a:add_hook(function() end) -- here"), "Name it"),
    "py nothing": (py("a.add_hook(None)  # here"), "was given no hook"),
    "lua nothing": (lua("a:add_hook(Misspelt) -- here"), "was given no hook"),
    "py no function": (py("a.add_hook(on_ring=note(1))  # here"), "without calling it"),
}


@pytest.mark.parametrize(("source", "cure"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_fails_the_load_with_mod_file_line_and_cure(play, source, cure):
    host = play(m=source, faulty=True)
    (fault,) = host.faults
    assert (fault.mod, host.mods["m"].state) == ("m", "failed")
    assert fault.where.endswith(source.place("m"))
    assert cure in fault.message


@both(
    """
    hook = {"on_ring": lambda: None}
    a.add_hook(hook)  # first
    a.add_hook(hook)  # here
    """,
    """
    local hook = { on_ring = function() end }
    a:add_hook(hook) -- first
    a:add_hook(hook) -- here
    """,
)
def test_the_same_hook_twice_is_told_where_it_was_first_added(play, source):
    (fault,) = play(m=source, faulty=True).faults
    assert fault.where.endswith(source.place("m"))
    assert re.search(f"added at .*{source.place('m', 'first')}", fault.message)


def test_a_refused_hook_registers_none_of_its_functions_and_is_not_woken(shop):
    def note():
        shop.note("ran")

    with pytest.raises(HookError, match=r"test_mistakes\.py:\d+: a gadget has no hook 'on_trun'"):
        shop.a.add_hook(awake=note, on_ring=note, on_trun=note)
    shop.a.ring()
    assert shop.take() == []


def test_a_faulty_class_is_refused_every_time(shop):
    class Hook:
        def on_ring(self, volume): ...

    for gadget in (shop.a, shop.b):
        with pytest.raises(HookError, match="no argument 'volume'"):
            gadget.add_hook(Hook())


def test_waiting_in_a_sync_lua_hook_points_to_spawn(play, shop):
    source = lua("a:add_hook { on_ring = function()\nmod:wait(1) -- here\nend }")
    host = play(m=source)
    shop.a.ring()
    (fault,) = host.faults
    assert "mod:spawn" in fault.message
    assert fault.where.endswith(source.place("m"))
