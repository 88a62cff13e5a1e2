"""Sync dispatch to real mods, with ownership and error isolation on."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace

import blinker
import pluggy
import psygnal
import pyee

from benchmarks.harness import Row, hosted, race
from modhost import Hookable, hookimpl, hookspec

MODS = 10
FIRE = "layer.hooks.on_update_block(layer, 1, 2, 3)"
ALL = "layer, block, x, y"
SOME = "x, y"

MOD = """
class Hook:
    def on_update_block(self, {parameters}):
        pass

def awake(mod):
    mod.game.add_hook(Hook())
"""


class LayerHooks:
    @hookspec
    def on_update_block(self, layer: "Layer", block: int, x: int, y: int) -> None: ...


class Layer(Hookable[LayerHooks]):
    def empty(self, layer: "Layer", block: int, x: int, y: int) -> None: ...


def rows() -> Iterator[Row]:
    yield from ten_hooks()
    yield from ten_hooks_with_some_arguments()
    yield no_hook()


def ten_hooks() -> Iterator[Row]:
    work = "ten mods' sync hooks on one object"
    best = _race_ten(ALL, "pluggy", "pyee", "blinker", "psygnal", "a bare loop")
    ours, targets = best.pop("ours"), {"pluggy": 5, "pyee": 2}
    for peer, theirs in best.items():
        yield Row(work, ours, peer, theirs, faster=targets.get(peer))


def ten_hooks_with_some_arguments() -> Iterator[Row]:
    work = "the same, each taking two of four arguments"
    best = _race_ten(SOME, "pluggy", "pyee")
    yield Row(work, best["ours"], "pluggy", best["pluggy"], faster=4)
    yield Row(work, best["ours"], "pyee", best["pyee"], faster=1.7)


def no_hook() -> Row:
    best = race({"ours": FIRE, "empty": "layer.empty(layer, 1, 2, 3)"}, layer=Layer())
    return Row("firing with no hook", best["ours"], "an empty method", best["empty"], at_most=3)


def _race_ten(parameters: str, *peers: str) -> dict[str, float]:
    statements = {
        "pluggy": "manager.hook.on_update_block(layer=layer, block=1, x=2, y=3)",
        "pyee": "emitter.emit('block', layer, 1, 2, 3)",
        "blinker": "blinker_signal.send(layer, block=1, x=2, y=3)",
        "psygnal": "psygnal_signal.emit(layer, 1, 2, 3)",
        "a bare loop": "for listener in listeners: listener(layer, 1, 2, 3)",
    }
    manager = pluggy.PluginManager("modhost")
    manager.add_hookspecs(LayerHooks)
    for listener in _listeners(parameters):
        manager.register(SimpleNamespace(on_update_block=listener))
    assert len(manager.hook.on_update_block.get_hookimpls()) == MODS
    # Only pluggy can leave arguments out, so the other peers' listeners take them all.
    listeners = _listeners(ALL)
    emitter, blinker_signal = pyee.EventEmitter(), blinker.Signal()
    psygnal_signal = psygnal.SignalInstance((object, int, int, int))
    for listener in listeners:
        emitter.on("block", listener)
        blinker_signal.connect(listener, weak=False)
        psygnal_signal.connect(listener)

    files = {f"mod{number}.py": MOD.format(parameters=parameters) for number in range(MODS)}
    with hosted(Layer(), files) as host:
        assert host.command("hooks").count("on_update_block") == MODS
        return race(
            {"ours": FIRE} | {peer: statements[peer] for peer in peers},
            layer=host.game,
            manager=manager,
            emitter=emitter,
            blinker_signal=blinker_signal,
            psygnal_signal=psygnal_signal,
            listeners=listeners,
        )


def _listeners(parameters: str) -> list[Callable[..., None]]:
    """Return bound methods of ten classes, built from the same source as the mods."""
    listeners = []
    for _ in range(MODS):
        module: dict[str, type] = {}
        exec(MOD.format(parameters=parameters), module)
        hookimpl(module["Hook"].on_update_block)
        listeners.append(module["Hook"]().on_update_block)
    return listeners
