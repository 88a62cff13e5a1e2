local hero, world = mod.game.hero, mod.game
world.enemy_kinds:define("ogre", { hp = 50, atk = 1, defence = 0 })

mod:command("summon", function()
  local boss, imp = hero.map:spawn_enemy("ogre", 1, 1), hero.map:spawn_enemy("ogre", 2, 2)
  mod.storage.fight = mod:keep(function()
    hero:add_modifier("atk", { flat = -2 })
    hero.mover:add_hook { on_step_end = function() boss.hp = boss.hp - 1 end }
    mod:after(1, function() hero.gold = hero.gold + 1 end)
    mod:every(10, function() hero.gold = hero.gold + 10 end)
  end, { tied_to = boss })
  mod:after(20, function() mod.storage.imp = { imp.alive, imp.disposed } end)
  imp:remove()
end)
mod:command("flee", function() mod.storage.fight:cancel() end)
