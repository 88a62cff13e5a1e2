-- Earn titles for what you do in the tower. Type `achievements` to see how far you are.
-- Any mod can report a deed: mod.events:queue("deed").writer:send { kind = "kills", amount = 1 }

local GOALS = {
  { kind = "kills", needs = 5 },
  { kind = "finds", needs = 10 },
  { kind = "wounds", needs = 300 },
  { kind = "climbs", needs = 1 },
}

function awake(mod)
  local world, deeds = mod.game, mod.events:queue("deed")

  -- The counts are part of a save, and go back when the player does. A title is theirs for good:
  -- it has a key of its own in mod.persistent, so that two games at once lose none.
  local function total(kind) return mod.storage[kind] or 0 end

  local function unlock(goal)
    local is_new = not mod.persistent[goal.kind] and total(goal.kind) >= goal.needs
    if is_new then mod.persistent[goal.kind] = true end
    return is_new
  end

  local function describe(key, goal, done)
    local title, how = mod:t(goal.kind), mod:t(goal.kind .. ".how", { needs = goal.needs })
    return mod:t(key, { title = title, how = how, done = done, needs = goal.needs })
  end

  mod.services:register("achievements", {
    total = function(self, kind) return total(kind) end,
    -- Older saves have the counts as this service's data.
    deserialize = function(self, counts)
      for kind, amount in pairs(counts) do mod.storage[kind] = amount end
    end,
  })
  for _, goal in ipairs(GOALS) do unlock(goal) end -- What a restored game has earned.

  -- Listeners only queue deeds, since they run in the middle of the hero's step...
  local function count(name, kind, amount_of)
    mod.events:on(name, function(event)
      if event.prevented then return end
      deeds.writer:send { kind = kind, amount = amount_of and amount_of(event) or 1 }
    end)
  end
  count("item_picked_up", "finds")
  count("floor_entered", "climbs")
  count("entity_dead", "kills", function(e) return e.entity == world.hero and 0 or 1 end)
  count("entity_hurt", "wounds", function(e) return e.entity == world.hero and e.amount or 0 end)

  -- ...and a system adds them up in the next tick.
  local news = deeds.reader
  mod:system(function()
    if news:is_empty() then return end
    for _, deed in ipairs(news) do
      mod.storage[deed.kind] = total(deed.kind) + deed.amount
      for _, goal in ipairs(GOALS) do
        if unlock(goal) then world:tip(describe("earned", goal, goal.needs)) end
      end
    end
  end)

  world.hud:add_line(function()
    for _, goal in ipairs(GOALS) do
      if not mod.persistent[goal.kind] then return describe("next", goal, total(goal.kind)) end
    end
  end)

  mod:command("achievements", function()
    mod:wait(0) -- Two ticks, since a waiting task wakes before the systems run.
    mod:wait(0)
    local lines = {}
    for i, goal in ipairs(GOALS) do
      local done = mod.persistent[goal.kind] and goal.needs or total(goal.kind)
      lines[i] = (done == goal.needs and "[x] " or "[ ] ") .. describe("progress", goal, done)
    end
    return table.concat(lines, "\n")
  end, mod:t("help"))
end
