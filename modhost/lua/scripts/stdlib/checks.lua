-- Argument checks for the library functions that the sandbox replaces, with stock Lua's messages.
-- Each takes the function's library name, the argument's position, and all the arguments.

local getinfo, getmetatable, gsub = debug.getinfo, debug.getmetatable, string.gsub
local type, select, tonumber, tointeger, rawget = type, select, tonumber, math.tointeger, rawget

local checks = {}

local HOST = "=?"

-- The replaced function is the outermost of the host's frames on top of the stack. A call to
-- `gsub` between two of them is the host's too.
local function replaced_function()
  local level = 2
  while true do
    local caller = getinfo(level + 1, "Slf")
    if caller and caller.func == gsub then
      caller, level = getinfo(level + 2, "Sl"), level + 1
    end
    if not caller or caller.source ~= HOST then return getinfo(level, "nt"), caller end
    level = level + 1
  end
end

--- Prefixes `message` with the line that called the replaced function, as a C function would.
function checks.locate(message)
  local _, caller = replaced_function()
  if not caller or caller.currentline <= 0 then return message end
  return caller.short_src .. ":" .. caller.currentline .. ": " .. message
end

function checks.fail(message) error(checks.locate(message), 0) end

function checks.bad_argument(name, position, problem)
  local called = replaced_function()
  if called.namewhat == "method" then
    position = position - 1
    if position == 0 then
      checks.fail("calling '" .. called.name .. "' on bad self (" .. problem .. ")")
    end
  end
  -- A tail call leaves no trace of the name that the mod used, which is most likely the short one.
  name = called.name or called.istailcall and string.match(name, "[^.]*$") or name
  checks.fail("bad argument #" .. position .. " to '" .. name .. "' (" .. problem .. ")")
end

function checks.bad_type(name, position, expected, ...)
  local value = select(position, ...)
  local metatable = getmetatable(value)
  local got = metatable and rawget(metatable, "__name")
  if type(got) ~= "string" then got = select("#", ...) < position and "no value" or type(value) end
  checks.bad_argument(name, position, expected .. " expected, got " .. got)
end

function checks.any(name, position, ...)
  if select("#", ...) < position then checks.bad_argument(name, position, "value expected") end
end

function checks.type(name, position, expected, ...)
  local value = select(position, ...)
  if type(value) ~= expected then checks.bad_type(name, position, expected, ...) end
  return value
end

function checks.integer(name, position, ...)
  local number = tonumber((select(position, ...))) or checks.bad_type(name, position, "number", ...)
  return tointeger(number)
    or checks.bad_argument(name, position, "number has no integer representation")
end

function checks.string(name, position, ...)
  local value = select(position, ...)
  if type(value) == "number" then return value .. "" end
  if type(value) ~= "string" then checks.bad_type(name, position, "string", ...) end
  return value
end

--- Returns `check`'s result, or `default` if the argument is nil or absent.
function checks.optional(check, default, name, position, ...)
  if select(position, ...) == nil then return default end
  return (check(name, position, ...))
end

--- Calls `fn` below a C function, since a callback cannot yield in the native library.
function checks.without_yield(fn)
  local result
  gsub("x", "x", function() result = fn() end)
  return result
end

return checks
