"""The quick ways across give what the ordinary one does."""

import pytest

from modhost import Exposed, Hookable, expose, hookspec


class TankHooks:
    @hookspec
    def on_look(self, tank: "Tank") -> None: ...


class Tank(Hookable[TankHooks]):
    litres: Exposed[int] = 0

    def __init__(self):
        self.notes = []

    @expose
    def note(self, *values: object) -> None:
        self.notes.append(values)

    @expose
    def fill(self) -> int:
        self.hooks.on_look(self)
        self.litres += 1
        return 1

    @property
    @expose
    def tap(self) -> int:
        return self.fill()

    @tap.setter
    def tap(self, _):
        self.fill()


WATCHER = """
    def awake(mod):
        tank = mod.game
        def go():
            seen = []
            for _ in range(4):
                {}
                seen.append(tank.litres)
            return str(seen)
        tank.add_hook(on_look=lambda tank: tank.litres and None)
        mod.command("go", go)
    """


@pytest.mark.parametrize("change", ["tank.fill()", "tank.tap", "tank.tap = 1", "tank.litres += 1"])
def test_a_number_that_came_with_a_call_is_not_used_after_a_change(mods, start, python, change):
    mods.write("m.py", WATCHER.format(change))
    assert start(Tank(), python=python).command("go") == "[1, 2, 3, 4]"


def test_a_hook_sees_its_own_write_and_each_calls_numbers(mods, start, python):
    source = """
        def on_look(tank):
            before = tank.litres
            tank.litres = before + 10
            tank.note(before, tank.litres)
        def awake(mod):
            mod.game.add_hook(on_look=on_look)
    """
    mods.write("m.py", source)
    tank = start(Tank(), python=python).game
    for _ in range(3):
        tank.fill()
    assert tank.notes == [(0, 10), (11, 21), (22, 32)]


def test_a_methods_arguments_keep_their_values_and_types(mods, start, python):
    calls = [(), (0,), (-1, 2), (1, 2, 3), (1, 2, 3, 4), (True, 1), (1.0,), (2**30, -(2**62))]
    mods.write("m.py", f"def awake(mod):\n    for each in {calls}: mod.game.note(*each)")
    assert repr(start(Tank(), python=python).game.notes) == repr(calls)
