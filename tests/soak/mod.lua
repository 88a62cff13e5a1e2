-- A mod that uses a little of everything. The soak fills in NUMBER and FLAW.

function awake(mod)
  local world, hero, A = mod.game, mod.game.hero, mod.actions
  local function count(key) mod.storage[key] = (mod.storage[key] or 0) + math.random(NUMBER) end
  local marker = world.blocks:define("marker", { glyph = "," })
  hero:add_modifier("atk", { flat = NUMBER })
  world.enemy_kinds:patch("slime", function(old) return { gold = old.gold + NUMBER } end)
  world.combat:add_script { calculate = function(fight) fight.hero_figures.shield = NUMBER end }
  hero.mover:add_hook {
    on_step_end = function(mover, tile, step)
      count("steps")
      if math.random(20) == 1 then
        mod:wait(0.05)
        hero.map.layers[1]:set_block(marker, step.from_x, step.from_y)
        FLAW
      end
    end,
  }
  mod:each(world.layers, function(layer)
    layer:add_hook { on_open_door = function() mod:wait(NUMBER / 20) end }
  end)
  mod:every(0.7, function() mod.events:queue("beat").writer:send { from = mod.id } end)
  local beats = mod.events:queue("beat").reader
  mod:system(function() if not beats:is_empty() then count("beats") end end)
  mod.events:on("entity_hurt", function(event) count("wounds") end)
  local tally = mod.services:register(mod.id, {
    total = 0,
    add = function(self, ctx) mod:wait(0.1) self.total = self.total + 1 end,
    serialize = function(self) return self.total end,
    deserialize = function(self, total) self.total = total end,
  })
  mod:script("chat", { A.say "One.", tally:add(), A.menu("More?", { "Yes", A.say "Two." }, { "No" }) })
  mod:command("chat", function() mod:play("chat") end)
  mod:export("poke", function() count("pokes") end)
  mod:export("guard", function(x)
    hero:add_modifier("shield", { flat = 1 })
    mod:after(NUMBER, function() count("guards") end)
    world:get_map("floor-6").obstacles:add_zone(x, 1, 1, 1)
  end)
  local first = mod:api("extra0")
  if first and mod.id ~= "extra0" then first.guard(NUMBER) end
  mod.events:on("loot", function(event) table.insert(event.drops, { mod.id, NUMBER }) end, { custom = true })
  mod:every(2.3, function()
    local drops = mod.events:emit("loot", { drops = { { "first", 0 } } }).drops
    table.sort(drops, function(a, b) return a[2] > b[2] end)
    mod.storage.best, mod:data(hero).drops = drops[1], drops
    local bonus = hero:add_modifier("defence", { flat = 1 })
    mod:after(5, function() bonus:cancel() end)
  end)
  local ui = mod.ui
  ui:panel("form", function()
    return ui.column {
      ui.text(mod:t("steps", { n = mod.storage.steps or 0 })),
      ui.slider(mod.storage.level or 0, function(n) mod.storage.level = n end, { id = "level" }),
      ui.button("Later", function()
        local gift = { size = math.random(NUMBER) }
        mod:after(3, function() mod.storage.gifts = (mod.storage.gifts or 0) + gift.size end)
      end),
    }
  end, { title = mod:t "title", anchor = NUMBER % 2 == 0 and "left" or nil })
  local charms = mod:new_registry("charm", { power = 1 })
  charms:define("own", { power = NUMBER })
  mod:hook_all("Enemy", { on_after_combat = function() mod:data(hero).fights = #hero.map.layers end })
  mod:once("gift", function() hero:heal(50) end)
end
