import pytest


@pytest.mark.modhost(mods=["forge"])
def test_enemies_with_a_special_are_tougher_until_it_unloads(modhost):
    kinds = modhost.game.enemy_kinds
    assert (kinds.get("vampire").hp, kinds.get("forge:salamander").hp) == (121, 99)
    modhost.unload("veterans")
    assert (kinds.get("vampire").hp, kinds.get("forge:salamander").hp) == (110, 90)
