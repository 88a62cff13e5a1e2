"""The same source gives the same result with full rights and in the sandbox."""

import pytest

from modhost import Exposed
from tests.support import Arcade, modhost

EVENTS = """
    import enum
    from collections import Counter
    from typing import NamedTuple
    from pydantic import ValidationError
    from modhost import Event, EventReader
    class Place(NamedTuple):
        x: int
    class Rank(enum.Enum):
        LOW = 1
    class Moved(Event):
        to: Place
        rank: Rank
        bag: Counter[str]
        count: int = 0
    def read(moves: EventReader[Moved]):
        pass
    def awake(mod):
        mod.system(read)
        mod.events.on(Moved, lambda e: mod.game.note(e.to.x, e.rank.name, e.bag["absent"]))
        mod.events.emit(Moved(to=Place(4), rank=Rank.LOW, bag=Counter("a")))
        try:
            Moved(to=Place(4), rank=Rank.LOW, bag=Counter(), count="many")
        except ValidationError:
            mod.game.note("refused")
    """
METHOD_TIMERS = """
    from modhost import Service
    class Bell(Service):
        def __init__(self, mod):
            self.mod, self.paddle = mod, mod.game.paddle
        def go(self):
            self.mod.after(5, self.done)
        def done(self):
            self.mod.game.note("done")
    def awake(mod):
        bell = mod.services.register("bell", Bell(mod).on("ring", lambda ctx: None))
        mod.command("go", bell.go)
    """
PETS = """
    from dataclasses import dataclass
    @dataclass
    class Pet:
        name: str
        path: list
    def awake(mod):
        mod.storable("Pet", Pet)
        mod.storage.setdefault("pet", Pet("Rex", []))
        mod.command("pet", lambda: repr(mod.storage["pet"]))
    """


class Shop(Arcade):
    prices: Exposed[dict[str, list[int]]]

    def __init__(self):
        super().__init__()
        self.prices = {"tea": [1, 2]}


def test_an_events_fields_keep_their_classes(mods, start, python):
    mods.write("m.py", EVENTS)
    assert start(python=python).game.notes == [(4, "LOW", 0), "refused"]


def test_a_system_that_reads_a_typed_event_leaves_nothing(mods):
    mods.write("m.py", EVENTS.replace("mod.game.note", "print"))
    checked = modhost(mods, "check", "--sandbox")
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize("modes", [(True, "sandboxed"), ("sandboxed", True)])
def test_a_methods_timer_goes_on_in_the_other_mode_unremarked(mods, start, tmp_path, log, modes):
    mods.write("m.py", METHOD_TIMERS)
    first, second = (start(Arcade(), python=each) for each in modes)
    first.command("go")
    first.save(tmp_path / "save")
    second.restore(tmp_path / "save")
    second.tick(6)
    assert (second.game.notes, log()) == (["done"], [])


def test_a_wrong_hook_is_named_at_its_definition(mods, start, python):
    mods.write("m.py", "def f(a, b, c): pass\ndef awake(mod): mod.game.paddle.add_hook(on_hit=f)")
    assert [each.where for each in start(python=python).faults] == [f"{mods / 'm.py'}:1"]


def test_a_test_reads_and_changes_a_stored_instance(mods, start, python):
    mods.write("m.py", PETS)
    host = start(python=python)
    pet = host.mods["m"].storage["pet"]
    pet.name += "y"
    pet.path.append(1)
    assert host.command("pet") == "Pet(name='Rexy', path=[1])"


def test_json_writes_a_games_nested_containers(mods, start, python):
    mods.write("m.py", "import json\ndef awake(mod): mod.game.note(json.dumps(mod.game.prices))")
    assert start(Shop(), python=python).game.notes == ['{"tea": [1, 2]}']


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("import helpres", "Check its spelling"),
        ("import asyncio", "mod.spawn"),
        ("import socket", "the command: trust m."),
        ("import threading; threading.Thread().start()", "mod.spawn"),
        ("input()", "mod.ask"),
    ],
)
def test_what_the_sandbox_lacks_is_named_with_its_cure(mods, start, line, cure):
    mods.write("m.py", line)
    assert cure in start(python="sandboxed").mods["m"].problem
