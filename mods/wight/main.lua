-- `summon` calls up a wight that must be beaten three times. All that it brings begins in play,
-- inside `mod:keep`, and so lasts through saves, reloads and undos with no flag to rebuild it from.

local PHASES = {
  { hp = 30, atk = 16, colour = "cyan" },
  { hp = 40, atk = 18, colour = "purple" },
  { hp = 50, atk = 22, colour = "red" },
}
local CURSE_SECONDS, CURSE_PERCENT = 20, -20

local ui, world, hero = mod.ui, mod.game, mod.game.hero

world.enemy_kinds:define("wight", {
  hp = PHASES[1].hp, atk = PHASES[1].atk, defence = 2, gold = 25,
  sprite = "wight.png", glyph = "W", colour = "cyan",
})

-- The curse outlives the wight, so its keep has a time of its own. A second one starts it afresh.
local function curse()
  if mod.storage.curse then mod.storage.curse:cancel() end
  mod.storage.curse = mod:keep(function()
    hero:add_modifier("atk", { percent = CURSE_PERCENT })
    ui:add_line(function()
      return mod:t("cursed", { seconds = math.ceil(mod.storage.curse.seconds_left) })
    end, { colour = "purple" })
  end, { seconds = CURSE_SECONDS })
end

local function haunt(wight)
  local function phase() return PHASES[mod:data(wight).phase] end

  mod.events:on("entity_dead", function(event)
    if event.entity ~= wight or phase() == PHASES[#PHASES] then return end
    event:prevent()
    mod:data(wight).phase = mod:data(wight).phase + 1
    wight.hp, wight.atk = phase().hp, phase().atk
    curse()
    world:tip(mod:t("rises-again"))
  end)

  -- It feeds while you hesitate, up to twice what it rose with.
  mod:every(5, function() wight.hp = math.min(wight.hp + 2, 2 * phase().hp) end)

  ui:panel("wight", function()
    local now = phase()
    return wight.map == hero.map and ui.column {
      width = 240,
      ui.text(mod:t("phase-" .. mod:data(wight).phase), { style = "bold" }),
      ui.bar(wight.hp, 2 * now.hp, { text = mod:t("hp", { hp = wight.hp }), colour = now.colour }),
    }
  end, { anchor = "top" })
end

local function free_cell_beside_hero()
  local floor = hero.map
  for _, step in ipairs { { 0, -1 }, { 1, 0 }, { -1, 0 }, { 0, 1 } } do
    local x, y = hero.x + step[1], hero.y + step[2]
    local is_inside = x >= 0 and y >= 0 and x < floor.width and y < floor.height
    if is_inside and not floor:is_blocked(x, y) and #floor:occupants(x, y) == 0 then return x, y end
  end
end

mod:command("summon", function()
  if mod.storage.wight and mod.storage.wight.alive then return mod:t("enough") end
  local x, y = free_cell_beside_hero()
  if not x then return mod:t("no-room") end
  local wight = hero.map:spawn_enemy("wight", x, y)
  mod.storage.wight, mod:data(wight).phase = wight, 1
  mod:keep(function() haunt(wight) end, { tied_to = wight })
  return mod:t("rises")
end, mod:t("help"))
