"""What hooks and mods cost when there are very many."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator

from benchmarks.harness import Row, hosted, race
from benchmarks.hooks import ALL, FIRE, MOD, Layer

MANY = 100_000

ADDER = """
class Hook:
    def on_update_block(self, layer, block, x, y):
        pass

def awake(mod):
    for layer in mod.game:
        layer.add_hook(Hook())
"""
TIMERS = {
    "lua": "for _ = 1, 50 do mod:after(1e6, print) end",
    "py": "def awake(mod):\n    for _ in range(50): mod.after(1e6, print)",
}


def rows() -> Iterator[Row]:
    yield firing_in_a_crowd()
    many, few = _add_and_unload(MANY), _add_and_unload(MANY // 10)
    yield Row("adding and unloading 100,000 hooks", many, "10,000", few, at_most=25)
    yield bytes_of_an_object()
    yield idle_tick()


def firing_in_a_crowd() -> Row:
    files = {f"mod{number}.py": MOD.format(parameters=ALL) for number in range(10)}
    alone, crowded = [], []
    with hosted(Layer(), files) as host:
        for _ in range(3):  # The crowd is added and removed, so `race` cannot be used.
            alone.append(race({"": FIRE}, layer=host.game)[""])
            with hosted([Layer() for _ in range(MANY)], {"adder.py": ADDER}):
                crowded.append(race({"": FIRE}, layer=host.game)[""])
    work = "firing while 100,000 other objects have hooks"
    return Row(work, min(crowded), "alone", min(alone), at_most=1.2)


def _add_and_unload(count: int) -> float:
    """Return the best of five runs, with the collector off."""
    times = []
    with hosted([], {"adder.py": ADDER}) as host:
        host.unload("adder")
        for _ in range(5):
            host.game[:] = [Layer() for _ in range(count)]
            gc.collect()
            gc.disable()
            began = time.process_time()
            host.load("adder")
            host.unload("adder")
            times.append(time.process_time() - began)
            gc.enable()
    return min(times)


def bytes_of_an_object() -> Row:
    class Plain: ...

    def fired() -> Layer:
        layer = Layer()
        layer.hooks.on_update_block(layer, 1, 2, 3)
        return layer

    ours, plain = _bytes_each(fired), _bytes_each(Plain)
    return Row(
        "an object with no hooks", ours, "a plain one + 200", plain + 200, at_most=1, unit="B"
    )


def _bytes_each(make: Callable[[], object]) -> float:
    tracemalloc.start()
    objects = [make() for _ in range(10_000)]
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return size / len(objects)


def idle_tick() -> Row:
    files = {f"{suffix}{n}.{suffix}": text for suffix, text in TIMERS.items() for n in range(100)}
    with hosted(object(), files) as full, hosted(object(), {}) as empty:
        best = race({"full": full.tick, "empty": empty.tick})
    work = "a tick with 200 idle mods and 10,000 timers"
    return Row(work, best["full"], "with none", best["empty"], at_most=2)
