import json

import pytest

from modhost import ModError
from modhost.world import World


@pytest.fixture
def saved(world, floor, ground, wall, bat):
    ground.set_block(wall, 2, 2)
    ground.create_dynamic(wall, 3, 3)
    floor.set_background(world.blocks.define("grass"))
    world.hero.inventory.add(world.items.define("key"), 2)
    bat.hp = 7
    return json.loads(json.dumps(world.serialize()))


def test_a_world_with_other_numbers_and_no_definitions_keeps_everything(saved):
    other = World()
    potion = other.blocks.define("potion")
    other.deserialize(saved)
    assert other.serialize() == saved
    floor = other.get_map("floor")
    assert (floor.is_blocked(2, 2), floor.is_blocked(1, 0)) == (False, False)
    wall = other.blocks.define("wall", solid=True)
    assert floor.layers[0].get_block(2, 2) == wall != potion
    assert floor.is_blocked(2, 2)


def test_what_is_in_both_keeps_its_identity_and_the_rest_comes_and_goes(world, saved, ground, bat):
    floor, (tile,) = ground.map, ground.tiles
    floor.resize(9, 9)
    tile.set_pos(8, 8)
    bat.remove()
    extra = [floor.add_layer("ground"), world.add_map("extra", 1, 1)]
    world.hero.set_floor("extra", 0, 0)
    world.deserialize(saved)
    assert world.serialize() == saved
    assert [*world.maps, *world.layers, *world.tiles] == [floor, ground, tile]
    assert [each.disposed for each in extra] == [True, True]
    assert [enemy.hp for enemy in world.enemies] == [7]
    assert [floor.occupants(*cell) for cell in ((0, 0), (3, 3))] == [[world.hero], [tile]]
    assert world.cell_count == 20


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.pop("hero"),
        lambda data: data["hero"].update(map="nowhere"),
        lambda data: data["hero"]["attributes"].pop("hp"),
        lambda data: data["maps"][0].update(width=10**9),
        lambda data: data["maps"][0]["enemies"][0].update(x=5),
        lambda data: data["maps"][0]["layers"][0]["palette"].pop(),
        lambda data: data["maps"][0]["layers"][0]["cells"].update(height=3),
        lambda data: data["maps"][0]["layers"][0]["cells"].update(values="?"),
        lambda data: data["maps"][0]["layers"][0].update(file_layer=0),
    ],
)
def test_damaged_data_changes_nothing(world, saved, damage):
    world.hero.hp = 5
    before = world.serialize()
    damage(saved)
    with pytest.raises(ModError):
        world.deserialize(saved)
    assert world.serialize() == before


@pytest.mark.anyio
async def test_work_under_way_does_not_reach_into_the_restored_world(world, saved, ground, bat):
    def restore():
        world.deserialize(saved)

    ground.add_hook(on_open_door=restore)
    bat.add_hook(on_before_combat=restore)
    world.hero.add_hook(on_before_change_floor=restore)
    world.hero.mover.add_hook(on_step_start=restore)
    for work, *arguments in (
        (ground.open_door, 2, 2),
        (world.combat.fight, bat),
        (world.hero.change_floor, "floor", 4, 3),
        (world.hero.mover.move, ["down", "down"]),
    ):
        await work(*arguments)
        assert world.serialize() == saved


def test_live_collections_keep_their_order_when_a_restore_brings_members_back():
    world = World()
    world.enemy_kinds.define("rat", hp=1, atk=1, defence=0)
    world.blocks.define("crate")
    maps = [world.add_map(id, 2, 1) for id in "ab"]
    for x in range(2):
        for map in reversed(maps):
            map.spawn_enemy("rat", x, 0)
            map.add_layer(str(x)).create_dynamic("crate", x, 0)

    def orders(world):
        return (
            [map.id for map in world.maps],
            [(layer.map.id, layer.alias) for layer in world.layers],
            [(body.map.id, body.x) for body in (*world.tiles, *world.enemies)],
        )

    before, data = orders(world), world.serialize()
    world.remove_map("a")
    world.deserialize(data)
    assert orders(world) == before
