-- `load` and `require`, which take only text and reach only the mod's own files.

local calls = require "calls"
local checks = require "checks"
local compile = require "compiling"
local frames = require "frames"
local host = require "host"
local meter = require "meter"
local protected = require "protected"

local loading = {}

local function look_at_clock() meter.charge(0) end

--- As `load` in text mode, under the budget.
function loading.compile(text, name, env)
  local chunk, problem = compile(text, name == "=?" and "=(?)" or name, env, look_at_clock)
  if chunk then return chunk end
  if meter.is_fatal(problem) then meter.stop() end
  return nil, problem
end

local function read_all(reader)
  local pieces = {}
  while true do
    local piece = reader()
    if piece == nil or piece == "" then return table.concat(pieces) end
    if type(piece) ~= "string" and type(piece) ~= "number" then error("reader function must return a string", 0) end
    pieces[#pieces + 1] = piece
  end
end

function loading.new_load(globals)
  return function(...)
    local text = ...
    local is_text = type(text) == "string" or type(text) == "number"
    local mode = checks.optional(checks.string, "t", "load", 3, ...)
    local name = checks.optional(checks.string, is_text and text .. "" or "=(load)", "load", 2, ...)
    if not is_text then
      local ok
      ok, text = protected.pcall(read_all, checks.type("load", 1, "function", ...))
      if not ok then return nil, text end
    end
    if not string.find(mode, "t", 1, true) and string.byte(text) ~= 27 then
      return nil, "attempt to load a text chunk (mode is '" .. mode .. "')"
    end
    if select("#", ...) >= 4 then return loading.compile(text .. "", name, (select(4, ...))) end
    return loading.compile(text .. "", name, globals)
  end
end

--- `require` and `package`. The names in `libraries` are loaded from the start.
function loading.new_require(globals, libraries)
  local loaded, preload, under_way = {}, {}, {}
  for _, name in ipairs(libraries) do loaded[name] = globals[name] end

  local function require(...)
    local name = checks.string("require", 1, ...)
    if loaded[name] then return loaded[name] end
    if under_way[name] then
      frames.raise("the module '" .. name .. "' requires itself, by way of this line. Move what both need into a third.")
    end
    local chunk, file = preload[name], ":preload:"
    if not chunk then
      local found, problem = calls.receive(host.find_module(name)), nil
      file = found.file
      chunk, problem = loading.compile(found.text, "@" .. file, globals)
      if not chunk then error(problem, 0) end
    end
    under_way[name] = true
    local _ <close> = setmetatable({}, { __close = function() under_way[name] = nil end })
    local result = chunk(name, file)
    if result ~= nil then loaded[name] = result end
    if loaded[name] == nil then loaded[name] = true end
    return loaded[name], file
  end

  loaded.package = { loaded = loaded, preload = preload, path = "?.lua;?/init.lua", cpath = "", config = "/\n;\n?\n!\n-\n" }
  return require, loaded.package
end

return loading
