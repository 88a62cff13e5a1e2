-- A cat follows you through the tower. Press P, or type `pet`, to hear what she thinks of that.

function awake(mod)
  local world, hero, storage = mod.game, mod.game.hero, mod.storage
  local block = world.blocks:define("cat", { sprite = "cat.png", glyph = "c", colour = "yellow" })

  local function appear(x, y)
    storage.cat = hero.map.layers[1]:create_dynamic(block, x, y)
  end
  if not storage.cat then appear(math.max(hero.x - 1, 0), hero.y) end

  hero.mover:add_hook {
    on_step_end = function(mover, tile, step)
      if step.kind == "walk" then storage.cat:set_pos(step.from_x, step.from_y) end
    end,
  }
  hero:add_hook {
    on_set_floor = function()
      local left_behind = storage.cat
      appear(hero.x, hero.y)
      mod:spawn(function() left_behind.layer:delete_dynamic(left_behind) end)
    end,
  }

  local function pet()
    mod:wait(0.5)
    local moods = { "purrs", "rolls", "bites", "pretends" }
    return mod:t(moods[math.random(#moods)])
  end
  mod:command("pet", pet, mod:t("help"))
  world.hud:bind_key("p", pet, mod:t("help"))
end
