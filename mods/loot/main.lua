-- Every second enemy that you beat, from the first on, drops a snack.

function awake(mod)
  local world = mod.game
  world.items:define("snack", {
    sprite = "snack.png", glyph = "%", colour = "green",
    on_pickup = function(hero)
      hero:heal(25)
      world:tip(mod:t("eaten"))
    end,
  })

  world.combat:add_hook {
    on_after_combat = function(source, fight)
      if not fight.won then return end
      mod.storage.wins = (mod.storage.wins or 0) + 1
      local enemy = fight.enemy
      local things = enemy.map:get_layer("things")
      if mod.storage.wins % 2 == 1 and things and things:get_block(enemy.x, enemy.y) == 0 then
        mod:wait(0.3)
        things:set_block(world.blocks:of_item("snack"), enemy.x, enemy.y)
        world:tip(mod:t("dropped"))
      end
    end,
  }
end
