"""Doors, stairs, winning and losing, and the tips that report them.

The rules use properties, not names, so a mod's own doors and stairs work like the tower's.
"""

from collections.abc import Awaitable
from typing import Any, Literal

from modhost import CallbackList
from modhost.tower.words import Words, drops_of
from modhost.world import EntityDead, Fight, GameMap, ItemPickedUp, MapLayer, TriggerEvent, World


class Rules:
    """What happens when the hero touches or enters a cell. `on_sound` gets each sound's name."""

    def __init__(self, world: World, words: Words, on_sound: CallbackList) -> None:
        self._world, self._words, self._play = world, words, on_sound.fire
        world.executor.bind(None, "touch", self._touch)
        world.executor.bind(None, "enter", self._enter)
        world.combat.add_hook(on_after_combat=self._reward)

    def announce_pickup(self, event: ItemPickedUp) -> None:
        """Show a tip for an item. The game's listener runs last, so it sees what mods decided."""
        if event.prevented:
            return
        item, words = event.item, self._words
        self._play("win" if item.name == "crown" else "pickup")
        if item.on_pickup is None:
            note = words.note("item", item.name, item.properties) if item.modifiers else ""
            self._tip("take-with-note" if note else "take", item=words.item(item.name), note=note)
            if item.name == "crown":
                self._tip("win")

    def announce_death(self, event: EntityDead) -> None:
        if event.entity is self._world.hero and not self._world.hero.alive:
            self._tip("lose")

    def _tip(self, key: str, **args: Any) -> None:
        self._world.tip(self._words(key, **args))

    async def _touch(self, event: TriggerEvent) -> None:
        world = self._world
        if event.enemy is not None:
            self._warn_if_unwinnable(world.combat.preview(event.enemy))
        elif event.layer is not None and (key := _property(world, event.block, "key")):
            if world.hero.inventory.count(str(key)):
                await self._unlock(event.layer, (event.x, event.y), str(key))
            else:
                self._tip("door-locked", key_name=self._item(str(key)))
        elif not _property(world, event.block, "talks"):
            self._tip("blocked")

    async def _unlock(self, layer: MapLayer, door: tuple[int, int], key: str) -> None:
        """Open a door, and remove the key at the same moment, so that no save has only one."""
        world, restores = self._world, self._world.restores

        def spend_key(x: int, y: int) -> None:
            if (x, y) == door and restores == world.restores and not layer.get_block(x, y):
                world.hero.inventory.remove(key)

        self._tip("door-opens", key_name=self._item(key))
        self._play("door")
        hook = layer.add_hook(on_update_block=spend_key)
        try:
            if not await layer.open_door(*door):
                self._tip("door-stuck")
        finally:
            hook.cancel()

    def _enter(self, event: TriggerEvent) -> Awaitable[None] | None:
        """Take any stairs. This runs on every step, where an `async def` would cost a task each."""
        for _, block in event.map.blocks_at(event.x, event.y):
            if destination := leads_to(self._world, event.map, block):
                return self._climb(event.map, destination)
        return None

    async def _climb(self, source: GameMap, destination: str) -> None:
        """Move the hero to the stairs that lead back or, if their mod is gone, to any others."""
        world = self._world
        target = next((each for each in world.maps if each.id == destination), None)
        target = target or (world.get_map(destination) if ":" in destination else None)
        landings = _stairs(world, target) if target else {}
        if target is None or not landings:
            self._tip("stairs-nowhere")
            return
        await world.hero.change_floor(target, *landings.get(source.id, min(landings.values())))
        if world.hero.map is target:
            self._play("stairs")
            self._tip("arrive", floor=self._words.floor_title(target))

    def _warn_if_unwinnable(self, fight: Fight) -> None:
        name = self._words.enemy(fight.enemy)
        if fight.damage is None:
            self._tip("fight-harmless", enemy=name)
        elif not fight.can_win:
            self._tip("fight-too-costly", enemy=name, damage=fight.damage, hp=fight.hero.hp)

    def _reward(self, fight: Fight) -> None:
        if fight.won:
            name = self._words.enemy(fight.enemy)
            self._play("fight")
            self._tip("fight-won", enemy=name, damage=fight.damage, gold=f"{fight.gold:+}")
            for item in filter(None, map(self._world.items.get, drops_of(fight.enemy))):
                self._world.hero.inventory.add(item)
                self._tip("take-drop", item=self._words.item(item.name))

    def _item(self, name: str) -> str:
        return self._words.item(self._world.items.full_name(name))


def outcome(world: World) -> Literal["won", "lost"] | None:
    if not world.hero.alive:
        return "lost"
    return "won" if world.hero.inventory.count("crown") else None


def leads_to(world: World, floor: GameMap, block: int) -> str | None:
    """Return the id of the map that these stairs lead to, or None if the block is not stairs."""
    way = _property(world, block, "leads")
    if not way:
        return None
    id = str(floor.properties.get(str(way), way))
    own = world.get_map(f"{floor.mod}:{id}") if floor.mod else None
    return own.id if own else id


def _stairs(world: World, floor: GameMap) -> dict[str, tuple[int, int]]:
    """Return the cells of a floor's stairs, by destination."""
    return {
        destination: (x, y)
        for layer in floor.layers
        for y, row in enumerate(layer.get_map_data())
        for x, block in enumerate(row)
        if block and (destination := leads_to(world, floor, block))
    }


def _property(world: World, block: int, name: str) -> Any:
    info = world.blocks.info(block)
    return info.properties.get(name) if info else None
