"""A door's way through its triggers and hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from modhost.world.events import AfterDoor, BeforeDoor

if TYPE_CHECKING:
    from modhost.world.scene.layer import MapLayer


async def swing(layer: MapLayer, block: int, x: int, y: int, *, opens: bool) -> bool:
    """Puts `block` on the cell once the hooks are done. False if that was prevented."""
    if layer.removed or not layer.contains(x, y):
        return True
    map, world = layer.map, layer.map.world
    door, restores = layer.get_block(x, y) if opens else block, world.restores
    if not await world.executor.run(BeforeDoor(map=map, x=x, y=y, layer=layer, block=door)):
        return False
    if opens:
        await layer.hooks.on_open_door(layer, x, y)
    else:
        await layer.hooks.on_close_door(layer, block, x, y)
    if not layer.removed and restores == world.restores:
        if layer.contains(x, y):
            layer.set_block(block, x, y)
        await world.executor.run(AfterDoor(map=map, x=x, y=y, layer=layer, block=door))
    return True
