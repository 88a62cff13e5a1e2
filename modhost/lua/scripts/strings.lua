-- The string functions that could run for hours inside one native call.
--
-- A call whose worst case is small goes to the native function. One whose worst case is a blink
-- does too, and then looks at the clock. Any other runs in Lua, under the budget.

local checks = require "checks"
local matcher = require "matcher"
local meter = require "meter"
local patterns = require "patterns"

local find, match, gmatch, gsub, rep = string.find, string.match, string.gmatch, string.gsub, string.rep
local sub, byte, concat, type, math_type = string.sub, string.byte, table.concat, type, math.type

local strings = {}

local SMALL_STEPS, BLINK_STEPS, PLAIN_BYTES_A_STEP = 2e5, 5e7, 16
local CACHED_PATTERNS, CACHED_LENGTH = 256, 200

-- By pattern: its items, and the longest subject for which its worst case is small.
local parsed, small, cached = {}, {}, 0

local function parse(pattern, may_anchor)
  if not may_anchor and byte(pattern) == byte "^" then return patterns.parse(pattern, false) end
  local items = parsed[pattern] or patterns.parse(pattern, true)
  if #pattern <= CACHED_LENGTH and not parsed[pattern] then
    if cached == CACHED_PATTERNS then parsed, small, cached = {}, {}, 0 end
    parsed[pattern], small[pattern] = items, patterns.longest_subject(items, SMALL_STEPS)
    cached = cached + 1
  end
  return items
end

local function is_a_blink(items, length)
  return length <= patterns.longest_subject(items, BLINK_STEPS)
end

local function charged(...)
  meter.charge(0)
  return ...
end

