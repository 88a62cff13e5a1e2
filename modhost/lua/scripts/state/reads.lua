-- Outlines the variables that a timer's function shares with the top level, which no save holds.

local registry = require "bridge.registry"
local shapes = require "bridge.shapes"
local top_level = require "state.top_level"

local getinfo, getupvalue, upvalueid = debug.getinfo, debug.getupvalue, debug.upvalueid

local MOST_ENTRIES = 200 -- Of one table. A larger one counts as that many.

local function brief(value)
  local kind = type(value)
  if kind == "string" then return string.format("%q", string.sub(value, 1, 64)) end
  return (kind == "number" or kind == "boolean") and tostring(value) or kind
end

local function outline(value)
  if type(value) ~= "table" or registry.handles[value] or shapes.live[value] then
    return brief(value)
  end
  local entries = {}
  for key, item in next, value do
    entries[#entries + 1] = brief(key) .. "=" .. brief(item)
    if #entries > MOST_ENTRIES then return "large" end
  end
  table.sort(entries)
  return table.concat(entries, ",")
end

-- Whether compiled code has this string among its constants.
local function mentions(code, name)
  return #name < 40 and string.find(code, "\4" .. string.char(0x81 + #name) .. name, 1, true)
end

--- Returns each name and its outline, each ending in a zero byte.
return function(fn, env, storage)
  local reads, seen, pending = {}, { [fn] = true }, { fn }

  local function note(name, value, is_shared)
    if type(value) == "function" then
      if not seen[value] then seen[value], pending[#pending + 1] = true, value end
    elseif is_shared and not rawequal(value, storage) then
      reads[#reads + 1] = name .. "\0" .. outline(value) .. "\0"
    end
  end

  for _, each in ipairs(pending) do
    local info = getinfo(each, "Su")
    for index = 1, string.sub(info.source, 1, 1) == "@" and info.nups or 0 do
      local name, value = getupvalue(each, index)
      if rawequal(value, env) then
        local code = string.dump(each, true)
        for key, item in next, env do
          if type(key) == "string" and mentions(code, key) then note(key, item, true) end
        end
      else
        local is_variable = top_level.variable_names[upvalueid(each, index)]
        note(name, value, is_variable or top_level.value_names[value])
      end
    end
  end
  return table.concat(reads)
end
