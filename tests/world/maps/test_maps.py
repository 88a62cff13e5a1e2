import anyio
import numpy as np
import pytest

from modhost import LimitError, ModError
from modhost.world import World, WorldLimits


def test_a_repeated_id_is_refused_and_a_repeated_alias_is_not(world, floor, ground):
    with pytest.raises(ModError, match="'floor' already"):
        world.add_map("floor", 1, 1)
    second = floor.add_layer("ground")
    assert floor.get_layer("ground") is second
    floor.remove_layer(second)
    assert floor.get_layer("ground") is ground
    assert (world.get_map("nowhere"), floor.get_layer("nothing")) == (None, None)


def test_removing_the_heros_map_is_refused(world, floor):
    with pytest.raises(ModError, match="hero is on"):
        world.remove_map(floor)
    assert list(world.maps) == [floor]


def test_removing_a_map_ends_all_that_is_on_it(world, floor, ground, wall, bat):
    tile = ground.create_dynamic(wall, 2, 2)
    ended = []
    for each in (floor, ground, tile.mover, bat, bat.mover):
        each.add_hook(destroy=lambda controller: ended.append(controller.target))
    world.hero.set_floor(other := world.add_map("other", 1, 1), 0, 0)
    world.remove_map(floor)
    assert len(set(ended)) == 5
    assert [*world.maps, *world.layers, *world.tiles, *world.enemies] == [other]
    assert tile.disposed
    assert world.cell_count == 0


def test_set_block_fires_only_for_a_real_change(ground, wall, record):
    calls = record(ground, "on_update_block")
    ground.set_block(wall, 3, 2)
    ground.set_block("wall", 3.0, 2)
    assert calls == [("on_update_block", wall, 3, 2)]
    assert type(ground.get_block(3, 2)) is int


@pytest.mark.parametrize("cell", [(-1, 0), (0, -1), (5, 0), (0, 4)])
def test_a_cell_off_the_map_is_an_error_with_the_bounds(world, floor, ground, wall, cell):
    for use in (
        ground.get_block,
        world.hero.set_pos,
        floor.occupants,
        lambda x, y: ground.set_block(wall, x, y),
        lambda x, y: ground.create_dynamic(wall, x, y),
        lambda x, y: ground.set_area(x, y, [[wall]]),
    ):
        with pytest.raises(ModError, match="x goes from 0 to 4 and y from 0 to 3"):
            use(*cell)


@pytest.mark.parametrize("rows", [[[1, 0], [0, 1]], [["wall", 0], [0, 1.0]], np.eye(2, dtype=int)])
def test_set_area_fires_once(ground, wall, record, rows):
    calls = record(ground, "on_update_area", "on_update_block")
    ground.set_area(3, 2, rows)
    assert calls == [("on_update_area", 3, 2, 2, 2)]
    assert [row[3:] for row in ground.get_map_data()[2:]] == [[wall, 0], [0, wall]]


@pytest.mark.parametrize("rows", [[], [1], [[1, 1], [1]], [[1, -1]], [[1, 0.5]], [[1] * 6]])
def test_a_bad_area_changes_nothing(ground, rows):
    with pytest.raises(ModError):
        ground.set_area(0, 0, rows)
    assert not ground.cells.any()


def test_a_number_that_was_used_undefined_goes_to_no_later_block(world, ground):
    ground.set_block(1, 0, 0)
    ground.set_area(1, 0, [[2]])
    assert world.blocks.define("wall") == 3


def test_a_layers_resize_reaches_its_map_until_it_is_removed(floor, ground, record):
    calls = record(floor, "on_resize_layer", "on_update_layer")
    ground.resize(2, 2)
    floor.remove_layer(ground)
    ground.resize(3, 3)
    assert calls == [("on_resize_layer", ground, 2, 2), ("on_update_layer", [])]


def test_shrinking_a_map_keeps_what_fits_and_the_hero(world, floor, ground, wall, bat):
    ground.set_block(wall, 0, 0)
    ground.create_dynamic(wall, 4, 0)
    world.hero.set_pos(4, 3)
    floor.resize(1, 2)
    assert ground.get_map_data() == [[wall], [0]]
    assert (world.hero.x, world.hero.y, ground.tiles, floor.enemies) == (0, 1, [], [])


def test_a_layers_controller_gives_the_layer_and_a_copy_of_its_blocks(ground, wall):
    controller = ground.add_hook(on_resize=lambda: None)
    ground.set_block(wall, 1, 0)
    controller.get_map_data()[0][1] = 0
    assert (controller.layer, controller.get_map_data()[0][1]) == (ground, wall)


@pytest.mark.anyio
async def test_door_hooks_finish_before_the_block_changes(ground, wall):
    seen = []

    async def look(layer, x, y):
        await anyio.lowlevel.checkpoint()
        seen.append(layer.get_block(x, y))

    ground.add_hook(on_open_door=look, on_close_door=look)
    await ground.close_door(wall, 1, 1)
    await ground.open_door(1, 1)
    assert (seen, ground.get_block(1, 1)) == ([0, wall], 0)


@pytest.mark.anyio
async def test_delete_dynamic_waits_for_its_hooks_and_to_static_does_not(world, ground, wall):
    seen, done = [], anyio.Event()

    async def on_delete_dynamic(tile):
        await anyio.lowlevel.checkpoint()
        seen.append(tile.disposed)
        done.set()

    ground.add_hook(on_delete_dynamic=on_delete_dynamic)
    ground.set_block(wall, 1, 1)
    tile = ground.to_dynamic(1, 1)
    tile.set_pos(2, 2)
    tile.to_static()
    assert (seen, ground.get_block(1, 1), ground.get_block(2, 2)) == ([], 0, wall)
    await done.wait()
    other = ground.create_dynamic(wall, 0, 1)
    await ground.delete_dynamic(other)
    await ground.delete_dynamic(other)
    assert (seen, tile.disposed, other.disposed, len(world.tiles)) == ([False] * 2, True, True, 0)


@pytest.mark.parametrize(
    ("setting", "limit"),
    [("map_cells", 3), ("total_cells", 7), ("maps", 1), ("layers", 1), ("tiles", 1)],
)
def test_passing_a_limit_names_the_setting(setting, limit):
    def build(world):
        for id in "ab":
            floor = world.add_map(id, 2, 2)
            for alias in "ab":
                floor.add_layer(alias).create_dynamic(1, 0, 0)

    with pytest.raises(LimitError, match=f"WorldLimits.{setting} is {limit}"):
        build(World(WorldLimits(**{setting: limit})))


def test_a_tip_is_cut_and_stays_text():
    world, shown = World(WorldLimits(tip_length=4)), []
    world.on_tip.add(shown.append)
    world.tip("\x1b[2Jgone")
    assert shown == list(world.tips) == ["\N{REPLACEMENT CHARACTER}[2J"]