local function search_arguments(name, ...)
  local subject, pattern = checks.string(name, 1, ...), checks.string(name, 2, ...)
  local init = checks.optional(checks.integer, 1, name, 3, ...)
  if init <= 0 then init = (init == 0 or init < -#subject) and 1 or #subject + init + 1 end
  return subject, pattern, init
end

local function find_plain(subject, text, init)
  local longest = BLINK_STEPS * PLAIN_BYTES_A_STEP // (#text + 1)
  if #subject - init <= longest then return charged(find(subject, text, init, true)) end
  local opening = sub(text, 1, PLAIN_BYTES_A_STEP)
  while true do
    local start = charged(find(subject, opening, init, true))
    if not start or start + #text - 1 > #subject then return nil end
    if sub(subject, start, start + #text - 1) == text then return start, start + #text - 1 end
    init = start + 1
  end
end

function strings.find(...)
  local subject, pattern, init, plain = ...
  local longest = small[pattern]
  if longest and type(subject) == "string" and #subject <= longest
    and (init == nil or math_type(init) == "integer") then
    return find(subject, pattern, init, plain)
  end
  subject, pattern, init = search_arguments("string.find", ...)
  if init > #subject + 1 then return nil end
  local items = (#pattern <= CACHED_LENGTH or not plain) and parse(pattern, true)
  if plain or not find(pattern, "[%^$*+?.([%%-]") then return find_plain(subject, pattern, init) end
  if is_a_blink(items, #subject - init) then return charged(find(subject, pattern, init)) end
  local state = matcher.new(subject, items)
  local start, after = matcher.search(state, init)
  if not start then return nil end
  return start, after - 1, matcher.captures(state)
end

function strings.match(...)
  local subject, pattern, init = ...
  local longest = small[pattern]
  if longest and type(subject) == "string" and #subject <= longest
    and (init == nil or math_type(init) == "integer") then
    return match(subject, pattern, init)
  end
  subject, pattern, init = search_arguments("string.match", ...)
  if init > #subject + 1 then return nil end
  local items = parse(pattern, true)
  if is_a_blink(items, #subject - init) then return charged(match(subject, pattern, init)) end
  local state = matcher.new(subject, items)
  local start, after = matcher.search(state, init)
  if not start then return nil end
  return matcher.captures(state, start, after)
end

function strings.gmatch(...)
  local subject, pattern, at = search_arguments("string.gmatch", ...)
  local items = parse(pattern, false)
  if #subject <= patterns.longest_subject(items, SMALL_STEPS) then return gmatch(subject, pattern, at) end
  if is_a_blink(items, #subject) then
    local native = gmatch(subject, pattern, at)
    return function() return charged(native()) end
  end
  local state, last = matcher.new(subject, items), nil
  return function()
    local start, after = matcher.search(state, at, last)
    if not start then return end
    at, last = after, after
    return matcher.captures(state, start, after)
  end
end

-- A function or table as a function that checks its value, as the native check lacks the line.
local function checking(replacement)
  local is_table = type(replacement) == "table"
  return function(...)
    local value
    if is_table then value = replacement[...] else value = replacement(...) end
    if value and type(value) ~= "string" and type(value) ~= "number" then
      checks.fail("invalid replacement value (a " .. type(value) .. ")")
    end
    return value
  end
end

local function is_valid_template(template, captures)
  local at = find(template, "%", 1, true)
  while at do
    local code = byte(template, at + 1)
    local index = code and code - byte "0"
    if code ~= byte "%" and not (index and index >= 0 and index <= math.min(math.max(captures, 1), 9)) then
      return false
    end
    at = find(template, "%", at + 2, true)
  end
  return true
end

local function expand(template, state, start, after)
  return (gsub(template, "%%(.?)", function(code)
    if code == "%" then return code end
    if code == "0" then return sub(state.subject, start, after - 1) end
    if not find(code, "%d") then checks.fail("invalid use of '%' in replacement string") end
    return matcher.capture(state, tonumber(code), start, after)
  end))
end

local function substitute(subject, items, replacement, most)
  local state, pieces, count, at, last = matcher.new(subject, items), {}, 0, 1, nil
  local is_template, is_table = type(replacement) == "string", type(replacement) == "table"
  if not is_template then replacement = checking(replacement) end
  checks.without_yield(function()
    while count < most do
      local start, after = matcher.search(state, at, last)
      if not start then break end
      local value
      if is_template then
        value = charged(expand(replacement, state, start, after))
      elseif is_table then
        value = replacement(matcher.capture(state, 1, start, after))
      else
        value = replacement(matcher.captures(state, start, after))
      end
      count = count + 1
      pieces[#pieces + 1] = sub(subject, at, start - 1) .. (value or sub(subject, start, after - 1))
      if #pieces == 4096 then pieces = { concat(pieces) } end
      at, last = after, after
      if items.anchored then break end
    end
  end)
  return concat(pieces) .. sub(subject, at), count
end

function strings.gsub(...)
  local subject, pattern, replacement, most = ...
  local longest, kind = small[pattern], type(replacement)
  if longest and most == nil and type(subject) == "string" and #subject <= longest then
    if kind == "function" or kind == "table" then return gsub(subject, pattern, checking(replacement)) end
    if kind == "string" and #replacement <= 32 and not find(replacement, "%", 1, true) then
      return gsub(subject, pattern, replacement)
    end
  end
  local name = "string.gsub"
  subject, pattern = checks.string(name, 1, ...), checks.string(name, 2, ...)
  most = checks.optional(checks.integer, #subject + 1, name, 4, ...)
  if kind == "number" then
    replacement, kind = replacement .. "", "string"
  elseif kind ~= "string" and kind ~= "function" and kind ~= "table" then
    checks.bad_type(name, 3, "string/function/table", ...)
  end
  local items = parse(pattern, true)
  if is_a_blink(items, #subject) then
    if kind ~= "string" then return charged(gsub(subject, pattern, checking(replacement), most)) end
    if (#subject + 1) * #replacement <= BLINK_STEPS and is_valid_template(replacement, items.captures) then
      return charged(gsub(subject, pattern, replacement, most))
    end
  end
  return substitute(subject, items, replacement, most)
end

function strings.rep(...)
  local name = "string.rep"
  local text, count = checks.string(name, 1, ...), checks.integer(name, 2, ...)
  local separator = checks.optional(checks.string, "", name, 3, ...)
  local unit = #text + #separator
  -- With nothing to copy, nothing but the count bounds the native loop.
  if count <= 0 or unit == 0 then return "" end
  if unit > 0x7fffffff // count then checks.fail("resulting string too large") end
  if count < 1000 then return rep(text, count, separator) end
  return charged(rep(text, count, separator))
end

return strings
