function awake(mod)
  local world, A = mod.game, mod.actions
  local rug = world.blocks:define("rug")
  world.items:define("quill", { modifiers = { atk = 2 } })
  world.enemy_kinds:define("moth", { hp = 5, atk = 1, defence = 0 })
  mod:once("furnished", function()
    local floor = world.hero.map
    floor.layers[1]:set_block(rug, 0, 0)
    floor:spawn_enemy("moth", 1, 10)
    world.hero.inventory:add("quill", 2)
    mod.storage.odd = { [7] = "seven", far = math.huge, whole = 2.0, text = "魔塔" }
  end)
  world.hero.mover:add_hook {
    on_step_end = function() mod.storage.luck = (mod.storage.luck or 0) + math.random(1000) end,
  }
  local pages = mod.services:register("pages", {
    count = 0,
    turn = function(self, ctx) self.count = self.count + 1 end,
    serialize = function(self) return self.count end,
    deserialize = function(self, count) self.count = count end,
    read = function(self) return self.count end,
  })
  mod:script("read", { A.say "One.", pages:turn(), A.label "two", A.say "Two.", pages:turn() })
  mod:command("read", function() mod:play("read") end)
end
