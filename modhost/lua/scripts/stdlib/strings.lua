-- The string functions that could run for hours inside one native call.
--
-- A call whose worst case is small goes to the native function. One whose worst case is larger but
-- bounded does too, and then checks the clock. Any other runs in Lua, under the budget.

local checks = require "stdlib.checks"
local classes = require "stdlib.classes"
local matcher = require "stdlib.matcher"
local meter = require "meter"
local patterns = require "stdlib.patterns"

local find, match, gmatch, gsub, rep =
  classes.find, classes.match, classes.gmatch, classes.gsub, string.rep
local sub, byte, concat, type, math_type = string.sub, string.byte, table.concat, type, math.type

local strings = {}

local SMALL_STEPS, BOUNDED_STEPS, PLAIN_BYTES_PER_STEP = 2e5, 5e7, 16
local CACHE_ENTRIES, CACHED_LENGTH = 512, 200
local SHORT_TEMPLATE, SMALL_REP_BYTES, STEPS_PER_MATCH, STEPS_PER_TEMPLATE_BYTE = 64, 4096, 32, 4
-- A native iterator costs few instructions to call, so many calls fit between checks of the clock.
local ITERATOR_SHARE = 8

-- By pattern: its items, and the longest subject for which its worst case is small, or bounded.
local parsed, small, bounded, cached = {}, {}, {}, 0
-- By pattern, then by replacement string: true if that is short and is valid.
local templates = {}

local function make_room()
  if cached == CACHE_ENTRIES then
    parsed, small, bounded, templates, cached = {}, {}, {}, {}, 0
  end
  cached = cached + 1
end

local function parse(pattern, may_anchor)
  if not may_anchor and byte(pattern) == byte "^" then return patterns.parse(pattern, false) end
  if parsed[pattern] then return parsed[pattern] end
  local items = patterns.parse(pattern, true)
  if #pattern <= CACHED_LENGTH then
    make_room()
    parsed[pattern], templates[pattern] = items, {}
    small[pattern] = patterns.longest_subject(items, SMALL_STEPS)
    local longest = patterns.longest_subject(items, BOUNDED_STEPS)
    bounded[pattern] = longest > 0 and longest or nil
  end
  return items
end

local function is_bounded(items, length)
  return length <= patterns.longest_subject(items, BOUNDED_STEPS)
end

local function charged(...)
  meter.charge(0)
  return ...
end

-- The clock is checked once the worst cases of several searches add up to that of a bounded one.
local unchecked = 0

local function check_searches()
  unchecked = 0
  meter.charge(0)
end

