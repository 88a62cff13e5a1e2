"""Doors, stairs, and the tips that tell what happened.

The rules go by properties, not names, so a mod's own doors and stairs work like the tower's.
"""

from functools import partial
from typing import Any

from modhost.tower.content import title
from modhost.world import Fight, GameMap, ItemPickedUp, TriggerEvent, World


def bind(world: World) -> None:
    world.executor.bind(None, "touch", partial(_touch, world))
    world.executor.bind(None, "enter", partial(_enter, world))
    world.combat.add_hook(on_after_combat=lambda fight: _tell_outcome(world, fight))


def tell_pickup(world: World, event: ItemPickedUp) -> None:
    """The game's listener runs last, so it sees what the mods decided."""
    if not event.prevented and event.item.on_pickup is None:
        world.tip(f"You take the {title(event.item.name)}.")
        if event.item.name == "crown":
            world.tip("The tower is yours. You win!")


def floor_title(floor: GameMap) -> str:
    return str(floor.properties.get("title", floor.id))


async def _touch(world: World, event: TriggerEvent) -> None:
    if event.enemy is not None:
        _warn_if_hopeless(world, world.combat.preview(event.enemy))
    elif event.layer is not None and (key := _property(world, event.block, "key")):
        if world.hero.inventory.remove(str(key)):
            world.tip(f"The {title(str(key))} turns in the lock.")
            if not await event.layer.open_door(event.x, event.y):
                world.hero.inventory.add(str(key))
                world.tip("The door does not budge. You take the key back.")
        else:
            world.tip(f"The door is locked. You have no {title(str(key))}.")
    elif not _property(world, event.block, "talks"):
        world.tip("The way is blocked.")


async def _enter(world: World, event: TriggerEvent) -> None:
    for _, block in event.map.blocks_at(event.x, event.y):
        if way := _property(world, block, "leads"):
            return await _climb(world, event.map, str(way))
    return None


async def _climb(world: World, source: GameMap, way: str) -> None:
    """The map property `way` names the next floor. The hero arrives on its stairs back."""
    target = world.get_map(str(source.properties.get(way, "")))
    way_back = "below" if way == "above" else "above"
    landing = _stairs(world, target, way_back) if target else None
    if target is None or landing is None:
        world.tip("These stairs lead nowhere.")
        return
    await world.hero.change_floor(target, *landing)
    if world.hero.map is target:
        world.tip(f"{floor_title(target)}.")


def _stairs(world: World, floor: GameMap, way: str) -> tuple[int, int] | None:
    for layer in floor.layers:
        for y, row in enumerate(layer.get_map_data()):
            for x, block in enumerate(row):
                if block and _property(world, block, "leads") == way:
                    return x, y
    return None


def _warn_if_hopeless(world: World, fight: Fight) -> None:
    name = title(fight.enemy.name)
    if fight.damage is None:
        world.tip(f"You cannot hurt the {name}. Find more atk first.")
    elif not fight.can_win:
        world.tip(f"The {name} would cost {fight.damage} hp, and you have {fight.hero.hp}.")


def _tell_outcome(world: World, fight: Fight) -> None:
    if fight.won:
        name = title(fight.enemy.name)
        world.tip(f"You beat the {name}: -{fight.damage} hp, {fight.gold:+} gold.")


def _property(world: World, block: int, name: str) -> Any:
    info = world.blocks.info(block)
    return info.properties.get(name) if info else None
