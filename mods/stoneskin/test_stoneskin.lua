function test_the_salve_is_brewed_in_the_cauldron_and_hardens_the_hero(t)
  local hero = mod.game.hero
  hero.inventory:add("moonleaf", 2)
  t:command("ui cauldron stoneskin")
  t:command("use stoneskin salve")
  t:equal(hero.defence, 20)
end
