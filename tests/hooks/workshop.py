"""A game with one hook of each kind, and mods for it written as the body of their `awake`."""

import re
import textwrap
from dataclasses import dataclass

import pytest

from modhost import Hookable, expose, hookspec


class GadgetHooks:
    @hookspec
    def on_turn(self, gadget: "Gadget", angle: int, speed: int) -> None: ...

    @hookspec
    def on_ring(self, gadget: "Gadget") -> None: ...

    @hookspec(firstresult=True)
    def on_ask(self, gadget: "Gadget") -> object: ...

    @hookspec
    async def on_open(self, gadget: "Gadget") -> None: ...


class BenchHooks:
    @hookspec
    def on_sweep(self, workshop: "Workshop") -> None: ...


class Gadget(Hookable[GadgetHooks]):
    """All gadgets are equal, so only identity tells them apart."""

    def __eq__(self, other):
        return isinstance(other, Gadget)

    def __hash__(self):
        return 0

    @expose
    def turn(self, angle: int = 90, speed: int = 2) -> None:
        self.hooks.on_turn(self, angle, speed)

    @expose
    def ring(self) -> None:
        self.hooks.on_ring(self)

    @expose
    def ask(self) -> object:
        return self.hooks.on_ask(self)

    @expose
    async def open(self) -> None:
        await self.hooks.on_open(self)


@expose
class Workshop(Hookable[BenchHooks]):
    a: Gadget
    b: Gadget
    broken: bool = True

    def __init__(self):
        self.a, self.b = Gadget(), Gadget()
        self.notes = []

    @expose
    def note(self, value: object) -> None:
        self.notes.append(value)

    def take(self):
        notes, self.notes = self.notes, []
        return notes


@dataclass(frozen=True)
class Source:
    suffix: str
    text: str

    def place(self, mod, mark="here"):
        """`file:line` of the line that ends in the comment `mark`."""
        lines = enumerate(self.text.splitlines(), 1)
        (number,) = [n for n, line in lines if re.search(f"(#|--) {mark}$", line)]
        return f"{mod}.{self.suffix}:{number}"


def py(body):
    """A Python mod. Its body sees `mod`, `game`, `a`, `b`, `note` and `hookimpl`."""
    names = "game = mod.game; a, b, note = game.a, game.b, game.note\n"
    body = textwrap.indent(names + textwrap.dedent(body), "    ")
    return Source("py", f"from modhost import hookimpl\ndef awake(mod):\n{body}\n")


def lua(body):
    """A Lua mod. Its body sees `mod`, `game`, `a`, `b` and `note`."""
    names = "local game = mod.game; local a, b = game.a, game.b\n"
    note = "local function note(value) game:note(value) end\n"
    return Source("lua", f"function awake(mod)\n{names}{note}{body}\nend\n")


def both(python_body, lua_body):
    """Runs a test with the same mod, as `source`, in each language."""
    return pytest.mark.parametrize("source", [py(python_body), lua(lua_body)], ids=["py", "lua"])
