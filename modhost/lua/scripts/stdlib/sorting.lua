-- table.sort, with stock Lua's comparisons in stock Lua's order. Where stock picks a pivot by the
-- clock, this picks one by arithmetic, so ties are ordered alike in every process.

local checks = require "stdlib.checks"
local meter = require "meter"
local shapes = require "bridge.shapes"
local views = require "bridge.views"
local tables = require "stdlib.tables"

local native_sort, type, math_type, pcall = table.sort, type, math.type, pcall

local sorting = {}

local MIDDLE_PIVOT_BELOW = 100
local NATIVE_WEIGHT = 100000 -- The most values, and words of text, that the native sort is given.

local function partition(t, less, low, high, pivot)
  local left, right = low, high - 1
  while true do
    left = left + 1
    local from_left = t[left]
    while less(from_left, pivot) do
      if left == high - 1 then checks.fail("invalid order function for sorting") end
      left = left + 1
      from_left = t[left]
    end
    right = right - 1
    local from_right = t[right]
    while less(pivot, from_right) do
      if right < left then checks.fail("invalid order function for sorting") end
      right = right - 1
      from_right = t[right]
    end
    if right < left then
      t[high - 1] = from_left
      t[left] = pivot
      return left
    end
    t[left] = from_right
    t[right] = from_left
  end
end

local function sort_range(t, less, low, high, scatter)
  while low < high do
    local first = t[low]
    local last = t[high]
    if less(last, first) then
      t[low] = last
      t[high] = first
    end
    if high - low == 1 then return end
    local middle = (low + high) // 2
    if high - low >= MIDDLE_PIVOT_BELOW and scatter ~= 0 then
      local quarter = (high - low) // 4
      middle = scatter % (quarter * 2) + low + quarter
    end
    local pivot = t[middle]
    first = t[low]
    if less(pivot, first) then
      t[middle] = first
      t[low] = pivot
    else
      last = t[high]
      if less(last, pivot) then
        t[middle] = last
        t[high] = pivot
      end
    end
    if high - low == 2 then return end
    pivot = t[middle]
    t[middle] = t[high - 1]
    t[high - 1] = pivot
    middle = partition(t, less, low, high, pivot)
    local smaller
    if middle - low < high - middle then
      sort_range(t, less, low, middle - 1, scatter)
      smaller, low = middle - low, middle + 1
    else
      sort_range(t, less, middle + 1, high, scatter)
      smaller, high = high - middle, middle - 1
    end
    if (high - low) // 128 > smaller then
      scatter = (scatter + high) * 0x9e3779b1 & 0x7fffffff | 1
    end
  end
end

local function is_less(a, b) return a < b end

-- `<`, with an error that reads as it does when a C function compares.
local function default_order(a, b)
  local kind = type(a)
  if kind == type(b) and (kind == "number" or kind == "string") then return a < b end
  local ok, result = pcall(is_less, a, b)
  if ok then return result end
  meter.stop_if_fatal(result)
  error(type(result) == "string" and string.gsub(result, "^%?:%-?[1?]: ", "") or result, 0)
end

-- Returns whether the native sort is fast on these, and equal values are indistinguishable.
local function suits_native(t, count)
  local kind, weight = math_type(t[1]) or type(t[1]), count
  if kind ~= "integer" and kind ~= "float" and kind ~= "string" then return false end
  local kind_of = kind == "string" and type or math_type
  for i = 1, count do
    local value = t[i]
    if kind_of(value) ~= kind then return false end
    if kind == "string" then
      weight = weight + #value // 4
    elseif kind == "float" and (value ~= value or 1 / value == -math.huge) then
      return false
    end
  end
  return weight <= NATIVE_WEIGHT
end

--- Sorts values that are all numbers or all strings, in a table with no metatable.
function sorting.sort_plain(t, count)
  if suits_native(t, count) then return native_sort(t) end
  sort_range(t, is_less, 1, count, 0)
end

-- Sorts the indexes, so that the list changes in one step, or not at all after an error.
local function sort_view(view, less, count)
  local items, order = {}, {}
  for i = 1, count do items[i], order[i] = view[i], i end
  local function is_before(a, b) return less(items[a], items[b]) end
  checks.without_yield(function() sort_range(order, is_before, 1, count, 0) end)
  views.reorder(view, order)
end

function sorting.sort(...)
  local t, less = ...
  local count = tables.checked_length("table.sort", ...)
  if count <= 1 then return end
  if count >= 0x7fffffff then checks.bad_argument("table.sort", 1, "array too big") end
  if less ~= nil then checks.type("table.sort", 2, "function", ...) end
  if not less and not debug.getmetatable(t) and suits_native(t, count) then
    return native_sort(t)
  end
  less = less or default_order
  if views.is_list(t) then return sort_view(t, less, count) end
  if views.computed[t] then t = shapes.read_only[t] or t end
  checks.without_yield(function() sort_range(t, less, 1, count, 0) end)
end

return sorting
