"""Keys name the world's objects across a save."""

import gc
import json

import pytest

from modhost import ModError
from modhost.tower import Tower


def holdable(tower):
    map, enemy = tower.hero.map, next(iter(tower.enemies))
    [tile] = tower.tiles
    return [
        *(tower, tower.hero, tower.hero.inventory, tower.hero.mover, tower.hud, tower.items),
        *(tower.combat, tower.executor, tower.enemies, enemy, enemy.mover, enemy.kind),
        *(tile, tile.mover, map, map.obstacles, *map.layers, *map.objects, *map.obstacles.effects),
    ]


def test_keys_find_the_same_objects_in_another_world():
    first, second = Tower(), Tower()
    map = first.hero.map
    map.add_layer("twin")
    map.add_layer("twin").create_dynamic(0, 1, 1)
    effects = [map.obstacles.add_effect(x, 1) for x in range(3)]
    effects[0].remove()
    keys = json.loads(json.dumps([first.key_of(each) for each in holdable(first)]))
    second.deserialize(first.serialize())
    for key, expected in zip(keys, holdable(second), strict=True):
        assert second.object_for(key) is expected


def test_what_is_gone_or_foreign_has_no_key():
    tower = Tower()
    enemy, layer = next(iter(tower.enemies)), tower.hero.map.add_layer()
    key = tower.key_of(enemy)
    enemy.remove()
    layer.dispose()
    for each in (enemy.mover, layer, Tower().hero.map, object(), None, []):
        assert tower.key_of(each) is None
    assert tower.object_for(key) is None


def test_the_key_of_a_removed_enemy_gives_a_removed_one_in_another_game():
    tower = Tower()
    enemy = next(iter(tower.enemies))
    enemy.hp = 0
    enemy.remove()
    other = Tower()
    next(iter(other.enemies)).remove()
    gc.collect()
    found = other.object_for(tower.key_of(enemy))
    assert (found.alive, found.disposed, found.hp) == (False, True, 0)
    assert (found.name, found.x, found.y) == (enemy.name, enemy.x, enemy.y)


@pytest.mark.parametrize(
    "key", [None, "hero", [], [[]], ["enemy", True], ["mover"] * 5000, ["map", {}], ["__class__"]]
)
def test_a_malformed_key_names_nothing(key):
    assert Tower().object_for(key) is None


def test_check_save_refuses_damage_and_changes_nothing():
    tower = Tower()
    data = tower.serialize()
    tower.hero.gold = 7
    tower.check_save(data)
    with pytest.raises(ModError, match="damaged"):
        tower.check_save(data | {"maps": 1})
    assert tower.hero.gold == 7
