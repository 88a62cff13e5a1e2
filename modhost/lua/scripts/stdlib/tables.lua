-- The table functions that could run for hours inside one native call. A sparse table's length
-- can be 2^62, so long ranges are done a piece at a time.

local checks = require "stdlib.checks"
local meter = require "meter"
local shapes = require "bridge.shapes"
local views = require "bridge.views"

local concat, move, unpack = table.concat, table.move, table.unpack
local insert, remove, getmetatable = table.insert, table.remove, debug.getmetatable
local type, select, rawget, pcall = type, select, rawget, pcall
local ult, math_type, maxinteger = math.ult, math.type, math.maxinteger

local tables = {}

local PIECE, SHORT, LUA_STACK = 4096, 256, 1000000
local READ, WRITE, MEASURED = { "__index" }, { "__newindex" }, { "__index", "__len" }
local ALL = { "__index", "__newindex", "__len" }

-- Native calls, so that a metamethod cannot yield, and its errors read as in stock Lua.
local function get(t, index) return (unpack(t, index, index)) end
local function set(t, index, value) move({ value }, 1, 1, index, t) end

--- Returns the argument, if it is a table or has the metamethods to act as one.
local function check_table(name, position, needs, ...)
  local value = select(position, ...)
  if type(value) ~= "table" then
    local metatable = getmetatable(value)
    for _, need in ipairs(needs) do
      if not metatable or rawget(metatable, need) == nil then
        checks.bad_type(name, position, "table", ...)
      end
    end
  end
  return value
end

local function length_of(t)
  local metatable = getmetatable(t)
  if type(t) == "string" then return #t end
  if metatable and rawget(metatable, "__len") ~= nil then
    local length = tonumber(checks.without_yield(function() return #t end))
    return length and math.tointeger(length) or checks.fail("object length is not an integer")
  end
  if type(t) ~= "table" then error("attempt to get length of a " .. type(t) .. " value", 0) end
  return #t
end

function tables.checked_length(name, ...) return length_of(check_table(name, 1, ALL, ...)) end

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
  if type(t) == "table" and not getmetatable(t) then
    if count == 2 then
      t[#t + 1] = position
      return
    elseif count == 3 and math_type(position) == "integer" and position >= 1 then
      local moved = #t + 1 - position
      if moved >= 0 and moved < SHORT then return insert(t, position, value) end
    end
  end
  local name = "table.insert"
  local after = tables.checked_length(name, ...) + 1
  if count == 2 then
    position, value = after, position
  elseif count == 3 then
    position = checks.integer(name, 2, ...)
    if not ult(position - 1, after) then checks.bad_argument(name, 2, "position out of bounds") end
  else
    checks.fail("wrong number of arguments to 'insert'")
  end
  if views.is_list(t) then return views.splice(t, position, 0, { value }, 1) end
  if views.shared_proxy(t) then return views.shared_proxy(t):insert(position, value) end
  if position < after then shift(t, position, after - 1, position + 1, t, true) end
  set(t, position, value)
  if shapes.length[t] then shapes.length[t] = after end
end

function tables.remove(...)
  local t, position = ...
  if position == nil and type(t) == "table" and not getmetatable(t) then return remove(t) end
  local name = "table.remove"
  local size = tables.checked_length(name, ...)
  position = checks.optional(checks.integer, size, name, 2, ...)
  if position ~= size and ult(size, position - 1) then
    checks.bad_argument(name, 2, "position out of bounds")
  end
  if not getmetatable(t) and ult(size - position, SHORT) then return remove(t, position) end
  local is_view, value = views.is_list(t), get(t, position)
  if position >= 1 and position <= size then
    if is_view then
      views.splice(t, position, 1, {}, 0)
      return value
    elseif views.shared_proxy(t) then
      views.shared_proxy(t):operate("remove", position)
      return value
    end
    if shapes.length[t] then shapes.length[t] = size - 1 end
  end
  if position < size then
    shift(t, position + 1, size, position, t, false)
    position = size
  end
  set(t, position, nil)
  return value
end

function tables.move(...)
  local name = "table.move"
  local first, last = checks.integer(name, 2, ...), checks.integer(name, 3, ...)
  local to, has_target = checks.integer(name, 4, ...), select(5, ...) ~= nil
  local source = check_table(name, 1, READ, ...)
  local target = check_table(name, has_target and 5 or 1, WRITE, ...)
  if last >= first then
    if first <= 0 and last >= maxinteger + first then
      checks.bad_argument(name, 3, "too many elements to move")
    end
    if to > maxinteger - (last - first) then
      checks.bad_argument(name, 4, "destination wrap around")
    end
    if views.is_list(target) and last - first < LUA_STACK then
      local values = {}
      shift(source, first, last, 1, values, false)
      views.splice(target, to, last - first + 1, values, last - first + 1)
      return target
    end
    local overlaps = to <= last and to > first
    if overlaps and has_target then
      overlaps = checks.without_yield(function() return source == target end)
    end
    shift(source, first, last, to, target, overlaps)
  end
  return target
end

-- With no metatable the native call runs none of the mod's code, and stops at the first hole.
local function concat_raw(t, separator, first, last)
  local ok, result = pcall(concat, t, separator, first, last)
  if not ok then
    meter.stop_if_fatal(result)
    checks.fail(result)
  end
  if not ult(last - first, SHORT) then meter.charge(0) end
  return result
end

function tables.concat(...)
  local t, separator, first, last = ...
  local is_raw = type(t) == "table" and not getmetatable(t)
  if is_raw and first == nil and last == nil and #t <= SHORT then
    local ok, result = pcall(concat, t, separator)
    if ok then return result end
    meter.stop_if_fatal(result) -- The checks below produce the message for any other error.
  end
  local name = "table.concat"
  local size = length_of(check_table(name, 1, MEASURED, ...))
  separator = checks.optional(checks.string, "", name, 2, ...)
  first = checks.optional(checks.integer, 1, name, 3, ...)
  last = checks.optional(checks.integer, size, name, 4, ...)
  if not getmetatable(t) then return concat_raw(t, separator, first, last) end
  local values = {}
  for index = first, last do
    local value = get(t, index)
    values[index] = value
    if type(value) ~= "string" and type(value) ~= "number" then break end
  end
  return concat_raw(values, separator, first, last)
end

function tables.unpack(...)
  local t, first, last = ...
  if type(t) == "table" and not getmetatable(t) then
    local from, to = first == nil and 1 or first, last == nil and #t or last
    if math_type(from) == "integer" and math_type(to) == "integer" and ult(to - from, SHORT) then
      return unpack(t, from, to)
    end
  end
  local name = "table.unpack"
  first = checks.optional(checks.integer, 1, name, 2, ...)
  last = last == nil and length_of(t) or checks.integer(name, 3, ...)
  if first > last then return end
  if not ult(last - first, SHORT) then
    meter.charge(0)
    local fits = ult(last - first, LUA_STACK) and pcall(unpack, {}, first, last)
    if not fits then checks.fail("too many results to unpack") end
  end
  if not getmetatable(t) then return unpack(t, first, last) end
  local values = {}
  for index = first, last do
    values[index - first + 1] = get(t, index)
  end
  return unpack(values, 1, last - first + 1)
end

return tables
