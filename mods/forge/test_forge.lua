function test_the_trapdoor_leads_to_salamanders_as_hot_as_the_setting(t)
  t:given { settings = { heat = 7 } }
  mod.game.hero:set_floor("floor-3", 1, 4)
  t:command("goto 11 4")
  t:contains(t:command("look"), "The salamander burns 7 hotter with each turn")
end

function test_the_smith_sharpens_a_blade_for_gold(t)
  local hero = mod.game.hero
  hero:set_floor("floor-3", 1, 4)
  t:command("goto 11 4")
  hero.gold = 40
  local atk = hero.atk
  for _, line in ipairs { "smith", "next", "choose 1" } do t:command(line) end
  t:equal({ hero.gold, hero.atk }, { 10, atk + 1 })
end
