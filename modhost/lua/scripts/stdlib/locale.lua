-- Replacements for the functions that follow the process's locale, as they are in the C locale.
-- There are none if it behaves as C when the mod loads.

local checks = require "stdlib.checks"
local classes = require "stdlib.classes"
local meter = require "meter"

local find, match, gsub, format = string.find, string.match, string.gsub, string.format
local type, math_type, tostring, tonumber = type, math.type, tostring, tonumber

local locale = { string = {}, globals = {} }

local POINT = match(format("%.1f", 0.5), "^0(.*)5$")
if classes.are_native and POINT == "." then return locale end

local POINT_PATTERN = gsub(POINT, "[.,]", "%%%0")
local CHARGED_FROM = 4096

-- Takes the results of `pcall`. A native function's error would lack the mod's line.
local function located(name, ok, result)
  if ok then return result end
  if type(result) == "string" then
    local position, problem = match(result, "^bad argument #([0-9]+) to '[^']*' %((.*)%)$")
    if position then checks.bad_argument(name, tonumber(position), problem) end
    if find(result, "^invalid conversion") or find(result, "^'__tostring' must") then
      checks.fail(result)
    end
  end
  error(result, 0)
end

local function replace(text, pattern, replacement)
  local result = gsub(text, pattern, replacement)
  if #text > CHARGED_FROM then meter.charge(0) end
  return result
end

local function is_float(value) return math_type(value) == "float" end

local function number_text(number) return (gsub(tostring(number), POINT_PATTERN, ".")) end

local function quoted(text)
  local escaped = replace(text, '["\\\n]', "\\%0")
  -- A code before a digit is padded, so that the digit is not read as a part of it.
  escaped = replace(escaped, "([\0-\9\11-\31\127])([0-9]?)", function(control, digit)
    return format(digit == "" and "\\%d" or "\\%03d", string.byte(control)) .. digit
  end)
  return '"' .. escaped .. '"'
end

function locale.string.format(...)
  local arguments, position = table.pack(...), 1
  local template = checks.string("string.format", 1, ...)
  arguments[1] = replace(template, "(%%[-+ #0-9.]*(.?))", function(specifier, conversion)
    if specifier == "%%" then return end
    position = position + 1
    local value = arguments[position]
    if specifier == "%q" and type(value) == "string" then
      arguments[position] = quoted(value)
      return "%s"
    elseif conversion == "s" and is_float(value) then
      arguments[position] = number_text(value)
    elseif POINT ~= "." and find(conversion, "[aAeEfgG]") then
      local ok, text = pcall(format, specifier, value)
      if not ok then return end
      arguments[position] = gsub(text, POINT_PATTERN, ".")
      return "%s"
    end
  end)
  return (located("string.format", pcall(format, table.unpack(arguments, 1, arguments.n))))
end

if not classes.are_native then
  local other_case = {}
  for code = string.byte "A", string.byte "Z" do
    local upper, lower = string.char(code), string.char(code + 32)
    other_case[upper], other_case[lower] = lower, upper
  end
  for name, letters in next, { lower = "[A-Z]", upper = "[a-z]" } do
    local title = "string." .. name
    locale.string[name] = function(...)
      return (replace(checks.string(title, 1, ...), letters, other_case))
    end
  end
end

function locale.globals.tonumber(...)
  local text, base = ...
  if type(text) ~= "string" then
    return (located("tonumber", pcall(tonumber, ...)))
  elseif base == nil then
    return not find(text, "[,\128-\255]") and tonumber(text) or nil
  end
  -- Digits above 9 go through the locale's `toupper`.
  text = find(text, "[\128-\255]") and "" or replace(text, "i", "I")
  return (located("tonumber", pcall(tonumber, text, base)))
end

if POINT ~= "." then
  function locale.globals.tostring(...)
    if is_float((...)) then return number_text(...) end
    return (located("tostring", pcall(tostring, ...)))
  end
end

return locale
