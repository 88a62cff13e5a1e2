-- F stops the asteroids for three seconds.

local thaws_at = 0

mod:hook_all("AsteroidSprite", {
  after_update = function(rock)
    if mod.time < thaws_at then
      rock.center_x = rock.center_x - rock.change_x
      rock.center_y = rock.center_y - rock.change_y
    end
  end,
})

mod.ui:bind_key("f", function()
  thaws_at = mod.time + 3
  return "Frozen!"
end)
