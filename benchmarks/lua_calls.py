"""Calls between Python and Lua, with the sandbox and budgets on, compared with bare lupa."""

from collections.abc import Iterator

from lupa import lua54

from benchmarks.harness import Row, hosted, race
from modhost import Hookable, expose, hookspec

MODS = 10
CALLS = 1000

HOOKS = """
function awake(mod)
  mod.game:add_hook {
    on_update_block = function(layer, block, x, y) end,
    on_open_door = function(layer, block, x, y) end,
  }
end
"""
LOOP = f"function(layer) for i = 1, {CALLS} do layer:get_block(i, 2) end end"


class LayerHooks:
    @hookspec
    def on_update_block(self, layer: "Layer", block: int, x: int, y: int) -> None: ...

    @hookspec
    async def on_open_door(self, layer: "Layer", block: int, x: int, y: int) -> None: ...

    @hookspec
    def on_survey(self, layer: "Layer") -> None: ...


class Layer(Hookable[LayerHooks]):
    @expose
    def get_block(self, x: int, y: int) -> int:
        return x + y


def rows() -> Iterator[Row]:
    yield from hooks()
    yield method()


def hooks() -> Iterator[Row]:
    """Measure one hook's share of a dispatch to ten mods, each with its own runtime."""
    bare = [lua54.LuaRuntime().eval("function(layer, block, x, y) end") for _ in range(MODS)]
    with hosted(Layer(), {f"mod{number}.lua": HOOKS for number in range(MODS)}) as host:
        assert host.command("hooks").count("on_open_door") == MODS
        statements = {
            "sync": "layer.hooks.on_update_block(layer, 1, 2, 3)",
            "async": "for _ in layer.hooks.on_open_door(layer, 1, 2, 3).__await__(): 1 / 0",
            "bare": "for function in bare: function(layer, 1, 2, 3)",
        }
        best = race(statements, layer=host.game, bare=bare)
    each, peer = {name: seconds / MODS for name, seconds in best.items()}, "bare lupa"
    yield Row("a sync Lua hook", each["sync"], peer, each["bare"], at_most=2.5)
    yield Row("an async Lua hook that never waits", each["async"], peer, each["bare"], at_most=5)


def method() -> Row:
    files = {"survey.lua": f"mod.game:add_hook {{ on_survey = {LOOP} }}"}
    with hosted(Layer(), files) as host:
        statements = {"ours": "layer.hooks.on_survey(layer)", "raw": "raw(layer)"}
        best = race(statements, layer=host.game, raw=lua54.LuaRuntime().eval(LOOP))
    work, peer = "Lua calls an exposed method, checked", "raw lupa"
    return Row(work, best["ours"] / CALLS, peer, best["raw"] / CALLS, at_most=1)
