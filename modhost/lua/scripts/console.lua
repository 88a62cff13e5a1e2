-- The console's `lua ID CODE`.

local env = require "sandbox.environment"
local iteration = require "stdlib.iteration"
local shapes = require "bridge.shapes"
local loading = require "sandbox.loading"

local DEPTH, ITEMS = 3, 50

local function show(value, depth)
  if type(value) == "string" and depth > 0 then return string.format("%q", value) end
  local metatable = debug.getmetatable(value)
  local shows_itself = metatable and rawget(metatable, "__tostring")
  local view = shapes.live[value]
  if shapes.read_only[value] or view and view.kind ~= "shared" then shows_itself = false end
  if type(value) ~= "table" or shows_itself then return tostring(value) end
  if depth == DEPTH then return "{...}" end
  local items = {}
  for key, item in iteration.pairs(value) do
    if #items == ITEMS then
      items[#items + 1] = "..."
      break
    end
    local is_name = type(key) == "string" and string.find(key, "^[%a_][%w_]*$")
    local label = key == #items + 1 and "" or is_name and key .. " = "
      or "[" .. show(key, DEPTH) .. "] = "
    items[#items + 1] = label .. show(item, depth + 1)
  end
  return #items == 0 and "{}" or "{ " .. table.concat(items, ", ") .. " }"
end

--- Runs an expression or a statement with the mod's globals, and returns its values as text.
return function(code)
  local chunk, problem = loading.compile("return " .. code, "=console", "t", env)
  if not chunk then chunk, problem = loading.compile(code, "=console", "t", env) end
  if not chunk then error(problem, 0) end
  local values = table.pack(chunk())
  for i = 1, values.n do values[i] = show(values[i], 0) end
  return table.concat(values, "\t")
end
