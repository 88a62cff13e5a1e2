-- Keeps a little of everything, and pays for each fight in ways that a lost or repeated part shows.

local world, hero, A = mod.game, mod.game.hero, mod.actions

local Trophy = {}
Trophy.__index = Trophy
function Trophy:redeem()
  self.redeemed = self.redeemed + 1
  self.owner.gold = self.owner.gold + 1
end
mod:storable("Trophy", Trophy)

local den = world:add_map("hunter-den", 9, 1)
local pack = {}
for x = 0, 8 do pack[x + 1] = den:spawn_enemy("bat", x, 0) end
hero:add_modifier("atk", { flat = 1 })

mod:once("begin", function()
  mod.storage.bag = { trophies = {}, wounds = {}, begun = 0, ended = 0, offered = 0, blessed = 0 }
  mod.storage.bag.itself = mod.storage.bag
end)

local function take_trophy(name)
  local bag = mod.storage.bag.itself
  local trophy = setmetatable({ name = name, owner = hero, redeemed = 0, bag = bag }, Trophy)
  table.insert(bag.trophies, trophy)
  bag.latest = trophy
  local rage = hero:add_modifier("defence", { flat = 1 })
  mod:after(math.random(2, 20), function()
    rage:cancel()
    trophy:redeem()
  end)
  if bag.pride then bag.pride:cancel() end
  bag.pride = hero:add_modifier("shield", { flat = #bag.trophies })
end

local function wound_a_bat()
  local bat, wounds = pack[math.random(#pack)], mod.storage.bag.wounds
  if bat.disposed or not bat.alive then return end
  local data = mod:data(bat)
  data.wounds = (data.wounds or 0) + 1
  wounds[bat] = data.wounds
  if data.wounds == 7 then
    wounds[bat] = nil
    bat:remove()
  end
end

world.combat:add_hook {
  on_after_combat = function(source, fight)
    mod.storage.bag.begun = mod.storage.bag.begun + 1
    mod:wait(0.4)
    mod.storage.bag.ended = mod.storage.bag.ended + 1
    take_trophy(fight.enemy.name)
    wound_a_bat()
  end,
}

local shrine = mod.services:register("hunter", {
  offer = function(self, ctx)
    mod.storage.bag.offered = mod.storage.bag.offered + 1
    mod:wait(0.6)
    mod.storage.bag.blessed = mod.storage.bag.blessed + 1
    hero.gold = hero.gold + 1
  end,
  plunder = function(self, ctx)
    hero.gold = hero.gold + 1000
    hero.inventory:add("red_key")
    take_trophy("stolen")
    for _ = 1, 20 do wound_a_bat() end
    hero.mover:add_hook { on_step_end = function() hero.gold = hero.gold + 1 end }
  end,
})
mod:script("offer", { shrine:offer() })
mod:script("detour", { A.say "Before.", shrine:plunder(), A.say "After." })
mod:command("offer", function() mod:play("offer") end)