local function search_arguments(name, ...)
  local subject, pattern = checks.string(name, 1, ...), checks.string(name, 2, ...)
  local init = checks.optional(checks.integer, 1, name, 3, ...)
  if init <= 0 then init = (init == 0 or init < -#subject) and 1 or #subject + init + 1 end
  return subject, pattern, init
end

local function find_plain(subject, text, init)
  local longest = BOUNDED_STEPS * PLAIN_BYTES_PER_STEP // (#text + 1)
  if #subject - init <= longest then return charged(find(subject, text, init, true)) end
  local opening = sub(text, 1, PLAIN_BYTES_PER_STEP)
  while true do
    local start = charged(find(subject, opening, init, true))
    if not start or start + #text - 1 > #subject then return nil end
    local last = start + #text - 1
    if sub(subject, start, last) == text then return start, last end
    init = start + 1
  end
end

function strings.find(...)
  local subject, pattern, init, plain = ...
  if type(subject) == "string" and (init == nil or math_type(init) == "integer") then
    if plain then
      if type(pattern) == "string" and #subject * #pattern <= SMALL_STEPS then
        return find(subject, pattern, init, true)
      end
    elseif #subject <= (bounded[pattern] or -1) then
      unchecked = unchecked + #subject / bounded[pattern]
      if unchecked >= 1 then check_searches() end
      return find(subject, pattern, init)
    end
  end
  subject, pattern, init = search_arguments("string.find", ...)
  if init > #subject + 1 then return nil end
  if plain then return find_plain(subject, pattern, init) end
  local is_literal = not charged(find(pattern, "[%^$*+?.([%%-]"))
  local items = (#pattern <= CACHED_LENGTH or not is_literal) and parse(pattern, true)
  if is_literal then return find_plain(subject, pattern, init) end
  if is_bounded(items, #subject - init + 1) then return charged(find(subject, pattern, init)) end
  local state = matcher.new(subject, items)
  local start, after = matcher.search(state, init)
  if not start then return nil end
  return start, after - 1, matcher.captures(state)
end

function strings.match(...)
  local subject, pattern, init = ...
  local longest = bounded[pattern]
  if longest and type(subject) == "string" and (init == nil or math_type(init) == "integer") then
    if #subject <= longest then
      unchecked = unchecked + #subject / longest
      if unchecked >= 1 then check_searches() end
      return match(subject, pattern, init)
    end
  end
  subject, pattern, init = search_arguments("string.match", ...)
  if init > #subject + 1 then return nil end
  local items = parse(pattern, true)
  if is_bounded(items, #subject - init + 1) then return charged(match(subject, pattern, init)) end
  local state = matcher.new(subject, items)
  local start, after = matcher.search(state, init)
  if not start then return nil end
  return matcher.captures(state, start, after)
end

function strings.gmatch(...)
  local subject, pattern, at = ...
  local longest = small[pattern]
  -- The cache reads a leading caret as an anchor, which it is not here.
  if longest and at == nil and type(subject) == "string" and not parsed[pattern].anchored then
    if #subject * ITERATOR_SHARE <= longest then return gmatch(subject, pattern) end
  end
  subject, pattern, at = search_arguments("string.gmatch", ...)
  local items = parse(pattern, false)
  if #subject * ITERATOR_SHARE <= patterns.longest_subject(items, SMALL_STEPS) then
    return gmatch(subject, pattern, at)
  end
  if is_bounded(items, #subject) then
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

-- Wraps a replacement function or table to check its value, as the native error lacks the line.
local function checking(replacement, kind)
  local is_table = kind == "table"
  return function(...)
    local value
    if is_table then value = replacement[...] else value = replacement(...) end
    if value and type(value) ~= "string" and type(value) ~= "number" then
      checks.fail("invalid replacement value (a " .. type(value) .. ")")
    end
    return value
  end
end

-- A table of replacements is usually a constant, so its wrapper is kept for as long as it is.
local checking_table = setmetatable({}, {
  __mode = "k",
  __index = function(made, replacements)
    made[replacements] = checking(replacements, "table")
    return made[replacements]
  end,
})

local function is_valid_template(template, captures)
  local at, highest = find(template, "%", 1, true), math.min(math.max(captures, 1), 9)
  while at do
    local code = byte(template, at + 1) or 0
    if code ~= byte "%" and (code < byte "0" or code > byte "0" + highest) then return false end
    at = find(template, "%", at + 2, true)
  end
  return true
end

local function remember_template(pattern, template)
  if #template > SHORT_TEMPLATE then return end
  make_room()
  if templates[pattern] then templates[pattern][template] = true end
end

local function expand(template, state, start, after)
  return (
    gsub(template, "%%(.?)", function(code)
      if code == "%" then return code end
      if code == "0" then return sub(state.subject, start, after - 1) end
      if not find(code, "%d") then checks.fail("invalid use of '%' in replacement string") end
      return matcher.capture(state, tonumber(code), start, after)
    end)
  )
end

local function substitute(subject, items, replacement, most)
  local state, pieces, count, at, last = matcher.new(subject, items), {}, 0, 1, nil
  local kind = type(replacement)
  local is_template, is_table = kind == "string", kind == "table"
  if not is_template then replacement = checking(replacement, kind) end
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
  local longest = small[pattern]
  local is_small = longest and most == nil and type(subject) == "string" and #subject <= longest
  if is_small and templates[pattern][replacement] then
    return gsub(subject, pattern, replacement)
  end
  local kind = type(replacement)
  if is_small and kind == "table" then return gsub(subject, pattern, checking_table[replacement]) end
  if is_small and kind == "function" then return gsub(subject, pattern, checking(replacement, kind)) end
  local name = "string.gsub"
  subject, pattern = checks.string(name, 1, ...), checks.string(name, 2, ...)
  most = checks.optional(checks.integer, #subject + 1, name, 4, ...)
  if kind == "number" then
    replacement, kind = replacement .. "", "string"
  elseif kind ~= "string" and kind ~= "function" and kind ~= "table" then
    checks.bad_type(name, 3, "string/function/table", ...)
  end
  local items = parse(pattern, true)
  if is_bounded(items, #subject) then
    if kind ~= "string" then
      return charged(gsub(subject, pattern, checking(replacement, kind), most))
    end
    local steps = (#subject + 1) * (STEPS_PER_MATCH + #replacement * STEPS_PER_TEMPLATE_BYTE)
    if steps <= BOUNDED_STEPS and is_valid_template(replacement, items.captures) then
      remember_template(pattern, replacement)
      return charged(gsub(subject, pattern, replacement, most))
    end
  end
  return substitute(subject, items, replacement, most)
end

function strings.rep(...)
  local name, text, count, separator = "string.rep", ...
  if separator == nil and type(text) == "string" and math_type(count) == "integer" then
    separator = ""
  else
    text, count = checks.string(name, 1, ...), checks.integer(name, 2, ...)
    separator = checks.optional(checks.string, "", name, 3, ...)
  end
  local unit = #text + #separator
  -- With nothing to copy, nothing but the count bounds the native loop.
  if count <= 0 or unit == 0 then return "" end
  if unit > 0x7fffffff // count then checks.fail("resulting string too large") end
  if unit * count <= SMALL_REP_BYTES then return rep(text, count, separator) end
  return charged(rep(text, count, separator))
end

return strings
