"""Every other door, from the first on, gives your key back if you jiggle it for a moment."""

from modhost import Mod
from modhost.world import MapLayer, World


class Lockpick:
    """A layer hook that returns the key."""

    def __init__(self, mod: Mod[World]) -> None:
        self.mod = mod

    async def on_open_door(self, layer: MapLayer, x: int, y: int) -> None:
        world, storage = self.mod.game, self.mod.storage
        door = world.blocks.info(layer.get_block(x, y))
        if door is None or "key" not in door.properties:
            return
        storage["doors"] = storage.get("doors", 0) + 1
        world.tip(self.mod.t("jiggle"))
        await self.mod.wait(0.5)
        if storage["doors"] % 2:
            world.hero.inventory.add(door.properties["key"])
            world.tip(self.mod.t("whole"))
        else:
            world.tip(self.mod.t("snaps"))


def awake(mod: Mod[World]) -> None:
    mod.each(mod.game.layers, lambda layer: layer.add_hook(Lockpick(mod)))
