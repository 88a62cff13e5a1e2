local hero, s = mod.game.hero, mod.storage
function note(what) s.log = (s.log or "") .. what .. " " end

mod:every(10, function() note("bell") end)
mod:after(12, function() note("dawn") end)
mod:api("guild").bless(100)

mod:command("go", function()
  local wave = { left = 2 }
  for _, seconds in ipairs { 7, 9 } do
    mod:after(seconds, function() wave.left = wave.left - 1 note("wave" .. wave.left) end)
  end
  s.drum = mod:every(11, function() note("drum") end)
  s.shield = hero:add_modifier("defence", { flat = 3 })
  local wall = hero.map.obstacles:add_effect(2, 2, { blocking = true })
  mod:after(8, function() wall:remove() note("wall") end)
  mod:api("guild").bless(1)
  hero.mover:add_hook { on_step_end = function() end }
end)
mod:command("rest", function() s.drum:cancel() s.shield:cancel() end)
