"""An `async def` hook gets a task only when it comes to wait, which nothing else may show."""

import asyncio
import contextvars

import anyio
import pytest

from modhost import Hookable, Host, SyncHost, hookspec

pytestmark = pytest.mark.anyio

NO_AWAIT, NOT_REACHED = "pass", "if not mod: await mod.wait(1)"
EITHER = pytest.mark.parametrize("ending", [NO_AWAIT, NOT_REACHED, "await gate.nothing()"])


class GateHooks:
    @hookspec
    async def on_open(self, gate: "Gate") -> None: ...


class Gate(Hookable[GateHooks]):
    create_task = staticmethod(asyncio.create_task)

    def __init__(self):
        self.notes, self.variable = [], contextvars.ContextVar("variable", default="unset")

    async def nothing(self):
        pass

    async def note_and_wait(self, mod):
        self.notes.append("awaited")
        mod.spawn(lambda: self.notes.append("second"))
        await mod.wait(0)

    async def io(self):
        await anyio.lowlevel.checkpoint()

    def deadline(self):
        return anyio.CancelScope()

    async def open(self):
        await self.hooks.on_open(self)
        self.notes.append("opened")


def write(mods, id, *lines):
    body = "".join(f"        {line}\n" for line in lines)
    imports = ", ".join(["modhost", *(each for each in ("asyncio", "anyio") if each in body)])
    mods.write(
        f"{id}.py",
        f"import {imports}\ndef awake(mod):\n    note = mod.game.notes.append\n"
        f"    async def on_open(gate):\n{body}    mod.game.add_hook(on_open=on_open)\n",
    )


@EITHER
async def test_what_a_hook_starts_runs_before_the_next_hook(ending, mods):
    write(mods, "a", "mod.spawn(lambda: note('a spawned'))", "note('a')", ending)
    write(mods, "b", "note('b')", ending)
    mods.write("c.lua", "mod.game:add_hook { on_open = function() mod:log('c') end }")
    write(mods, "d", "mod.spawn(lambda: note('d spawned'))", ending)
    async with Host(gate := Gate(), mods) as host:
        await host.run(gate.open)
    assert (gate.notes, host.faults) == (["a", "a spawned", "b", "d spawned", "opened"], [])


@EITHER
async def test_each_hook_has_its_own_context_owner_and_fault(ending, mods):
    write(mods, "a", "gate.variable.set('a')", ending)
    write(mods, "b", "note((gate.variable.get(), modhost.current_owner().id))", ending)
    write(mods, "c", ending, "1 / 0")
    write(mods, "d", "note('d')", ending)
    async with Host(gate := Gate(), mods) as host:
        await gate.open()
    assert (gate.notes, gate.variable.get()) == ([("unset", "b"), "d", "opened"], "unset")
    assert [each.mod for each in host.faults] == ["c"]


@EITHER
async def test_a_scope_that_is_left_open_costs_only_its_own_mod(ending, mods):
    write(mods, "a", ending)
    write(mods, "b", "anyio.CancelScope().__enter__().cancel()", ending)
    write(mods, "c", "await mod.wait(0)", "note('c')")
    async with Host(gate := Gate(), mods) as host:
        await host.run(gate.open)
    assert (gate.notes, {each.mod for each in host.faults} - {"b"}) == (["c", "opened"], set())


async def test_the_hook_that_waits_keeps_its_scope_and_only_its_unload_cancels_it(mods):
    write(mods, "a", NOT_REACHED)
    write(mods, "b", "with anyio.CancelScope():", "    await mod.wait(1)", "note('b')")
    write(mods, "c", NOT_REACHED)
    write(mods, "d", "await mod.wait(1)", "note('d')")
    write(mods, "e", NOT_REACHED)
    write(mods, "f", "await mod.wait(1)", "note('f')")
    async with Host(gate := Gate(), mods) as host:
        host.start(gate.open)
        await host.tick(0.5)
        for id in "ade":
            await host.unload(id)
        await host.tick(1)
    assert (gate.notes, host.faults) == (["b", "f", "opened"], [])


@EITHER
@pytest.mark.parametrize("is_in_loop", [True, False])
def test_a_raw_task_belongs_to_its_hooks_mod(ending, is_in_loop, mods):
    write(mods, "a", ending)
    raw = "async def raw(): note(modhost.current_owner().id)"
    write(mods, "b", raw, "gate.create_task(raw())", ending)
    with SyncHost(gate := Gate(), mods) as host:
        host.run(gate.open) if is_in_loop else gate.hooks.on_open(gate)
        host.tick()
        host.tick()
    assert ("b" in gate.notes, host.faults) == (True, [])


async def test_moving_to_a_task_keeps_the_order_and_the_context(mods):
    first = "mod.spawn(lambda: note('first'))"
    wait = "await gate.note_and_wait(mod)"
    write(mods, "a", "gate.variable.set('a')", first, wait, "note(gate.variable.get())")
    write(mods, "b", "note('b')")
    async with Host(gate := Gate(), mods) as host:
        await host.run(gate.open)
    assert (gate.notes, host.faults) == (["awaited", "first", "second", "b", "a", "opened"], [])


@pytest.mark.parametrize(
    "lines",
    [
        ["with gate.deadline() as scope:", " scope.cancel()", " await mod.wait(9)"],
        ["for n in range(3):", " if n == 1: continue", " await mod.wait(0)"],
        ["if not mod: await mod.wait(0)", "else: [await mod.wait(0) for _ in 'ab']"],
        ["while await mod.wait(0): pass"],
        ["async def each(): yield await mod.wait(0)", "[x async for x in each()]"],
        ["try: raise ValueError", "except ValueError: await mod.wait(0)"],
    ],
)
async def test_a_hook_can_wait_from_any_statement(lines, mods):
    write(mods, "a", *lines, "note('a')")
    async with Host(gate := Gate(), mods) as host:
        await host.run(gate.open)
    assert (gate.notes, host.faults) == (["a", "opened"], [])


@pytest.mark.parametrize("head", ["with gate.deadline():", "if mod:"])
async def test_nothing_runs_in_the_middle_of_a_hook_that_does_not_wait(head, mods):
    write(mods, "a", "note('a1')", "await gate.io()", "note('a2')")
    write(mods, "z", "note('z1')", head, f" {NOT_REACHED}", "note('z2')")
    async with Host(gate := Gate(), mods) as host:
        await host.run(gate.open)
    assert gate.notes == ["a1", "a2", "z1", "z2", "opened"]


@pytest.mark.parametrize(
    "line",
    [
        "gate.deadline().__enter__()",
        pytest.param("n = 1; " * 50 + "gate.deadline().__enter__()", id="a long line"),
        "colour = '#fff'; gate.deadline().__enter__()",
        "import contextlib; contextlib.AsyncExitStack().enter_context(gate.deadline())",
    ],
)
async def test_a_scope_of_the_games_that_is_left_open_costs_only_that_mod(line, mods):
    write(mods, "a", line)
    write(mods, "b", "await mod.wait(0)", "note('b')")
    async with Host(gate := Gate(), mods) as host:
        await host.run(gate.open)
    assert (gate.notes, [each.mod for each in host.faults]) == (["b", "opened"], ["a"])


async def test_a_comment_that_names_an_event_loop_gives_no_hook_a_task(mods):
    write(mods, "a", "note('a')  # It needs no trio.")
    async with Host(gate := Gate(), mods):
        batch = gate.hooks.on_open(gate)
        assert gate.notes == ["a"]
        await batch
