def test_every_other_door_gives_its_key_back(modhost):
    hero = modhost.game.hero
    hero.inventory.add("yellow_key")
    modhost.command("goto 8 8")
    assert hero.inventory.count("yellow_key") == 1
    hero.set_pos(5, 4)
    modhost.command("left")
    assert (hero.inventory.count("yellow_key"), modhost.mod.storage) == (0, {"doors": 2})
