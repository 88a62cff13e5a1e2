-- `load` and `require`, which take only text and reach only the mod's own files.

local calls = require "bridge.calls"
local checks = require "stdlib.checks"
local compile = require "sandbox.compile"
local frames = require "frames"
local host = require "host"
local meter = require "meter"
local top_level = require "state.top_level"

local loading = {}

local function check_clock() meter.charge(0) end

--- Like `load`, under the budget. `mode` must not allow binary chunks.
function loading.compile(source, name, mode, env)
  -- A mod's chunk must not look like the host's. Lua reads a name up to its first zero byte.
  if string.find(name, "^=%?%f[\0]") then name = "=(?)" end
  local chunk, problem = compile(source, name, mode, env, check_clock)
  if not chunk then meter.stop_if_fatal(problem) end
  return chunk, problem
end

--- Compiles a line that the user has typed, as an expression or else as a statement.
function loading.compile_typed(code, name, scope)
  local chunk, problem = loading.compile("return " .. code, name, "t", scope)
  if not chunk then chunk, problem = loading.compile(code, name, "t", scope) end
  return chunk or error(problem, 0)
end

function loading.new_load(globals)
  return function(...)
    local source, _, _, env = ...
    local text = (type(source) == "string" or type(source) == "number") and source .. ""
    local mode = checks.optional(checks.string, "t", "load", 3, ...)
    local name = checks.optional(checks.string, text or "=(load)", "load", 2, ...)
    source = text or checks.type("load", 1, "function", ...)
    if select("#", ...) < 4 then env = globals end
    local allowed = string.find(mode, "t", 1, true) and "t" or ""
    local chunk, problem = loading.compile(source, name, allowed, env)
    if chunk then return chunk end
    if problem == "reader function must return a string" then return nil, checks.locate(problem) end
    if problem == "attempt to load a text chunk (mode is '')" then
      return nil, "attempt to load a text chunk (mode is '" .. mode .. "')"
    end
    return nil, problem
  end
end

local in_progress = {} -- The files and the preloaded modules that are running now.
local entries = {} -- Entry file -> what it returned, or true.

local function run_module(id, chunk, ...)
  in_progress[id] = true
  local _ <close> = setmetatable({}, { __close = function() in_progress[id] = nil end })
  return (chunk(...))
end

local function compile_file(file, text, globals)
  local chunk, problem = loading.compile(text, "@" .. file, "t", globals)
  if not chunk then error(problem, 0) end
  local function compile_variant(variant) return loading.compile(variant, "@" .. file, "t", globals) end
  local noting = top_level.instrumented(file, text, globals, compile_variant, file == loading.entry_file)
  if not noting then top_level.note_globals(file, chunk) end
  return noting or chunk
end

--- Runs an entry file and returns its result, which is all that `require` of it does later.
function loading.run_entry(file, text, globals)
  loading.entry_file = loading.entry_file or file
  local result = run_module(file, compile_file(file, text, globals))
  entries[file] = result or true
  return result
end

--- Returns `require` and `package`. The names in `libraries` are loaded from the start.
function loading.new_require(globals, libraries)
  local loaded, preload, keys = {}, {}, {}
  local is_library = { package = true, io = true }
  for _, name in ipairs(libraries) do
    loaded[name], is_library[name] = globals[name], true
    top_level.libraries[globals[name]] = true
  end

  -- A file has one key in `loaded`, and every other name for it is an alias of that key.
  local function key_of(name)
    if type(name) ~= "string" or is_library[name] then return name end
    if not keys[name] then
      local key = calls.receive(host.module_key(name))
      keys[name] = is_library[key] and "./" .. key or key
    end
    return keys[name] or name
  end

  setmetatable(loaded, {
    __index = function(_, name) return rawget(loaded, key_of(name)) end,
    __newindex = function(_, name, value) rawset(loaded, key_of(name), value) end,
  })

  local function require(...)
    local name = checks.string("require", 1, ...)
    local module = loaded[name]
    if module then return module end
    local key = key_of(name)
    local chunk, file, id = preload[name] or preload[key], ":preload:", ":" .. key
    if not chunk then
      local found = calls.receive(host.module_source(name))
      file, id = found.file, found.file
      chunk = entries[file] and function() return entries[file] end
        or compile_file(file, found.text, globals)
    end
    if in_progress[id] then
      local cure = "Move what both need into a third."
      frames.raise("the module '" .. name .. "' requires itself, through this line. " .. cure)
    end
    local result = run_module(id, chunk, name, file)
    if result ~= nil then loaded[key] = result end
    if loaded[key] == nil then loaded[key] = true end
    return loaded[key], file
  end

  loaded.package = {
    loaded = loaded,
    preload = preload,
    path = "?.lua;?/init.lua",
    cpath = "",
    config = "/\n;\n?\n!\n-\n",
  }
  top_level.libraries[loaded.package], top_level.libraries[loaded] = true, true
  return require, loaded.package
end

return loading
