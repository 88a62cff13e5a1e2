import pytest

from modhost import ModError, SyncHost
from modhost.world import TRIGGERS, EntityDead, EntityHealed, EntityHurt, FloorEntered, ItemUsed


@pytest.fixture
def host(world, floor, tmp_path):
    with SyncHost(world, tmp_path) as host:
        yield host


def prevent(host, name):
    host.events.on(name, lambda event: event.prevent())


def walk(host, *steps):
    return host.run(host.game.hero.mover.move, steps)


def test_hurt_and_heal_obey_a_changed_amount(host, world):
    for kind in (EntityHurt, EntityHealed):
        host.events.on(kind, lambda event: event.set("amount", event.amount * 2))
    assert (world.hero.hurt(10), world.hero.heal(3), world.hero.hp) == (20, 6, 986)


@pytest.mark.parametrize(("key", "value"), [("entity", None), ("amount", -1)])
def test_a_senseless_change_is_refused(world, key, value):
    with pytest.raises(ModError, match=key):
        EntityHurt(entity=world.hero, amount=1).set(key, value)


def test_an_enemy_whose_death_is_prevented_stays_and_pays_nothing(host, world, bat):
    prevent(host, EntityDead)
    walk(host, "right")
    assert (bat.alive, bat.hp, world.hero.gold, world.hero.hp) == (True, 1, 0, 888)


def test_an_enemy_hurt_to_nothing_dies_once(host, bat):
    causes = []
    host.events.on("entity_dead", lambda event: causes.append(event.cause))
    assert (bat.hurt(99, "lava"), bat.hurt(99), bat.alive, causes) == (35, 0, False, ["lava"])


def test_every_trigger_is_a_chain_event(host, world, floor, ground, bat):
    seen = []
    for trigger in TRIGGERS:
        host.events.on(trigger, lambda event: seen.append(event.trigger))
    walk(host, "right")
    walk(host, "right")
    host.run(ground.open_door, 3, 0)
    host.run(world.hero.change_floor, floor, 4, 0)
    assert sorted(seen) == sorted(TRIGGERS)


@pytest.mark.parametrize(
    "name",
    [
        "touch",
        "before_fight",
        "enter",
        "item_picked_up",
        "block_touched",
        "before_door",
        "before_change_floor",
        "floor_entered",
    ],
)
def test_prevent_vetoes_just_its_own_action(host, world, ground, wall, bat, name):
    hero = world.hero
    world.items.define("key")
    ground.set_area(0, 1, [[world.blocks.of_item("key")], [wall]])
    world.executor.bind(wall, "touch", lambda event: ground.open_door(event.x, event.y))
    prevent(host, name)
    for step in ("right", "down", "down"):
        walk(host, step)
    host.run(hero.change_floor, world.add_map("attic", 2, 2), 0, 0)
    assert bat.alive == (name in ("touch", "before_fight"))
    assert hero.inventory.count("key") == (name not in ("enter", "item_picked_up"))
    assert bool(ground.get_block(0, 2)) == (name in ("touch", "block_touched", "before_door"))
    assert (hero.map.id == "floor") == ("floor" in name)


def test_the_hero_lands_where_a_listener_says(host, world):
    host.events.on(FloorEntered, lambda event: event.update({"x": 1, "y": 1}))
    host.run(world.hero.change_floor, world.add_map("attic", 2, 2), 0, 0)
    assert (world.hero.x, world.hero.y) == (1, 1)


def test_using_an_item_spends_it_unless_a_listener_says_otherwise(host, world):
    bag = world.hero.inventory
    bag.add(world.items.define("tonic", on_use=lambda hero: hero.heal(5)))
    with_refill = host.events.on(ItemUsed, lambda event: event.set("consumed", False))
    assert host.run(bag.use, "tonic")
    with_refill.cancel()
    assert [host.run(bag.use, "tonic") for _ in range(2)] == [True, False]
    assert world.hero.hp == 1010


@pytest.mark.parametrize("script", ["talk", "'talk'"])
def test_a_bound_script_ends_the_move_and_undo_keeps_the_step_whole(
    host, world, ground, tmp_path, script
):
    ground.set_block(world.blocks.of_item(world.items.define("key").name), 1, 0)
    (tmp_path / "m.lua").write_text(f"""
        local talk = mod:script("talk", {{ mod.actions.say("one"), mod.actions.say("two") }})
        mod.game.executor:bind({{1, 0}}, "enter", {script})
        mod.events:on("entity_hurt", function(event) event.amount = 1 end)""")
    host.rescan()
    walk(host, "right", "right")
    run = host.scripts.current
    assert (run.advance(), run.undo(), run.line.text) == (True, True, "one")
    assert (world.hero.x, world.hero.inventory.count("key"), world.hero.hurt(9)) == (1, 1, 1)
    assert not host.faults


def test_a_misspelt_script_is_a_fault_at_the_line_that_bound_it(host, tmp_path):
    (tmp_path / "m.lua").write_text("\nmod.game.executor:bind({1, 0}, 'enter', 'nope')")
    host.rescan()
    assert walk(host, "right")
    assert "m.lua:2: there is no script 'nope'" in str(host.faults[0])
