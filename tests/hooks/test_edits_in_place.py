"""A Lua hook's edits to a result or an argument land, as a Python hook's do."""

import copy
from collections.abc import Mapping, Sequence

import pytest

from modhost import Hookable, hookable, hookspec


class CofferHooks:
    @hookspec(fold="loot")
    def on_fill(self, coffer: "Coffer", loot: list[str]) -> list[str] | None: ...


class Coffer(Hookable[CofferHooks]):
    @hookable
    def typed(self, value: list[str]) -> list[str]:
        return value

    @hookable
    def table(self, value: dict[str, list[int]]) -> dict[str, list[int]]:
        return value

    @hookable
    def members(self, value: set[str]) -> set[str]:
        return value

    @hookable
    def untyped(self, value):
        return value

    @hookable
    def unknown(self, value: "list[Undefined]") -> "list[Undefined]":  # noqa: F821
        return value

    @hookable
    def sequence(self, value: Sequence[str]) -> Sequence[str]:
        return value

    @hookable
    def mapping(self, value: Mapping[str, int]) -> Mapping[str, int]:
        return value


EDITS = [
    ("typed", ["key"], "table.insert(v, 'gem')", ["key", "gem"]),
    ("typed", ["b", "a"], "table.sort(v)", ["a", "b"]),
    ("table", {"a": [1]}, "v.a[2] = 2; v.b = { 3 }", {"a": [1, 2], "b": [3]}),
    ("members", {"a"}, "v.b = true", {"a", "b"}),
    ("untyped", ["key"], "v[1] = 'gem'", ["gem"]),
    ("untyped", {"a": 1}, "v.a = nil; v.b = 2", {"b": 2}),
    ("unknown", ["key"], "assert(v[1] == 'key')", ["key"]),
    ("sequence", ["key"], "v[1] = 'gem'", ["gem"]),
    ("mapping", {"a": 1}, "v.a = 2", {"a": 2}),
]


def hook(mods, name, body):
    mods.write("m.lua", f"mod:hook_all('Coffer', {{ {name} = function(_, v)\n{body}\nend }})")


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(("method", "value", "edit", "edited"), EDITS)
def test_an_edit_lands_in_the_games_own_value(mods, start, when, method, value, edit, edited):
    hook(mods, f"{when}_{method}", edit)
    host, value = start(), copy.deepcopy(value)
    assert getattr(Coffer(), method)(value) is value
    assert (value, host.faults) == (edited, [])


def test_an_edit_lands_in_a_folded_value(mods, start):
    hook(mods, "on_fill", "table.insert(v, 'gem')")
    start()
    assert (coffer := Coffer()).hooks.on_fill(coffer, ["key"]) == ["key", "gem"]


def test_an_edited_result_may_be_returned_too(mods, start):
    hook(mods, "after_typed", "table.insert(v, 'gem') return v")
    start()
    assert Coffer().typed(["key"]) == ["key", "gem"]


def test_a_copy_leaves_the_games_value_alone(mods, start):
    hook(mods, "after_typed", "local own = { table.unpack(v) } own[1] = 'gem' return own")
    start()
    assert (Coffer().typed(value := ["key"]), value) == (["gem"], ["key"])


def test_an_edit_of_the_wrong_type_is_a_fault_at_its_line(mods, start):
    hook(mods, "before_typed", "v[1] = {}")
    host = start()
    assert Coffer().typed(["key"]) == ["key"]
    assert [fault.where for fault in host.faults] == [mods.line("m.lua", 2)]


@pytest.mark.parametrize(("when", "result"), [("after", "v"), ("before", "{ value = v }")])
def test_a_value_that_is_returned_keeps_the_types_inside_it(mods, start, when, result):
    hook(mods, f"{when}_untyped", f"v.gold = 1 return {result}")
    start()
    loot = {"tags": {"b", "a"}, "pos": (1, 2), "owner": None}
    assert Coffer().untyped(dict(loot)) == loot | {"gold": 1}
