local hero = mod.game.hero

function test_brambles_scratch(t)
  hero:set_floor("floor-3", 4, 5)
  t:command("right")
  t:equal(hero.hp, 395)
end

function test_a_runeblade_cuts_them(t)
  hero:set_floor("floor-3", 4, 5)
  hero.inventory:add("runeblade")
  t:command("right")
  t:equal({ hero.hp, hero.map:get_layer("ground"):get_block(5, 5) }, { 400, 0 })
end
