function test_the_first_enemy_drops_a_snack_that_heals(t)
  t:command("up 5")
  local hurt = mod.game.hero.hp
  t:command("up")
  t:equal(mod.game.hero.hp, hurt + 25)
end
