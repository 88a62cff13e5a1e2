"""What a game pays for hookable methods, hooks on whole classes, and registries."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from benchmarks.harness import Row, hosted, race
from modhost import Registry, expose_module, hookable

HOOKS = """
def hook(amount): pass

def awake(mod):
    mod.game["add"] = lambda cls: mod.hook_all(cls, before_take_damage=hook).cancel()
    mod.game["own"].add_hook(before_take_damage=hook)
    mod.hook_all(mod.game["cls"], before_take_damage=hook)
"""


@dataclass
class Monster:
    hp: int


class Plain:
    def take_damage(self, amount: int) -> int:
        return amount


def new_class() -> Any:
    class Fighter:
        @hookable
        def take_damage(self, amount: int) -> int:
            return amount

    return Fighter


def unhooked_function() -> Row:
    formula = ModuleType("formula")
    exec("def offered(attack): return attack\ndef plain(attack): return attack", vars(formula))
    expose_module(formula, hooks=["offered"])
    calls = {name: f"{name}(1)" for name in ("offered", "plain")}
    with hosted(object(), {}):
        best = race(calls, offered=formula.offered, plain=formula.plain)
    work = "a module's function that nobody hooks"
    return Row(work, best["offered"], "plain", best["plain"], at_most=3)


def rows() -> Iterator[Row]:
    yield unhooked_function()
    calls = {name: f"{name}.take_damage(1)" for name in ("idle", "plain", "own", "one")}
    few, many, hooked, own = new_class(), new_class(), new_class(), new_class()()
    crowd = [[few() for _ in range(10)], [cls() for cls in (many, hooked) for _ in range(100_000)]]
    game = {"own": own, "cls": hooked}
    with hosted(game, {"hooks.py": HOOKS}):
        best = race(calls, idle=new_class()(), plain=Plain(), own=own, one=crowd[1][-1])
        adding = race({"few": "add(few)", "many": "add(many)"}, add=game["add"], few=few, many=many)
    yield Row(
        "a hookable method that nobody hooks", best["idle"], "plain", best["plain"], at_most=3
    )
    work = "hook_all over 100,000 instances"
    yield Row(f"adding {work}", adding["many"], "over ten", adding["few"], at_most=1.1)
    yield Row(f"firing {work}", best["one"], "an object's own hook", best["own"], at_most=1.2)

    monsters = Registry("monster", Monster)
    monsters.define("orc", hp=1)
    for _ in range(100):
        monsters.patch("orc", lambda old: {"hp": old.hp + 1})
    table = {"orc": monsters.get("orc")}
    best = race({"ours": "ours.get('orc')", "dict": "table.get('orc')"}, ours=monsters, table=table)
    yield Row("Registry.get under 100 patches", best["ours"], "dict.get", best["dict"], at_most=3)
