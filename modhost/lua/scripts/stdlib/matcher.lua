-- Lua's pattern matcher in Lua, where the count hook can stop it.

local checks = require "stdlib.checks"
local classes = require "stdlib.classes"
local meter = require "meter"

local byte, sub, find = string.byte, string.sub, classes.find

local matcher = {}

local MAX_DEPTH = 200 -- Stock Lua's limit on the matcher's recursion.
local POSITION, UNFINISHED = -2, -1
local NATIVE_SCAN_STEPS, CHARGED_FROM = 5e7, 256

local function charge_scan(length)
  if length > CHARGED_FROM then meter.charge(length // 8) end
end

-- Returns the position after the longest run of the item's class that starts at `at`.
local function run_end(subject, item, at)
  local set, near = item.set, at + 8
  while at <= #subject and set[byte(subject, at)] do
    at = at + 1
    if at == near and (#subject - at) * #item.class < NATIVE_SCAN_STEPS then
      local _, last = find(subject, set.anchored .. "*", at)
      charge_scan(last - at)
      return last + 1
    end
  end
  return at
end

local function balance_end(subject, item, at)
  if byte(subject, at) ~= item.open then return nil end
  local depth = 1
  for i = at + 1, #subject do
    local code = byte(subject, i)
    if code == item.close then
      depth = depth - 1
      if depth == 0 then return i + 1 end
    elseif code == item.open then
      depth = depth + 1
    end
  end
end

-- Returns the position after a match of the items from `index` on that starts at `at`; or nil.
local function match(state, at, index, depth)
  local subject, items = state.subject, state.items
  while depth <= MAX_DEPTH do
    local item = items[index]
    if not item then return at end
    local kind, set = item.kind, item.set
    index = index + 1
    if kind == "frontier" then
      if set[at > 1 and byte(subject, at - 1) or 0] or not set[byte(subject, at) or 0] then
        return nil
      end
    elseif set then
      if not (at <= #subject and set[byte(subject, at)]) then
        if kind == "one" or kind == "+" then return nil end
      elseif kind == "one" then
        at = at + 1
      elseif kind == "?" then
        local after = match(state, at + 1, index, depth + 1)
        if after then return after end
      elseif kind == "-" then
        while true do
          local after = match(state, at, index, depth + 1)
          if after or not (at <= #subject and set[byte(subject, at)]) then return after end
          at = at + 1
        end
      else
        for rest = run_end(subject, item, at), kind == "+" and at + 1 or at, -1 do
          local after = match(state, rest, index, depth + 1)
          if after then return after end
        end
        return nil
      end
    elseif kind == "open" or kind == "position" then
      state.starts[item.index], state.lengths[item.index] =
        at, kind == "open" and UNFINISHED or POSITION
      depth = depth + 1
    elseif kind == "close" then
      state.lengths[item.index], depth = at - state.starts[item.index], depth + 1
    elseif kind == "end" then
      return at == #subject + 1 and at or nil
    elseif kind == "balance" then
      at = balance_end(subject, item, at)
      if not at then return nil end
    elseif kind == "backreference" then
      local start, length = state.starts[item.index], state.lengths[item.index]
      if length < 0 or at + length - 1 > #subject then return nil end
      charge_scan(length)
      if sub(subject, start, start + length - 1) ~= sub(subject, at, at + length - 1) then
        return nil
      end
      at = at + length
    else
      checks.fail(item.message)
    end
  end
  checks.fail("pattern too complex")
end

function matcher.new(subject, items)
  return { subject = subject, items = items, starts = {}, lengths = {} }
end

--- Finds the first match from `at` that does not end at `not_ending`. Returns start and end + 1.
function matcher.search(state, at, not_ending)
  local subject, first = state.subject, state.items[1]
  if first and first.kind == "open" then first = state.items[2] end
  local required = first and (first.kind == "one" or first.kind == "+") and first.set
  for start = at, state.items.anchored and at or #subject + 1 do
    if not required or (start <= #subject and required[byte(subject, start)]) then
      local after = match(state, start, 1, 1)
      if after and after ~= not_ending then return start, after end
    end
  end
end

--- Returns capture `index` of the last match. With no captures, the first is the whole match.
function matcher.capture(state, index, start, after)
  if index > state.items.captures then
    if index ~= 1 then checks.fail("invalid capture index %" .. index) end
    return sub(state.subject, start, after - 1)
  end
  local from, length = state.starts[index], state.lengths[index]
  if length == UNFINISHED then checks.fail("unfinished capture") end
  return length == POSITION and from or sub(state.subject, from, from + length - 1)
end

--- Returns the last match's captures or, if there are none and `start` is given, the whole match.
function matcher.captures(state, start, after)
  local values, count = {}, state.items.captures
  for index = 1, count == 0 and start and 1 or count do
    values[index] = matcher.capture(state, index, start, after)
  end
  return table.unpack(values)
end

return matcher
