"""What happens when the hero touches something, enters a cell or changes floor."""

from collections.abc import Awaitable, Callable

from modhost.world.entities.enemy import Enemy
from modhost.world.entities.hero import FloorChange
from modhost.world.events import (
    AfterChangeFloor,
    BeforeChangeFloor,
    BlockTouched,
    Enter,
    FloorEntered,
    ItemPickedUp,
    Leave,
    Touch,
)
from modhost.world.maps.blocks import EMPTY
from modhost.world.movement.steps import Step
from modhost.world.scene.game_map import GameMap
from modhost.world.scene.scene import Scene
from modhost.world.triggers.executor import Executor


class HeroActions:
    """Sends the events and runs the triggers of the hero's actions, in their documented order."""

    def __init__(
        self, scene: Scene[GameMap], executor: Executor, fight: Callable[[Enemy], Awaitable[object]]
    ) -> None:
        self._scene, self._world, self._hero = scene, scene.world, scene.hero
        self._executor, self._fight = executor, fight

    def require_map(self, map: GameMap | str) -> GameMap:
        return self._scene.require_map(map)

    async def touch(self, map: GameMap, x: int, y: int) -> None:
        world, restores = self._world, self._world.restores
        with self._executor.deferred.during_action():
            solid = [each for each in map.all_blocks_at(x, y) if map.blocks.is_solid(each[1])]
            if solid:
                layer, block = solid[0]
                if world.emit(BlockTouched(block=block, layer=layer, map=map, x=x, y=y)).prevented:
                    return
            enemy = map.enemy_at(x, y)
            allowed = await self._executor.run(Touch(map=map, x=x, y=y, enemy=enemy))
            is_here = self._hero.map is map and restores == world.restores
            if allowed and is_here and enemy is not None and enemy.alive and enemy.solid:
                await self._fight(enemy)

    async def enter(self, map: GameMap, step: Step) -> None:
        run, place, restores = self._executor.run, self._hero.place, self._world.restores

        def is_here() -> bool:
            return self._hero.place == place and restores == self._world.restores

        with self._executor.deferred.during_action():
            await run(Leave(map=map, x=step.from_x, y=step.from_y))
            if is_here() and await run(Enter(map=map, x=step.x, y=step.y)) and is_here():
                await self._pick_up(map, step.x, step.y)

    async def change_floor(self, target: GameMap, x: int, y: int) -> None:
        world, hero, executor = self._world, self._hero, self._executor
        source, restores = hero.map, world.restores

        def can_arrive() -> bool:
            return not target.removed and target.contains(x, y) and restores == world.restores

        with executor.deferred.during_action():
            if source and not await executor.run(BeforeChangeFloor(map=source, x=hero.x, y=hero.y)):
                return
            await hero.hooks.on_before_change_floor(hero, FloorChange(source, target, x, y))
            if not can_arrive():
                return
            event = world.emit(FloorEntered(map=target, source=source, x=x, y=y))
            x, y = event.x, event.y
            if event.prevented or not can_arrive():
                return
            hero.set_floor(target, x, y)
            await hero.hooks.on_after_change_floor(hero, FloorChange(source, target, x, y))
            if restores == world.restores:
                await executor.run(AfterChangeFloor(map=target, x=x, y=y))

    async def _pick_up(self, map: GameMap, x: int, y: int) -> None:
        world, restores = self._world, self._world.restores
        for layer, block in map.blocks_at(x, y):
            info = map.blocks.info(block)
            item = self._scene.items.find(info.item) if info and info.item else None
            if not item or restores != world.restores or (layer, block) not in map.blocks_at(x, y):
                continue
            event = world.emit(ItemPickedUp(item=item, map=map, x=x, y=y))
            if event.prevented or (layer, block) not in map.blocks_at(x, y):
                continue
            layer.set_block(EMPTY, x, y)
            if event.item.on_pickup is None:
                self._hero.inventory.add(event.item)
            else:
                await event.item.on_pickup.run(self._hero)
