-- What other mods do to a table that this mod has shared with them. It runs as this mod.

local iteration = require "stdlib.iteration"
local serialization = require "bridge.serialization"
local shapes = require "bridge.shapes"

local operations = {
  newindex = function(t, key, value) t[key] = value end,
  len = function(t) return #t end,
  tostring = function(t) return (tostring(t)) end,
  call = function(_, t, ...) return t(...) end,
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
function operations.index(t, key)
  local value = t[key]
  return type(value) == "table" and serialization.by_reference(value) or value
end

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

function operations.insert(t, index, value) table.insert(t, index, value) end
function operations.remove(t, index) table.remove(t, index) end

return function(t, name, ...) return operations[name](t, ...) end
