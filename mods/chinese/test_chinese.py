def test_the_tower_speaks_chinese(modhost):
    modhost.command("language zh")
    modhost.command("up 5")
    assert modhost.game.tips[-1].startswith("你打败了史莱姆")
