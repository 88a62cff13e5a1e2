"""Lua hooks that use what they are given, compared with the same functions on raw lupa."""

from collections.abc import Iterator
from typing import Final

from lupa import lua54

from benchmarks.harness import Row, hosted, race
from modhost import Exposed, Hookable, hookspec
from modhost.world import Step

_MODS: Final = 10
_READ: Final = "function(entity, step) local _ = step.x + step.y end"
_MOVE: Final = "function(e, dt) e.x = e.x + dt end"


class EntityHooks:
    @hookspec
    def on_step(self, entity: "Entity", step: Step) -> None: ...

    @hookspec
    def on_update(self, entity: "Entity", dt: float) -> None: ...


class Entity(Hookable[EntityHooks]):
    x: Exposed[float] = 0.0


def rows() -> Iterator[Row]:
    source = f"mod.game:add_hook {{ on_step = {_READ}, on_update = {_MOVE} }}"
    runtimes = [lua54.LuaRuntime() for _ in range(_MODS)]
    raw = {
        name: [each.eval(text) for each in runtimes]
        for name, text in (("read", _READ), ("move", _MOVE))
    }
    new_step = "step = Step('walk', 'up', 1, 2, 1, 1)\n"
    statements = {
        "record": new_step + "e.hooks.on_step(e, step)",
        "raw record": new_step + "for fn in read: fn(e, step)",
        "field": "e.hooks.on_update(e, 0.5)",
        "raw field": "for fn in move: fn(e, 0.5)",
    }
    with hosted(Entity(), {f"mod{n}.lua": source for n in range(_MODS)}) as host:
        best = {k: v / _MODS for k, v in race(statements, e=host.game, Step=Step, **raw).items()}
    work = "a Lua hook that reads two fields of a new record"
    yield Row(work, best["record"], "raw lupa", best["raw record"], at_most=2.5)
    yield Row(
        "a Lua hook doing e.x = e.x + dt", best["field"], "raw lupa", best["raw field"], at_most=2.5
    )
