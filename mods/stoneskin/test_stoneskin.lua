function test_the_salve_is_brewed_in_the_cauldron_and_hardens_the_hero(t)
  local hero = mod.game.hero
  hero.inventory:add("moonleaf", 2)
  t:equal(t:command("ui cauldron stoneskin"), "'stoneskin' is not enabled now.")
  hero.inventory:add("redcap")
  t:command("ui cauldron stoneskin")
  t:command("use stoneskin salve")
  t:equal(hero.defence, 20)
end

function test_a_golem_drops_the_salve(t)
  local hero = mod.game.hero
  hero.hp = 5000
  mod.game.combat:fight(hero.map:spawn_enemy("golem", 6, 10))
  t:equal(hero.inventory:count("salve"), 1)
end
