-- The functions of `mod.ui` that make widgets, and noticing that a panel has not changed.
-- Both stay in Lua, since a panel is asked ten times a second and seldom differs.

local shapes = require "bridge.shapes"

local next, type, rawequal, rawset = next, type, rawequal, rawset

local ui = {}

local OPEN, CLOSE, FUNCTION = {}, {}, {}
local MOST_VALUES, MOST_DEPTH = 200000, 40 -- Above any valid tree. Python names the limit.

--- Adds a function for each kind of widget. It only keeps its arguments, which Python checks.
function ui.attach(proxy, kinds)
  for kind in kinds:gmatch "%S+" do
    rawset(proxy, kind, function(first, ...)
      if rawequal(first, proxy) then return { widget = kind, ... } end
      return { widget = kind, first, ... }
    end)
  end
end

--- Returns a function that calls `fn`, and returns true instead of a result like the last.
--- Any two functions are alike.
function ui.changes_only(fn)
  local last, at, is_same = {}, 0, false
  local live, read_only = shapes.live, shapes.read_only

  local function walk(t, depth)
    if depth > MOST_DEPTH or at > MOST_VALUES or live[t] or read_only[t] then
      is_same = false
      return
    end
    for key, value in next, t do
      local kind, seen = type(value), value
      if kind == "table" then seen = OPEN elseif kind == "function" then seen = FUNCTION end
      at = at + 2
      if last[at] ~= seen or last[at - 1] ~= key then
        last[at - 1], last[at], is_same = key, seen, false
      end
      if kind == "table" then walk(value, depth + 1) end
    end
    at = at + 2
    if last[at] ~= CLOSE then last[at - 1], last[at], is_same = CLOSE, CLOSE, false end
  end

  return function()
    local result = fn()
    at, is_same = 0, true
    walk({ result }, 1)
    if at > MOST_VALUES then return { widget = "too many" } end
    if is_same and last.is_filled then return true end
    last.is_filled = true
    return result == true and "true" or result
  end
end

return ui
