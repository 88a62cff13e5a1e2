-- Calls whatever it can reach from `mod`, with plausible and odd values. careless.py writes `api`.
local api = require "api"
local random, game, actions = math.random, mod.game, mod.actions
local objects, by_noun, known, reached = {}, {}, {}, {}
local fuel, depth = 0, 0
local act, plausible, callback

local function any(list) return list[random(math.max(#list, 1))] end
local function one_of(...) return (select(random(select("#", ...)), ...)) end
local function get(object, name) return object[name] end
local function set(object, name, value) object[name] = value end

local function fits(object, class)
  for _, member in ipairs(class.members) do
    local ok, value = pcall(get, object, member.name)
    if not ok or (member.parameters and value == nil) then return false end
  end
  return true
end

local seen, by_class, members, views = {}, {}, {}, {}
local function keep(value, inside)
  if getmetatable(value) == false then -- A view, or a read-only table.
    views[random(math.min(#views + 1, 20))] = value
  end
  if type(value) == "table" and getmetatable(value) == nil then
    for index = 1, inside and 0 or 3 do keep(value[index], true) end
  elseif (type(value) == "table" or type(value) == "userdata") and not seen[value] then
    local noun = tostring(value)
    seen[value], objects[#objects + 1] = true, value
    by_noun[noun] = by_noun[noun] or {}
    table.insert(by_noun[noun], value)
    if known[noun] then return end
    known[noun] = true
    for _, class in ipairs(api.classes) do
      if fits(value, class) then
        by_class[class.name] = by_class[class.name] or by_noun[noun]
        for _, member in ipairs(class.members) do
          members[#members + 1] = {among = by_noun[noun], member = member}
        end
      end
    end
  end
end

local function nested(levels)
  local value = {}
  for _ = 1, levels do value = {value} end
  return value
end

local cyclic = {}
cyclic[1] = cyclic
local NUMBERS = {0, -1, 0.5, 1e-320, 0 / 0, 1 / 0, -1 / 0, 1e308, -1e308, 1e18, 1 << 31, 1 << 53,
  math.maxinteger, math.mininteger, 300, 70000}
local TEXTS = {"", " ", ("long"):rep(30000), ("w"):rep(190), "\xff\xfe", "caf\xc3", "\xed\xa0\x80",
  "a\0b", "a\nb", "\27[2J", "塔😀", "%s{0}", ":", "witness:ping", "witness:rock", "../witness.lua",
  "__class__", "\u{301}", "\u{200b}"}
local NAMES = {"a", "b", "c", "wall", "slime", "yellow_key", "hp", "atk", "witness", "careless:a"}

local function odd_key() return one_of(any(TEXTS), any(NAMES), 0, -1, 1.5, true, game) end

local function odd(level)
  local kind = random(level and 5 or 9)
  if kind == 1 then return any(NUMBERS) end
  if kind == 2 then return any(TEXTS) end
  if kind == 3 then return any(one_of(objects, objects, views)) end
  if kind == 4 then return one_of(nil, true, false, {}, any(NAMES)) end
  if kind == 5 then return callback() end
  if kind == 6 then return one_of(cyclic, nested(60), nested(200), coroutine.create(print)) end
  if kind == 7 then return {odd(1), odd(1), odd(1)} end
  if kind == 8 then return {[odd_key()] = odd(1)} end
  return setmetatable({}, {__index = error, __tostring = error, __len = error, __call = error})
end

function callback()
  local habit = random(12)
  local function body(...)
    if fuel <= 0 then return end
    for index = 1, select("#", ...) do keep((select(index, ...))) end
    if habit == 1 then error(odd()) end
    if habit == 2 then mod:wait(random() * 0.3) end
    if habit <= 7 and depth < 3 then act(habit > 4 and ... or nil) end
    fuel = fuel - 0.1
    if habit % 2 == 0 then return one_of(odd(), any(NUMBERS), any(TEXTS), plausible("changes", "")) end
  end
  return one_of(function(...) return body(...) end, function(ctx, ...) return body(ctx, ...) end,
    function() return body() end)
end

local function functions(names)
  local result = {}
  for _, name in ipairs(names) do result[name] = random(3) > 1 and callback() or nil end
  return result
end

local function value(name, type)
  if random(12) == 1 then return odd() end
  if random(7) == 1 and (type:find "^integer" or type:find "^number") then return any(NUMBERS) end
  if random(7) == 1 and type:find "^string" then return any(TEXTS) end
  return plausible(name, type)
end

local function whole() return value("", "integer") end
local function text() return value("", "string") end
local function step()
  return one_of("up", "down", "left", "right", "forward", {"teleport", whole(), whole()})
end

local function action(level)
  local kind = random(level and 5 or 9)
  if kind == 1 then return actions.say(one_of(text(), callback()), text()) end
  if kind == 2 then return actions.wait(value("", "number")) end
  if kind == 3 then return actions[one_of("label", "label", "jump")](any(NAMES)) end
  if kind == 4 then return callback() end
  if kind == 5 and random(3) == 1 then return mod.services:get("shop"):sell(text(), whole()) end
  if kind == 5 then return mod.services:get("chores"):trigger("work", odd()) end
  if kind == 6 then return actions.menu(text(), {text(), {action(1)}}, {text(), {action(1)}}) end
  if kind == 7 then return actions.when(callback(), {action(1)}, {action(1)}) end
  if kind == 8 then return actions.fork {action(1)} end
  return actions[one_of("all", "any")]({action(1)}, {action(1)})
end

local FIELDS = {"hp", "atk", "defence", "gold", "solid", "sprite", "glyph", "colour", "note",
  "drops", "specials", "modifiers", "amount", "x", "item"}
local BY_NAME = {
  actions = function() return {action(), actions.say "hello", action(), action()} end,
  block = function() return one_of(random(0, 12), any(game.blocks:names())) end,
  cell_or_block = function() return one_of(nil, "wall", game.hero.map, {whole(), whole()}) end,
  changes = function() return {[any(FIELDS)] = one_of(whole(), text(), odd(1))} end,
  collection = function() return game[one_of("maps", "layers", "tiles", "enemies")] end,
  colour = function() return "red" end,
  item = function() return any(game.items:names()) end,
  key = function() return one_of("k", "amount", "x") end,
  kind = function() return any(game.enemy_kinds:names()) end,
  modifiers = function() return {atk = whole(), hp = {percent = value("", "number")}} end,
  name_or_event = function() return any(api.events) end,
  name_or_type = function() return any(api.events) end,
  path = function() return one_of("api.lua", "room.tmx") end,
  rows = function() return {{whole(), 0}, {1, whole()}} end,
  script = function() return functions {"calculate", "before", "after"} end,
  service = function() return functions {"serialize", "deserialize", "work"} end,
  source = callback,
  specials = function() return {[any(game.specials:names())] = one_of({}, {hits = whole()}, {ratio = odd(1)})} end,
  steps = function() return {step(), step(), step()} end,
}

function plausible(name, type)
  if BY_NAME[name] then return BY_NAME[name]() end
  if api.families[type] then return functions(api.families[type]) end
  if type:find '^"' then return any {type:match '"(.-)".-"(.-)"'} end
  if type:find "fun" then return callback() end
  if by_class[type:match "^%a*"] then return any(by_class[type:match "^%a*"]) end
  if type:find "^%[integer, integer, " then return {whole(), whole(), whole(), whole()} end
  if type:find "^%[" then return {whole(), whole()} end
  if type:find "^integer" then return random(0, 12) end
  if type:find "^number" then return random() * 0.3 end
  if type:find "^boolean" then return random(2) == 1 end
  if type:find "^string" then return any(NAMES) end
  if type:find "^table" then return BY_NAME.changes() end
  return odd()
end

local function use(object, member)
  if member.type then
    if not member.read_only then pcall(set, object, member.name, value("", member.type)) end
    return object[member.name]
  end
  local arguments, count, keywords = {}, 0, {}
  for _, each in ipairs(member.parameters) do
    if each.optional and random(2) == 1 then break end
    count = count + 1
    arguments[count] = value(each.name, each.type)
  end
  if member.open then keywords = BY_NAME.changes() end
  for _, each in ipairs(member.keywords) do
    if not each.optional or random(3) == 1 then keywords[each.name] = value(each.name, each.type) end
  end
  if next(keywords) then count, arguments[count + 1] = count + 1, keywords end
  return object[member.name](object, table.unpack(arguments, 1, count))
end

local function odd_index() return one_of(1, 1, 2, random(0, 5), any(NUMBERS), odd_key()) end

local TABLE_USES = {
  function(t) keep(t[odd_index()]) end,
  function(t) t[odd_index()] = one_of(odd(), t, any(NAMES), whole()) end,
  function(t) t[1], t[#t] = t[#t], t[1] end,
  function(t) table.insert(t, odd()) end,
  function(t) table.insert(t, odd_index(), t[1]) end,
  function(t) keep(table.remove(t, odd_index())) end,
  function(t) table.sort(t, one_of(nil, callback())) end,
  function(t) table.move(t, random(0, 3), random(0, 3), odd_index(), any(views)) end,
  function(t) return table.concat(t), table.unpack(t) end,
  function(t) return next(t, odd()) end,
  function(t) for key, item in pairs(t) do keep(item) t[key] = one_of(nil, item) end end,
  function(t) keep(mod.events:emit("a", {x = t, y = odd(), z = {{1}, {}}})[one_of("x", "y", "z")]) end,
}

local function note_python_error(place, result)
  if type(result) == "string" and result:find "%u%a+Error" then
    mod:log("a Python error in " .. place .. ": " .. result:sub(1, 300))
  end
end

function act(subject)
  if views[1] and depth == 0 and random(3) == 1 then
    depth = 1
    note_python_error("a view", select(2, pcall(any(TABLE_USES), any(views))))
    depth = 0
  end
  local choice = any(members)
  for _ = 1, subject and 200 or 0 do
    if choice.among == by_noun[tostring(subject)] then break end
    choice = any(members)
  end
  local object = one_of(any(choice.among), choice.among[#choice.among])
  if object == mod and choice.member.name == "unload" and random(10) > 1 then return end
  fuel, depth = fuel - 1, depth + 1
  local ok, result = pcall(use, object, choice.member)
  depth = depth - 1
  if ok then
    reached[choice.member.id] = true
    keep(result)
  else
    note_python_error(choice.member.id, result)
  end
end

local function rampage(calls)
  for _, name in ipairs {"a", "b"} do
    keep(select(2, pcall(function() return mod:script(name, BY_NAME.actions()):play() end)))
  end
  fuel, depth = tonumber(calls), 0
  for _, each in ipairs {mod, game, game.hero, game.hero.map, game.hero.mover, game.hero.inventory,
    game.hud, game.combat, game.executor, game.blocks, game.items, game.enemy_kinds, game.specials,
    mod.events, mod.client_events, mod.services, mod.services:get "ledger", mod.services:get "shop",
    game.hero.map.obstacles,
    game.hero.map.layers, game.hero.map.enemies} do
    keep(each)
  end
  local event = mod.events:emit("careless:tables", {list = {1, {2}, "c"}, named = {a = {}, b = 1}})
  keep(event.list)
  keep(event.named)
  while fuel > 0 do act() end
  fuel = tonumber(calls) -- For its callbacks.
end

function awake(mod)
  mod.services:register("chores", {work = function(ctx, ...) return callback()(ctx, ...) end})
  mod.client_events:on("draw", function(event)
    keep(event.canvas)
    if fuel > 0 then act(event.canvas) end
  end)
  mod:command("rampage", function(seed, calls)
    math.randomseed(tonumber(seed))
    mod:spawn(function() rampage(calls) end)
  end)
  mod:command("reached", function()
    local ids = {}
    for id in pairs(reached) do ids[#ids + 1] = id end
    return table.concat(ids, " ")
  end)
end

function on_save() if fuel > 0 then act() end end
function destroy() if #members > 0 then act() end end
