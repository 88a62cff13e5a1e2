import pytest

from modhost import Limits
from tests.events.helpers import faults, only_fault, put

PARTS = """
    class Burn(Event):
        heat: int

    class Parts(Subsystem):
        def awake(self, mod):
            self.note = mod.game.note
            self.note("awake")
        def destroy(self): self.note("destroy")
        @listener("hit")
        def named(self, event): self.note("named")
        @listener()
        def inferred(self, event: Burn): self.note("inferred")
        @custom_event("hit")
        def custom(self, event): self.note("custom")
        @scheduled(Burn)
        def later(self, reader): self.note([event.heat for event in reader])

    class View(Parts):
        client = True
    """


@pytest.mark.parametrize(("cls", "side"), [("Parts", "events"), ("View", "client_events")])
def test_add_registers_every_marked_method_on_its_side(mods, game, start, cls, side):
    put(mods, "a.py", f"mod.add({cls}())", PARTS)
    body = "e:emit('hit') e:emit('a:Burn', { heat = 1 }) e:queue('a:Burn').writer:send { heat = 2 }"
    put(mods, "b.lua", f"local e = mod.{side} {body}")
    host = start()
    getattr(host, side).emit("hit")
    assert game.take_notes() == ["awake", "custom", "inferred", "named"]
    host.tick()
    host.tick()
    host.unload("a")
    getattr(host, side).emit("hit")
    assert (game.notes, faults(host)) == ([[1, 2], "destroy"], [])


LATER = """
    class Later(Subsystem):
        @scheduled("x")
        def later(self, reader): note([event.n for event in reader])
    mod.add(Later())
    """


def test_a_scheduled_listener_reads_what_the_game_emitted_and_queued(mods, game, start):
    put(mods, "a.py", LATER)
    host = start()
    host.events.emit("x", {"n": 1}).n = 0
    host.events.queue("x").writer.send({"n": 2})
    host.tick()
    assert game.notes == [[1, 2]]


def test_a_flood_does_not_switch_a_scheduled_listener_off(mods, game, start):
    put(mods, "a.py", LATER)
    host = start(limits=Limits(queued_events=2))
    for count in (20, 1):
        for n in range(count):
            host.events.emit("x", {"n": n})
        host.tick()
    assert game.notes == [[0, 1], [0]]
    assert "flooded" in only_fault(host, "a")


@pytest.mark.parametrize(
    ("mark", "added", "message"),
    [
        ("@listener()", "Bad()", "cannot be inferred"),
        ("@listener", "Bad()", "needs parentheses"),
        ("@listener('x')", "Bad", "needs an instance"),
    ],
)
def test_a_subsystems_mistake_names_its_cure(mods, start, mark, added, message):
    put(mods, "a.py", f"mod.add({added})", f"class Bad(Subsystem):\n {mark}\n def f(self, e): pass")
    assert message in only_fault(start(), "a")
