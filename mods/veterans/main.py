"""Enemies with a special are tougher and richer, and gear is better. Try `why vampire`.

A patch is a layer over a definition: other mods' patches stack with it, and unloading removes it.
"""

from typing import Any

from modhost import Mod
from modhost.world import World


def season(old: Any) -> dict[str, int]:
    """Scale the figures from the layers below, which include earlier mods' changes."""
    return {"hp": old["hp"] * 11 // 10, "gold": old["gold"] * 3 // 2}


def awake(mod: Mod[World]) -> None:
    world = mod.game
    for name in world.enemy_kinds.names():
        kind = world.enemy_kinds.get(name)
        if kind is not None and kind.specials and ":" not in name:
            world.enemy_kinds.patch(name, season)

    # If the forge is not loaded, this applies once it is.
    world.enemy_kinds.patch("forge:salamander", season)
    world.enemy_kinds.patch("duelist", atk=40, specials={"multi_hit": {"hits": 3}})
    world.items.patch("shield", modifiers={"defence": 12}, note=mod.t("shield-note"))
