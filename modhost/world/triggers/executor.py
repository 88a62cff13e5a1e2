"""The functions and scripts that are bound to triggers."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping
from types import FunctionType, MethodType
from typing import Any, Final, NamedTuple

from modhost import (
    Callback,
    Hookable,
    KeyedCallbacks,
    ModError,
    Registration,
    Script,
    did_you_mean,
    expose,
    optional_argument,
    repeatable,
)
from modhost.world.checks import as_int
from modhost.world.content import Item
from modhost.world.events import TRIGGERS, Trigger, TriggerEvent
from modhost.world.hooks import ExecutorHooks
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.layer import MapLayer
from modhost.world.scene.scene import Scene
from modhost.world.triggers.deferred_scripts import DeferredScripts


class _Key(NamedTuple):
    """A trigger, and where it must happen. None matches anything."""

    trigger: str
    map: GameMap | None = None
    spot: Hashable = None
    """A cell, or the name of a block, whose number a restore may change."""


class _Binding(Callback):
    """A function bound to a trigger."""

    __noun__ = "binding"


class Executor(Hookable[ExecutorHooks]):
    """`world.executor`, which runs what is bound to a cell or a block."""

    __noun__ = "executor"

    def __init__(self, scene: Scene[GameMap]) -> None:
        self._scene, self._world = scene, scene.world
        self.deferred: Final = DeferredScripts(scene.hero)
        self._bound = KeyedCallbacks[_Key, _Binding]()

    @expose
    @repeatable
    def bind(
        self,
        cell_or_block: int
        | str
        | Item
        | GameMap
        | tuple[int, int]
        | tuple[GameMap | MapLayer | str, int, int]
        | Mapping[str, Any]
        | None,
        trigger: Trigger | str,
        fn_or_script: Callable[[TriggerEvent], object] | Callable[[], object] | Script | str,
    ) -> Registration:
        """On every such trigger, run `fn(event)`, which may wait, or start a script.

        The target is a block, an item, `(map, x, y)`, `(x, y)` on any map, a whole map, or none for
        everything.
        """
        if trigger not in TRIGGERS:
            hint = did_you_mean(str(trigger), TRIGGERS)
            raise ModError(f"there is no trigger {trigger!r}.{hint} Use {', '.join(TRIGGERS)}.")
        fn = fn_or_script
        if isinstance(fn, Script | str):
            fn = self.deferred.starter(fn)
        key = _Key(trigger, *self._target(cell_or_block))
        # A built-in may have no signature to read, so it always receives the event.
        adapt = optional_argument if isinstance(fn, FunctionType | MethodType) else None
        return self._bound.add(key, _Binding(fn, f"the {trigger} trigger", waits=True, adapt=adapt))

    async def run(self, event: TriggerEvent) -> bool:
        """Send the event, then run its bindings in order. Return False if it was prevented."""
        world, restores = self._world, self._world.restores
        if event.map.removed:
            return True
        if event.layer is None:
            blocks = event.map.all_blocks_at(event.x, event.y)
        else:
            blocks = [(event.layer, event.block)]
        event = _at_block(event, *(blocks[0] if blocks else (None, 0)))
        if world.emit(event).prevented:
            return False
        due = dict(self._matches(event, blocks))
        if not due:
            return True
        bindings = sorted(due, key=lambda binding: (binding.owner.rank, binding.order))
        events = [due[binding] for binding in bindings]
        self.hooks.on_before_execute(self, list(events))
        results = []
        for binding in bindings:
            if restores != world.restores:
                break
            results.append(await binding.run(due[binding]))
            if due[binding].prevented:
                break
        self.hooks.on_after_execute(self, events[: len(results)], results)
        return not any(each.prevented for each in events)

    def has_handler(self, trigger: str) -> bool:
        """Return whether this trigger has a listener or a binding."""
        return self._world.has_listener(trigger) or any(k.trigger == trigger for k in self._bound)

    def forget(self, map: object) -> None:
        """Cancel the bindings of a removed map."""
        for key in [key for key in self._bound if key.map is map]:
            for binding in self._bound.all(key):
                binding.cancel()

    def _matches(
        self, top: TriggerEvent, blocks: list[tuple[MapLayer, int]]
    ) -> Iterator[tuple[Callback, TriggerEvent]]:
        trigger, cell = top.trigger, (top.x, top.y)
        for map, spot in itertools.product((top.map, None), (cell, None)):
            for binding in self._bound.get(_Key(trigger, map, spot)) or ():
                yield binding, top
        # The top one comes last, so that it wins where two layers have the same block.
        for layer, block in reversed(blocks):
            if bindings := self._bound.get(_Key(trigger, None, self._scene.blocks.name_of(block))):
                event = _at_block(top, layer, block)
                for binding in bindings:
                    yield binding, event

    def _target(self, target: Any) -> tuple[GameMap | None, Hashable]:
        scene, blocks, items = self._scene, self._scene.blocks, self._scene.items
        if target is None or target in scene.maps:
            return target, None
        if isinstance(target, Item):
            return None, blocks.name_of(blocks.of_item(target.name))
        if (
            isinstance(target, str)
            and not blocks.get(target)
            and items.find(items.full_name(target))
        ):
            return None, blocks.name_of(blocks.of_item(target))
        match target:
            case [where, x, y] | {"map": where, "x": x, "y": y}:
                map = scene.require_map(where.map if where in scene.layers else where)
                return map, map.checked_cell(x, y)
            case [x, y] | {"x": x, "y": y}:
                return None, (as_int(x, "x", least=0), as_int(y, "y", least=0))
            case str() | int() if target:
                return None, blocks.name_of(blocks.checked(target))
        raise ModError(
            f"nothing can be bound to {target!r}. Pass a block, an item, (map, x, y) or a map."
        )


def _at_block(event: TriggerEvent, layer: MapLayer | None, block: int) -> TriggerEvent:
    return event.model_copy(update={"trigger": event.event_name, "layer": layer, "block": block})
