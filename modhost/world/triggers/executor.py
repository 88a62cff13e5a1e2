"""Runs what is bound to a cell or a block when the hero sets it off."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Final

from modhost import (
    Callback,
    CallbackList,
    Hookable,
    ModError,
    Registration,
    Script,
    did_you_mean,
    expose,
    optional_argument,
)
from modhost.world.entities.items import Item
from modhost.world.events import TRIGGERS, Trigger, TriggerEvent
from modhost.world.hooks import ExecutorHooks
from modhost.world.limits import whole
from modhost.world.triggers.deferred_scripts import DeferredScripts

if TYPE_CHECKING:
    from modhost.world.scene.game_map import GameMap
    from modhost.world.scene.layer import MapLayer
    from modhost.world.world import World


@dataclass(frozen=True, slots=True)
class _Key:
    """A trigger, and where it must happen. What is None does not matter."""

    trigger: str
    map: GameMap | None = None
    spot: Hashable = None
    """A cell or a block."""


class _Binding(Callback):
    __noun__ = "binding"

    def __init__(self, fn: Callable[..., Any], key: _Key, lists: dict[_Key, CallbackList]) -> None:
        # A built-in may have no signature to read, and it is given the event.
        adapt = optional_argument if isinstance(fn, FunctionType | MethodType) else None
        super().__init__(fn, f"the {key.trigger} trigger", waits=True, adapt=adapt)
        self.hold()
        self._key, self._lists = key, lists
        lists.setdefault(key, CallbackList(self.name)).insert(self)

    def release(self) -> None:
        super().release()
        if not self._lists[self._key]:
            del self._lists[self._key]


class Executor(Hookable[ExecutorHooks]):
    """`world.executor`."""

    __noun__ = "executor"

    def __init__(self, world: World) -> None:
        self._world = world
        self.cues: Final = DeferredScripts(world)
        self._bound: dict[_Key, CallbackList] = {}

    @expose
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
        """On every such trigger, runs `fn(event)`, which may wait, or starts a script.

        It binds to a block or an item, to `(map, x, y)`, to `(x, y)` of any map, to a whole map,
        or with none to everything.
        """
        if trigger not in TRIGGERS:
            hint = did_you_mean(str(trigger), TRIGGERS)
            raise ModError(f"there is no trigger {trigger!r}.{hint} Use {', '.join(TRIGGERS)}.")
        fn = fn_or_script
        if isinstance(fn, Script | str):
            fn = self.cues.starter(fn)
        return _Binding(fn, _Key(trigger, *self._target(cell_or_block)), self._bound)

    async def run(self, event: TriggerEvent) -> bool:
        """Sends the event, then runs what is bound to it in turn. False if it was prevented."""
        world, restores = self._world, self._world.restores
        if event.map.removed:
            return True
        if event.layer is None:
            blocks = blocks_on(event.map, event.x, event.y)
        else:
            blocks = [(event.layer, event.block)]
        event = _at_block(event, *(blocks[0] if blocks else (None, 0)))
        if world.emit(event).prevented:
            return False
        due = dict(self._matches(event, blocks))
        if not due:
            return True
        bindings = sorted(due, key=lambda binding: (binding.owner.rank, binding.serial))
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

    def is_heard(self, trigger: str) -> bool:
        """Whether running this trigger could do anything."""
        return self._world.has_listener(trigger) or any(k.trigger == trigger for k in self._bound)

    def forget(self, map: GameMap) -> None:
        """Drops what is bound to a map that is gone."""
        for bindings in [found for key, found in self._bound.items() if key.map is map]:
            bindings.clear()

    def _matches(
        self, top: TriggerEvent, blocks: list[tuple[MapLayer, int]]
    ) -> Iterator[tuple[Callback, TriggerEvent]]:
        map, cell = top.map, (top.x, top.y)
        events = [_at_block(top, layer, block) for layer, block in blocks]
        found = [((where, spot), top) for where in (map, None) for spot in (cell, None)]
        # The top one comes last, so that it wins where two layers have the same block.
        for target, matched in [*found, *(((None, e.block), e) for e in reversed(events))]:
            for binding in self._bound.get(_Key(top.trigger, *target), ()):
                yield binding, matched

    def _target(self, target: Any) -> tuple[GameMap | None, Hashable]:
        world = self._world
        if target is None or target in world.maps:
            return target, None
        if isinstance(target, Item):
            return None, world.blocks.of_item(target.name)
        if isinstance(target, str) and not world.blocks.get(target) and world.items.get(target):
            return None, world.blocks.of_item(target)
        match target:
            case [where, x, y] | {"map": where, "x": x, "y": y}:
                map = world.require_map(where.map if where in world.layers else where)
                return map, map.checked_cell(x, y)
            case [x, y] | {"x": x, "y": y}:
                return None, (whole(x, "x", least=0), whole(y, "y", least=0))
            case str() | int() if target:
                return None, world.blocks.checked(target)
        raise ModError(
            f"nothing can be bound to {target!r}. Give a block, an item, (map, x, y) or a map."
        )


def _at_block(event: TriggerEvent, layer: MapLayer | None, block: int) -> TriggerEvent:
    return event.model_copy(update={"trigger": event.event_name, "layer": layer, "block": block})


def blocks_on(map: GameMap, x: int, y: int) -> list[tuple[MapLayer, int]]:
    """A dynamic tile counts as its block, and lies above the static ones."""
    bodies: list[Any] = [body for body in map.occupancy.at(x, y) if body in map.world.tiles]
    tiles = sorted(bodies, key=lambda tile: -tile.serial)
    return [(tile.layer, tile.block) for tile in tiles] + map.blocks_at(x, y)
