-- Argument checks for the library functions that the sandbox replaces, with stock Lua's words.

local getinfo, getmetatable = debug.getinfo, debug.getmetatable
local type, select, tonumber, tointeger, rawget = type, select, tonumber, math.tointeger, rawget

local checks = {}

-- The replaced function is the outermost of the host's frames on top of the stack.
local function replaced_function()
  local level = 2
  while true do
    local caller = getinfo(level + 1, "Sl")
    if not caller or caller.source ~= "=?" then return getinfo(level, "n"), caller end
    level = level + 1
  end
end

--- Raises `message` at the line that called the replaced function, as a C function would.
function checks.fail(message)
  local _, caller = replaced_function()
  local has_line = caller and caller.currentline > 0
  error(has_line and caller.short_src .. ":" .. caller.currentline .. ": " .. message or message, 0)
end

--- `name` is the library's name for the function, for when the caller has none for it.
function checks.bad_argument(name, position, problem)
  local called = replaced_function()
  if called.namewhat == "method" then
    position = position - 1
    if position == 0 then checks.fail("calling '" .. called.name .. "' on bad self") end
  end
  checks.fail("bad argument #" .. position .. " to '" .. (called.name or name) .. "' (" .. problem .. ")")
end

function checks.bad_type(name, position, expected, ...)
  local value = select(position, ...)
  local metatable = getmetatable(value)
  local got = metatable and rawget(metatable, "__name")
  if type(got) ~= "string" then got = select("#", ...) < position and "no value" or type(value) end
  checks.bad_argument(name, position, expected .. " expected, got " .. got)
end

function checks.type(name, position, expected, ...)
  local value = select(position, ...)
  if type(value) ~= expected then checks.bad_type(name, position, expected, ...) end
  return value
end

function checks.number(name, position, ...)
  return tonumber((select(position, ...))) or checks.bad_type(name, position, "number", ...)
end

function checks.integer(name, position, ...)
  return tointeger(checks.number(name, position, ...))
    or checks.bad_argument(name, position, "number has no integer representation")
end

function checks.string(name, position, ...)
  local value = select(position, ...)
  if type(value) == "number" then return value .. "" end
  if type(value) ~= "string" then checks.bad_type(name, position, "string", ...) end
  return value
end

return checks
