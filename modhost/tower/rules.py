"""Doors, stairs, winning and losing, and the tips that report them.

The rules use properties, not names, so a mod's own doors and stairs work like the tower's.
"""

from collections.abc import Awaitable
from functools import partial
from typing import Any, Literal

from modhost.tower.descriptions import drop_of, floor_title, title
from modhost.world import EntityDead, Fight, GameMap, ItemPickedUp, MapLayer, TriggerEvent, World


def bind(world: World) -> None:
    world.executor.bind(None, "touch", partial(_touch, world))
    world.executor.bind(None, "enter", partial(_enter, world))
    world.combat.add_hook(on_after_combat=lambda fight: _reward(world, fight))


def announce_pickup(world: World, event: ItemPickedUp) -> None:
    """Show a tip for an item. The game's listener runs last, so it sees what mods decided."""
    if not event.prevented and event.item.on_pickup is None:
        note = event.item.properties.get("note") if event.item.modifiers else None
        world.tip(f"You take the {title(event.item.name)}{f': {note}' if note else ''}.")
        if event.item.name == "crown":
            world.tip("The tower is yours. You win!")


def announce_death(world: World, event: EntityDead) -> None:
    if event.entity is world.hero and not world.hero.alive:
        world.tip("You have fallen, and the game is lost. Restore a save, or start again.")


def outcome(world: World) -> Literal["won", "lost"] | None:
    if not world.hero.alive:
        return "lost"
    return "won" if world.hero.inventory.count("crown") else None


async def _touch(world: World, event: TriggerEvent) -> None:
    if event.enemy is not None:
        _warn_if_unwinnable(world, world.combat.preview(event.enemy))
    elif event.layer is not None and (key := _property(world, event.block, "key")):
        if world.hero.inventory.count(str(key)):
            await _unlock(world, event.layer, (event.x, event.y), str(key))
        else:
            world.tip(f"The door is locked. You have no {title(str(key))}.")
    elif not _property(world, event.block, "talks"):
        world.tip("The way is blocked.")


async def _unlock(world: World, layer: MapLayer, door: tuple[int, int], key: str) -> None:
    """Open a door, and remove the key at the same moment, so that no save has only one of them."""
    restores = world.restores

    def spend_key(x: int, y: int) -> None:
        if (x, y) == door and restores == world.restores and not layer.get_block(x, y):
            world.hero.inventory.remove(key)

    world.tip(f"The {title(key)} turns in the lock.")
    hook = layer.add_hook(on_update_block=spend_key)
    try:
        if not await layer.open_door(*door):
            world.tip("The door does not budge. You take the key back.")
    finally:
        hook.cancel()


def _enter(world: World, event: TriggerEvent) -> Awaitable[None] | None:
    """Take any stairs. This runs on every step, where an `async def` would cost a task each."""
    for _, block in event.map.blocks_at(event.x, event.y):
        if destination := leads_to(world, event.map, block):
            return _climb(world, event.map, destination)
    return None


def leads_to(world: World, floor: GameMap, block: int) -> str | None:
    """Return the id of the map that these stairs lead to, or None if the block is not stairs."""
    way = _property(world, block, "leads")
    if not way:
        return None
    id = str(floor.properties.get(str(way), way))
    own = world.get_map(f"{floor.mod}:{id}") if floor.mod else None
    return own.id if own else id


async def _climb(world: World, source: GameMap, destination: str) -> None:
    """Move the hero to the stairs that lead back or, if their mod is gone, to any others."""
    target = next((each for each in world.maps if each.id == destination), None)
    target = target or (world.get_map(destination) if ":" in destination else None)
    landings = _stairs(world, target) if target else {}
    if target is None or not landings:
        world.tip("These stairs lead nowhere.")
        return
    await world.hero.change_floor(target, *landings.get(source.id, min(landings.values())))
    if world.hero.map is target:
        world.tip(f"{floor_title(target)}.")


def _stairs(world: World, floor: GameMap) -> dict[str, tuple[int, int]]:
    """Return the cells of a floor's stairs, by destination."""
    return {
        destination: (x, y)
        for layer in floor.layers
        for y, row in enumerate(layer.get_map_data())
        for x, block in enumerate(row)
        if block and (destination := leads_to(world, floor, block))
    }


def _warn_if_unwinnable(world: World, fight: Fight) -> None:
    name = title(fight.enemy.name)
    if fight.damage is None:
        world.tip(f"You cannot hurt the {name}. Find more atk first.")
    elif not fight.can_win:
        world.tip(f"The {name} would cost {fight.damage} hp, and you have {fight.hero.hp}.")


def _reward(world: World, fight: Fight) -> None:
    if fight.won:
        name = title(fight.enemy.name)
        world.tip(f"You beat the {name}: -{fight.damage} hp, {fight.gold:+} gold.")
        if (drop := drop_of(fight.enemy)) and (item := world.items.get(drop)):
            world.hero.inventory.add(item)
            world.tip(f"You take its {title(item.name)}.")


def _property(world: World, block: int, name: str) -> Any:
    info = world.blocks.info(block)
    return info.properties.get(name) if info else None
