-- Loads the host's scripts into a new interpreter, and returns the functions that Python calls.
-- The module "host" has the functions that they call in Python, from lua/vm.py.

local scripts, host = ...
local loaded = { host = host }

python, package, io, dofile, loadfile = nil, nil, nil, nil, nil

local globals = {}

function require(name)
  if loaded[name] == nil then
    loaded[name] = assert(load(scripts[name], name, "b", globals))() or true
    scripts[name] = nil -- The bytecode would be a quarter of a small mod's heap.
  end
  return loaded[name]
end

-- The scripts get a copy, since lupa fetches a traceback handler for each call if it sees `debug`.
for name, value in next, _G do globals[name] = value end
debug = nil

-- A Python exception comes into Lua as a live object, which `__close` would pass to the mod.
-- Ctrl-C can raise one on entry to any host function, so each is called under `pcall`.
local interrupt = host.interrupt

function host.rethrow(err)
  if type(err) ~= "userdata" then error(err, 0) end
  pcall(interrupt, err)
  error("interrupted", 0)
end

local function results(ok, ...)
  if ok then return ... end
  host.rethrow((...))
end

local function add_to_host(members)
  for name, fn in next, members do
    if type(fn) == "userdata" then host[name] = function(...) return results(pcall(fn, ...)) end end
  end
end
add_to_host(host)

-- Adds scripts that few mods need, with their functions in Python, and returns one of them.
local function extend(more_scripts, functions, name)
  for each, code in next, more_scripts do scripts[each] = code end
  add_to_host(functions)
  return require(name)
end

require "bridge.proxies"
local calls, program, saving = require "bridge.calls", require "program", require "state.saving"
local meter, random, registry = require "meter", require "stdlib.random", require "bridge.registry"
local shared_tables = require "bridge.shared_tables"

return {
  extend = extend,
  call = calls.call,
  call_with_record = calls.call_with_record,
  resume = calls.resume,
  cancel = calls.cancel,
  last_trace = calls.last_trace,
  clear_stop = meter.clear_stop,
  sweep = registry.sweep,
  calling_line = calls.calling_line,
  waiting_line = calls.waiting_line,
  get_random = random.get_state,
  set_random = random.set_state,
  dump = saving.dump,
  load = saving.load,
  dump_persistent = saving.dump_persistent,
  load_persistent = saving.load_persistent,
  dump_held = saving.dump_held,
  load_held = saving.load_held,
  holding = registry.reference(saving.holding),
  changes_only = registry.reference((require "ui").changes_only),
  relink = saving.relink,
  code_of = saving.code_of,
  top_level_names = saving.top_level_names,
  finish_load = saving.finish_load,
  top_level_reads = saving.top_level_reads,
  note_started = saving.note_started,
  prepare = registry.reference(program.prepare),
  run = registry.reference(program.run),
  evaluate = registry.reference((require "console")),
  operate = registry.reference(shared_tables.operate),
  contents = registry.reference(shared_tables.contents),
  remember = registry.reference(shared_tables.remember),
  recall = registry.reference(shared_tables.recall),
  inside = registry.reference(program.inside),
  follow = registry.reference(program.follow),
  methods = registry.reference(program.methods),
  take_referents = registry.reference(saving.take_referents),
  prepare_functions = registry.reference(saving.prepare_functions),
  load_function = registry.reference(saving.load_function),
}
