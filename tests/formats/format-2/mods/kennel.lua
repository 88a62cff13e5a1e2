local Pet, hero = {}, mod.game.hero
Pet.__index = Pet
function Pet:call() return self.name .. " " .. mod:data(self.owner).treats end
mod:storable("Pet", Pet)

mod:once("adopted", function()
  local rex = setmetatable({ name = "Rex", owner = hero }, Pet)
  mod.storage.pets, mod.storage.favourite, mod:data(hero).treats = { rex }, rex, 3
end)
mod:command("call", function()
  return mod.storage.favourite == mod.storage.pets[1] and mod.storage.favourite:call()
end)
mod:command("drink", function()
  local bonus = hero:add_modifier("atk", { flat = 5 })
  mod:after(30, function() bonus:cancel() mod:data(hero).treats = 4 end)
end)
