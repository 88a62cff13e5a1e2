import re


def test_a_beaten_enemy_leaves_the_map(modhost):
    def shapes():
        return int(re.search(r"156 x 156, (\d+) shapes", modhost.command("ui minimap"))[1])

    before = shapes()
    modhost.command("up 5")
    assert shapes() < before
