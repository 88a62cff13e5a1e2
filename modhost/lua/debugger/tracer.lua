-- The debugger's hook, which reports the lines that are asked for. debuggee.py is the other end.

local calls = require "bridge.calls"
local host = require "host"
local meter = require "meter"
local protected = require "sandbox.protected"
local registry = require "bridge.registry"
local stack = require "stack"
local variables = require "variables"

local getinfo, running, status = debug.getinfo, coroutine.running, coroutine.status

local HOOKED <const> = 2 -- The level, in the hook, of the function that it has interrupted.

local lines, from_count, is_held = {}, math.huge, false
local lines_run, events = 0, 0
local marks, last_mark = {}, 0 -- A coroutine -> how deep a frame of it may be, to be reported.

local function hook(event, line)
  if event == "count" then return meter.count() end
  events = events + 1
  -- Counts that fall inside this hook are lost, and in a short loop that may be all of them.
  if events & 255 == 0 then meter.charge(1024) end
  if is_held then return end
  local mark = marks[running()]
  if mark and getinfo(HOOKED + mark.depth, "") then mark = nil end
  if line then
    lines_run = lines_run + 1
    local is_wanted, files = mark or lines_run >= from_count, lines[line]
    local source = (is_wanted or files) and getinfo(HOOKED, "S").source
    if is_wanted or files and files[source] then
      host.reached(source, line, lines_run, mark and mark.number or 0)
    end
  elseif mark and (event == "return" or event == "tail call") then
    -- A later call at this depth is another one.
    mark.depth = stack.depth(running(), HOOKED + 1) - 1
    if mark.depth < mark.least then marks[running()] = nil end
  end
end

local function on_failure(thread, err)
  if is_held then return end
  stack.failed = thread
  host.failed(type(err) == "string" and err or require("inspect").brief(err, 0), lines_run)
  stack.failed = nil
end

local tracer = {
  stack = stack.read,
  scopes = registry.reference(variables.scopes),
  variables = registry.reference(variables.list),
  evaluate = registry.reference(variables.evaluate),
  assign = registry.reference(variables.assign),
}

--- Takes a `TracePlan`. `breakpoints` has each line and its file, with a zero byte after the file.
function tracer.follow(breakpoints, count, counts_lines, faults, held)
  lines, from_count, is_held = {}, count or math.huge, held
  for line, file in string.gmatch(breakpoints, "(%d+) ([^\0]*)\0") do
    lines[tonumber(line)] = lines[tonumber(line)] or {}
    lines[tonumber(line)]["@" .. file] = true
  end
  calls.on_failure = faults and on_failure or nil
  if next(marks) then
    meter.set_hook(hook, "lcr")
  elseif next(lines) or count or counts_lines then
    meter.set_hook(hook, "l")
  else
    meter.set_hook(nil, "")
  end
end

function tracer.mark(number)
  local frame = stack.frames[number]
  last_mark = last_mark + 1
  marks[frame.thread] = {
    number = last_mark,
    depth = stack.depth(frame.thread, frame.level),
    least = stack.least_depth(frame.thread),
  }
  return last_mark
end

local function state_of(thread)
  local state = status(thread)
  if state == "running" or state == "normal" then return "running" end
  -- A coroutine that yields by itself hands over to the one that resumed it, as if it had returned.
  if state == "dead" or not protected.belongs_to_host(thread) then return "over" end
  for _, frame in ipairs(stack.frames) do
    if frame.thread == thread then return "running" end
  end
  return "waiting"
end

function tracer.state_of(number)
  for thread, mark in next, marks do
    if mark.number == number then return state_of(thread) end
  end
  return "over"
end

function tracer.forget(with_frames, with_marks)
  if with_frames then stack.frames, variables.containers = {}, {} end
  if with_marks then marks = {} end
end

return tracer
