-- Values in Lua's syntax, for `print`, the console and the locals in a trace.

local iteration = require "stdlib.iteration"
local meter = require "meter"
local registry = require "bridge.registry"
local shapes = require "bridge.shapes"

local concat, find, format, gsub, sub = table.concat, string.find, string.format, string.gsub, string.sub
local handles, raw_getmetatable = registry.handles, debug.getmetatable

local inspect = {}

local DEPTH, ITEMS, VALUES, STRING = 4, 50, 500, 500
local BRIEF_DEPTH, BRIEF_ITEMS, BRIEF_STRING = 2, 6, 40

local KEYWORDS = {}
for word in string.gmatch([[and break do else elseif end false for function goto if in local nil not
  or repeat return then true until while]], "%a+") do
  KEYWORDS[word] = true
end

local function quoted(text, most)
  local shown = gsub(format("%q", sub(text, 1, most)), "\\\n", "\\n")
  return #text > most and shown .. "..." or shown
end

inspect.quoted = quoted

local function is_name(key)
  return type(key) == "string" and #key < 60 and find(key, "^[%a_][%w_]*$") and not KEYWORDS[key]
end

local function braced(items) return #items == 0 and "{}" or "{ " .. concat(items, ", ") .. " }" end

local show

local function show_object(proxy, depth, state)
  local items, title = {}, tostring(proxy)
  for _, name in ipairs(depth == 0 and registry.fields_of(proxy) or {}) do
    local ok, value = pcall(function() return proxy[name] end)
    if not ok then meter.stop_if_fatal(value) end
    if ok and value ~= nil then items[#items + 1] = name .. " = " .. show(value, DEPTH - 1, state) end
  end
  return #items > 0 and title .. " " .. braced(items) or depth == 0 and title or "<" .. title .. ">"
end

function show(value, depth, state)
  local kind = type(value)
  state.left = state.left - 1
  if kind == "string" then return quoted(value, STRING) end
  if kind == "function" or kind == "thread" then return "<" .. kind .. ">" end
  if kind ~= "table" then return tostring(value) end
  if handles[value] then return show_object(value, depth, state) end
  local metatable, view = raw_getmetatable(value), shapes.live[value]
  local is_plain = shapes.read_only[value] or view and view.kind ~= "shared"
  if metatable and rawget(metatable, "__tostring") and not is_plain then return tostring(value) end
  if state.open[value] then return "<cycle>" end
  if depth >= DEPTH then return "{...}" end
  local items, length = {}, 0
  state.open[value] = true
  for key, item in iteration.pairs(value) do
    if #items == ITEMS or state.left <= 0 then
      items[#items + 1] = "..."
      break
    end
    local label = ""
    if key == length + 1 and length == #items then
      length = key
    else
      label = (is_name(key) and key or "[" .. show(key, DEPTH, state) .. "]") .. " = "
    end
    items[#items + 1] = label .. show(item, depth + 1, state)
  end
  state.open[value] = nil
  return braced(items)
end

--- Like `tostring`, but a table shows its contents and a game object its fields.
function inspect.show(value)
  if type(value) ~= "table" then return tostring(value) end
  return show(value, 0, { open = {}, left = VALUES })
end

--- Returns a short form of a value. It runs none of the mod's code, and none of the game's.
function inspect.brief(value, depth, parent)
  local kind, metatable = type(value), raw_getmetatable(value)
  if kind == "string" then return quoted(value, BRIEF_STRING) end
  if kind == "number" then return value .. "" end
  if kind == "boolean" or kind == "nil" then return value and "true" or kind == "nil" and "nil" or "false" end
  if kind ~= "table" then return "<" .. kind .. ">" end
  if handles[value] then return "<" .. rawget(metatable, "__name") .. ">" end
  if rawequal(value, parent) then return "<cycle>" end
  if depth == BRIEF_DEPTH or shapes.live[value] then return "{...}" end
  local contents, record = shapes.read_only[value] or value, shapes.record_of(value)
  local items, others, seen = {}, {}, 0
  for n = 1, math.min(rawlen(contents), BRIEF_ITEMS) do
    local name = record and record.names[n]
    items[n] = (name and name .. " = " or "") .. inspect.brief(rawget(contents, n), depth + 1, value)
  end
  for key, item in next, contents do
    seen = seen + 1
    if seen > 4 * BRIEF_ITEMS then break end
    if math.type(key) ~= "integer" or key < 1 or key > rawlen(contents) then
      local label = is_name(key) and key or "[" .. inspect.brief(key, BRIEF_DEPTH) .. "]"
      others[#others + 1] = label .. " = " .. inspect.brief(item, depth + 1, value)
    end
  end
  table.sort(others)
  table.move(others, 1, math.min(#others, BRIEF_ITEMS - #items), #items + 1, items)
  if seen > #items then items[#items + 1] = "..." end
  return braced(items)
end

return inspect
