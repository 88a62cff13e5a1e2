"""Chains to real mods, with ownership and error isolation on, and queues in bulk."""

from collections.abc import Iterator
from typing import Any, Final

import blinker
import pyee
from pydantic import BaseModel

from benchmarks.harness import Row, hosted, race
from modhost import Event, SyncHost

MODS: Final = 10
LISTENER: Final = """
class Listener:
    def hear(self, event):
        pass

def awake(mod):
    mod.events.on("hurt", Listener().hear)
    mod.events.on("Hurt", Listener().hear)
"""
IDLE: Final = "queues = []\ndef awake(mod): queues.extend(map(mod.events.queue, {names}))"


class Hurt(Event):
    target: int
    damage: int


class HurtModel(BaseModel):
    target: int
    damage: int


def rows() -> Iterator[Row]:
    yield from ten_listeners()
    yield many_queued()
    yield idle_queues()


def ten_listeners() -> Iterator[Row]:
    emitter, signal, listeners = pyee.EventEmitter(), blinker.Signal(), []
    for _ in range(MODS):
        module: dict[str, Any] = {}
        exec(LISTENER, module)
        listeners.append(hear := module["Listener"]().hear)
        emitter.on("hurt", hear)
        signal.connect(hear, weak=False)
    with hosted(object(), {f"mod{number}.py": LISTENER for number in range(MODS)}) as host:
        assert [len(host.events.chain(name).listeners) for name in ("hurt", Hurt)] == [MODS] * 2
        best = race(
            {
                "untyped": "events.emit('hurt', {'target': 1, 'damage': 2})",
                "typed": "events.emit(Hurt(target=1, damage=2))",
                "pyee": "emitter.emit('hurt', {'target': 1, 'damage': 2})",
                "typed pyee": "emitter.emit('hurt', HurtModel(target=1, damage=2))",
                "blinker": "signal.send({'target': 1, 'damage': 2})",
            },
            events=host.events,
            Hurt=Hurt,
            HurtModel=HurtModel,
            emitter=emitter,
            signal=signal,
        )
    work = "an untyped event to ten mods"
    yield Row(work, best["untyped"], "pyee", best["pyee"], faster=1)
    yield Row(work, best["untyped"], "blinker", best["blinker"], faster=3)
    work = "a typed event to ten mods"
    yield Row(work, best["typed"], "pyee and pydantic", best["typed pyee"], at_most=1.5)


def many_queued() -> Row:
    with hosted(object(), {}) as host:
        few, many = (lambda: _send_and_read(host, 10_000)), (lambda: _send_and_read(host, 100_000))
        best = race({"few": few, "many": many}, rounds=4)
    work = "sending and reading 100,000 queued events"
    return Row(work, best["many"], "10,000", best["few"], at_most=12)


def _send_and_read(host: SyncHost[Any], count: int) -> None:
    queue = host.events.queue("hurt")
    for target in range(count):
        queue.writer.send({"target": target, "damage": 1})
    host.tick()
    assert sum(event.damage for event in queue.reader) == count
    host.tick()


def idle_queues() -> Row:
    with (
        hosted(object(), {"idle.py": IDLE.format(names="map(str, range(10_000))")}) as many,
        hosted(object(), {"idle.py": IDLE.format(names="()")}) as none,
    ):
        best = race({"many": many.tick, "none": none.tick})
    return Row("a tick with 10,000 idle queues", best["many"], "none", best["none"], at_most=1.1)
