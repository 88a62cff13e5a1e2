-- Wires the host's scripts together in a new runtime, and gives Python its ways in.

local scripts, host = ...
local loaded = { host = host }

python, package, io, dofile, loadfile = nil, nil, nil, nil, nil

function require(name)
  if loaded[name] == nil then loaded[name] = assert(load(scripts[name], name, "b"))() or true end
  return loaded[name]
end

require "proxies"
local calls, frames, program = require "calls", require "frames", require "program"
local random, registry = require "random", require "registry"

local function calling_line()
  local thread = calls.asking()
  local info = thread and frames.innermost(thread)
  return info and frames.place(info, info.currentline) or ""
end

return {
  call = calls.call,
  resume = calls.resume,
  cancel = calls.cancel,
  sweep = registry.sweep,
  collect = function() collectgarbage() end,
  calling_line = calling_line,
  get_random = random.get_state,
  set_random = random.set_state,
  read_storage = program.read_storage,
  prepare = registry.reference(program.prepare),
  run = registry.reference(program.run),
  evaluate = registry.reference((require "console")),
  methods = registry.reference(program.methods),
  write_storage = registry.reference(program.write_storage),
}
