-- Parses a Lua pattern into items, and bounds what the native matcher could spend on it.

local classes = require "stdlib.classes"

local byte, sub, find, char = string.byte, string.sub, classes.find, string.char

local patterns = {}

local PERCENT, OPEN, CLOSE, DOLLAR, BRACKET, END_BRACKET, CARET, B, F, ZERO, NINE =
  byte("%()$[]^bf09", 1, -1)
local REPEATS = { [byte "*"] = "*", [byte "+"] = "+", [byte "-"] = "-", [byte "?"] = "?" }
local MAX_CAPTURES, MAX_NATIVE_ITEMS = 32, 100

-- Returns the position after the class that starts at `at`, or nil and an error message.
local function class_end(pattern, at)
  local first = byte(pattern, at)
  if first == PERCENT then
    if at == #pattern then return nil, "malformed pattern (ends with '%')" end
    return at + 2
  end
  if first ~= BRACKET then return at + 1 end
  at = byte(pattern, at + 1) == CARET and at + 2 or at + 1
  repeat
    if at > #pattern then return nil, "malformed pattern (missing ']')" end
    at = at + (byte(pattern, at) == PERCENT and at < #pattern and 2 or 1)
  until byte(pattern, at) == END_BRACKET
  return at + 1
end

-- The native matcher decides whether a byte is in a class, when that byte is first seen.
local members = {
  __index = function(set, code)
    set[code] = find(char(code), set.anchored) ~= nil
    return set[code]
  end,
}

local function class_item(kind, class)
  if #class == 1 and class ~= "." and find(class, "%W") then class = "%" .. class end
  return { kind = kind, class = class, set = setmetatable({ anchored = "^" .. class }, members) }
end

local function next_item(pattern, at)
  local first, second = byte(pattern, at, at + 1)
  if first == OPEN then
    if second == CLOSE then return { kind = "position" }, at + 2 end
    return { kind = "open" }, at + 1
  elseif first == CLOSE then
    return { kind = "close" }, at + 1
  elseif first == DOLLAR and at == #pattern then
    return { kind = "end" }, at + 1
  elseif first == PERCENT and second == B then
    if at + 3 > #pattern then return nil, "malformed pattern (missing arguments to '%b')" end
    return { kind = "balance", open = byte(pattern, at + 2), close = byte(pattern, at + 3) }, at + 4
  elseif first == PERCENT and second and second >= ZERO and second <= NINE then
    return { kind = "backreference", index = second - ZERO }, at + 2
  end
  local is_frontier = first == PERCENT and second == F
  if is_frontier then
    at = at + 2
    if byte(pattern, at) ~= BRACKET then return nil, "missing '[' after '%f' in pattern" end
  end
  local after, problem = class_end(pattern, at)
  if not after then return nil, problem end
  local repeats = not is_frontier and REPEATS[byte(pattern, after)]
  local item =
    class_item(is_frontier and "frontier" or repeats or "one", sub(pattern, at, after - 1))
  return item, repeats and after + 1 or after
end

-- Which capture an item opens, closes or repeats is the same however the match goes.
local function number_capture(item, parsed, unclosed)
  if item.kind == "open" or item.kind == "position" then
    if parsed.captures == MAX_CAPTURES then return "too many captures" end
    parsed.captures = parsed.captures + 1
    item.index = parsed.captures
    if item.kind == "open" then unclosed[#unclosed + 1] = item.index end
  elseif item.kind == "close" then
    item.index = table.remove(unclosed)
    if not item.index then return "invalid pattern capture" end
  elseif item.kind == "backreference" then
    local is_valid = item.index >= 1 and item.index <= parsed.captures
    for _, index in ipairs(unclosed) do
      is_valid = is_valid and index ~= item.index
    end
    if not is_valid then return "invalid capture index %" .. item.index end
  end
end

local CANNOT_FAIL =
  { open = true, close = true, position = true, ["*"] = true, ["-"] = true, ["?"] = true }
local SCANS = { ["*"] = true, ["+"] = true, ["-"] = true, balance = true, backreference = true }

-- At worst the matcher takes `factor * n ^ degree` steps on n bytes. A repetition multiplies that
-- only if something after it can fail.
local function bound(parsed, length)
  local degree, factor, rest_can_fail = parsed.anchored and 0 or 1, length + 1.0, false
  for i = #parsed, 1, -1 do
    local kind = parsed[i].kind
    if SCANS[kind] and (rest_can_fail or kind == "balance" or kind == "backreference") then
      degree = degree + 1
    elseif kind == "?" and rest_can_fail then
      factor = factor * 2
    end
    rest_can_fail = rest_can_fail or not CANNOT_FAIL[kind]
  end
  parsed.degree, parsed.factor = math.max(degree, 1), factor
end

--- Returns `pattern`'s items. An error is an item too: Lua raises it only if a match reaches it.
function patterns.parse(pattern, may_anchor)
  local parsed, unclosed = { captures = 0, anchored = may_anchor and byte(pattern) == CARET }, {}
  local at, problem = parsed.anchored and 2 or 1, nil
  while at <= #pattern and not problem do
    local item, after = next_item(pattern, at)
    if item then
      problem = number_capture(item, parsed, unclosed)
    else
      problem = after
    end
    parsed[#parsed + 1], at =
      problem and { kind = "error", message = problem } or item, item and after or at
  end
  -- The native matcher's errors would lack the mod's line, so it gets no pattern that has one.
  if not problem and #unclosed == 0 and #parsed <= MAX_NATIVE_ITEMS then bound(parsed, #pattern) end
  return parsed
end

--- Returns the longest subject on which the native matcher takes at most `steps`, or -1.
function patterns.longest_subject(parsed, steps)
  if not parsed.degree then return -1 end
  return (steps / parsed.factor) ^ (1 / parsed.degree) // 1 - 1
end

return patterns
