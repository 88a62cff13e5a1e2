-- A vial of venom. After you drink it, the next creature that you hit is poisoned.

local TURNS = 3

local function say(text) mod.game.engine.message_log:add_message(text) end

-- A turn is one second of game time. The timer is saved, with the actor that it captured.
local function burn(actor, turns)
  mod:after(1, function()
    if not actor.is_alive then return end
    say("The poison burns the " .. actor.name .. ".")
    actor.fighter:take_damage(1)
    if turns > 1 then burn(actor, turns - 1) end
  end)
end

-- The hook is in a keep, so a blade that was coated before a save is still coated after it.
local function coat_blade()
  local coating
  coating = mod:keep(function()
    mod:hook_all("Fighter", {
      after_take_damage = function(fighter)
        if fighter.parent == mod.game.engine.player then return end
        coating:cancel()
        burn(fighter.parent, TURNS)
      end,
    })
  end)
end

mod:registry("item"):define("vial", {
  title = "Vial of Venom", char = "!", color = { 0, 255, 96 }, on_use = coat_blade,
})
