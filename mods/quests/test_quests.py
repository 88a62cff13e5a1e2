def test_the_ghosts_errand_is_noted_and_paid_once_he_is_avenged(modhost):
    for line in ["goto 7 10", "next", "choose 1"]:
        modhost.command(line)
    assert modhost.command("quests").startswith("[ ] An old grudge")
    modhost.mod.storage["avenged"] = True
    for line in ["goto 7 10", "skip"]:
        modhost.command(line)
    assert modhost.command("quests").startswith("[x] An old grudge")
    assert modhost.game.hero.gold == 20
