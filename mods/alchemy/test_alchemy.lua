local hero = mod.game.hero

function test_herbs_are_sown_once_on_each_floor(t)
  t:equal(t:command("ui cauldron sow"), "Herbs spring up.")
  t:equal(t:command("ui cauldron sow"), "'sow' is not enabled now.")
end

function test_fury_is_brewed_from_redcaps_and_wears_off(t)
  local atk = hero.atk
  hero.inventory:add("redcap", 2)
  t:equal(t:command("ui cauldron fury"), "You brew a draught of fury.")
  t:command("use fury")
  t:equal(hero.atk, atk + 8)
  t:command("wait 31")
  t:equal(hero.atk, atk)
end

function test_venom_poisons_only_the_nearest_enemy(t)
  local slime = hero.map:enemy_at(6, 6)
  hero:set_pos(6, 7)
  hero.inventory:add("venom")
  t:command("use venom")
  t:command("wait 10")
  for _, enemy in ipairs(hero.map.enemies) do t:equal(enemy.hp < enemy.kind.hp, enemy == slime) end
end
