-- What other mods do to a table that this mod has shared with them. It runs as this mod.

local iteration = require "stdlib.iteration"
local serialization = require "bridge.serialization"
local shapes = require "bridge.shapes"
local tables = require "stdlib.tables"

local operations = {
  newindex = function(t, key, value) t[key] = value end,
  len = function(t) return #t end,
  tostring = function(t) return (tostring(t)) end,
  as_function = function(t) return function(...) return t(...) end end,
  add = function(_, a, b) return a + b end,
  sub = function(_, a, b) return a - b end,
  mul = function(_, a, b) return a * b end,
  div = function(_, a, b) return a / b end,
  mod = function(_, a, b) return a % b end,
  pow = function(_, a, b) return a ^ b end,
  idiv = function(_, a, b) return a // b end,
  unm = function(_, a) return -a end,
  concat = function(_, a, b) return a .. b end,
  lt = function(_, a, b) return a < b end,
  le = function(_, a, b) return a <= b end,
}

-- A table inside a shared one is shared too, or a write to it would be lost.
local function shared(value)
  return type(value) == "table" and serialization.by_reference(value) or value
end

function operations.index(t, key) return shared(t[key]) end
function operations.rawget(t, key) return shared(rawget(t, key)) end

function operations.keys(t)
  local keys = {}
  for key in iteration.pairs(t) do keys[#keys + 1] = key end
  return shapes.with_length(keys, #keys)
end

function operations.shape(t)
  local metatable, count = debug.getmetatable(t), 0
  if metatable and not shapes.hidden[metatable] then return "table" end
  for key in next, t do
    if math.type(key) ~= "integer" or key < 1 or key > #t then return "table" end
    count = count + 1
  end
  return count == 0 and "empty" or "list"
end

function operations.insert(t, index, value) tables.insert(t, index, value) end
function operations.remove(t, index) tables.remove(t, index) end

--- Takes out a value that another mod has put in, unless this mod has replaced it since.
function operations.take_back(t, key, value, replaced, hidden)
  if hidden == nil and math.type(key) == "integer" then -- An item of a list may have moved.
    for index = #t, 1, -1 do
      if rawequal(t[index], value) then return operations.remove(t, index) end
    end
  end
  if not rawequal(t[key], value) then return end
  t[key] = replaced
  if t[key] == nil then t[key] = hidden end -- It keeps its fields in another table.
end

local remembered, numbers, last_number = {}, {}, 0
setmetatable(remembered, { __mode = "v" })
setmetatable(numbers, { __mode = "k" })

return {
  operate = function(t, name, ...) return operations[name](t, ...) end,
  contents = function(t) return t end,
  -- Python's weak reference to a table is a number.
  remember = function(t)
    if not numbers[t] then
      last_number = last_number + 1
      numbers[t], remembered[last_number] = last_number, t
    end
    return numbers[t]
  end,
  recall = function(number) return shared(remembered[number]) end,
}
