"""Runs what is bound to a cell or a block when the hero sets it off."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from inspect import signature
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Final

from modhost import Callback, CallbackList, Hookable, ModError, Registration, did_you_mean, expose
from modhost.world.content import Item
from modhost.world.limits import whole
from modhost.world.specs import ExecutorHooks

if TYPE_CHECKING:
    from modhost.world.enemy import Enemy
    from modhost.world.layer import MapLayer
    from modhost.world.map import GameMap
    from modhost.world.world import World

TRIGGERS: Final = (
    *("touch", "enter", "leave"),
    *("before_fight", "after_fight"),
    *("before_door", "after_door"),
    *("before_change_floor", "after_change_floor"),
)


@expose
@dataclass(frozen=True, slots=True)
class TriggerEvent:
    """What a bound function is given."""

    __noun__ = "trigger event"

    trigger: str
    map: GameMap
    x: int
    y: int
    layer: MapLayer | None = None
    """The layer of `block`."""
    block: int = 0
    """The door, or the block that the function is bound to, or else the cell's top block."""
    enemy: Enemy | None = None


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
        takes_nothing = isinstance(fn, FunctionType | MethodType) and not signature(fn).parameters
        adapt = (lambda target: lambda _: target()) if takes_nothing else None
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
        self._bound: dict[_Key, CallbackList] = {}

    @expose
    def bind(self, cell_or_block: Any, trigger: str, fn: Callable[..., Any]) -> Registration:
        """Runs `fn(event)`, which may wait, on every such trigger until the result is cancelled.

        It binds to a block or an item, to `(map, x, y)`, to `(x, y)` of any map, to a whole map,
        or with none to everything.
        """
        if trigger not in TRIGGERS:
            hint = did_you_mean(str(trigger), TRIGGERS)
            raise ModError(f"there is no trigger {trigger!r}.{hint} Use {', '.join(TRIGGERS)}.")
        return _Binding(fn, _Key(trigger, *self._target(cell_or_block)), self._bound)

    async def run(self, event: TriggerEvent) -> None:
        """Runs what is bound to the event in turn: the game's first, then by load order."""
        if not self._bound or event.map.removed:
            return
        due = dict(self._matches(event))
        if not due:
            return
        bindings = sorted(due, key=lambda binding: (binding.owner.rank, binding.serial))
        events = [due[binding] for binding in bindings]
        self.hooks.on_before_execute(self, list(events))
        results = [await binding.run(due[binding]) for binding in bindings]
        self.hooks.on_after_execute(self, events, results)

    def forget(self, map: GameMap) -> None:
        """Drops what is bound to a map that is gone."""
        for bindings in [found for key, found in self._bound.items() if key.map is map]:
            bindings.clear()

    def _matches(self, event: TriggerEvent) -> Iterator[tuple[Callback, TriggerEvent]]:
        map, cell = event.map, (event.x, event.y)
        blocks = [(event.layer, event.block)] if event.layer else _blocks_on(map, *cell)
        events = [replace(event, layer=layer, block=block) for layer, block in blocks]
        top = events[0] if events else event
        found = [((where, spot), top) for where in (map, None) for spot in (cell, None)]
        # The top one comes last, so that it wins where two layers have the same block.
        for target, matched in [*found, *(((None, e.block), e) for e in reversed(events))]:
            for binding in self._bound.get(_Key(event.trigger, *target), ()):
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


def _blocks_on(map: GameMap, x: int, y: int) -> list[tuple[MapLayer, int]]:
    """A dynamic tile counts as its block, and lies above the static ones."""
    bodies: list[Any] = [body for body in map.occupancy.at(x, y) if body in map.world.tiles]
    tiles = sorted(bodies, key=lambda tile: -tile.serial)
    return [(tile.layer, tile.block) for tile in tiles] + map.blocks_at(x, y)
