function test_the_trapdoor_leads_to_salamanders_as_hot_as_the_setting(t)
  t:given { settings = { heat = 7 } }
  mod.game.hero:set_floor("floor-3", 1, 4)
  t:command("goto 11 4")
  t:contains(t:command("look"), "The salamander burns 7 hotter with each turn")
end
