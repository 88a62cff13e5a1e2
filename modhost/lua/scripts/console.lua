-- The console's `lua ID CODE`.

local env = require "sandbox.environment"
local loading = require "sandbox.loading"
local top_level = require "state.top_level"

local function variable(name)
  return type(name) == "string" and top_level.variables[loading.entry_file .. ":" .. name]
end

-- The entry file's top-level locals, and behind them the mod's globals.
local with_locals = setmetatable({}, {
  __index = function(_, name)
    local place = variable(name)
    if place then return (select(2, debug.getupvalue(place[1], place[2]))) end
    return env[name]
  end,
  __newindex = function(_, name, value)
    local place = variable(name)
    if place then debug.setupvalue(place[1], place[2], value) else env[name] = value end
  end,
})

local function scope_for(code)
  for name in string.gmatch(code, "[%a_][%w_]*") do
    if variable(name) then return with_locals end
  end
  return env
end

--- Runs an expression or a statement, and returns its values as text.
return function(code)
  local chunk = loading.compile_typed(code, "=console", scope_for(code))
  local show = require("inspect").show
  local values = table.pack(chunk())
  for i = 1, values.n do values[i] = show(values[i]) end
  return table.concat(values, "\t")
end
