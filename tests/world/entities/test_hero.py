import pytest

from modhost import ModError


def test_hurt_stops_at_zero_and_only_real_changes_are_told(world, record):
    hero = world.hero
    hero.hp = 10
    calls = record(hero, "on_update_attribute")
    assert (hero.hurt(25, "lava"), hero.alive, hero.hurt(1), hero.heal(4)) == (10, False, 0, 4)
    assert [call[1:] for call in calls] == [("hp", 0), ("hp", 4)]
    with pytest.raises(ModError, match="whole number"):
        hero.hp = 1.5


def test_the_inventory_removes_all_or_nothing_and_names_a_misspelt_item(world):
    bag = world.hero.inventory
    world.items.define("key")
    bag.add("key", 2)
    assert (bag.remove("key", 3), bag.remove("key"), bag.count("key")) == (False, True, 1)
    with pytest.raises(ModError, match="Did you mean 'key'"):
        bag.add("kye")


@pytest.mark.anyio
async def test_walking_over_items_carries_or_uses_them(world, ground):
    world.items.define("key")
    world.items.define("potion", on_pickup=lambda hero: hero.heal(50))
    ground.set_area(1, 0, [[world.blocks.of_item("key"), world.blocks.of_item("potion")]])
    await world.hero.mover.move(["right", "right"])
    assert (world.hero.inventory.to_dict(), world.hero.hp) == ({"key": 1}, 1050)
    assert not ground.cells.any()


@pytest.mark.anyio
async def test_stairs_change_the_floor_between_its_hooks_and_end_the_move(world, floor, record):
    hero, upstairs = world.hero, world.add_map("upstairs", 5, 5)
    world.executor.bind((floor, 1, 0), "enter", lambda: hero.change_floor("upstairs", 2, 2))
    names = ["on_before_change_floor", "on_set_floor", "on_after_change_floor"]
    calls = record(hero, *names)
    await hero.mover.move(["right", "right"])
    assert [call[0] for call in calls] == names
    assert (calls[0][1].source, calls[0][1].target) == (floor, upstairs)
    assert (hero.map, hero.x, hero.y, floor.occupants(1, 0)) == (upstairs, 2, 2, [])


@pytest.mark.anyio
async def test_a_fight_costs_what_its_preview_says(world, bat, record):
    before = world.serialize()
    preview = world.combat.preview(bat)
    assert (preview.damage, preview.turns, preview.can_win) == (112, 5, True)
    assert world.serialize() == before
    record(world.combat, "on_before_combat", "on_after_combat")
    calls = record(bat, "on_before_combat", "on_after_combat")
    assert (await world.combat.fight(bat)).won
    assert [call[0] for call in calls] == ["on_before_combat"] * 2 + ["on_after_combat"] * 2
    assert (world.hero.hp, world.hero.gold, len(world.enemies), bat.disposed) == (888, 3, 0, True)


@pytest.mark.anyio
@pytest.mark.parametrize(("name", "value", "damage"), [("hp", 112, 112), ("atk", 3, None)])
async def test_a_fight_that_cannot_be_won_changes_nothing(world, bat, name, value, damage):
    setattr(world.hero, name, value)
    before = world.serialize()
    fight = await world.combat.fight(bat)
    assert (fight.damage, fight.can_win, fight.won) == (damage, False, False)
    assert world.serialize() == before


@pytest.mark.anyio
async def test_walking_into_an_enemy_fights_at_the_damage_that_a_hook_set(world, bat):
    bat.add_hook(on_before_combat=lambda fight: setattr(fight, "damage", 1))
    await world.hero.mover.move("right")
    assert (world.hero.hp, world.hero.x, bat.alive) == (999, 0, False)
