-- A vial of venom. After you drink it, the next creature that you hit is poisoned.

local TURNS = 3

mod:registry("item"):define("vial", {
  title = "Vial of Venom", char = "!", color = { 0, 255, 96 },
  on_use = function() mod.storage.armed = true end,
})

local function say(text) mod.game.engine.message_log:add_message(text) end

-- A turn is one second of game time. The timer is saved, with the actor that it captured.
local function burn(actor)
  local data = mod:data(actor)
  if not actor.is_alive or data.poison == 0 then return end
  data.poison = data.poison - 1
  say("The poison burns the " .. actor.name .. ".")
  actor.fighter:take_damage(1)
  mod:after(1, function() burn(actor) end)
end

mod:hook_all("Fighter", {
  after_take_damage = function(fighter)
    local actor = fighter.parent
    if mod.storage.armed and actor ~= mod.game.engine.player then
      mod.storage.armed, mod:data(actor).poison = false, TURNS
      mod:after(1, function() burn(actor) end)
    end
  end,
})
