import functools
import inspect
import math
import sys
import textwrap
import types

import pytest

from modhost import ModError, expose_module, expose_type

SOURCE = '''
import functools

def damage(attack: int, defence: int = 1, *, floor: int = 0) -> int:
    """The damage of one blow."""
    return max(attack - defence, floor)

def chance(level: int) -> float:
    return level / 10

def ring() -> None:
    rung.append(True)

async def later(n: int) -> int:
    return n

def _logged(function):
    @functools.wraps(function)
    def wrapper(*args, **keywords):
        rung.append(function.__name__)
        return function(*args, **keywords)
    return wrapper

@_logged
def price(base: int) -> int:
    return base

def roll():
    yield 1

cached, rung = functools.cache(chance), []
'''


@pytest.fixture
def formula(monkeypatch):
    module = types.ModuleType("rules.formula")
    exec(textwrap.dedent(SOURCE), vars(module))
    monkeypatch.setitem(sys.modules, "rules.formula", module)
    return module


def test_a_function_fires_its_hooks_however_it_was_imported(formula, mods, start):
    damage, code = formula.damage, formula.damage.__code__
    expose_module(formula, hooks=["damage"])
    mods.write(
        "a.lua",
        """mod:hook_all("formula", {
          before_damage = function(attack, defence) return { defence = defence + 1 } end,
          after_damage = function(result, attack, defence) return result * 2 + defence end,
        })""",
    )
    mods.write(
        "b.py",
        """
        import sys
        def awake(mod):
            formula = sys.modules["rules.formula"]
            mod.hook_all(formula, after_damage=lambda result, floor: result + floor)
        """,
    )
    host = start()
    assert (damage(10), damage(attack=1, defence=5, floor=100), host.faults) == (18, 306, [])
    assert list(inspect.signature(damage).parameters) == ["attack", "defence", "floor"]
    host.unload("a")
    host.unload("b")
    assert (damage(10), damage.__code__, hasattr(damage, "__wrapped__")) == (9, code, False)


def test_decorated_async_and_bare_functions(formula, mods, start):
    expose_module(formula, hooks=["price", "later", "ring"])
    mods.write(
        "a.lua",
        """mod:hook_all("rules.formula", {
          before_price = function(base) return { base = base + 1 } end,
          after_later = function(result) return result + 1 end,
          before_ring = function() return false end,
        })""",
    )
    host = start()
    formula.ring()
    assert (formula.price(1), host.run(formula.later, 1), formula.rung) == (2, 2, ["price"])
    assert (inspect.iscoroutinefunction(formula.later), host.faults) == (True, [])


def test_a_hooks_error_or_wrong_result_costs_only_itself(formula, mods, start):
    expose_module(formula, hooks=["damage"])
    mods.write("a.lua", 'mod:hook_all("formula", { after_damage = function() return "x" end })')
    host = start()
    assert (formula.damage(3), [each.mod for each in host.faults]) == (2, ["a"])


def test_mods_call_only_the_functions_that_are_offered(formula, mods, start, game):
    expose_module(formula, hooks=["damage"], functions=["chance"])
    mods.write("a.lua", "f = mod:module('formula') mod.game:note(f.chance(5), f:chance(2))")
    mods.write("b.py", "def awake(mod): mod.game.note(mod.module('formula').chance(level=1))")
    host = start()
    assert game.notes == [(0.5, 0.2), 0.1]
    assert "'level' must be an integer" in host.command("lua a f.chance('x')")
    assert "no function 'damage'" in host.command("lua a f.damage(1)")
    assert "Did you mean 'formula'" in host.command("lua a mod:module('formulas')")


def test_a_mod_can_ask_whether_a_function_is_offered(formula, mods, start, game, python):
    expose_module(formula, functions=["chance"])
    mods.write(
        "a.py",
        """
        def awake(mod):
            offered = mod.module("formula")
            mod.game.note(hasattr(offered, "chance"), hasattr(offered, "damage"))
            offered.chanse(1)
        """,
    )
    (fault,) = start(python=python).faults
    assert game.notes == [(True, False)]
    assert fault.message.endswith("offers no function 'chanse'. Did you mean 'chance'?")


def test_a_function_with_an_array_as_a_default_can_be_hooked(formula, mods, start):
    exec("import numpy\ndef reach(step=numpy.ones(2)): return int(step.sum())", vars(formula))
    expose_module(formula, hooks=["reach"])
    mods.write("a.lua", 'mod:hook_all("formula", { after_reach = function() return 7 end })')
    assert (start().faults, formula.reach()) == ([], 7)


@pytest.mark.parametrize(
    ("name", "cure"),
    [("cached", "Call it from a Python function"), ("roll", "yield"), ("damag", "'damage'")],
)
def test_what_cannot_be_hooked_is_refused_at_once(name, cure, formula):
    with pytest.raises(ModError, match=cure):
        expose_module(formula, hooks=[name])


@pytest.mark.parametrize(
    "expose",
    [
        functools.partial(expose_module, math, hooks=["sqrt"]),
        functools.partial(expose_type, functools.partial, hooks=["__call__"]),
    ],
)
def test_a_function_that_is_written_in_c_is_refused(expose):
    with pytest.raises(ModError, match="not a function that is written in Python"):
        expose()


def test_static_methods_class_methods_and_properties(mods, start):
    class Smithy:
        _heat = 1

        @staticmethod
        def fee(ore: int) -> int:
            return ore

        @classmethod
        def sign(cls, text: str) -> str:
            return f"{cls.__name__} {text}"

        @property
        def heat(self) -> int:
            return self._heat

        @heat.setter
        def heat(self, value: int) -> None:
            self._heat = value

    fee = Smithy.fee
    expose_type(Smithy, fields=["heat"], hooks=["fee", "sign", "heat"])

    class Foundry(Smithy):
        @property
        def heat(self) -> int:
            return super().heat + 10

    mods.write(
        "a.lua",
        """mod:hook_all("Smithy", {
          after_fee = function(result, ore) return result + ore end,
          after_heat = function(smithy, result) return result * 2 end,
          before_set_heat = function(smithy, value) return { value = math.min(value, 5) } end,
        })
        mod:hook_all("Foundry", { before_sign = function(text) return { text = "hot" } end })""",
    )
    host = start(smithy := Smithy())
    smithy.heat = 9
    assert (fee(2), smithy.heat, Foundry().heat) == (4, 10, 22)
    assert (Smithy.sign("open"), Foundry.sign("open")) == ("Smithy open", "Foundry hot")
    assert "mod.hook_all" in host.command("lua a mod.game:add_hook { after_fee = print }")
    host.unload("a")
    assert (fee(2), smithy.heat, Foundry.sign("open"), host.faults) == (2, 5, "Foundry open", [])


def test_the_game_can_intercept_a_function_that_mods_hook_too(formula, mods, start):
    damage = formula.damage
    expose_module(formula, hooks=["damage"])
    mods.write("a.lua", 'mod:hook_all("formula", { after_damage = function(n) return n * 2 end })')
    host = start()
    host.context.intercept(damage, lambda attack: damage(attack) + 100)
    assert damage(3) == 104
    host.unload("a")
    assert damage(3) == 102
    host.__exit__()
    assert damage(3) == 2


def test_calls_of_an_async_function_that_overlap_are_each_intercepted(formula, start):
    async def slowly(n):
        await host.clock.wait(1)
        return await formula.later(n) + 100

    host = start()
    host.context.intercept(formula.later, slowly)
    tasks = [host.start(formula.later, n) for n in (1, 2)]
    host.run(host.clock.wait, 2)
    assert [task.result() for task in tasks] == [101, 102]
