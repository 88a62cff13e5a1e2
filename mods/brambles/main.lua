-- Brambles have overgrown the market. They scratch, so `goto` walks round them where it can,
-- until you carry a runeblade to cut your way.

local SCRATCH, DETOUR = 5, 6
local MARKET, ROW = "floor-3", { 2, 5, 9, 1 } -- x, y, width, height
local PATCHES = { { 2, 5 }, { 5, 5 }, { 6, 5 }, { 10, 5 } }

function awake(mod)
  local world, hero = mod.game, mod.game.hero
  local brambles = world.blocks:define("brambles", {
    sprite = "brambles.png", glyph = "xx", colour = "green", note = mod:t("cost", { hp = SCRATCH }),
  })
  local function can_cut() return hero.inventory:count("runeblade") > 0 end

  -- A source returns an extra cost, false to block, or nothing. It is called again for every path,
  -- so it may depend on anything, and callers need not know of it. It is called only for its area.
  mod:each(world.maps, function(floor)
    if floor.id ~= MARKET then return end
    floor.obstacles:add_source(function(x, y, mover)
      local ground = floor:get_layer("ground")
      if not ground or ground:get_block(x, y) ~= brambles then return end
      if mover and mover ~= hero.mover then return false end
      if not can_cut() then return DETOUR end
    end, { area = ROW })
  end)

  world.executor:bind(brambles, "enter", function(event)
    if can_cut() then
      event.layer:set_block(0, event.x, event.y)
      world:tip(mod:t("cut"))
    elseif hero.hp > SCRATCH then
      world:tip(mod:t("scratch", { hp = hero:hurt(SCRATCH, "brambles") }))
    end
  end)

  mod:once("sown", function()
    local ground = assert(world:get_map(MARKET):get_layer("ground"))
    for _, cell in ipairs(PATCHES) do ground:set_block(brambles, cell[1], cell[2]) end
  end)
end
