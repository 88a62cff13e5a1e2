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
  local scope, show = scope_for(code), require("inspect").show
  local chunk, problem = loading.compile("return " .. code, "=console", "t", scope)
  if not chunk then chunk, problem = loading.compile(code, "=console", "t", scope) end
  if not chunk then error(problem, 0) end
  local values = table.pack(chunk())
  for i = 1, values.n do values[i] = show(values[i]) end
  return table.concat(values, "\t")
end
