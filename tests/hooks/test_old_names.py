import sys
import types

import pytest

from modhost import ModError, expose_type
from tests.support import modhost

GAME = """
    import sys
    from modhost import Exposed, Hookable, expose, expose_module, expose_type, hookable, hookspec

    def toll(gold: int) -> int:
        return gold

    class GateHooks:
        @hookspec(renamed_from="on_knock")
        def on_ring(self, gate: "Gate") -> None: ...

    class Gate(Hookable[GateHooks]):
        width: Exposed[int] = 1

        @expose(renamed_from=["grow", "stretch"])
        @hookable
        def widen(self, by: int) -> None:
            self.width += by

        @hookable(renamed_from="shut")
        def close(self) -> int:
            self.hooks.on_ring(self)
            return toll(1)

        @property
        @expose(renamed_from="size")
        def area(self) -> int:
            return self.width * 2

        def attach(self, context):
            context.commands.add("go", lambda: (self.close(), self.width))

    expose_type(Gate, renamed={"breadth": "width"})
    module = sys.modules[__name__]
    expose_module(module, hooks=["toll"], functions=["toll"], renamed={"fee": "toll"})
"""
OLD = {
    "lua": """
        local gate = mod.game
        gate:add_hook {
          on_knock = function() gate.breadth = gate.size + mod:module("gate").fee(0) end,
          before_grow = function(_, by) return { by = by * 2 } end,
          after_shut = function(_, result) return result + 10 end,
        }
        mod:hook_all("gate", { after_fee = function(result) return result + 1 end })
        mod:once("a", function() gate:stretch(1) end)
    """,
    "py": """
        def awake(mod):
            gate = mod.game
            def on_knock(): gate.breadth = gate.size + mod.module("gate").fee(0)
            gate.add_hook(on_knock=on_knock, before_grow=lambda by: {"by": by * 2})
            gate.add_hook(after_shut=lambda result: result + 10)
            mod.hook_all("gate", after_fee=lambda result: result + 1)
            mod.once("a", lambda: gate.stretch(1))
    """,
}


@pytest.fixture
def tool(mods):
    mods.write("../gate.py", GAME)
    return lambda *words, **options: modhost(mods, *words, "--game", "gate:Gate", **options)


@pytest.mark.parametrize("language", OLD)
def test_old_names_work_and_check_gives_the_new_ones(language, mods, tool):
    mods.write(f"old.{language}", OLD[language])
    mods.write("new.lua", "local size = mod.game.area mod.game:add_hook { on_ring = print }")
    assert "(12, 7)" in tool("run", input="go\n").stdout
    done = tool("check")
    notes = [line for line in done.stdout.splitlines() if line.startswith("renamed: ")]
    news = [
        "after_close",
        "after_toll",
        "area",
        "before_widen",
        "on_ring",
        "toll",
        "widen",
        "width",
    ]
    assert (done.returncode, sorted(line.split("'")[-2] for line in notes)) == (0, news)
    assert f"renamed: old: mods/old.{language}:3: the hook 'on_knock' is now called" in done.stdout


def test_the_editor_definitions_mark_old_names_and_have_modules(mods, tool):
    assert tool("sdk").returncode == 0
    definitions = (mods / "../sdk/modhost.lua").read_text()
    for expected in (
        "---@deprecated\n---@field on_knock? fun(gate: Gate) # Deprecated: it is now `on_ring`.",
        "---@deprecated\n---@field breadth integer",
        "---@deprecated Deprecated: it is now `widen`.\n---@param by integer\nfunction class:grow(",
        '---@overload fun(self: Mod, name: "gate"): gateModule',
        "---@field after_toll? fun(result: integer, gold: integer): integer",
    ):
        assert expected in definitions
    assert 'For `mod.hook_all("gate", ...)`' in (mods / "../sdk/reference.md").read_text()


@pytest.mark.parametrize(
    ("renamed", "cause"), [({"a": "nope"}, "not offered"), ({"b": "c"}, "still")]
)
def test_a_wrong_rename_is_refused(renamed, cause):
    class Thing:
        b, c = 1, 2

    with pytest.raises(ModError, match=cause):
        expose_type(Thing, fields=["c"], renamed=renamed)


def test_an_old_name_works_on_the_class_too():
    class Smith:
        @staticmethod
        def cost(ore):
            return ore

    expose_type(Smith, hooks=["cost"], renamed={"price": "cost"})
    assert (Smith.price(2), Smith().price(3)) == (2, 3)


def test_the_old_names_that_a_mod_adds_go_with_it(mods, start, monkeypatch):
    class Gate:
        width = 1

    tolls = types.ModuleType("tolls")
    tolls.toll = lambda: 1
    monkeypatch.setitem(sys.modules, "tolls", tolls)
    source = """
        import tolls
        from modhost import expose_module, expose_type
        def awake(mod):
            expose_type(type(mod.game), fields=["width"], renamed={"size": "width"})
            expose_module(tolls, functions=["toll"], renamed={"fee": "toll"})
    """
    mods.write("m.py", source)
    host = start(Gate())
    assert (host.game.size, tolls.fee()) == (1, 1)
    host.unload("m")
    assert (hasattr(host.game, "size"), hasattr(tolls, "fee")) == (False, False)
