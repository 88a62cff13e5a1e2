-- Sow herbs, pick them and brew them. Other mods add to the registry `recipe`, and may call the
-- export `boost` for a timed effect.

local HERBS = { "redcap", "moonleaf", "nightshade" }
local POISON_SECONDS = 9

local ui, world, hero = mod.ui, mod.game, mod.game.hero
local recipes = mod:new_registry("recipe", { makes = "", herbs = {} })

local function play(name)
  if mod.settings.sounds then mod.sound:play(name .. ".wav") end
end

local function title(item) return mod:title_of("item", item) end

-- Timed effects. Their handles are stored, so they last through saves and reloads.

local function boost(item, stat, amount)
  local effects, seconds = mod.storage.effects or {}, mod.settings.effect_seconds
  mod.storage.effects = effects
  if effects[item] then
    effects[item].modifier:cancel()
    effects[item].timer:cancel()
  end
  effects[item] = {
    seconds = seconds,
    modifier = hero:add_modifier(stat, { flat = amount }),
    timer = mod:after(seconds, function()
      mod.storage.effects[item].modifier:cancel()
      mod.storage.effects[item] = nil
      world:tip(mod:t("wears-off", { item = title(item) }))
    end),
  }
  play("drink")
end

mod:export("boost", boost)

ui:panel("effects", function()
  local bars = {}
  for item, effect in pairs(mod.storage.effects or {}) do
    local left = math.ceil(effect.timer.seconds_left or 0)
    bars[#bars + 1] = ui.row {
      ui.image(item, { registry = "item", width = 20, tooltip = title(item) }),
      ui.bar(left, effect.seconds, { text = mod:t("seconds", { count = left }), colour = "purple" }),
    }
  end
  return #bars > 0 and ui.column(bars, { width = 156 })
end, { anchor = "bottom_left", title = mod:t("effects") })

-- Poison belongs to one enemy, and goes with it.

local function nearest_enemy()
  local nearest, least = nil, math.huge
  for _, enemy in ipairs(hero.map.enemies) do
    local distance = math.abs(enemy.x - hero.x) + math.abs(enemy.y - hero.y)
    if distance < least then nearest, least = enemy, distance end
  end
  return nearest
end

local function poison()
  local enemy = nearest_enemy()
  if not enemy then
    hero.inventory:add("venom")
    return world:tip(mod:t("nobody"))
  end
  if mod:data(enemy).poison then mod:data(enemy).poison:cancel() end
  mod:data(enemy).poison = mod:keep(function()
    mod:every(1, function() enemy.hp = math.max(1, enemy.hp - math.max(1, enemy.hp // 10)) end)
    mod.client_events:on("draw", function(event)
      if enemy.map == hero.map then event.canvas:tint(enemy.x, enemy.y, "purple") end
    end)
  end, { seconds = POISON_SECONDS, tied_to = enemy })
  world:tip(mod:t("poisoned", { enemy = mod:title_of("enemy_kind", enemy.name) }))
  play("splash")
end

for name, on_use in pairs {
  tonic = function() hero:heal(120) play("drink") end,
  fury = function() boost("alchemy:fury", "atk", 8) end,
  venom = poison,
} do
  world.items:define(name, { sprite = name .. ".png", glyph = "!", on_use = on_use })
end

-- The cauldron

local function is_sown() return hero.map == nil or mod:data(hero.map).is_sown end

local function sow()
  local floor, free = hero.map, {}
  local things = floor:get_layer("things") or floor:add_layer("things")
  for y = 0, math.min(floor.height, 32) - 1 do
    for x = 0, math.min(floor.width, 32) - 1 do
      local is_empty = things:get_block(x, y) == 0 and #floor:occupants(x, y) == 0
      if is_empty and not floor:is_blocked(x, y) then free[#free + 1] = { x = x, y = y } end
    end
  end
  for n = 1, math.min(#free, mod.settings.herbs_per_floor) do
    local cell = table.remove(free, math.random(#free))
    things:set_block(world.blocks:of_item(HERBS[(n - 1) % #HERBS + 1]), cell.x, cell.y)
  end
  mod:data(floor).is_sown = true
  return mod:t("sown")
end

local function brew(recipe)
  for herb, count in pairs(recipe.herbs) do hero.inventory:remove(herb, count) end
  hero.inventory:add(recipe.makes)
  play("brew")
  return mod:t("brewed", { item = title(recipe.makes) })
end

local function herb_icon(herb)
  return ui.image(herb, { registry = "item", width = 32, tooltip = title(herb) })
end

local function recipe_row(recipe)
  local herbs, has_all = {}, true
  for herb, count in pairs(recipe.herbs) do
    has_all = has_all and hero.inventory:count(herb) >= count
    herbs[#herbs + 1] = count .. " " .. title(herb)
  end
  return ui.row {
    background = "raised",
    ui.image(recipe.makes, { registry = "item", width = 32 }),
    ui.column {
      gap = 0,
      ui.text(title(recipe.makes), { style = "bold" }),
      ui.text(table.concat(herbs, " + "), { style = "small", colour = has_all and "green" or "grey" }),
    },
    ui.button(mod:t("brew"), function() return brew(recipe) end,
      { id = recipe.name:match "[^:]+$", enabled = has_all }),
  }
end

ui:panel("cauldron", function()
  local stock, rows = {}, {}
  for _, herb in ipairs(HERBS) do
    stock[#stock + 1] = ui.row { herb_icon(herb), ui.text("× " .. hero.inventory:count(herb)) }
  end
  for _, name in ipairs(recipes:names()) do rows[#rows + 1] = recipe_row(recipes:get(name)) end
  return ui.column {
    width = 380, gap = 10,
    ui.grid(stock, { columns = 3 }),
    ui.scroll(rows, { height = 260 }),
    ui.text(mod:t("help"), { style = "small", colour = "grey" }),
    ui.button(mod:t("sow"), sow, { id = "sow", enabled = not is_sown(), tooltip = mod:t("sow.tip") }),
  }
end, { title = mod:t("cauldron"), key = "b" })
