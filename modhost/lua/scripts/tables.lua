-- The table functions that could run for hours inside one native call. A sparse table's length
-- can be 2^62, so long ranges are done a piece at a time.

local checks = require "checks"
local meter = require "meter"

local concat, move, unpack, remove, insert = table.concat, table.move, table.unpack, table.remove, table.insert
local getmetatable, type, select, rawget, pcall = debug.getmetatable, type, select, rawget, pcall
local ult, maxinteger = math.ult, math.maxinteger

local tables = {}

local PIECE, SHORT = 4096, 256
local READ, WRITE, ALL, MEASURED = { "__index" }, { "__newindex" }, { "__index", "__newindex", "__len" }, { "__index", "__len" }

--- The argument, if it is a table or has the metamethods to pass for one.
local function check_table(name, position, needs, ...)
  local value = select(position, ...)
  if type(value) ~= "table" then
    local metatable = getmetatable(value)
    for _, need in ipairs(needs) do
      if not metatable or rawget(metatable, need) == nil then checks.bad_type(name, position, "table", ...) end
    end
  end
  return value
end

local function length_of(t)
  local metatable = getmetatable(t)
  if type(t) ~= "table" and type(t) ~= "string" and not (metatable and rawget(metatable, "__len")) then
    error("attempt to get length of a " .. type(t) .. " value", 0)
  end
  return math.tointeger(tonumber(#t)) or checks.fail("object length is not an integer")
end

function tables.checked_length(name, ...)
  return length_of(check_table(name, 1, ALL, ...))
end

-- Moves first..last to `to`. Metamethods see one element at a time, in stock Lua's order.
local function shift(source, first, last, to, target, backward)
  local size = (getmetatable(source) or getmetatable(target)) and 1 or PIECE
  for offset = 0, last - first, size do
    local count = math.min(size, last - first - offset + 1)
    local from = backward and last - offset - count + 1 or first + offset
    move(source, from, from + count - 1, to + (from - first), target)
    if size > 1 then meter.charge(count) end
  end
end

function tables.insert(...)
  local count, t, position, value = select("#", ...), ...
  if count == 2 and type(t) == "table" and not getmetatable(t) then
    t[#t + 1] = position
    return
  end
  local name = "table.insert"
  local after = tables.checked_length(name, ...) + 1
  if count == 2 then
    position, value = after, position
  elseif count == 3 then
    position = checks.integer(name, 2, ...)
    if not ult(position - 1, after) then checks.bad_argument(name, 2, "position out of bounds") end
    if not getmetatable(t) and ult(after - position, SHORT) then return insert(t, position, value) end
    if position < after then shift(t, position, after - 1, position + 1, t, true) end
  else
    checks.fail("wrong number of arguments to 'insert'")
  end
  t[position] = value
end

function tables.remove(...)
  local t, position = ...
  if position == nil and type(t) == "table" and not getmetatable(t) then return remove(t) end
  local name = "table.remove"
  local size = tables.checked_length(name, ...)
  position = checks.optional(checks.integer, size, name, 2, ...)
  if position ~= size and ult(size, position - 1) then checks.bad_argument(name, 2, "position out of bounds") end
  if not getmetatable(t) and ult(size - position, SHORT) then return remove(t, position) end
  local value = t[position]
  if position < size then
    shift(t, position + 1, size, position, t, false)
    position = size
  end
  t[position] = nil
  return value
end

function tables.move(...)
  local name = "table.move"
  local first, last, to = checks.integer(name, 2, ...), checks.integer(name, 3, ...), checks.integer(name, 4, ...)
  local has_target = select(5, ...) ~= nil
  local source = check_table(name, 1, READ, ...)
  local target = check_table(name, has_target and 5 or 1, WRITE, ...)
  if last >= first then
    if first <= 0 and last >= maxinteger + first then checks.bad_argument(name, 3, "too many elements to move") end
    if to > maxinteger - (last - first) then checks.bad_argument(name, 4, "destination wrap around") end
    shift(source, first, last, to, target, to <= last and to > first and (not has_target or source == target))
  end
  return target
end

-- With no metatable the native call runs none of the mod's code, and stops at the first hole.
local function concat_raw(t, separator, first, last)
  local ok, result = pcall(concat, t, separator, first, last)
  if not ok then
    if meter.is_fatal(result) then meter.stop() end
    checks.fail(result)
  end
  if #t > SHORT or last then meter.charge(0) end
  return result
end

function tables.concat(...)
  local t, separator, first, last = ...
  if first == nil and last == nil and type(t) == "table" and not getmetatable(t)
    and (separator == nil or type(separator) == "string") then
    return concat_raw(t, separator)
  end
  local name = "table.concat"
  local size = length_of(check_table(name, 1, MEASURED, ...))
  separator = checks.optional(checks.string, "", name, 2, ...)
  first, last = checks.optional(checks.integer, 1, name, 3, ...), checks.optional(checks.integer, size, name, 4, ...)
  if not getmetatable(t) then return concat_raw(t, separator, first, last) end
  local values = {}
  for index = first, last do
    local value = unpack(t, index, index)
    values[index] = value
    if type(value) ~= "string" and type(value) ~= "number" then break end
  end
  return concat_raw(values, separator, first, last)
end

function tables.unpack(...)
  local t, first, last = ...
  local is_raw = type(t) == "table" and not getmetatable(t)
  if is_raw and first == nil and last == nil and #t <= SHORT then return unpack(t) end
  local name = "table.unpack"
  first = checks.optional(checks.integer, 1, name, 2, ...)
  last = last == nil and length_of(t) or checks.integer(name, 3, ...)
  if first > last then return end
  if not ult(last - first, SHORT) then
    meter.charge(0)
    if not pcall(unpack, {}, first, last) then checks.fail("too many results to unpack") end
  end
  if is_raw then return unpack(t, first, last) end
  local values = {}
  for index = first, last do values[index - first + 1] = unpack(t, index, index) end
  return unpack(values, 1, last - first + 1)
end

return tables
