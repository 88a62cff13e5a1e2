-- Some bricks are dynamite: they fizz, then take their neighbours with them.

local function explode(brick)
  mod:wait(0.4)
  mod:log("boom")
  for _, other in pairs(mod.game.bricks) do
    -- Smashing waits, and another explosion may take a brick meanwhile.
    if not other.disposed and math.abs(other.x - brick.x) < 70 and math.abs(other.y - brick.y) < 30 then
      mod.game:smash(other)
    end
  end
end

function awake(mod)
  mod:each(mod.game.bricks, function(brick)
    if math.random() < 0.15 then
      local colour = brick.colour
      brick.colour = "#f0503c"
      brick:add_hook {
        on_break = explode,
        destroy = function() brick.colour = colour end,
      }
    end
  end)
end
