"""A mod's answer to a hook is checked against the spec's return annotation."""

from typing import NamedTuple

import pytest

from modhost import Hookable, hookspec


class Spot(NamedTuple):
    x: int
    y: int


class TrollHooks:
    @hookspec(firstresult=True)
    def on_damage(self, troll: "Troll", base: int = 1) -> int | None: ...

    @hookspec(firstresult=True)
    def on_flee(self, troll: "Troll") -> "list[Spot] | None": ...


class Troll(Hookable[TrollHooks]):
    pass


def hooked(mods, start, language, hook, result):
    source = {
        "lua": f"\nmod.game:add_hook {{ {hook} = function() return {result} end }}",
        "py": f"import numpy\ndef awake(mod): mod.game.add_hook({hook}=lambda: {result})",
    }
    mods.write("a.lua", "mod.game:add_hook { on_damage = function() return 7 end }")
    mods.write(f"b.{language}", "\n" + source[language])
    return start(Troll())


@pytest.mark.parametrize(
    ("language", "result"),
    [
        *(("lua", each) for each in ("'5'", "2.5", "true", "false", "{}", "print")),
        *(("py", each) for each in ("'5'", "2.5", "True", "[]")),
    ],
)
def test_a_wrong_result_is_a_fault_and_the_next_hook_is_asked(language, result, mods, start):
    host = hooked(mods, start, language, "on_damage", result)
    assert [host.game.hooks.on_damage(host.game) for _ in range(8)] == [7] * 8
    assert len(host.faults) == 5  # Then it is switched off, like any hook that keeps failing.
    assert (host.faults[0].mod, host.faults[0].where) == ("b", mods.line(f"b.{language}", 2))
    assert "its result must be an integer or nil" in host.faults[0].message


@pytest.mark.parametrize(
    ("language", "hook", "result", "expected"),
    [
        ("lua", "on_damage", "10 / 2", 5),
        ("py", "on_damage", "numpy.int64(5)", 5),
        ("lua", "on_flee", "{ { 1, 2 }, { x = 3, y = 4 } }", [Spot(1, 2), Spot(3, 4)]),
        ("lua", "on_flee", "{}", []),
    ],
)
def test_a_right_result_arrives_in_its_annotated_type(
    language, hook, result, expected, mods, start
):
    host = hooked(mods, start, language, hook, result)
    answer = getattr(host.game.hooks, hook)(host.game)
    assert (repr(answer), host.faults) == (repr(expected), [])
