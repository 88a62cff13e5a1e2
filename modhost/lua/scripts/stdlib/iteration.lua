-- `pairs` in an order that depends only on the keys: numbers, strings, false, true, game objects.
-- Stock Lua's order changes with each process, which would break replays.

local checks = require "stdlib.checks"
local registry = require "bridge.registry"
local shapes = require "bridge.shapes"
local views = require "bridge.views"
local sorting = require "stdlib.sorting"

local next, type, rawget, getmetatable, ipairs = next, type, rawget, debug.getmetatable, ipairs
local handles, sort_plain = registry.handles, sorting.sort_plain
local byte, native_sort, rawequal = string.byte, table.sort, rawequal

local live, read_only = shapes.live, shapes.read_only

local iteration = {}

local function append(keys, count, more)
  table.move(more, 1, #more, count + 1, keys)
  return count + #more
end

local function is_less_by_bytes(a, b)
  local at = 1
  while at <= #a and byte(a, at) == byte(b, at) do
    at = at + 1
  end
  return (byte(a, at) or -1) < (byte(b, at) or -1)
end

-- `<` follows the locale. A game may have set one, and a language's alphabet has a before B.
local function sort_strings(strings, count)
  if "a" < "B" then return sorting.sort(strings, is_less_by_bytes) end
  sort_plain(strings, count)
end

local FEW_NAMES <const>, SHORT_NAME <const> = 64, 64

-- Returns the keys of the usual table, which has a few short names, or else nothing.
local function ordered_names(t)
  local names, count = { nil, nil, nil, nil }, 0
  for key in next, t do
    if type(key) ~= "string" or #key > SHORT_NAME or count == FEW_NAMES then return end
    count = count + 1
    names[count] = key
  end
  if "a" < "B" then return end
  native_sort(names)
  return names, count
end

local function ordered_keys(t)
  local names, found = ordered_names(t)
  if names then return names, found end
  local numbers, strings, others = {}, {}, nil
  for key in next, t do
    local kind = type(key)
    if kind == "string" then
      strings[#strings + 1] = key
    elseif kind == "number" then
      numbers[#numbers + 1] = key
    elseif kind ~= "boolean" then
      others = others or { objects = {}, by_handle = {} }
      local handle = handles[key]
      if handle then
        others.objects[#others.objects + 1], others.by_handle[handle] = handle, key
      else
        others[#others + 1] = key
      end
    end
  end
  local keys, count = strings, #strings
  if count > 1 then sort_strings(strings, count) end
  if numbers[1] then
    sort_plain(numbers, #numbers)
    keys, count = numbers, append(numbers, #numbers, strings)
  end
  if rawget(t, false) ~= nil then
    count, keys[count + 1] = count + 1, false
  end
  if rawget(t, true) ~= nil then
    count, keys[count + 1] = count + 1, true
  end
  if others then
    sort_plain(others.objects, #others.objects)
    for i, handle in ipairs(others.objects) do
      keys[count + i] = others.by_handle[handle]
    end
    count = count + #others.objects
    count = append(keys, count, others)
  end
  return keys, count
end

iteration.ordered_keys = ordered_keys

local function ordered_next(t)
  local keys, count = ordered_keys(t)
  local at = 0
  return function(_, previous)
    if not rawequal(previous, keys[at]) then -- It is being called by hand.
      at = 0
      while previous ~= nil and at < count and not rawequal(previous, keys[at]) do
        at = at + 1
      end
    end
    while at < count do
      at = at + 1
      local value = rawget(t, keys[at])
      if value ~= nil then return keys[at], value end
    end
    return nil
  end
end

function iteration.next(...)
  local t, key = ...
  if live[t] then return views.next(t, key) end
  if type(t) ~= "table" then checks.bad_type("next", 1, "table", ...) end
  return next(read_only[t] or t, key)
end

function iteration.pairs(...)
  local t = ...
  if live[t] then return views.next, t, nil end
  if read_only[t] then return ordered_next(read_only[t]), t, nil end
  local metatable = getmetatable(t)
  local custom = metatable and rawget(metatable, "__pairs")
  if custom ~= nil then
    if type(custom) ~= "function" and not rawget(getmetatable(custom) or {}, "__call") then
      error("attempt to call a " .. type(custom) .. " value", 0)
    end
    local step, state, first = custom(t)
    return step, state, first
  end
  if type(t) ~= "table" then
    checks.any("pairs", 1, ...)
    return next, t, nil
  end
  local count = 0
  for key in next, t do
    count = count + 1
    if key ~= count then return ordered_next(t), t, nil end
  end
  return next, t, nil -- A sequence, which `next` has just been seen to return in order.
end

function iteration.ipairs(...)
  local t = ...
  if handles[t] and type(t) == "table" then return iteration.pairs(t) end
  if t == nil then checks.any("ipairs", 1, ...) end
  return ipairs(t)
end

return iteration
