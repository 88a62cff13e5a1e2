def test_night_falls_after_thirty_steps_and_halves_a_fights_cost(modhost):
    for line in ["up", "down"] * 15:
        modhost.command(line)
    assert "Night falls. Enemies doze." in modhost.game.tips
    modhost.command("up 5")
    assert modhost.game.hero.hp == 400 - 18 // 2
